/-!
Reads an export, sends each declaration by itself to Lean's kernel on top of `import Lean`, and
prints a line for it: `accepted`, `refused`, `undecided`, `respelt` or `casewise`. The test
puts the judge's `Graph.lean` and `Read.lean` before this file.

Lean's kernel is never given a block's recursors and counts. It derives them, and here a block is
refused unless it claims the same. It is `respelt` if it does so only up to `alike`.

Lean's kernel misses some equalities of levels. A declaration is `casewise` if Lean refuses it, but
accepts it once its levels are normalised, in each case of its universes being zero or a successor.
-/

namespace Mcl

partial def plain : Expr → Expr
  | .mdata _ e => plain e
  | .letE _ _ value body _ => plain (body.instantiate1 value)
  | .const ``Nat.zero _ => mkRawNatLit 0
  | .app f a => match plain f with
    | .lam _ _ body _ => plain (body.instantiate1 a)
    | f => .app f a
  | e => e

/-- Equality but for redexes of lambdas and lets, and the spelling of levels. -/
partial def alike (a b : Expr) : Bool :=
  let sameLevel (l k : Level) := l.geq k && k.geq l
  a == b || match plain a, plain b with
  | .app f x, .app g y => alike f g && alike x y
  | .lam _ s x _, .lam _ t y _ | .forallE _ s x _, .forallE _ t y _ => alike s t && alike x y
  | .proj s i x, .proj t j y => s == t && i == j && alike x y
  | .sort l, .sort k => sameLevel l k
  | .const m ls, .const n ks => m == n && ls.isEqv ks sameLevel
  | a, b => a == b

def claimsAgree (same : Expr → Expr → Bool) (a b : ConstantInfo) : Bool :=
  a.levelParams == b.levelParams && same a.type b.type && match a, b with
  | .inductInfo a, .inductInfo b =>
    (a.all, a.ctors, a.numParams, a.numIndices, a.numNested, a.isRec, a.isReflexive) ==
      (b.all, b.ctors, b.numParams, b.numIndices, b.numNested, b.isRec, b.isReflexive)
  | .ctorInfo a, .ctorInfo b => a == b
  | .recInfo a, .recInfo b =>
    { a with type := b.type, rules := b.rules } == b &&
      a.rules.isEqv b.rules fun r s => r.ctor == s.ctor && r.nfields == s.nfields && same r.rhs s.rhs
  | _, _ => false

def answer (env : Kernel.Environment) (claimed : List ConstantInfo) : String := Id.run do
  let find (n : Name) := claimed.find? (·.name == n)
  let some first := claimed.head? | return "refused with no constant"
  let some decl := declarationOf find first | return "refused as no declaration"
  match env.addDecl (maxRecDepth.set (maxHeartbeats.set {} 2000) 10000) decl with
  | .error .deterministicTimeout | .error .excessiveMemory | .error .deepRecursion => return "undecided"
  | .error (.other why) => return s!"refused {why.replace "\n" " "}"
  | .error _ => return "refused by the kernel"
  | .ok env =>
    unless first matches .inductInfo _ do return "accepted"
    let some (.inductInfo head) := env.find? first.name | return "refused as it declares something else"
    let types := blockTypes env.find? head
    let derived := types.map ConstantInfo.inductInfo ++ (blockConstructors env.find? types).map .ctorInfo ++
      (blockRecursors env.find? head).map .recInfo
    let agree same := derived.length == claimed.length && derived.all fun d => (find d.name).any (claimsAgree same d)
    return if agree (· == ·) then "accepted" else if agree alike then "respelt" else "refused for what it claims"

/-- Rewrites each level of a declaration into Lean's normal form. -/
def withLevels (change : Level → Level) (info : ConstantInfo) : ConstantInfo :=
  let normal (e : Expr) := e.replace fun
    | .sort l => some (.sort (change l).normalize)
    | .const n ls => some (.const n (ls.map (change · |>.normalize)))
    | _ => none
  match info with
  | .axiomInfo v => .axiomInfo { v with type := normal v.type }
  | .defnInfo v => .defnInfo { v with type := normal v.type, value := normal v.value }
  | .thmInfo v => .thmInfo { v with type := normal v.type, value := normal v.value }
  | .opaqueInfo v => .opaqueInfo { v with type := normal v.type, value := normal v.value }
  | .inductInfo v => .inductInfo { v with type := normal v.type }
  | .ctorInfo v => .ctorInfo { v with type := normal v.type }
  | other => other

def cases : List Name → List (List Level)
  | [] => [[]]
  | u :: rest => [.succ (.param u), .zero].flatMap fun l => (cases rest).map (l :: ·)

def fullAnswer (env : Kernel.Environment) (claimed : List ConstantInfo) : String :=
  let direct := answer env claimed
  let universes := match claimed with | [info] => info.levelParams | _ => []
  let holds (levels : List Level) :=
    answer env (claimed.map (withLevels (·.instantiateParams universes levels))) matches "accepted" | "respelt"
  if direct.startsWith "refused" && (cases universes).all holds then "casewise" else direct

def serve (env : Kernel.Environment) : IO Unit := do
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  let mut tables : Tables := {}
  repeat
    let line ← input.getLine
    if line.isEmpty then break
    match ["def", "thm", "opaque", "axiom", "inductive"].find? fun kind => line.startsWith ("{\"" ++ kind ++ "\":") with
    | some kind =>
      let claimed ← IO.ofExcept do readDeclaration tables kind (← (← Json.parse line).getObjVal? kind)
      -- The kernel counts its work by thread, and never starts again.
      output.putStrLn (Task.spawn (prio := .dedicated) fun _ => fullAnswer env claimed).get
    | none => tables ← IO.ofExcept (readLine tables line)

end Mcl

def main (root : List String) : IO Unit := do
  initSearchPath root.head!
  Mcl.serve (← importModules #[{ module := `Init }, { module := `Std }, { module := `Lean }] {}).toKernelEnv
