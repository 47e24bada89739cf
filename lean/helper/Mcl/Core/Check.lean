import Mcl.Core.Kernel
import Mcl.Core.Write

/-! The checker's requests. Only a positive answer to `check` is a proof or a refutation. -/

open Lean
namespace Mcl

def isNativeAxiom (n : Name) : Bool :=
  runsNativeCode n || [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.trustCompiler].contains n ||
    n.anyS (· == "_native")

/-- Refuses `root` unless all it assumes are axioms that `allowed` admits, and returns those. -/
def Terms.screen (t : Terms) (root : Name) (allowed : Name → Bool) : RequestM (Array Name) := do
  let assumed ← t.assumedBy root
  let forbid (reason : String) (bad : Name → Bool) (what : Name → String) : RequestM Unit := do
    let some a := assumed.find? bad | return
    let detail := if a == root then s!"is itself {what (writtenName a)}" else s!"depends on {what (writtenName a)}"
    throwThe Refusal { reason, detail := s!"{writtenName root} {detail}", path := ← t.pathTo a root }
  forbid "sorry" (· == ``sorryAx) fun _ => "sorry"
  forbid "unsafe_declaration" (t.find · |>.any isUnchecked) (s!"the unsafe or partial declaration {·}")
  forbid "forbidden_axiom" isNativeAxiom (s!"native evaluation ({·}), which the kernel cannot check")
  forbid "forbidden_axiom" (!allowed ·) (s!"the axiom {·}, which the policy does not allow")
  return assumed

def Terms.target (t : Terms) (args : Json) : RequestM ConstantInfo := do
  let name ← argument String args "theorem"
  let some info := t.resolve name.toName | refuse "missing_theorem" s!"there is no declaration named {name}"
  return info

private def confirmation : Name := `_mcl.confirmation

/-- Has the kernel confirm that `target` is there and that it proves the proposition `type`. -/
private def confirm (env : Kernel.Environment) (target : ConstantInfo) (type : Expr) : RequestM Unit :=
  discard <| kernelAdd env target.name <| .thmDecl
    { name := confirmation, levelParams := target.levelParams, type, value := .const target.name (target.levelParams.map .param) }

private def negated? : Expr → Option Expr
  | .app (.const ``Not _) p => some p
  | .forallE _ p (.const ``False _) _ => some p
  | _ => none

/-- The names under which a refutation of one universe instance records the general statement. -/
private def generalName : Name := `_mcl.statement
private def instanceName : Name := `_mcl.refutation

private def solveLevel : Level → Level → StateM (NameMap Level) Unit
  | .param n, l => modify fun s => if s.contains n then s else s.insert n l
  | .succ a, .succ b => solveLevel a b
  | _, _ => pure ()

/-- Gives `special` the universes of `general`, and notes what each parameter had become. -/
private def generalize : (general special : Expr) → StateM (NameMap Level) Expr
  | .sort g, .sort s => solveLevel g s *> pure (.sort g)
  | .const _ gs, .const n ss => (gs.zip ss).forM (fun (g, s) => solveLevel g s) *> pure (.const n gs)
  | .app g h, .app s t => return .app (← generalize g s) (← generalize h t)
  | .lam _ g h _, .lam n s t i => return .lam n (← generalize g s) (← generalize h t) i
  | .forallE _ g h _, .forallE n s t i => return .forallE n (← generalize g s) (← generalize h t) i
  | .letE _ f g h _, .letE n r s t d => return .letE n (← generalize f r) (← generalize g s) (← generalize h t) d
  | .proj _ _ g, .proj n i s => return .proj n i (← generalize g s)
  | _, special => pure special

/-- Adds the guess that `target` refutes an instance of `stated`. Kernel and hash will judge the guess. -/
private def Terms.withInstance (t : Terms) (target stated : ConstantInfo) : Terms := Id.run do
  let some special := negated? target.type | return t
  let (general, solved) := (generalize stated.type special).run {}
  let levels := stated.levelParams.map fun n => (solved.find? n).getD .zero
  let statement : DefinitionVal :=
    { name := generalName, levelParams := stated.levelParams, type := .sort .zero, value := general, hints := .abbrev, safety := .safe }
  let refutation : TheoremVal :=
    { name := instanceName, levelParams := target.levelParams, type := mkNot (.const generalName levels)
      value := .const target.name (target.levelParams.map .param) }
  return { t with submitted := t.submitted.insert generalName (.defnInfo statement) |>.insert instanceName (.thmInfo refutation) }

/-- The general statement that the terms refute at one universe instance, if they say so. -/
private def Terms.refutedInstance? (t : Terms) (target : Name) : Option Expr := do
  let .thmInfo refutation ← t.submitted[instanceName]? | none
  let .defnInfo statement ← t.submitted[generalName]? | none
  guard (refutation.value.isConstOf target && (← negated? refutation.type).isConstOf generalName)
  return statement.value

def Terms.write (t : Terms) (imports : Array Name) (find : Lookup) (roots : Array Name) : IO String :=
  IO.ofExcept (writeTerms imports t.find (reached find roots))

/-- The equation lemmas that the terms offer for `definition`, if the kernel accepts them outright. -/
def Terms.equations (t : Terms) (definition : Name) : RequestM (Array Name) := do
  let mut found := #[]
  repeat
    let some (.thmInfo v) := t.resolve ((writtenName definition).str s!"eq_{found.size + 1}") | break
    let standard := (← t.assumedBy v.name).all ([``propext, ``Quot.sound, ``Classical.choice].contains ·)
    unless standard && v.type.getForallBody.eq?.any (·.2.1.getAppFn.isConstOf definition) do return #[]
    found := found.push v.name
  return found

/-- What a statement rests on. The proof of an imported theorem is no part of that. -/
private def Terms.statementRoots (t : Terms) (target : ConstantInfo) : Array Name :=
  if t.submitted.contains target.name then #[target.name] else constantsIn [target.type]

/-- What a reader needs of a statement: its untrusted definitions, with their hashes and without proofs. -/
private def Terms.outline (t : Terms) (target : ConstantInfo) : RequestM Json := do
  let stated : Lookup := fun n =>
    if n == target.name then some (.axiomInfo { target.toConstantVal with isUnsafe := false })
    else if t.host.env.toKernelEnv.constants.contains n then none else withoutProofs t.find n
  let parts := (reached stated #[target.name]).filter (·.name != target.name)
  let equations ← parts.flatMapM fun info => if info.isDefinition then t.equations info.name else pure #[]
  let hasher ← t.hasher (← t.admit (equations ++ t.statementRoots target))
  let named := parts.filter fun info => !isAuxiliary info.name && !(t.find info.name).any (·.isTheorem)
  let hashes ← named.mapM fun info =>
    return Json.mkObj [("name", toString (writtenName info.name)), ("hash", hex (← digestOf hasher info.name).bytes)]
  let terms ← t.write (t.host.env.imports.map (·.module)) stated (equations.push target.name)
  return Json.mkObj [("parts", .arr hashes), ("terms", terms)]

/-- Hashes a statement, whose target is an axiom in its terms or a declaration of their imports. -/
private def describe (args : Json) : RequestM Json := do
  let t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let roots := t.statementRoots target
  roots.forM (discard <| t.screen · fun _ => true)
  let env ← t.admit roots
  if t.submitted.contains target.name then confirm env target target.type
  else
    discard <| kernelAdd env target.name <| .defnDecl
      { name := confirmation, levelParams := target.levelParams, type := .sort .zero, value := target.type, hints := .abbrev, safety := .safe }
  let outline ← if ← argument Bool args "outline" then t.outline target else pure .null
  return Json.mkObj [("hash", ← statementHash (← t.hasher env) target.type), ("outline", outline)]

/-- Says what a theorem proves and what it refutes, by hash, and on which axioms. -/
private def check (args : Json) : RequestM Json := do
  let mut t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let allowed := (← argument (Array String) args "axioms").map String.toName
  let mut rewritten := Json.null
  if let some statement ← argument (Option String) args "instanceOf" then
    let stated ← IO.ofExcept (readTerms statement)
    if let some stated := stated[writtenName target.name]? <|> stated[asPrivate (writtenName target.name)]? then
      t := t.withInstance target stated
      rewritten ← t.write ((← argument (Array String) args "imports").map String.toName) (t.submitted[·]?) #[instanceName]
  let general := t.refutedInstance? target.name
  let root := if general.isSome then instanceName else target.name
  let isAllowed := fun n => !n.isAnonymous && allowed.contains (writtenName n)
  discard <| t.screen target.name isAllowed
  let assumed ← t.screen root isAllowed
  let env ← t.admit #[root]
  confirm env target target.type
  let hasher ← t.hasher env
  let axioms ← assumed.mapM fun n => do
    let some info := env.find? n | refuse "kernel_rejected" s!"{writtenName n} is not declared"
    return Json.mkObj [("name", toString (writtenName n)), ("hash", ← statementHash hasher info.type),
      ("path", namesJson (← if t.host.env.toKernelEnv.constants.contains n then pure #[] else t.pathTo n root))]
  let uses := (reached (t.submitted[·]?) #[root]).flatMap (dependencies t.find) |>.filter (!t.submitted.contains ·)
  return Json.mkObj [
    ("proves", ← statementHash hasher target.type),
    ("refutes", toJson (← (general <|> negated? target.type).mapM (statementHash hasher ·))),
    ("axioms", .arr axioms), ("uses", namesJson uses), ("terms", rewritten)]

/-- Writes a theorem with all that it rests on, for a kernel that has no imports. -/
private def closure (args : Json) : RequestM Json := do
  let t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  -- Literals and quotients rest on constants that no term names.
  let implicit := #[``Nat, ``Eq, ``Quot, ``Quot.mk, ``Quot.lift, ``Quot.ind]
  let hasText := (reached t.find #[target.name]).any (·.name == ``String)
  let literals := if hasText then #[``Char.ofNat, ``List, `String.ofList, `String.mk] else #[]
  return Json.mkObj [("terms", ← t.write #[] t.find (implicit ++ literals ++ #[target.name]))]

initialize
  register .checker "describe" describe
  register .checker "check" check
  register .checker "closure" closure

end Mcl
