import Mcl.Core.Request
import Mcl.Core.Graph

/-!
The statement hash: a SHA-256 Merkle hash of a type and of every definition it reaches.
Stored reviews are bound to it, so its bytes must never change.
-/

open Lean
namespace Mcl

@[extern "mcl_sha256"] opaque sha256 (data : @& ByteArray) : ByteArray

def hex (bytes : ByteArray) : String :=
  bytes.foldl (fun s b => (s.push (b.toNat / 16).digitChar).push (b.toNat % 16).digitChar) ""

/-- A constant's hash, and the positions of its universe parameters in order of first use. -/
structure Digest where
  bytes : ByteArray
  universes : Array Nat
  deriving Inhabited

/-- For a verdict, `find` reads what the kernel has checked. Imported digests outlive the request. -/
structure Hasher where
  find : Lookup
  isImported : Name → Bool
  imported : IO.Ref (Std.HashMap Name Digest)
  submitted : IO.Ref (Std.HashMap Name Digest)

/-- The state of hashing one declaration. -/
private structure Scope where
  /-- An inductive block being hashed: its types are cited by name. -/
  block : Option InductiveVal := none
  params : Array Name := #[]
  terms : Std.HashMap Expr ByteArray := {}
  levels : Std.HashMap Level ByteArray := {}

private abbrev HashM := ReaderT Hasher (StateRefT Scope IO)

/-- Every part is 32 bytes long, so the encoding is unambiguous. -/
@[noinline] private def node (tag : Char) (parts : List ByteArray) : ByteArray :=
  sha256 <| parts.foldl (· ++ ·) ((ByteArray.emptyWithCapacity 129).push tag.toNat.toUInt8)

private def ofText (s : String) : ByteArray := sha256 ("\"" ++ s).toUTF8
private def ofNumber (n : Nat) : ByteArray := sha256 ("#" ++ toString n).toUTF8

private def ofName (n : Name) : ByteArray := go (writtenName n) where
  go
    | .anonymous => node '_' []
    | .str p s => node '.' [go p, ofText s]
    | .num p i => node '.' [go p, ofNumber i]

/-- Whether Lean chose this name, so that it may differ between two files with one definition. -/
def isAuxiliary (n : Name) : Bool :=
  n.hasMacroScopes || ((privateToUserName? n).getD n).isInternalDetail

private def ofParam (n : Name) : HashM ByteArray := do
  modify fun s => if s.params.contains n then s else { s with params := s.params.push n }
  return node 'u' [ofNumber ((← get).params.idxOf n)]

private def ofLevel (l : Level) : HashM ByteArray := do
  if let some known := (← get).levels[l]? then return known
  let bytes ← match l with
    | .zero => pure (node '0' [])
    | .succ a => pure (node '+' [← ofLevel a])
    | .max a b => pure (node 'm' [← ofLevel a, ← ofLevel b])
    | .imax a b => pure (node 'i' [← ofLevel a, ← ofLevel b])
    | .param n => ofParam n
    | .mvar _ => throw (.userError "a checked term has a metavariable")
  modify fun s => { s with levels := s.levels.insert l bytes }
  return bytes

private def finish (params : List Name) (bytes : ByteArray) : HashM Digest :=
  return { bytes, universes := (← get).params.map params.idxOf }

mutual

private partial def ofTerm (e : Expr) : HashM ByteArray := do
  if let some known := (← get).terms[e]? then return known
  let bytes ← match e with
    | .app (.app (.const ``optParam _) type) _ | .app (.app (.const ``autoParam _) type) _ => ofTerm type
    | .app f a => pure (node '@' [← ofTerm f, ← ofTerm a])
    | .bvar i => pure (node 'v' [ofNumber i])
    | .sort l => pure (node 'S' [← ofLevel l])
    | .const n levels => ofReference n levels
    | .lam _ t b _ => pure (node 'L' [← ofTerm t, ← ofTerm b])
    | .forallE _ t b _ => pure (node 'P' [← ofTerm t, ← ofTerm b])
    | .letE _ t v b _ => pure (node '=' [← ofTerm t, ← ofTerm v, ← ofTerm b])
    | .proj s i b => pure (node 'p' [ofName s, ofNumber i, ← ofTerm b])
    | .lit (.natVal n) => pure (ofNumber n)
    | .lit (.strVal s) => pure (ofText s)
    | .mdata _ b => ofTerm b
    | .fvar _ | .mvar _ => throw (.userError "a checked term is not closed")
  modify fun s => { s with terms := s.terms.insert e bytes }
  return bytes

private partial def ofReference (n : Name) (levels : List Level) : HashM ByteArray := do
  if let some block := (← get).block then
    if block.all.contains n then
      if levels == block.levelParams.map .param then return node 'r' [ofName n]
      return node 'R' (ofName n :: (← block.levelParams.mapM ofParam) ++ (← levels.mapM ofLevel))
  let digest ← digestOf (← read) n
  return node 'c' (digest.bytes :: (← digest.universes.toList.mapM fun i => ofLevel (levels.getD i .zero)))

/-- Two such constants of one shape still differ, so the name and even unused universes count. -/
private partial def ofNominal (tag : Char) (v : ConstantVal) (terms : List Expr) (more : List ByteArray := []) :
    HashM Digest := do
  let parts := (← terms.mapM ofTerm) ++ more
  v.levelParams.forM (discard <| ofParam ·)
  finish v.levelParams (node tag (ofName v.name :: ofNumber v.levelParams.length :: parts))

private partial def ofConstant (info : ConstantInfo) : HashM Digest := do
  let find := (← read).find
  let head := blockHead find info
  if head != info.name then
    let block ← digestOf (← read) head
    let extra := info.levelParams.length - block.universes.size -- a recursor's motive
    return ⟨node 'M' [block.bytes, ofName info.name], Array.range extra ++ block.universes.map (· + extra)⟩
  match info with
  | .thmInfo v => finish v.levelParams (node 'T' [← ofTerm v.type])
  | .defnInfo v =>
    let name := if isAuxiliary v.name then .anonymous else v.name
    finish v.levelParams (node 'D' [ofName name, ← ofTerm v.type, ← ofTerm v.value])
  | .opaqueInfo v => ofNominal 'O' v.toConstantVal [v.type, v.value]
  | .inductInfo v =>
    modify ({ · with block := v })
    let members ← (blockTypes find v).mapM fun t => do
      let type ← ofTerm t.type
      let ctors ← (blockConstructors find [t]).mapM fun c => return node 'C' [ofName c.name, ← ofTerm c.type]
      return node 't' (ofName t.name :: type :: ctors)
    ofNominal 'I' v.toConstantVal [] (ofNumber v.numParams :: members)
  | .axiomInfo v => ofNominal 'A' v.toConstantVal [v.type]
  | _ => ofNominal 'Q' info.toConstantVal [info.type]

partial def digestOf (h : Hasher) (n : Name) : IO Digest := do
  let memo := if h.isImported n then h.imported else h.submitted
  if let some known := (← memo.get)[n]? then return known
  let some info := h.find n | throw (.userError s!"{n} was hashed before it was checked")
  let digest ← (ofConstant info h).run' {}
  memo.modify (·.insert n digest)
  return digest

end

def statementHash (h : Hasher) (type : Expr) : IO String :=
  return hex (node '1' [← (ofTerm type h).run' {}])

end Mcl
