import Lean.Elab.Import
import Mcl.Core.Request

/-! Loads the imports that a file's header names. -/

open Lean
namespace Mcl

/-- A header in one spelling, so that two can be compared. -/
def headerText (header : Elab.HeaderSyntax) : String :=
  toString <| repr (header.isModule, header.imports.map fun i => (i.module, i.importAll, i.isExported, i.isMeta))

private structure Root where
  dir : System.FilePath
  trusted : Bool

private def staysInRoot (module : Name) : Bool :=
  !module.isAnonymous && !module.anyS fun s => s.isEmpty || s == ".." || s.any fun c => c == '/' || c == '\\' || c == ':'

/-- Finds a module as Lean does: the first root that has its top-level name owns it. -/
private def locate (roots : Array Root) (module : Name) : ExceptT Refusal IO (Root × System.FilePath) := do
  if staysInRoot module then
    let top := module.getRoot.toString (escape := false)
    for root in roots do
      if (← (root.dir / top).isDir) || (← ((root.dir / top).addExtension "olean").pathExists) then
        let file := modToFilePath root.dir module "olean"
        if ← file.pathExists then return (root, file)
        break
  refuse "missing_import" s!"the module {module} is not part of the environment"

private structure Survey where
  seen : NameSet := {}
  trusted : Array Import := #[]
  untrusted : Std.HashMap Name ConstantInfo := {}
  modules : Array (Name × ModuleData) := #[]

/-- Reads untrusted modules as plain data, down to the trusted modules that they import. -/
private partial def survey (roots : Array Root) (module : Name) : StateRefT Survey (ExceptT Refusal IO) Unit := do
  if (← get).seen.contains module then return
  modify fun s => { s with seen := s.seen.insert module }
  let (root, file) ← locate roots module
  if root.trusted then
    return ← modify fun s => { s with trusted := s.trusted.push { module } }
  let files ← #[file, file.addExtension "server", file.addExtension "private"].filterM (·.pathExists)
  let some (data, _) := (← readModuleDataParts files).back? | return
  data.imports.forM (survey roots ·.module)
  -- Such a constant would pass for the one without the prefix, be that `propext`.
  if data.constants.any fun c => writtenName c.name != c.name then
    refuse "forbidden_import" s!"the module {module} declares a name that is reserved for submitted files"
  modify fun s => { s with untrusted := data.constants.foldl (fun all c => all.insertIfNew c.name c) s.untrusted }
  modify fun s => { s with modules := s.modules.push (module, data) }

private def loadChecker (roots : Array Root) (imports : Array Import) : ExceptT Refusal IO Host := do
  -- The kernel gives some names a meaning, so all of Init is loaded whatever the header says.
  let modules := #[`Init] ++ imports.map (·.module)
  let (_, found) ← (modules.forM (survey roots)).run {}
  let env ← importModules found.trusted {} (leakEnv := true) (loadExts := false)
  if roots.any (!·.trusted) then
    for module in env.header.moduleNames do
      unless (← locate roots module).1.trusted do
        refuse "unavailable" s!"a trusted library imports {module}, which is not trusted; trust both or neither"
  return { role := .checker, env, header := "", untrusted := found.untrusted, modules := found.modules }

def loadHost (setup : Json) : ExceptT Refusal IO Host := do
  let roots ← (← argument (Array Json) setup "roots").mapM fun root =>
    return { dir := ← argument String root "dir", trusted := ← argument Bool root "trusted" : Root }
  searchPathRef.set (roots.toList.map (·.dir))
  let (header, _, messages) ← Parser.parseHeader (Parser.mkInputContext (← argument String setup "header") "header")
  let header : Elab.HeaderSyntax := header
  if messages.hasErrors then refuse "elaboration_failed" "the file's imports do not parse"
  if (header.imports (includeInit := false)).size == header.imports.size then
    refuse "forbidden_import" "the file drops the prelude, which could redefine what the kernel takes for granted"
  header.imports.forM (discard <| locate roots ·.module)
  if (← argument String setup "role") == "checker" then return ← loadChecker roots header.imports
  let options ← ((setup.getObjValAs? (Array Json) "options").toOption.getD #[]).mapM fun option =>
    return ((← argument String option "name").toName, ← argument String option "value")
  unsafe enableInitializersExecution
  let level : OLeanLevel := if header.isModule then .exported else .private
  match ← (importModules header.imports {} (leakEnv := true) (loadExts := true) (level := level)).toBaseIO with
  | .ok env => return { role := .worker, env := env.setMainModule submission, header := headerText header, options }
  | .error e => refuse "unavailable" s!"the imports do not load: {e}"

end Mcl
