import Lean.Data.Json
import Lean.Declaration

/-! Reads what `writeTerms` writes. The input is hostile: nothing read here is believed. -/

open Lean
namespace Mcl

private structure Tables where
  names : Array Name := #[.anonymous]
  levels : Array Level := #[.zero]
  exprs : Array Expr := #[]
  constants : Std.HashMap Name ConstantInfo := {}

private abbrev Parse := Except String

/-- Above this the kernel's machine integers could wrap. -/
private def largestIndex := 65535

private def entry (table : Array α) (j : Json) : Parse α := do
  let some value := table[← j.getNat?]? | throw "a reference to an entry that is not there yet"
  return value

private def small (j : Json) : Parse Nat := do
  let n ← j.getNat?
  if n > largestIndex then throw s!"an index above {largestIndex}"
  return n

@[noinline] private def ref (table : Array α) (j : Json) (key : String) : Parse α := j.getObjVal? key >>= entry table
@[noinline] private def count (j : Json) (key : String) : Parse Nat := j.getObjVal? key >>= small
@[noinline] private def flag (j : Json) (key : String) : Parse Bool := j.getObjVal? key >>= Json.getBool?
@[noinline] private def word (j : Json) (key : String) : Parse String := j.getObjVal? key >>= Json.getStr?

@[noinline] private def each (j : Json) (key : String) (f : Json → Parse α) : Parse (List α) := do
  (← (← j.getObjVal? key).getArr?).toList.mapM f

private def readName (t : Tables) : String → Json → Parse Name
  | "str", j => return .str (← ref t.names j "pre") (← word j "str")
  | "num", j => return .num (← ref t.names j "pre") (← (← j.getObjVal? "i").getNat?)
  | kind, _ => throw s!"a name of kind {kind}"

private def readLevel (t : Tables) : String → Json → Parse Level
  | "succ", j => .succ <$> entry t.levels j
  | "param", j => .param <$> entry t.names j
  | "max", .arr #[a, b] => return .max (← entry t.levels a) (← entry t.levels b)
  | "imax", .arr #[a, b] => return .imax (← entry t.levels a) (← entry t.levels b)
  | kind, _ => throw s!"a level of kind {kind}"

private def readBinder (t : Tables) (j : Json) (make : Name → Expr → Expr → BinderInfo → Expr) : Parse Expr := do
  let info : BinderInfo ← match ← word j "binderInfo" with
    | "default" => pure .default
    | "implicit" => pure .implicit
    | "strictImplicit" => pure .strictImplicit
    | "instImplicit" => pure .instImplicit
    | other => throw s!"a binder of kind {other}"
  return make (← ref t.names j "name") (← ref t.exprs j "type") (← ref t.exprs j "body") info

private def readExpr (t : Tables) : String → Json → Parse Expr
  | "app", j => return .app (← ref t.exprs j "fn") (← ref t.exprs j "arg")
  | "const", j => return .const (← ref t.names j "name") (← each j "us" (entry t.levels))
  | "lam", j => readBinder t j .lam
  | "forallE", j => readBinder t j .forallE
  | "bvar", j => .bvar <$> small j
  | "sort", j => .sort <$> entry t.levels j
  | "letE", j => do
    let (name, type) := (← ref t.names j "name", ← ref t.exprs j "type")
    return .letE name type (← ref t.exprs j "value") (← ref t.exprs j "body") (← flag j "nondep")
  | "proj", j => return .proj (← ref t.names j "typeName") (← count j "idx") (← ref t.exprs j "struct")
  | "strVal", .str s => return .lit (.strVal s)
  | "natVal", .str s => match s.toNat? with
    | some n => return .lit (.natVal n)
    | none => throw "a literal that is no number"
  | "mdata", j => ref t.exprs j "expr"
  | kind, _ => throw s!"a term of kind {kind}"

private def readConstant (t : Tables) (j : Json) : Parse ConstantVal :=
  return ⟨← ref t.names j "name", ← each j "levelParams" (entry t.names), ← ref t.exprs j "type"⟩

private def readDefinition (t : Tables) (j : Json) : Parse DefinitionVal := do
  let hints : ReducibilityHints ← match ← j.getObjVal? "hints" with
    | .str "opaque" => pure .opaque
    | .str "abbrev" => pure .abbrev
    | other => pure (.regular (← (← other.getObjVal? "regular").getNat?).toUInt32)
  let safety : DefinitionSafety ← match ← word j "safety" with
    | "safe" => pure .safe
    | "partial" => pure .partial
    | _ => pure .unsafe
  return ⟨← readConstant t j, ← ref t.exprs j "value", hints, safety, ← each j "all" (entry t.names)⟩

private def readType (t : Tables) (j : Json) : Parse ConstantInfo :=
  return .inductInfo {
    toConstantVal := ← readConstant t j, numParams := ← count j "numParams", numIndices := ← count j "numIndices"
    all := ← each j "all" (entry t.names), ctors := ← each j "ctors" (entry t.names), numNested := ← count j "numNested"
    isRec := ← flag j "isRec", isUnsafe := ← flag j "isUnsafe", isReflexive := ← flag j "isReflexive" }

private def readConstructor (t : Tables) (j : Json) : Parse ConstantInfo :=
  return .ctorInfo {
    toConstantVal := ← readConstant t j, induct := ← ref t.names j "induct", cidx := ← count j "cidx"
    numParams := ← count j "numParams", numFields := ← count j "numFields", isUnsafe := ← flag j "isUnsafe" }

private def readRecursor (t : Tables) (j : Json) : Parse ConstantInfo := do
  let rules ← each j "rules" fun r => return ⟨← ref t.names r "ctor", ← count r "nfields", ← ref t.exprs r "rhs"⟩
  return .recInfo {
    toConstantVal := ← readConstant t j, all := ← each j "all" (entry t.names), numParams := ← count j "numParams"
    numIndices := ← count j "numIndices", numMotives := ← count j "numMotives", numMinors := ← count j "numMinors"
    rules, k := ← flag j "k", isUnsafe := ← flag j "isUnsafe" }

private def readDeclaration (t : Tables) : String → Json → Parse (List ConstantInfo)
  | "meta", _ => return []
  | "axiom", j => return [.axiomInfo ⟨← readConstant t j, ← flag j "isUnsafe"⟩]
  | "def", j => return [.defnInfo (← readDefinition t j)]
  | "thm", j => return [.thmInfo ⟨← readConstant t j, ← ref t.exprs j "value", ← each j "all" (entry t.names)⟩]
  | "opaque", j =>
    return [.opaqueInfo ⟨← readConstant t j, ← ref t.exprs j "value", ← flag j "isUnsafe", ← each j "all" (entry t.names)⟩]
  | "inductive", j =>
    return (← each j "types" (readType t)) ++ (← each j "ctors" (readConstructor t)) ++ (← each j "recs" (readRecursor t))
  | kind, _ => throw s!"a declaration of kind {kind}"

private def declare (t : Tables) (info : ConstantInfo) : Parse Tables :=
  if t.constants.contains info.name then throw s!"{info.name} is declared twice"
  else return { t with constants := t.constants.insert info.name info }

private def readEntry (t : Tables) (table : String) (index : Json) (kind : String) (j : Json) : Parse Tables := do
  let index ← index.getNat?
  if table == "ie" && index == t.exprs.size then
    let e ← readExpr t kind j
    return { t with exprs := t.exprs.push e }
  if table == "in" && index == t.names.size then
    let n ← readName t kind j
    return { t with names := t.names.push n }
  if table == "il" && index == t.levels.size then
    let l ← readLevel t kind j
    return { t with levels := t.levels.push l }
  throw "an entry out of order"

private def readLine (t : Tables) (line : String) : Parse Tables := do
  if line.isEmpty then return t
  match (← (← Json.parse line).getObj?).foldl (fun fields key value => (key, value) :: fields) [] with
  | [(kind, j)] => (← readDeclaration t kind j).foldlM declare t
  | [(k₁, v₁), (k₂, v₂)] => if v₁ matches .num _ && k₁.length == 2 then readEntry t k₁ v₁ k₂ v₂ else readEntry t k₂ v₂ k₁ v₁
  | _ => throw "a line of no known shape"

/-- The constants that `text` declares. -/
def readTerms (text : String) : Except String (Std.HashMap Name ConstantInfo) :=
  (·.constants) <$> (text.splitOn "\n").foldlM readLine {}

end Mcl
