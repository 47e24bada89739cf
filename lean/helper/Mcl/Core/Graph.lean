import Lean.Util.PtrSet
import Lean.Environment

/-! What a declaration depends on. The members of an inductive block depend on its first type. -/

open Lean
namespace Mcl

abbrev Lookup := Name → Option ConstantInfo

private unsafe structure Scan where
  visited : PtrSet Expr := mkPtrSet
  seen : Std.HashSet Name := {}
  names : Array Name := #[]

private unsafe def note (n : Name) : StateM Scan Unit := modify fun s =>
  if s.seen.contains n then s else { s with seen := s.seen.insert n, names := s.names.push n }

private unsafe def scan (e : Expr) : StateM Scan Unit := do
  if (← get).visited.contains e then return
  modify fun s => { s with visited := s.visited.insert e }
  match e with
  | .const n _ => note n
  | .app f a => scan f; scan a
  | .lam _ t b _ | .forallE _ t b _ => scan t; scan b
  | .letE _ t v b _ => scan t; scan v; scan b
  | .mdata _ b => scan b
  | .proj s _ b => note s; scan b
  | _ => pure ()

/-- The constants that the terms name, the structures of projections included, by first use. -/
def constantsIn (terms : List Expr) : Array Name :=
  unsafe ((terms.forM scan).run {}).2.names

/-- The constant whose declaration brings `info` into being. -/
def blockHead (find : Lookup) (info : ConstantInfo) : Name :=
  match info with
  | .inductInfo v => v.all.headD v.name
  | .recInfo v => v.all.headD v.name
  | .ctorInfo v => match find v.induct with
    | some (.inductInfo t) => t.all.headD t.name
    | _ => v.induct
  | _ => info.name

def blockTypes (find : Lookup) (head : InductiveVal) : List InductiveVal :=
  head.all.filterMap fun n => match find n with | some (.inductInfo v) => some v | _ => none

def blockConstructors (find : Lookup) (types : List InductiveVal) : List ConstructorVal :=
  types.flatMap (·.ctors) |>.filterMap fun n => match find n with | some (.ctorInfo v) => some v | _ => none

def blockRecursors (find : Lookup) (head : InductiveVal) : List RecursorVal :=
  let nested := (List.range head.numNested).map fun i => head.name.str s!"rec_{i + 1}"
  (head.all.map (·.str "rec") ++ nested).filterMap fun n =>
    match find n with | some (.recInfo v) => some v | _ => none

/-- What the kernel must be given to declare `info`, the head of its block. -/
def declarationOf (find : Lookup) : ConstantInfo → Option Declaration
  | .axiomInfo v => some (.axiomDecl v)
  | .defnInfo v => some (.defnDecl v)
  | .thmInfo v => some (.thmDecl v)
  | .opaqueInfo v => some (.opaqueDecl v)
  | .inductInfo v =>
    let types := (blockTypes find v).map fun t =>
      { name := t.name, type := t.type, ctors := (blockConstructors find [t]).map fun c => ⟨c.name, c.type⟩ }
    some (.inductDecl v.levelParams v.numParams types v.isUnsafe)
  | _ => none

/-- The constants that must be declared before `info` can be: exactly those the kernel will meet. -/
def dependencies (find : Lookup) (info : ConstantInfo) : Array Name :=
  let head := blockHead find info
  if head != info.name then #[head] else
  match declarationOf find info with
  | some (.defnDecl v) => constantsIn [v.type, v.value]
  | some (.thmDecl v) => constantsIn [v.type, v.value]
  | some (.opaqueDecl v) => constantsIn [v.type, v.value]
  | some (.inductDecl _ _ types _) =>
    constantsIn (types.flatMap fun t => t.type :: t.ctors.map (·.type))
      |>.filter fun n => !types.any (·.name == n)
  | _ => constantsIn [info.type]

private partial def descend (find : Lookup) (n : Name) :
    StateM (Std.HashSet Name × Array ConstantInfo) Unit := do
  if (← get).1.contains n then return
  modify fun (seen, order) => (seen.insert n, order)
  let some info := find n | return
  (dependencies find info).forM (descend find)
  if blockHead find info == n then modify fun (seen, order) => (seen, order.push info)

/-- The block heads that `roots` reach, dependencies first. The walk stops where `find` has no answer. -/
def reached (find : Lookup) (roots : Array Name) : Array ConstantInfo :=
  ((roots.forM (descend find)).run ({}, #[])).2.2

/-- Shows theorems as axioms, for readers that need statements and no proofs. -/
def withoutProofs (find : Lookup) : Lookup := fun n =>
  match find n with
  | some (.thmInfo v) => some (.axiomInfo { v.toConstantVal with isUnsafe := false })
  | other => other

end Mcl
