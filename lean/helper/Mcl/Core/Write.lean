import Lean.Data.Json
import Mcl.Core.Graph

/-! Writes declarations in the NDJSON shapes of lean4export, format 3.1.0. Metadata is dropped. -/

open Lean
namespace Mcl

private structure Writer where
  text : String
  names : Std.HashMap Name Nat := ({} : Std.HashMap _ _).insert .anonymous 0
  levels : Std.HashMap Level Nat := ({} : Std.HashMap _ _).insert .zero 0
  exprs : Std.HashMap ExprStructEq Nat := {}

private abbrev WriteM := StateT Writer (Except String)

private def line (s : String) : WriteM Unit := modify fun w => { w with text := (w.text ++ s).push '\n' }
private def quoted (s : String) : String := (Json.str s).compress
private def listOf (items : List String) : String := "[" ++ ",".intercalate items ++ "]"

/-- Writes a JSON object. No key needs escaping. -/
@[noinline] private def record (fields : List (String × String)) : String :=
  fields.foldl (init := "") (fun s (key, value) => s.push (if s.isEmpty then '{' else ',') ++ "\"" ++ key ++ "\":" ++ value)
    |>.push '}'

private def name (n : Name) : WriteM String := do
  if let some i := (← get).names[n]? then return toString i
  let shape ← match n with
    | .anonymous => throw "the anonymous name has no entry"
    | .str p s => pure ("str", record [("pre", ← name p), ("str", quoted s)])
    | .num p i => pure ("num", record [("pre", ← name p), ("i", toString i)])
  let i ← modifyGet fun w => (w.names.size, { w with names := w.names.insert n w.names.size })
  line (record [shape, ("in", toString i)])
  return toString i

private def names (ns : List Name) : WriteM String := listOf <$> ns.mapM name

private def level (l : Level) : WriteM String := do
  if let some i := (← get).levels[l]? then return toString i
  let shape ← match l with
    | .succ a => pure ("succ", ← level a)
    | .max a b => pure ("max", listOf [← level a, ← level b])
    | .imax a b => pure ("imax", listOf [← level a, ← level b])
    | .param n => pure ("param", ← name n)
    | _ => throw "a declaration has a universe metavariable"
  let i ← modifyGet fun w => (w.levels.size, { w with levels := w.levels.insert l w.levels.size })
  line (record [shape, ("il", toString i)])
  return toString i

private def binder (n t b : String) (info : BinderInfo) : String :=
  record [("name", n), ("type", t), ("body", b), ("binderInfo", match info with
    | .default => "\"default\"" | .implicit => "\"implicit\""
    | .strictImplicit => "\"strictImplicit\"" | .instImplicit => "\"instImplicit\"")]

private partial def expr (e : Expr) : WriteM String := do
  let e := e.consumeMData
  if let some i := (← get).exprs[ExprStructEq.mk e]? then return toString i
  let shape ← match e with
    | .bvar i => pure ("bvar", toString i)
    | .sort l => pure ("sort", ← level l)
    | .const n ls => pure ("const", record [("name", ← name n), ("us", listOf (← ls.mapM level))])
    | .app f a => pure ("app", record [("fn", ← expr f), ("arg", ← expr a)])
    | .lam n t b i => pure ("lam", binder (← name n) (← expr t) (← expr b) i)
    | .forallE n t b i => pure ("forallE", binder (← name n) (← expr t) (← expr b) i)
    | .letE n t v b nondep => pure ("letE", record
        [("name", ← name n), ("type", ← expr t), ("value", ← expr v), ("body", ← expr b), ("nondep", toString nondep)])
    | .proj s i b => pure ("proj", record [("typeName", ← name s), ("idx", toString i), ("struct", ← expr b)])
    | .lit (.natVal n) => pure ("natVal", quoted (toString n))
    | .lit (.strVal s) => pure ("strVal", quoted s)
    | _ => throw "a declaration has a free variable or a metavariable"
  let i ← modifyGet fun w => (w.exprs.size, { w with exprs := w.exprs.insert ⟨e⟩ w.exprs.size })
  line (record [shape, ("ie", toString i)])
  return toString i

private def constant (v : ConstantVal) (rest : List (String × String)) : WriteM String :=
  return record ([("name", ← name v.name), ("levelParams", ← names v.levelParams), ("type", ← expr v.type)] ++ rest)

private def block (find : Lookup) (head : InductiveVal) : WriteM String := do
  let members := blockTypes find head
  let types ← members.mapM fun v => do
    constant v.toConstantVal [("numParams", toString v.numParams), ("numIndices", toString v.numIndices),
      ("all", ← names v.all), ("ctors", ← names v.ctors), ("numNested", toString v.numNested),
      ("isRec", toString v.isRec), ("isUnsafe", toString v.isUnsafe), ("isReflexive", toString v.isReflexive)]
  let ctors ← (blockConstructors find members).mapM fun v => do
    constant v.toConstantVal [("induct", ← name v.induct), ("cidx", toString v.cidx),
      ("numParams", toString v.numParams), ("numFields", toString v.numFields), ("isUnsafe", toString v.isUnsafe)]
  let recs ← (blockRecursors find head).mapM fun v => do
    let rules ← v.rules.mapM fun r =>
      return record [("ctor", ← name r.ctor), ("nfields", toString r.nfields), ("rhs", ← expr r.rhs)]
    constant v.toConstantVal [("all", ← names v.all), ("numParams", toString v.numParams),
      ("numIndices", toString v.numIndices), ("numMotives", toString v.numMotives),
      ("numMinors", toString v.numMinors), ("rules", listOf rules), ("k", toString v.k), ("isUnsafe", toString v.isUnsafe)]
  return record [("types", listOf types), ("ctors", listOf ctors), ("recs", listOf recs)]

private def declaration (find : Lookup) : ConstantInfo → WriteM (String × String)
  | .axiomInfo v => return ("axiom", ← constant v.toConstantVal [("isUnsafe", toString v.isUnsafe)])
  | .thmInfo v => return ("thm", ← constant v.toConstantVal [("value", ← expr v.value), ("all", ← names v.all)])
  | .opaqueInfo v => return ("opaque", ← constant v.toConstantVal
      [("value", ← expr v.value), ("isUnsafe", toString v.isUnsafe), ("all", ← names v.all)])
  | .defnInfo v =>
    let hints := match v.hints with
      | .opaque => "\"opaque\"" | .abbrev => "\"abbrev\"" | .regular n => record [("regular", toString n)]
    let safety := match v.safety with | .safe => "safe" | .unsafe => "unsafe" | .partial => "partial"
    return ("def", ← constant v.toConstantVal
      [("value", ← expr v.value), ("hints", hints), ("safety", quoted safety), ("all", ← names v.all)])
  | .quotInfo v =>
    let kind := match v.kind with | .type => "type" | .ctor => "ctor" | .lift => "lift" | .ind => "ind"
    return ("quot", ← constant v.toConstantVal [("kind", quoted kind)])
  | .inductInfo v => return ("inductive", ← block find v)
  | info => throw s!"{info.name} belongs to no inductive type"

/-- Writes `heads`, as `reached` gives them, under a first line that names the modules they rest on. -/
def writeTerms (imports : Array Name) (find : Lookup) (heads : Array ConstantInfo) : Except String String := do
  let imports := imports.toList.eraseDups.map (quoted <| toString ·)
  let text := record [("meta", record <| [
    ("exporter", record [("name", "\"mcl\""), ("version", "\"1\"")]),
    ("lean", record [("githash", quoted githash), ("version", quoted versionString)]),
    ("format", record [("version", "\"3.1.0\"")])] ++ if imports.isEmpty then [] else [("imports", listOf imports)])]
  let write : WriteM Unit := heads.forM fun info => do line (record [← declaration find info])
  return (← write.run { text := text.push '\n' }).2.text

end Mcl
