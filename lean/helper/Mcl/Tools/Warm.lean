import Mcl.Tools.Elaborate

/-!
Lean sets up much of itself on first use. A fixed theorem has that done once, before the fork and
before any submission, and not again in every worker.
-/

open Lean
namespace Mcl

private def warmUp (_ : Json) (host : Host) : IO Unit := do
  let source := "theorem t (a b : Nat) (h : a + 2 < b) : [a].length = 1 ∧ a < b ∧ 0 < 1 := ⟨by simp, by omega, by decide⟩"
  discard <| (runCommands (Parser.mkInputContext source "Warm.lean") {} (Elab.Command.mkState host.env {} (Elab.async.set {} false))).toBaseIO

initialize preparations.modify (warmUp :: ·)

end Mcl
