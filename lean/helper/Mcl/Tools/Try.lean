import Lean.Meta.Tactic.LibrarySearch
import Mcl.Tools.Elaborate

/-! Runs a snippet for its messages, and readies the index that `exact?` searches. -/

open Lean Meta
namespace Mcl

private def tryOut (args : Json) : RequestM Json := do
  tryCatchThe Refusal (return .arr (← elaborate (← argument String args "source") (withGoals := true)).diagnostics) fun refusal =>
    if refusal.diagnostics.isEmpty then throwThe Refusal refusal else return .arr refusal.diagnostics

/--
Lean builds its index of lemmas on first use, and each branch when a goal first reaches it. Done
before the fork, that work is shared by all children, while what a child adds dies with it.
-/
private def indexLemmas (setup : Json) (host : Host) : IO Unit := do
  unless (← argument String setup "header").endsWith "-- with the index of lemmas\n" do return
  discard <| (runMeta host.env <| withLocalDeclD `n Nat.mkType fun n => do
    let sum := mkNatAdd n n
    for goal in [mkNatEq sum sum, mkNatLE sum sum, ← mkLt sum sum, mkIff (mkNatLE n n) (mkNatEq n n)] do
      discard <| LibrarySearch.libSearchFindDecls goal).toBaseIO

initialize
  register .worker "try" tryOut
  preparations.modify (indexLemmas :: ·)

end Mcl
