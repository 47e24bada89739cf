import Mcl.Core.Kernel

/-! Which module declares what, read as plain data. -/

open Lean
namespace Mcl

structure Modules where
  host : Host
  untrusted : Std.HashMap Name ModuleData
  /-- For each untrusted constant, the first module that declares it. -/
  owners : Std.HashMap Name Name

initialize knownModules : IO.Ref (Option Modules) ← IO.mkRef none

def loadModules : RequestM Modules := do
  if let some known ← knownModules.get then return known
  let host ← read
  let owners := host.modules.foldl (init := {}) fun all (module, data) =>
    data.constants.foldl (·.insertIfNew ·.name module) all
  let modules : Modules := { host, owners, untrusted := host.modules.foldl (fun all (module, data) => all.insert module data) {} }
  knownModules.set modules
  return modules

def Modules.data? (m : Modules) (module : Name) : Option ModuleData :=
  m.untrusted[module]? <|> (m.host.env.getModuleIdx? module).bind (m.host.env.header.moduleData[·.toNat]?)

def Modules.owner? (m : Modules) (n : Name) : Option Name :=
  m.owners[n]? <|> do
    guard (m.host.env.toKernelEnv.constants.contains n)
    return (← m.host.env.header.modules[(← m.host.env.getModuleIdxFor? n).toNat]?).module

def kindOf : ConstantInfo → String
  | .axiomInfo _ => "axiom" | .defnInfo _ => "def" | .thmInfo _ => "theorem" | .opaqueInfo _ => "opaque"
  | .quotInfo _ => "quot" | .inductInfo _ => "inductive" | .ctorInfo _ => "constructor" | .recInfo _ => "recursor"

def valueOf : ConstantInfo → List Expr
  | .defnInfo v => [v.value] | .thmInfo v => [v.value] | .opaqueInfo v => [v.value]
  | _ => []

/-- The declarations of the chosen modules. -/
def Modules.within (m : Modules) (chosen : Name → Bool) : Lookup := fun n => do
  guard (chosen (← m.owner? n))
  m.host.untrusted[n]? <|> m.host.imported n

/-- Hashes each constant by its name alone, so that a digest tells which declaration itself changed. -/
def shallowHasher (find : Lookup) : IO Hasher := do
  let stub : Lookup := fun n => some <| .axiomInfo
    { name := n, levelParams := (find n).elim [] (·.levelParams), type := .sort .zero, isUnsafe := false }
  let memo ← IO.mkRef {}
  return { find := stub, isImported := fun _ => true, imported := memo, submitted := memo }

/-- Hashes the text of one declaration, or of the inductive block that it heads. -/
def shallowHash (h : Hasher) (find : Lookup) (info : ConstantInfo) : IO String := do
  let types : List InductiveVal := if let .inductInfo v := info then blockTypes find v else []
  let members : List ConstantVal := types.map (·.toConstantVal) ++ (blockConstructors find types).map (·.toConstantVal)
  let parts := members.map (fun v => Expr.app (.const v.name []) v.type) ++ valueOf info
  statementHash h (parts.foldl .app (.app (mkStrLit s!"{kindOf info} {isUnchecked info}") info.type))

end Mcl
