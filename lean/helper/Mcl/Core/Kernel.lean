import Lean.AddDecl
import Mcl.Core.Hash
import Mcl.Core.Read

/-! The checker's core: find what some declarations assume, then send them through the kernel. -/

open Lean
namespace Mcl

/-! What is known of imports alone. No entry depends on a submission. -/
initialize importedAssumptions : IO.Ref (Std.HashMap Name (Array Name)) ← IO.mkRef {}
initialize importedDigests : IO.Ref (Std.HashMap Name Digest) ← IO.mkRef {}
initialize checkedImports : IO.Ref (Option Kernel.Environment) ← IO.mkRef none

def Host.imported (host : Host) : Lookup := fun n =>
  host.env.toKernelEnv.find? n <|> host.untrusted[n]?

/-- Submitted declarations on top of the imports. -/
structure Terms where
  host : Host
  submitted : Std.HashMap Name ConstantInfo
  assumptions : IO.Ref (Std.HashMap Name (Array Name))

def Terms.find (t : Terms) : Lookup := fun n => t.submitted[n]? <|> t.host.imported n

/-- Finds `name` as a file would write it. -/
def Terms.resolve (t : Terms) (name : Name) : Option ConstantInfo :=
  t.submitted[name]? <|> t.submitted[asPrivate name]? <|> t.host.imported name

def loadTerms (text : String) : RequestM Terms := do
  let host ← read
  let declared ← match readTerms text with
    | .ok declared => pure declared
    | .error why => refuse "kernel_rejected" s!"the terms are malformed: {why}"
  let mut submitted := declared
  for (n, info) in declared do
    if let some old := host.imported n then
      -- Lean proves equation lemmas on demand, so a module and a file may both hold one.
      unless old.isTheorem && info.isTheorem && old.type == info.type && old.levelParams == info.levelParams do
        refuse "kernel_rejected" s!"{n} is already declared by an import"
      submitted := submitted.erase n
    -- The statement hash drops the private prefix, which must not make two constants look alike.
    else if writtenName n != n && !info.isTheorem && !info.isDefinition then
      if declared.contains (writtenName n) || (host.imported (writtenName n)).isSome then
        refuse "kernel_rejected" s!"{writtenName n} is declared both privately and publicly"
  return { host, submitted, assumptions := ← IO.mkRef {} }

/-- The kernel evaluates these by running compiled code. -/
def runsNativeCode (n : Name) : Bool := n == `Lean.reduceBool || n == `Lean.reduceNat

def isUnchecked (info : ConstantInfo) : Bool := info.isUnsafe || info.isPartial

/-- An import sees only imports: a submission cannot supply what a module lacks. -/
private def Terms.scopeOf (t : Terms) (n : Name) : Lookup :=
  if t.submitted.contains n then t.find else t.host.imported

private partial def assume (t : Terms) (active : NameSet) (n : Name) : RequestM (Array Name) := do
  let memo := if t.submitted.contains n then t.assumptions else importedAssumptions
  if let some known := (← memo.get)[n]? then return known
  let find := t.scopeOf n
  let some info := find n | refuse "kernel_rejected" s!"{writtenName n} is not declared"
  if active.contains n then refuse "kernel_rejected" s!"{writtenName n} depends on itself"
  let mut found := if info matches .axiomInfo _ || isUnchecked info || runsNativeCode n then #[n] else #[]
  unless isUnchecked info do
    let active := active.insert n
    for d in dependencies find info do
      if (find d).isNone then refuse "kernel_rejected" s!"{writtenName n} uses {writtenName d}, which is not declared"
      found := (← assume t active d).foldl (fun all a => if all.contains a then all else all.push a) found
  memo.modify (·.insert n found)
  return found

/-- The axioms, unsafe or partial declarations and native evaluators that `n` reaches, itself included. -/
def Terms.assumedBy (t : Terms) (n : Name) : RequestM (Array Name) := assume t {} n

/-- A chain of uses from `n` to one of its assumptions. -/
partial def Terms.pathTo (t : Terms) (assumption n : Name) (path : Array Name := #[]) : RequestM (Array Name) := do
  let path := path.push n
  let uses := (t.find n).elim #[] (dependencies t.find)
  if n == assumption then return path
  if uses.contains assumption then return path.push assumption
  match ← uses.findM? fun d => return (← t.assumedBy d).contains assumption with
  | some next => t.pathTo assumption next path
  | none => return path

private def kernelOptions : Options := maxRecDepth.set (maxHeartbeats.set {} 0) 1000000

private def complaint : Kernel.Exception → String
  | .unknownConstant _ n => s!"{n} is not declared"
  | .alreadyDeclared _ n => s!"{n} is already declared"
  | .declTypeMismatch .. => "its value does not have its type"
  | .thmTypeIsNotProp .. => "its type is not a proposition"
  | .invalidProj .. => "it has an invalid projection"
  | .other why => why
  | _ => "it is ill-typed"

/-- Has the kernel check one declaration. -/
def kernelAdd (env : Kernel.Environment) (name : Name) (decl : Declaration) : RequestM Kernel.Environment :=
  match env.addDecl kernelOptions decl with
  | .ok env => return env
  | .error .deterministicTimeout | .error .excessiveMemory | .error .deepRecursion | .error .interrupted =>
    refuse "resource_limit" s!"the kernel ran out of memory or stack on {writtenName name}"
  | .error e => refuse "kernel_rejected" s!"the kernel refused {writtenName name}: {complaint e}"

private def agrees : ConstantInfo → ConstantInfo → Bool
  | .inductInfo a, .inductInfo b =>
    a.toConstantVal == b.toConstantVal && a.all == b.all && a.ctors == b.ctors && a.numParams == b.numParams &&
      a.numIndices == b.numIndices && a.numNested == b.numNested && a.isRec == b.isRec && a.isUnsafe == b.isUnsafe
  | .ctorInfo a, .ctorInfo b => a == b
  | .recInfo a, .recInfo b => a == b
  | _, _ => false

/-- Declares a block. The kernel derives constructors and recursors itself; the claimed ones must agree. -/
def declareBlock (find : Lookup) (env : Kernel.Environment) (info : ConstantInfo) : RequestM Kernel.Environment := do
  let some decl := declarationOf find info | refuse "kernel_rejected" s!"{info.name} cannot be declared"
  let env ← kernelAdd env info.name decl
  let some declared := env.find? info.name | refuse "kernel_rejected" s!"the kernel did not declare {info.name}"
  if let .inductInfo head := declared then
    let types := blockTypes env.find? head
    let derived := types.map ConstantInfo.inductInfo ++ (blockConstructors env.find? types).map .ctorInfo ++
      (blockRecursors env.find? head).map .recInfo
    for real in derived do
      unless (find real.name).any (agrees real) do
        refuse "kernel_rejected" s!"{writtenName real.name} is not what the kernel derives"
  return env

/--
Sends all that `roots` reach through the kernel, but for the trusted imports, and returns the
environment that holds them. Call it only once their assumptions have been found acceptable.
-/
def Terms.admit (t : Terms) (roots : Array Name) : RequestM Kernel.Environment := do
  let mut env := (← checkedImports.get).getD t.host.env.toKernelEnv
  let pending := reached (fun n => if env.constants.contains n then none else t.find n) roots
  let (submitted, imported) := pending.partition (t.submitted.contains ·.name)
  for info in imported do
    env ← declareBlock t.host.imported env info
    checkedImports.set env
  -- What came before depends on what this checker has met already, so the submission's CPU time starts here.
  IO.println "\x1emcl-submitted"
  (← IO.getStdout).flush
  submitted.foldlM (declareBlock t.find) env

def Terms.hasher (t : Terms) (env : Kernel.Environment) : IO Hasher :=
  return { find := env.find?, isImported := fun n => (t.host.imported n).isSome, imported := importedDigests, submitted := ← IO.mkRef {} }

end Mcl
