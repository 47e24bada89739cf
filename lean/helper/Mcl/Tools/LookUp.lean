import Lean.Data.EditDistance
import Mcl.Tools.Elaborate
import Mcl.Tools.Modules

/-! Finds imported declarations by name, words or the shape of their type, and prints them. -/

open Lean Elab Meta
namespace Mcl

private def wordsOf (text : String) : List String :=
  (text.toLower.map fun c => if c == '.' || c == '_' then ' ' else c).splitOn " " |>.filter (!·.isEmpty)

private def moduleOf (env : Environment) (n : Name) : String :=
  ((env.getModuleIdxFor? n).bind (env.header.modules[·.toNat]?)).elim "" (toString ·.module)

/-- What a person wrote and may cite, with the shortest names first. -/
private def declaredSuchThat (env : Environment) (keep : ConstantInfo → Bool) : Array ConstantInfo :=
  let found := env.constants.map₁.fold (init := #[]) fun found n info =>
    if keep info && !n.isInternalDetail && (declRangeExt.find? env n).isSome then found.push ((toString n).length, info) else found
  (found.qsort fun (i, a) (k, b) => i < k || i == k && a.name.lt b.name).map (·.2)

private def mentionsAll (constants : Array Name) (info : ConstantInfo) : Bool :=
  constants.all fun n => (info.type.find? (·.isConstOf n)).isSome

/-- Names that differ by a slip of the pen, by their namespace, or by one word. -/
private def nearMisses (env : Environment) (text : String) : Array ConstantInfo := Id.run do
  let last (n : Name) := match n with | .str _ s => s.toLower | _ => ""
  let (wanted, words) := (last text.toName, wordsOf (last text.toName))
  let distance (n : Name) : Option Nat :=
    let theirs := if n.getPrefix == text.toName.getPrefix then wordsOf (last n) else []
    let apart := (words.filter (!theirs.contains ·)).length + (theirs.filter (!words.contains ·)).length
    let byLetters := (EditDistance.levenshtein wanted (last n) 2).filter (· ≤ min 2 (wanted.length / 4))
    (byLetters.map fun d => if n.getPrefix == text.toName.getPrefix then d else d + 2) <|>
      if apart ≤ 2 && apart < words.length then some (apart + 2) else none
  let near := (declaredSuchThat env fun info => (distance info.name).isSome).toList
  return (near.mergeSort fun a b => (distance a.name).getD 0 ≤ (distance b.name).getD 0).toArray

private def readPattern (text : String) : MetaM AbstractMVarsResult := Term.TermElabM.run' <| Term.withoutErrToSorry do
  let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term text)
  let e ← withTheReader Term.Context ({ · with ignoreTCFailures := true }) (Term.elabTerm stx none)
  Term.synthesizeSyntheticMVars (postpone := .no) (ignoreStuckTC := true)
  abstractMVars (← instantiateMVars e)

/-- Unification alone would take `n.succ` for `?a + ?b`, so the constants must stand where the pattern has them. -/
private partial def hasShape (env : Environment) (pattern e : Expr) : Bool :=
  match pattern.getAppFn with
  | .const n _ => isInstanceCore env n || e.isAppOfArity n pattern.getAppNumArgs && (pattern.getAppArgs.zip e.getAppArgs).all fun (p, a) => hasShape env p a
  | _ => true

private def fits (pattern e : Expr) : MetaM Bool := do
  pure (hasShape (← getEnv) pattern e) <&&> withReducible (isDefEq pattern e)

private def fitEach : List Expr → List Expr → MetaM Bool
  | [], _ => pure true
  | wanted :: rest, offered => offered.anyM fun h => withoutModifyingMCtx (fits wanted h <&&> fitEach rest (offered.erase h))

private partial def fitsPart (pattern e : Expr) : MetaM Bool :=
  withoutModifyingMCtx (fits pattern e) <||> match e with
    | .app .. => e.getAppArgs.anyM (fitsPart pattern)
    | .lam n t b i | .forallE n t b i => fitsPart pattern t <||> withLocalDecl n i t fun x => fitsPart pattern (b.instantiate1 x)
    | _ => pure false

/-- An implication fits by its conclusion and its hypotheses, in any order. Any other pattern may fit any part of a type. -/
private def fitsType (pattern : AbstractMVarsResult) (type : Expr) : MetaM Bool :=
  forallTelescope type fun bound conclusion => do
    let hypotheses ← bound.toList.mapM inferType
    withNewMCtxDepth do
      let (_, _, pattern) ← openAbstractMVarsResult pattern
      unless pattern.isForall do return ← (conclusion :: hypotheses).anyM (fitsPart pattern)
      let (premises, _, wanted) ← forallMetaTelescope pattern
      fits wanted conclusion <&&> (do fitEach (← premises.toList.mapM inferType) hypotheses)

private def find (args : Json) : RequestM Json := do
  let env := (← read).env
  let (text, pattern) := (← argument String args "text", ← argument String args "pattern")
  let mentions := (← argument (Array String) args "mentions").map String.toName
  let words := wordsOf text
  let hasWords (n : Name) := words.isEmpty || words.all (wordsOf (toString n)).contains
  let mut found := #[]
  if pattern.isEmpty then
    found := (env.find? text.toName).toArray.filter (mentionsAll mentions)
    -- One word may be a name and still be meant as a word.
    if found.isEmpty || words.length == 1 then
      found := found ++ declaredSuchThat env fun info => info.name != text.toName && hasWords info.name && mentionsAll mentions info
  else
    let shape ← match ← (runMeta env (readPattern pattern)).toBaseIO with
      | .ok (shape, _) => pure shape
      | .error e => refuse "elaboration_failed" (toString e)
    -- An instance may be spelt in several ways, so only the other constants narrow the search.
    let rec body : Nat → Expr → Expr | n + 1, .lam _ _ b _ => body n b | _, e => e
    let needed := (constantsIn [body shape.numMVars shape.expr]).filter fun n => !isInstanceCore env n
    let candidates := declaredSuchThat env fun info => mentionsAll (mentions ++ needed) info && hasWords info.name
    found ← (·.1) <$> runMeta env (candidates.filterM fun info => withCurrHeartbeats (tryCatchRuntimeEx (fitsType shape info.type) fun _ => pure false))
  let near := if pattern.isEmpty && !text.toName.isAnonymous && !env.contains text.toName then (nearMisses env text).take 8 else #[]
  let listed (infos : Array ConstantInfo) := Json.arr <| infos.map fun info =>
    Json.mkObj [("name", toString info.name), ("kind", kindOf info), ("module", moduleOf env info.name)]
  return Json.mkObj [("found", listed found), ("near", listed near)]

private def signatures (args : Json) : RequestM Json := do
  let env := (← read).env
  Json.arr <$> (← argument (Array String) args "names").mapM fun name => do
    let some info := env.find? name.toName | return Json.mkObj []
    let type ← (runMeta env (ppExpr info.type)).toBaseIO
    return Json.mkObj [("type", type.toOption.elim "" (·.1.pretty 100)), ("doc", (← findSimpleDocString? env info.name).getD ""),
      ("line", ((declRangeExt.find? env info.name).elim 0 (·.selectionRange.pos.line) : Nat))]

initialize
  register .worker "find" find
  register .worker "signatures" signatures

end Mcl
