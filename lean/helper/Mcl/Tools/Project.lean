import Mcl.Core.Check
import Mcl.Tools.Modules

/-! Requests about what a submitted file reaches in built modules. None of them gives a verdict. -/

open Lean
namespace Mcl

/-- The modules outside the chosen libraries that `module` is or rests on directly. -/
private partial def frontier (m : Modules) (chosen : Name → Bool) (module : Name) : StateM (NameSet × Array Name) Unit := do
  if (← get).1.contains module then return
  modify fun (seen, found) => (seen.insert module, if chosen module then found else found.push module)
  if chosen module then (m.data? module).forM (·.imports.forM (frontier m chosen ·.module))

/-- Writes terms again with all that they reach in the chosen libraries, which they then need not import. -/
private def carry (args : Json) : RequestM Json := do
  let m ← loadModules
  let chosen ← librariesIn args
  let t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let statementOnly ← argument Bool args "statement"
  let find : Lookup := fun n => do
    let info ← t.submitted[n]? <|> m.within chosen n
    return if statementOnly && n == target.name then .axiomInfo { info.toConstantVal with isUnsafe := false } else info
  let mut roots := (t.submitted.keysArray.qsort Name.lt).push target.name
  if statementOnly then
    for info in reached (withoutProofs find) #[target.name] do
      if info.isDefinition then roots := roots ++ (← t.equations info.name)
  let imports := (((← argument (Array String) args "imports").forM (frontier m chosen ·.toName)).run ({}, #[])).2.2
  return Json.mkObj [("terms", ← t.write imports find roots), ("uses", namesJson (dependencies t.find target))]

/-- Lists the definitions that a statement reaches, each with a hash of its own text, dependencies first. -/
private def definitions (args : Json) : RequestM Json := do
  let t ← loadTerms (← argument String args "terms")
  let target ← t.target args
  let stated : Lookup := fun n =>
    if n == target.name then some (.axiomInfo { target.toConstantVal with isUnsafe := false }) else withoutProofs t.find n
  let hasher ← shallowHasher t.find
  let lines ← (reached stated #[target.name]).mapM fun info =>
    return s!"{(← shallowHash hasher stated info).take 16} {writtenName info.name}\n"
  return String.join lines.toList

initialize
  register .checker "carry" carry
  register .checker "definitions" definitions

end Mcl
