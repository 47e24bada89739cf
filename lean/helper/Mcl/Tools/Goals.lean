import Lean.Meta.PPGoal
import Lean.Server.InfoUtils

/-! Finds the goal that each `sorry` closed. -/

open Lean Elab Meta
namespace Mcl

private def isWritten (stx : Syntax) (kinds : List Name) : Bool :=
  kinds.any stx.isOfKind && stx.getHeadInfo matches .original ..

/-- Gives `use` the goal that a written `sorry` closed, and says whether it did so as a tactic. -/
def atSorry (use : MVarId → MetaM α) (context : ContextInfo) : Info → Option (Bool × IO α)
  | .ofTacticInfo info => do
    guard (isWritten info.stx [``Parser.Tactic.tacticSorry, ``Parser.Tactic.tacticAdmit])
    let goal ← info.goalsBefore.head?
    let mctx := if (context.mctx.findDecl? goal).isSome then context.mctx else info.mctxAfter
    return (true, { context with mctx }.runMetaM {} (goal.withContext (use goal)))
  | .ofTermInfo info => do
    guard (isWritten info.stx [``Parser.Term.sorry])
    return (false, context.runMetaM info.lctx do use (← mkFreshExprMVar (← inferType info.expr)).mvarId!)
  | _ => none

/-- The goal at each `sorry`, as diagnostics of the severity `sorry`. -/
def goalsAtSorries (trees : PersistentArray InfoTree) : IO (Array Json) := do
  let found := trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun context info found =>
    found ++ ((atSorry ppGoal context info).map (context.fileMap.toPosition (info.stx.getPos?.getD 0), ·.2)).toArray
  (found.take 100).filterMapM fun (place, goal) => do
    let .ok goal ← goal.toBaseIO | return none
    return Json.mkObj [("severity", "sorry"), ("line", place.line), ("column", place.column), ("message", goal.pretty 100)]

end Mcl
