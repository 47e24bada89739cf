import Lean.Meta.Offset
import Lean.Meta.Transform

/-! The values that a search tries: how they are listed, shrunk, written and handed to compiled code. -/

open Lean Meta
namespace Mcl

/-- A type that can be searched. A `Fin` whose size is no numeral has no `size`. -/
inductive Shape where
  | nat | int
  | fin (size : Option Nat)
  | choice (constructors : List Name)
  | pair (a b : Shape)
  | list (item : Shape)
  | array (item : Shape)
  | option (item : Shape)
  deriving Inhabited

/-- Numbers and choices are numbers; all else is a sequence. -/
inductive Value where
  | number (n : Int)
  | items (values : List Value)
  deriving Inhabited, BEq

partial def shapeOf (type : Expr) : OptionT MetaM Shape := do
  let type ← whnf type
  match type.getAppFn.constName, type.getAppArgs.toList with
  | ``Nat, [] => return .nat
  | ``Int, [] => return .int
  | ``Fin, [size] => if size.hasFVar then failure else return .fin (← evalNat (← whnf size))
  | ``Prod, [a, b] => return .pair (← shapeOf a) (← shapeOf b)
  | ``List, [item] => return .list (← shapeOf item)
  | ``Array, [item] => return .array (← shapeOf item)
  | ``Option, [item] => return .option (← shapeOf item)
  | name, [] => if (← getEnv).contains name && (← isEnumType name) then return .choice (← getConstInfoInduct name).ctors else failure
  | _, _ => failure

/-- The largest number or length in a value. -/
partial def Shape.sizeOf : Shape → Value → Nat
  | .pair a b, .items [x, y] => max (a.sizeOf x) (b.sizeOf y)
  | .list s, .items xs | .array s, .items xs | .option s, .items xs => xs.foldl (max · <| s.sizeOf ·) xs.length
  | _, .number n => n.natAbs
  | _, _ => 0

mutual
/-- Visits the values of size `k`, until `visit` says stop. -/
partial def Shape.anyOfSize (shape : Shape) (k : Nat) (visit : Value → IO Bool) : IO Bool :=
  let sequences (item : Shape) (longest : Nat) := (List.range (longest + 1)).anyM fun length =>
    anyRow (.replicate length item) k (exactly := length < k) (visit <| .items ·)
  match shape with
  | .nat | .fin none => visit (.number k)
  | .int => visit (.number k) <||> (pure (k != 0) <&&> visit (.number (-k)))
  | .fin (some size) => pure (k < size) <&&> visit (.number k)
  | .choice all => pure (k < all.length) <&&> visit (.number k)
  | .pair a b => anyRow [a, b] k true (visit <| .items ·)
  | .list item | .array item => sequences item k
  | .option item => sequences item (min k 1)

/-- Visits the rows of size at most `k`, or of just that size. -/
partial def anyRow (shapes : List Shape) (k : Nat) (exactly : Bool) (visit : List Value → IO Bool) : IO Bool :=
  match shapes with
  | [] => pure (!exactly) <&&> visit []
  | first :: rest => (if exactly && rest.isEmpty then [k] else List.range (k + 1)).anyM fun size =>
    first.anyOfSize size fun v => anyRow rest k (exactly && size < k) (visit <| v :: ·)
end

/-- The values at which mistakes gather. `marks` are numbers that the statement suggests. -/
partial def Shape.boundary (marks : List Nat) : Shape → List Value
  | .nat | .fin none => marks.map (.number <| .ofNat ·)
  | .int => (marks.flatMap fun n => [Value.number (.ofNat n), .number (-.ofNat n)]).eraseDups
  | .fin (some size) => ((marks ++ [size - 1]).eraseDups.filter (· < size)).map (.number <| .ofNat ·)
  | .choice all => (List.range all.length).map (.number <| .ofNat ·)
  | .pair a b => (a.boundary marks).flatMap (fun x => (b.boundary marks).map (.items [x, ·])) |>.take 200
  | .list s | .array s | .option s => .items [] :: (s.boundary marks).map (.items [·])

mutual
/-- The values that are one step smaller, boldest first. -/
partial def Shape.shrink : Shape → Value → List Value
  | .pair a b, .items xs => (shrinkRow [a, b] xs).map .items
  | .list s, .items xs | .array s, .items xs | .option s, .items xs =>
    ((List.range xs.length).map xs.eraseIdx ++ shrinkRow (xs.map fun _ => s) xs).map .items
  | _, .number n => if n == 0 then [] else (List.range (n.natAbs.log2 + 1)).map fun i => .number (n - n.tdiv (2 ^ i))
  | _, _ => []

partial def shrinkRow : List Shape → List Value → List (List Value)
  | s :: shapes, v :: values => (s.shrink v).map (· :: values) ++ (shrinkRow shapes values).map (v :: ·)
  | _, _ => []
end

partial def Shape.write : Shape → Value → String
  | .fin none, .number n => s!"⟨{n}, by decide⟩"
  | .choice all, .number n => match all.getD n.toNat .anonymous with
    | .str ``Bool value => value
    | name => "." ++ toString (Name.mkSimple name.getString!)
  | _, .number n => toString n
  | .pair a b, .items [x, y] => s!"({a.write x}, {b.write y})"
  | .option s, .items [x] => s!"some ({s.write x})"
  | .list s, .items xs => "[" ++ ", ".intercalate (xs.map s.write) ++ "]"
  | .array s, .items xs => "#[" ++ ", ".intercalate (xs.map s.write) ++ "]"
  | _, _ => "none"

/-- The value as compiled code represents it. -/
unsafe def Shape.load : Shape → Value → NonScalar
  | .int, .number n => unsafeCast n
  | _, .number n => unsafeCast n.toNat
  | .pair a b, .items [x, y] => unsafeCast (a.load x, b.load y)
  | .array s, .items xs => unsafeCast (xs.map s.load).toArray
  | .option s, .items xs => unsafeCast (xs.head?.map s.load)
  | .list s, .items xs => unsafeCast (xs.map s.load)
  | _, _ => unsafeCast ()

end Mcl
