import Mcl.Tools.Render
import Mcl.Tools.Witness

/-! Looks for signs that a statement is not what its author meant. Like rendering, it runs no submitted code. -/

open Lean Meta
namespace Mcl

/-- The first of `tactics` that proves `goal` with little effort. -/
private def provedBy (goal : Expr) (tactics : List String) : MetaM (Option String) :=
  tactics.findM? fun tactic => withoutModifyingEnv <| withCurrHeartbeats <|
    withTheReader Core.Context ({ · with maxHeartbeats := 3000 * 1000 }) <| tryCatchRuntimeEx
      (do let proof ← readTerm s!"by {tactic}" goal; return !proof.hasSorry && !proof.hasMVar) fun _ => pure false

/-- The first use of `operation` on natural numbers in `e` that is not between two numerals. -/
private def naturalUse (e : Expr) (operation direct : Name) : MetaM (Option String) := do
  let found ← IO.mkRef none
  discard <| transform e (pre := fun e => do
    if (← found.get).isSome || (← isProof e) then return .done e
    if e.isAppOfArity operation 6 && (e.getArg! 2).isConstOf ``Nat || e.isAppOfArity direct 2 then
      let exact := match e.appFn!.appArg!.nat?, e.appArg!.nat? with
        | some a, some b => if direct == ``Nat.sub then decide (b ≤ a) else b != 0 && a % b == 0
        | _, _ => false
      unless exact do found.set (some (toString (← ppExpr e)))
    return .continue)
  found.get

private def findings (target : ConstantInfo) (definitions : Array ConstantInfo) : MetaM (Array (String × String)) := do
  let mut found := #[]
  let names ← definitions.filterM fun d => return d.isDefinition && !isAuxiliary d.name && (← isClass? d.type).isNone
  let unfold := if names.isEmpty then "" else " [" ++ ", ".intercalate (names.toList.map (toString <| writtenName ·.name)) ++ "]"
  let closers := ["intros; omega", s!"intros; simp_all{unfold}", s!"grind{unfold}"]
  let statement ← unveil target.type
  let (vacuous, bare) ← forallTelescope statement fun binders conclusion => do
    let hypotheses ← binders.filterM fun b => return (← isProof b) && (← isClass? (← inferType b)).isNone
    if hypotheses.isEmpty || conclusion.isFalse then return (none, none)
    let bare ← mkForallFVars (binders.filter (!hypotheses.contains ·)) conclusion
    return (some (← mkForallFVars binders (.const ``False [])), if bare.hasFVar then none else some bare)
  if let some tactic ← vacuous.bindM (provedBy · closers) then found := found.push ("contradictory_hypotheses", tactic)
  else if let some tactic ← bare.bindM (provedBy · ("intros; rfl" :: closers)) then found := found.push ("no_hypothesis_used", tactic)
  if let some tactic ← provedBy target.type (["intros; rfl", "decide"] ++ closers) then found := found.push ("one_tactic", tactic)
  let bodies := target.type :: names.toList.filterMap (·.value?)
  for (kind, operation, direct) in [("natural_subtraction", ``HSub.hSub, ``Nat.sub), ("natural_division", ``HDiv.hDiv, ``Nat.div)] do
    -- A recursive definition keeps its body in an auxiliary one.
    let hidden := definitions.toList.filter (isAuxiliary ·.name) |>.filterMap (·.value?)
    if let some use ← (bodies ++ hidden).findSomeM? (naturalUse · operation direct) then found := found.push (kind, use)
  return found

private def probe (args : Json) : RequestM Json := do
  let declared ← IO.ofExcept (readTerms (← argument String args "terms"))
  let name := (← argument String args "theorem").toName
  let some target := declared[name]? <|> declared[asPrivate name]? | refuse "missing_theorem" s!"there is no {name}"
  let find : Lookup := (declared[·]?)
  let definitions := (reached find #[target.name]).filter (·.name != target.name)
  let action : MetaM _ := do
    withOptions (·.setBool `debug.skipKernelTC true) (definitions.forM (declare find))
    definitions.forM (enableRealizationsForConst ·.name)
    findings target definitions
  let (found, _) ← runMeta (← read).env action (Elab.async.set {} false)
  return .arr (found.map fun (kind, detail) => Json.mkObj [("kind", kind), ("detail", detail)])

initialize register .worker "probe" probe

end Mcl
