import Lean.Environment
import Lean.Data.Json

/-! Requests, and what their handlers may use. A module registers its own with `register`. -/

open Lean
namespace Mcl

/-- A worker runs submitted and imported code and serves one request. A checker runs neither. -/
inductive Role where
  | worker | checker
  deriving BEq, Inhabited

/-- The imports that this process has loaded. -/
structure Host where
  role : Role
  /-- In a worker, every import with its extensions. In a checker, the trusted imports, bare. -/
  env : Environment
  /-- The header that was loaded, as `headerText` writes it. -/
  header : String
  /-- In a worker, the project's options for submitted files, with each value as text. -/
  options : Array (Name × String) := #[]
  /-- In a checker, the constants of untrusted modules. They count only once the kernel has seen them. -/
  untrusted : Std.HashMap Name ConstantInfo := {}
  /-- In a checker, the untrusted modules, each after its imports. -/
  modules : Array (Name × ModuleData) := #[]

/-- A negative answer. `reason` is a code that package object knows. -/
structure Refusal where
  reason : String
  detail : String
  path : Array Name := #[]
  /-- The JSON of the diagnostics that explain it. -/
  diagnostics : Array Json := #[]

abbrev RequestM := ReaderT Host (ExceptT Refusal IO)

def refuse [MonadExceptOf Refusal m] (reason detail : String) : m α :=
  throwThe Refusal { reason, detail }

/-- Reads one argument of a request. -/
def argument (α) [FromJson α] (args : Json) (key : String) : IO α :=
  IO.ofExcept <| (args.getObjValAs? α key).mapError (s!"argument {key}: " ++ ·)

/-- Reads a set of modules, as `moduleSet` writes it: paths, of which one that ends in a slash stands for all under it. -/
def librariesIn (args : Json) : IO (Name → Bool) := do
  let paths := Std.HashSet.ofArray (← argument (Array String) args "libraries")
  return fun module =>
    let words := module.components.map (·.toString (escape := false))
    paths.contains ("/".intercalate words) || words.length > 1 && paths.contains (words.head! ++ "/")

initialize handlers : IO.Ref (List (Role × String × (Json → RequestM Json))) ← IO.mkRef []

/-- Makes `handler` answer the requests called `name`. Call it from an `initialize` block. -/
def register (role : Role) (name : String) (handler : Json → RequestM Json) : IO Unit :=
  handlers.modify ((role, name, handler) :: ·)

/-- What a worker does with its setup and its imports before it forks, and so before any submission. -/
initialize preparations : IO.Ref (List (Json → Host → IO Unit)) ← IO.mkRef []

/-- The module name of every submitted file, so that private names agree between files. -/
def submission : Name := `MclSubmission

/-- The name as the submitted file wrote it. -/
def writtenName (n : Name) : Name :=
  if privatePrefix? n == some (.num (privateHeader ++ submission) 0) then (privateToUserName? n).getD n else n

/-- The name that `private` gives a declaration of the submitted file. -/
def asPrivate (n : Name) : Name := .num (privateHeader ++ submission) 0 ++ n

def namesJson (names : Array Name) : Json := toJson (names.map (toString <| writtenName ·))

end Mcl
