import Mcl.Core.Check
import Mcl.Tools.Modules

/-! Requests about the declarations of built modules. None of them gives a verdict. -/

open Lean
namespace Mcl

/-- Says which of these modules cannot be read together with the rest. -/
private def clashes (args : Json) : RequestM Json := do
  let shadowed := (← loadModules).shadowed
  return toJson ((← argument (Array String) args "modules").map (shadowed.contains ·.toName))

/-- Finds declarations. Each comes with a fingerprint of all that it reaches in the chosen libraries. -/
private def survey (args : Json) : RequestM Json := do
  let m ← loadModules
  let chosen ← librariesIn args
  let (own, shadowed) := (m.within chosen, m.shadowed)
  let privates : Std.HashMap Name (Array Name) := m.owners.fold (init := {}) fun all n module =>
    match privateToUserName? n with
    | some written => if chosen module then all.insert written ((all.getD written #[]).push n) else all
    | none => all
  let wanted := (← argument (Array String) args "names").map fun text =>
    let n := text.toName
    (if (m.host.imported n).isSome then #[n] else privates.getD n #[]).filter fun n => !(m.owner? n).any shadowed.contains
  let roots := wanted.flatten
  let isRoot : NameSet := roots.foldl (·.insert ·) {}
  let hasher ← shallowHasher m.host.imported
  let head (n : Name) := (own n).elim n (blockHead own)
  let mut prints : Std.HashMap Name (Nat × String) := {}
  let mut graph := #[]
  for info in reached own roots do
    let uses := dependencies own info
    let text := uses.foldl (fun text n => prints[head n]?.elim text (text ++ ·.2)) (← shallowHash hasher own info)
    prints := prints.insert info.name (prints.size, hex (sha256 text.toUTF8))
    let shown := uses.flatMap fun n => if isRoot.contains n || (own n).isSome then #[n, head n] else #[]
    graph := graph.push (toString info.name, namesJson shown)
  let found ← wanted.mapM fun names => Json.arr <$> names.mapM fun n => do
    let (order, print) := prints.getD (head n) (0, "")
    return Json.mkObj <| (← m.place n) ++ [("kind", toJson ((m.host.imported n).map kindOf)), ("order", toJson order), ("fingerprint", toJson print)]
  return Json.mkObj [("found", .arr found), ("uses", Json.mkObj graph.toList)]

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

/-- The shortest chain from a declaration to each use of an assumption that is not permitted. With none, it asks the kernel. -/
private def obstacles (args : Json) : RequestM Json := do
  let m ← loadModules
  let t ← loadTerms (← argument String args "terms")
  let root := (← t.target args).name
  let permitted ← argument (Array String) args "axioms"
  let hinders (n : Name) := !permitted.contains (toString n) || (t.find n).any isUnchecked || isNativeAxiom n
  let mut queue := #[#[root]]
  let mut seen := NameSet.empty.insert root
  let mut paths := if (← t.assumedBy root).contains root && hinders root then #[#[root]] else #[]
  let mut next := paths.size
  while next < queue.size && paths.size < 100 do
    let path := queue[next]!
    next := next + 1
    for n in (t.find path.back!).elim #[] (dependencies t.find) do
      let assumed := (← t.assumedBy n).filter hinders
      if assumed.contains n then paths := paths.push (path.push n)
      else if !assumed.isEmpty && !seen.contains n then
        seen := seen.insert n
        queue := queue.push (path.push n)
  if paths.isEmpty then discard <| t.admit #[root]
  Json.arr <$> paths.mapM fun path => Json.arr <$> path.mapM fun n => Json.mkObj <$> m.place n

initialize
  register .checker "clashes" clashes
  register .checker "survey" survey
  register .checker "carry" carry
  register .checker "definitions" definitions
  register .checker "obstacles" obstacles

end Mcl
