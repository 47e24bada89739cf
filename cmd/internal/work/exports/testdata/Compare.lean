import Lean.Environment
import Lean.Util.FoldConsts

/-! Holds a built package to Comparator's rule: the theorem's type, and all that it reaches, is the same on both sides. -/
open Lean

def termsOf (info : ConstantInfo) : List Expr := info.type :: (info.value? (allowOpaque := true)).toList

partial def reach (env : Environment) (name : Name) : StateM NameSet Unit := do
  if (← get).contains name then return
  modify (·.insert name)
  let some info := env.find? name | return
  (termsOf info).forM (·.getUsedConstants.forM (reach env))
  if let .inductInfo v := info then v.ctors.forM (reach env)

def main (args : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  let (challenge, solution) := (← importModules #[`Challenge] {}, ← importModules #[`Solution] {})
  let target := args.head!.toName
  let (some (.thmInfo stated), some (.thmInfo proved)) := (challenge.find? target, solution.find? target)
    | throw (.userError "the theorem is not on both sides")
  unless stated.toConstantVal == proved.toConstantVal do throw (.userError "the statements differ")
  for name in ((stated.type.getUsedConstants.forM (reach challenge)).run {}).2 do
    let shown (env : Environment) := (env.find? name).map fun info => (info.levelParams, termsOf info)
    unless shown challenge == shown solution do throw (.userError s!"{name} differs")
  if ((reach solution target).run {}).2.contains ``sorryAx then throw (.userError "the solution has a sorry")
