import Mcl.Statement

/-! Has Lean prove the equations of the imported definitions that a statement reaches, for a reviewer to read. -/

open Lean
namespace Mcl

private def equations (args : Json) : RequestM Json := do
  let env := (← read).env
  let libraries := (← argument (Array String) args "libraries").map Name.mkSimple
  let own : Lookup := fun n => do
    guard (libraries.contains (← env.header.modules[(← env.getModuleIdxFor? n).toNat]?).module.getRoot)
    withoutProofs env.find? n
  let parts := reached own #[(← argument String args "theorem").toName]
  let (names, env) ← runMeta env (equationsFor parts) (Elab.async.set {} false)
  let made : Lookup := fun n => if (env.getModuleIdxFor? n).isSome then none else env.find? n
  return ← IO.ofExcept (writeTerms (env.imports.map (·.module)) made (reached made names))

initialize register .worker "equations" equations

end Mcl
