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

/-- A module belongs to the first root that has its file. -/
private def locate (roots : Array Root) (module : Name) : ExceptT Refusal IO (Root × System.FilePath) := do
  if staysInRoot module then
    for root in roots do
      let file := modToFilePath root.dir module "olean"
      if ← file.pathExists then return (root, file)
  refuse "missing_import" s!"the module {module} is not part of the environment"

/-- Tells Lean, as Lake does, the files of the modules that it would seek in another library with the same top-level name. -/
private def artifactsOf (roots : Array Root) (paths : Array String) : ExceptT Refusal IO (NameMap ImportArtifacts) :=
  paths.foldlM (init := {}) fun all path => do
    let module := (path.splitOn "/").foldl Name.str .anonymous
    unless staysInRoot module do return all
    let (_, file) ← locate roots module
    let present (endings : Array String) := (endings.map file.withExtension).filterM (·.pathExists)
    -- Their layout is not the same in every version of Lean.
    let nested := toJson #[← present #["olean", "olean.server", "olean.private"], ← present #["ir.sig", "ir"]]
    let flat := toJson (← present #["olean", "ir", "olean.server", "olean.private"])
    let files : Except String ImportArtifacts := fromJson? nested <|> fromJson? flat
    return files.toOption.elim all (all.insert module)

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

private def loadChecker (roots : Array Root) (imports : Array Import) (arts : NameMap ImportArtifacts) : ExceptT Refusal IO Host := do
  -- The kernel gives some names a meaning, so all of Init is loaded whatever the header says.
  let modules := #[`Init] ++ imports.map (·.module)
  let (_, found) ← (modules.forM (survey roots)).run {}
  let env ← importModules found.trusted {} (leakEnv := true) (loadExts := false) (arts := arts)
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
  let arts ← artifactsOf roots ((setup.getObjValAs? (Array String) "strays").toOption.getD #[])
  if (← argument String setup "role") == "checker" then return ← loadChecker roots header.imports arts
  let options ← ((setup.getObjValAs? (Array Json) "options").toOption.getD #[]).mapM fun option =>
    return ((← argument String option "name").toName, ← argument String option "value")
  unsafe enableInitializersExecution
  let level : OLeanLevel := if header.isModule then .exported else .private
  match ← (importModules header.imports {} (leakEnv := true) (loadExts := true) (level := level) (arts := arts)).toBaseIO with
  | .ok env => return { role := .worker, env := env.setMainModule submission, header := headerText header, options }
  | .error e => refuse "unavailable" s!"the imports do not load: {e}"

end Mcl
