import Mcl.Tools.Statement

/-! What only a project's own code can tell about its declarations. A worker's answer is a hint. -/

open Lean
namespace Mcl

/-- Proves the equations of the definitions that a statement reaches, for a reviewer to read. -/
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

/-- Prints the types of declarations in the project's own notation. -/
private def types (args : Json) : RequestM Json := do
  let env := (← read).env
  Json.arr <$> (← argument (Array String) args "names").mapM fun name => do
    let some info := env.find? name.toName | return ""
    let printed ← (runMeta env (Meta.ppExpr info.type)).toBaseIO
    return (printed.toOption.map (·.1.pretty 100000)).getD ""

initialize
  register .worker "equations" equations
  register .worker "types" types

end Mcl
