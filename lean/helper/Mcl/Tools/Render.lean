import Lean.Meta.Instances
import Mcl.Tools.Elaborate
import Mcl.Core.Hash
import Mcl.Tools.Print
import Mcl.Core.Read

/-!
Prints a statement that the checker has outlined. The process has loaded trusted modules only and
runs no submitted code, so no notation or delaborator of the submitter's can change what is shown.
-/

open Lean Meta
namespace Mcl

/-- Whether a reader who sees no instance argument would rightly assume `arg`. -/
private def isExpectedInstance (arg : Expr) : MetaM Bool := do
  let type ← inferType arg
  if (← isProp type) || (← whnfR type).getForallBody.isAppOf ``Decidable then return true
  let .some usual ← trySynthInstance type | return false
  withTransparency .default (isDefEq usual arg)

private def isRelation (e : Expr) : Bool :=
  e.isAppOfArity ``Eq 3 || e.isAppOfArity ``Ne 3 ||
    [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Dvd.dvd, ``BEq.beq].any (e.isAppOfArity · 4)

private def isOperation (e : Expr) : Bool :=
  [``HAdd.hAdd, ``HSub.hSub, ``HMul.hMul, ``HDiv.hDiv, ``HMod.hMod, ``HPow.hPow].any (e.isAppOfArity · 6)

/-- Shows the type of the first numeral, if `e` is arithmetic in which nothing else tells the type. -/
private partial def typedNumeral? (e : Expr) : Option Expr := do
  if e.isAppOfArity ``OfNat.ofNat 3 then return e.setOption `pp.numericTypes true
  if e.isAppOfArity ``Neg.neg 3 then return .app e.appFn! (← typedNumeral? e.appArg!)
  guard (isOperation e || isRelation e)
  unless e.isAppOf ``HPow.hPow do discard (typedNumeral? e.appArg!)
  return mkApp2 e.appFn!.appFn! (← typedNumeral? e.appFn!.appArg!) e.appArg!

/-- Marks what notation would hide: unusual instances, and the type at which numerals are compared. -/
private def expose (e : Expr) : MetaM Expr :=
  transform e (skipConstInApp := true) (post := fun e => do
    unless e.isApp do return .done e
    let params := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
    for arg in e.getAppArgs, param in params do
      if param.isInstImplicit then
        unless ← tryCatchRuntimeEx (isExpectedInstance arg) fun _ => pure false do
          return .done (e.setOption `pp.explicit true |>.setOption `pp.instances true)
    return .done (if isRelation e then (typedNumeral? e).getD e else e))

/-- Whether the printer can quote a name. One that it cannot would put the submitter's own text on the sheet. -/
private def isQuotable (n : Name) : Bool :=
  !n.anyS fun part => part.any fun c => c == '«' || c == '»' || c.toNat < 32

private def withQuotableBinders (e : Expr) : CoreM Expr :=
  let plain (n : Name) := if isQuotable n then n else `x
  Core.transform e (post := fun e => return .done <| match e with
    | .lam n t b i => .lam (plain n) t b i
    | .forallE n t b i => .forallE (plain n) t b i
    | .letE n t v b d => .letE (plain n) t v b d
    | .mdata _ b => b
    | _ => e)

/-- The reader says how many levels of detail to pass over. -/
private abbrev RenderM := ReaderT Nat MetaM

private def show' (e : Expr) (type : Option Expr := none) : RenderM Format := do
  let e ← withQuotableBinders e
  if let some text ← printFaithfully e (← withCurrHeartbeats (expose e)) type (detailLevels.drop (← read)) then return text
  let whole ← withCurrHeartbeats <| withOptions (detailLevels.getLast!.foldl (·.setBool · true)) (ppExpr e)
  return whole ++ "\n-- Lean cannot read this back, so nothing of it is left out"

private def heading (keyword : String) (v : ConstantVal) (more : Format := .nil) : RenderM Format := do
  let levels := if v.levelParams.isEmpty then "" else ".{" ++ ", ".intercalate (v.levelParams.map toString) ++ "}"
  return .group (.nest 4 f!"{keyword} {writtenName v.name}{levels} :{Format.line}{← show' v.type}{more}")

private def below (lines : List Format) : Format := .nest 2 (.join (lines.map ("\n" ++ ·)))

private partial def equationsOf (find : Lookup) (n : Name) (i := 1) : List ConstantInfo :=
  let name := (writtenName n).str s!"eq_{i}"
  match find name <|> find (asPrivate name) with
  | some info => info :: equationsOf find n (i + 1)
  | none => []

/-- The text of a declaration, and the terms that it shows. -/
private def present (find : Lookup) (keyword : String) (info : ConstantInfo) : RenderM (Format × List Expr) := do
  match info with
  | .defnInfo v =>
    let equations := (equationsOf find v.name).map (·.type)
    if equations.isEmpty then
      return ((← heading "def" v.toConstantVal " :=") ++ below [← show' v.value v.type], [v.type, v.value])
    let note := "-- by these equations, which the kernel checked:"
    return ((← heading "def" v.toConstantVal) ++ below (note :: (← equations.mapM (show' ·))), v.type :: equations)
  | .inductInfo v =>
    let types := blockTypes find v
    let texts ← types.mapM fun t => do
      return (← heading "inductive" t.toConstantVal) ++ below (← (blockConstructors find [t]).mapM (heading "|" ·.toConstantVal))
    return (Format.joinSep texts "\n", types.map (·.type) ++ (blockConstructors find types).map (·.type))
  | .opaqueInfo v => return (← heading "opaque" v.toConstantVal, [v.type])
  | _ => return (← heading keyword info.toConstantVal, [info.type])

private partial def presentFrom (find : Lookup) (target n : Name) : StateRefT (NameSet × Array Json) RenderM Unit := do
  let some info := (find n).bind fun info => find (blockHead find info) | return
  if (← get).1.contains info.name then return
  modify fun (seen, parts) => (seen.insert info.name, parts)
  -- Any two proofs of one proposition are equal, so they say nothing to a reader.
  if n != target && (← isProp info.type) then return
  let (text, shown) ← present find (if n == target then "theorem" else "axiom") info
  (constantsIn shown).forM (presentFrom find target)
  let part := Json.mkObj [("name", toString (writtenName info.name)), ("text", text.pretty 96)]
  modify fun (seen, parts) => (seen, parts.push part)

/-- Declares `info`. An instance gets the lowest priority, so it is assumed only where the libraries have none. -/
def declare (find : Lookup) (info : ConstantInfo) : MetaM Unit := do
  if (← getEnv).contains info.name then return -- the statement of a library's own theorem
  (declarationOf find info).forM (addDecl ·)
  -- The kernel gives a nested type further recursors, of which `addDecl` tells the elaborator nothing.
  if let .inductInfo v := info then
    for i in [1:v.numNested + 1] do
      let name := v.name.str s!"rec_{i}"
      let added ← (← getEnv).addConstAsync name .recursor
      added.commitConst added.asyncEnv ((← getEnv).toKernelEnv.find? name)
      added.commitCheckEnv added.asyncEnv
      setEnv added.mainEnv
  if info.isDefinition && (← isClass? info.type).isSome then
    setReducibleAttribute info.name
    tryCatchRuntimeEx (addInstance info.name .global 0) fun _ => pure ()

private def render (args : Json) : RequestM Json := do
  let declared ← IO.ofExcept (readTerms (← argument String args "terms"))
  let name := (← argument String args "theorem").toName
  let target := if declared.contains name then name else asPrivate name
  let find : Lookup := (declared[·]?)
  let switches := [`debug.skipKernelTC, `pp.funBinderTypes, `pp.coercions.types, `pp.deepTerms, `pp.fullNames]
  let options := switches.foldl (·.setBool · true) (Elab.async.set (maxRecDepth.set {} 100000) false)
  let options := pp.maxSteps.set options 1000000
  let detail ← argument Nat args "detail"
  for info in declared.values do
    unless (info.name :: info.levelParams).all isQuotable do
      refuse "elaboration_failed" "a name holds « or » or a control character, so it cannot be shown to a reviewer"
  let action : MetaM (Array Json) := do
    (reached find declared.keysArray).forM (declare find)
    -- A private name is shown, and read back, as its file wrote it.
    for n in declared.keysArray do
      if let some written := privateToUserName? n then modifyEnv (addAlias · written n)
    return (← (presentFrom find target target).run ({}, #[]) |>.run detail).2.2
  return Json.mkObj [("parts", .arr (← runMeta (← read).env action options).1)]

/-- Renders several statements that have the same imports. One that fails gets no parts. -/
private def renderEach (args : Json) : RequestM Json := do
  Json.arr <$> (← IO.ofExcept args.getArr?).mapM fun one => do
    return ((← (render one (← read)).run.toBaseIO).toOption.bind (·.toOption)).getD (Json.mkObj [])

initialize
  register .worker "render" render
  register .worker "renderEach" renderEach

end Mcl
