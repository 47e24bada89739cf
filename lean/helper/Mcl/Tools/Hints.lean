import Mcl.Tools.Statement

/-! What only a project's own code can tell about its declarations. A worker's answer is a hint. -/

open Lean
namespace Mcl

/-- Proves the equations of definitions, for a reviewer to read. It leaves out what the definitions themselves reach. -/
private def equations (args : Json) : RequestM Json := do
  let env := (← read).env
  let libraries ← librariesIn args
  let isOwn (n : Name) := (env.getModuleIdxFor? n).all fun i => env.header.modules[i.toNat]?.any (libraries ·.module)
  let parts := reached (fun n => if isOwn n then env.find? n else none) ((← argument (Array String) args "names").map String.toName)
  let (names, env) ← runMeta env (equationsFor parts) (Elab.async.set {} false)
  let known : NameSet := parts.foldl (·.insert ·.name) {}
  let made : Lookup := fun n => if isOwn n && !known.contains n then env.find? n else none
  return ← IO.ofExcept (writeTerms (env.imports.map (·.module)) env.find? (reached made names))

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
