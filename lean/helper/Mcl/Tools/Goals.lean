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

def diagnostic (severity : String) (start stop : Position) (message : String) : Json :=
  Json.mkObj [("severity", severity), ("line", start.line), ("column", start.column), ("endLine", stop.line), ("endColumn", stop.column), ("message", message)]

/-- The goal at each `sorry`, as diagnostics of the severity `sorry`. -/
def goalsAtSorries (trees : PersistentArray InfoTree) : IO (Array Json) := do
  let found := trees.foldl (init := #[]) fun found tree => tree.foldInfo (init := found) fun context info found =>
    let place (offset : Option String.Pos.Raw) := context.fileMap.toPosition (offset.getD 0)
    found ++ ((atSorry ppGoal context info).map (place info.stx.getPos?, place info.stx.getTailPos?, ·.2)).toArray
  (found.take 100).filterMapM fun (start, stop, goal) => do
    let .ok goal ← goal.toBaseIO | return none
    return diagnostic "sorry" start stop (goal.pretty 100)

end Mcl
