import Lean.Declaration

/-! Reads the stored encoding of a declaration, which docs/formats.md specifies. The input is hostile: nothing read here is believed. -/

open Lean
namespace Mcl

private structure Cursor where
  bytes : ByteArray
  at' : Nat := 0
  names : Array Name := #[.anonymous]
  levels : Array Level := #[]
  exprs : Array Expr := #[]

private abbrev Decode := EStateM String Cursor

@[inline] private def byte : Decode UInt8 := fun c =>
  if h : c.at' < c.bytes.size then .ok c.bytes[c.at'] { c with at' := c.at' + 1 } else .error "it is cut off" c

private partial def number (scale := 1) (sum := 0) : Decode Nat := do
  let b ← byte
  if b < 128 then return sum + scale * b.toNat else number (scale * 128) (sum + scale * (b.toNat - 128))

/-- Above this the kernel's machine integers could wrap. -/
private def small : Decode Nat := do
  let n ← number
  if n > 65535 then throw "an index above 65535" else return n

private def flag : Decode Bool := (· != 0) <$> number

private def take (size : Nat) : Decode ByteArray := fun c =>
  if c.at' + size ≤ c.bytes.size then .ok (c.bytes.extract c.at' (c.at' + size)) { c with at' := c.at' + size } else .error "it is cut off" c

private def text (size : Nat) : Decode String := do
  (String.fromUTF8? (← take size)).elim (throw "a text is not UTF-8") pure

@[inline] private def earlier (table : Cursor → Array α) (i : Nat) : Decode α := fun c =>
  match (table c)[i]? with
  | some value => .ok value c
  | none => .error "it cites what it has not yet written" c

private def many (item : Decode α) : Decode (List α) := do
  let mut items := #[]
  for _ in [0:← small] do items := items.push (← item)
  return items.toList

private def name : Decode Name := do
  let mut head ← number
  let mut n ← earlier (·.names) (head / 2)
  while head % 2 == 1 do
    head ← number
    n ← if head / 2 == 0 then Name.num n <$> number else Name.str n <$> text (head / 2 - 1)
    modify fun c => { c with names := c.names.push n }
  return n

private partial def level : Decode Level := do
  let op ← number
  if op ≥ 5 then return ← earlier (·.levels) (op - 5)
  let l : Level ← match op with
    | 0 => pure .zero
    | 1 => .succ <$> level
    | 2 => .max <$> level <*> level
    | 3 => .imax <$> level <*> level
    | _ => .param <$> name
  modifyGet fun c => (l, { c with levels := c.levels.push l })

private def binderInfo : Nat → BinderInfo
  | 0 => .default | 1 => .implicit | 2 => .strictImplicit | _ => .instImplicit

private partial def expr : Decode Expr := do
  let op ← number
  if op ≥ 17 then return ← earlier (·.exprs) (op - 17)
  let e : Expr ← match op with
    | 0 => do pure (.app (← expr) (← expr))
    | 1 => do pure (.const (← name) (← many level))
    | 2 => .bvar <$> small
    | 3 => .sort <$> level
    | 4 => do pure (.proj (← name) (← small) (← expr))
    | 5 => do pure (.lit (.natVal ((← take (← number)).foldl (fun n b => n * 256 + b.toNat) 0)))
    | 6 => do pure (.lit (.strVal (← text (← number))))
    | 7 | 8 => do pure (.letE (← name) (← expr) (← expr) (← expr) (op == 8))
    | _ => do pure ((if op < 13 then Expr.lam else Expr.forallE) (← name) (← expr) (← expr) (binderInfo ((op - 9) % 4)))
  modifyGet fun c => (e, { c with exprs := c.exprs.push e })

private def constant : Decode ConstantInfo := do
  let kind ← number
  if ← flag then throw "it is unsafe or partial"
  let v : ConstantVal := ⟨← name, ← many name, ← expr⟩
  match kind with
  | 1 => return .axiomInfo ⟨v, false⟩
  | 2 =>
    let hints : ReducibilityHints := match ← number with | 0 => .abbrev | 1 => .opaque | n + 2 => .regular n.toUInt32
    let all ← many name
    return .defnInfo ⟨v, ← expr, hints, .safe, all⟩
  | 3 => let all ← many name; return .thmInfo ⟨v, ← expr, all⟩
  | 4 => let all ← many name; return .opaqueInfo ⟨v, ← expr, false, all⟩
  | 6 =>
    let (numParams, numIndices, numNested, isRec, isReflexive) := (← small, ← small, ← small, ← flag, ← flag)
    let (all, ctors) := (← many name, ← many name)
    return .inductInfo { v with numParams, numIndices, numNested, isRec, isReflexive, all, ctors, isUnsafe := false }
  | 7 =>
    let (numParams, numFields, cidx, induct) := (← small, ← small, ← small, ← name)
    return .ctorInfo { v with numParams, numFields, cidx, induct, isUnsafe := false }
  | 8 =>
    let (numParams, numIndices, numMotives, numMinors, k) := (← small, ← small, ← small, ← small, ← flag)
    let all ← many name
    let rules ← many do return ⟨← name, ← small, ← expr⟩
    return .recInfo { v with numParams, numIndices, numMotives, numMinors, k, all, rules, isUnsafe := false }
  | _ => throw "only Lean's own library declares a constant of its kind"

/-- Reads bytes that were sent six bits to a character, from `?` up, with `!` for the backslash. -/
def unpack (text : String) : ByteArray := Id.run do
  let mut (bytes, held, count) := (ByteArray.empty, (0 : UInt32), (0 : UInt32))
  for c in text.toUTF8 do
    held := held <<< 6 ||| (if c == 33 then 29 else c - 63).toUInt32
    count := count + 6
    if count ≥ 8 then
      count := count - 8
      bytes := bytes.push (held >>> count).toUInt8
  return bytes

/-- The constants of one declaration. -/
def decode (bytes : ByteArray) : Except String (List ConstantInfo) :=
  let whole : Decode _ := do
    if (← number) != 1 then throw "its version is not known"
    let constants ← many constant
    if (← get).at' != bytes.size then throw "bytes follow its end"
    return constants
  match whole.run { bytes } with
  | .ok constants _ => .ok constants
  | .error why _ => .error why

end Mcl
