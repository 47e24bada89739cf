/-! Settles propositions that `decide` cannot, by finding a bound for a quantifier or a value that settles it. -/
namespace Settle

/-- Two tests, of which neither may succeed. -/
class Test (p : Prop) where
  (yes no : Unit → Bool)
  ofYes : yes () = true → p
  ofNo : no () = true → ¬ p

theorem proof {p : Prop} [t : Test p] (h : t.yes () = true) : p := t.ofYes h

/-- If `known`, then `f` never falls below its argument. -/
class Grows (f : Nat → Nat) where
  known : Bool
  sound : known = true → ∀ d, d ≤ f d

instance (priority := low) (f : Nat → Nat) : Grows f := ⟨false, nofun⟩
instance (f g : Nat → Nat) [a : Grows f] [b : Grows g] : Grows fun d => f d + g d :=
  ⟨a.known || b.known, fun h d => (Bool.or_eq_true_iff.1 h).elim
    (fun h => Nat.le_add_right_of_le (a.sound h d)) fun h => Nat.le_trans (b.sound h d) (Nat.le_add_left ..)⟩
instance : Grows fun d => d * d := ⟨true, fun _ => Nat.le_mul_self⟩
instance (c : Nat) : Grows fun d => c * d := ⟨0 < c, fun h d => Nat.le_mul_of_pos_left d (of_decide_eq_true h)⟩
instance (c : Nat) : Grows fun d => d * c := ⟨0 < c, fun h d => Nat.le_mul_of_pos_right d (of_decide_eq_true h)⟩
instance (c : Nat) : Grows fun d => d ^ c := ⟨c ≠ 0, fun h d => Nat.le_self_pow (of_decide_eq_true h) d⟩
instance (c : Nat) : Grows fun d => c ^ d := ⟨1 < c, fun h _ => Nat.le_of_lt (Nat.lt_pow_self (of_decide_eq_true h))⟩
instance : Grows fun d => d := ⟨true, fun _ => Nat.le_refl⟩

/-- If `known`, then `P` holds of nothing above `limit`. -/
class Bounded (P : Nat → Prop) where
  known : Bool
  limit : Nat
  sound : known = true → ∀ d, P d → d ≤ limit

section
variable {P Q : Nat → Prop} {f : Nat → Nat} {n : Nat}

@[reducible] def Bounded.mono (b : Bounded P) (h : ∀ d, Q d → P d) : Bounded Q := ⟨b.known, b.limit, fun k d q => b.sound k d (h d q)⟩
@[reducible] def Bounded.either (a b : Bounded P) : Bounded P := if a.known then a else b
@[reducible] def Bounded.ofDvd (h : ∀ d, P d → d ∣ n) : Bounded P := ⟨0 < n, n, fun k d p => Nat.le_of_dvd (of_decide_eq_true k) (h d p)⟩
@[reducible] def Bounded.ofGrows (g : Grows f) (h : ∀ d, P d → f d ≤ n) : Bounded P := ⟨g.known, n, fun k d p => Nat.le_trans (g.sound k d) (h d p)⟩

instance (priority := low) : Bounded P := ⟨false, 0, nofun⟩
instance [g : Grows f] : Bounded fun d => f d ≤ n := .ofGrows g fun _ => id
instance [g : Grows f] : Bounded fun d => f d < n := .ofGrows g fun _ => Nat.le_of_lt
instance [g : Grows f] : Bounded fun d => f d = n := .ofGrows g fun _ => Nat.le_of_eq
instance {c : Nat} : Bounded fun d => c * d = n :=
  .either (.ofGrows (f := (c * ·)) inferInstance fun _ => Nat.le_of_eq) (.ofDvd fun _ h => h ▸ Nat.dvd_mul_left ..)
instance [b : Bounded fun d => f d = n] : Bounded fun d => n = f d := b.mono fun _ => Eq.symm
instance : Bounded fun d => d ∣ n := .ofDvd fun _ => id
instance : Bounded fun d => n % d = 0 := .ofDvd fun _ => Nat.dvd_of_mod_eq_zero
instance [a : Bounded P] [b : Bounded Q] : Bounded fun d => P d ∧ Q d := .either (a.mono fun _ => And.left) (b.mono fun _ => And.right)
instance [b : Bounded P] : Bounded fun d => ¬ ¬ P d := b.mono fun _ => Classical.not_not.1
instance [a : Bounded P] [b : Bounded fun d => ¬ Q d] : Bounded fun d => ¬ (P d → Q d) :=
  .either (a.mono fun _ h => (Classical.not_imp.1 h).1) (b.mono fun _ h => (Classical.not_imp.1 h).2)
instance {R : Nat → Nat → Prop} : Bounded fun d => ¬ ∀ e, d * e = n → R d e :=
  .ofDvd fun _ h => Classical.byContradiction fun no => h fun e p => absurd ⟨e, p.symm⟩ no
instance {R : Nat → Nat → Prop} : Bounded fun d => ¬ ∀ e, n = d * e → R d e :=
  .ofDvd fun _ h => Classical.byContradiction fun no => h fun e p => absurd ⟨e, p⟩ no
end

variable {p q : Prop}

@[reducible] def Test.congr (t : Test p) (h : p ↔ q) : Test q := ⟨t.yes, t.no, fun y => h.1 (t.ofYes y), fun n => mt h.2 (t.ofNo n)⟩

instance negation [t : Test p] : Test (¬ p) := ⟨t.no, t.yes, t.ofNo, fun y => not_not_intro (t.ofYes y)⟩

instance both [a : Test p] [b : Test q] : Test (p ∧ q) where
  yes u := a.yes u && b.yes u
  no u := a.no u || b.no u
  ofYes h := (Bool.and_eq_true_iff.1 h).imp a.ofYes b.ofYes
  ofNo h pq := (Bool.or_eq_true_iff.1 h).elim (a.ofNo · pq.1) (b.ofNo · pq.2)

instance [Test p] [Test q] : Test (p ∨ q) := .congr (p := ¬ (¬ p ∧ ¬ q)) inferInstance (by rw [← not_or, Classical.not_not])
instance [Test p] [Test q] : Test (p → q) := .congr (p := ¬ (p ∧ ¬ q)) inferInstance (by rw [← Classical.not_imp, Classical.not_not])
instance [Test p] [Test q] : Test (p ↔ q) := .congr (p := (p → q) ∧ (q → p)) inferInstance iff_iff_implies_and_implies.symm

instance (priority := low) {r : p → Prop} [a : Test p] [b : ∀ h, Test (r h)] : Test (∀ h, r h) where
  yes u := if h : a.yes () = true then (b (a.ofYes h)).yes u else a.no u
  no u := if h : a.yes () = true then (b (a.ofYes h)).no u else false
  ofYes y hp := by split at y; exact (b _).ofYes y; exact absurd hp (a.ofNo y)
  ofNo n all := by split at n; exact (b _).ofNo n (all _); cases n

/-- Looks for `P` among `values`, which hold all of it if `complete`. -/
@[reducible] def among {α : Type} {P : α → Prop} (t : ∀ x, Test (P x)) (values : Unit → List α) (complete : Bool)
    (sound : complete = true → ∀ x, P x → x ∈ values ()) : Test (∃ x, P x) where
  yes u := (values u).any fun x => (t x).yes u
  no u := complete && (values u).all fun x => (t x).no u
  ofYes h := have ⟨x, _, y⟩ := List.any_eq_true.1 h; ⟨x, (t x).ofYes y⟩
  ofNo h := fun ⟨x, px⟩ =>
    have ⟨c, all⟩ := Bool.and_eq_true_iff.1 h
    (t x).ofNo (List.all_eq_true.1 all x (sound c x px)) px

instance {P : Nat → Prop} [t : ∀ d, Test (P d)] [b : Bounded P] : Test (∃ d, P d) :=
  among t (fun _ => List.range (if b.known then b.limit + 1 else 64)) b.known fun k d h => by
    rw [if_pos k]; exact List.mem_range.2 (Nat.lt_succ_of_le (b.sound k d h))
instance {P : Int → Prop} [t : ∀ d, Test (P d)] : Test (∃ d, P d) :=
  among t (fun _ => (List.range 64).flatMap fun d => [.ofNat d, .negSucc d]) false nofun
instance {n : Nat} {P : Fin n → Prop} [t : ∀ d, Test (P d)] : Test (∃ d, P d) :=
  among t (fun _ => List.finRange n) true fun _ d _ => List.mem_finRange d
instance (priority := low) {α : Type} {P : α → Prop} [Test (∃ x, ¬ P x)] : Test (∀ x, P x) :=
  .congr (p := ¬ ∃ x, ¬ P x) inferInstance Classical.not_exists_not
instance {α : Type} {P : α → Prop} {l : List α} [t : ∀ x, Test (x ∈ l ∧ P x)] : Test (∃ x, x ∈ l ∧ P x) :=
  among t (fun _ => l) true fun _ _ => And.left
instance {α : Type} {P : α → Prop} {l : List α} [Test (∃ x, x ∈ l ∧ ¬ P x)] : Test (∀ x, x ∈ l → P x) :=
  .congr (p := ¬ ∃ x, x ∈ l ∧ ¬ P x) inferInstance (by simp only [not_exists, not_and, Classical.not_not])

@[macro_inline] instance (priority := high) decided [Decidable p] : Test p :=
  ⟨fun _ => decide p, fun _ => decide ¬ p, of_decide_eq_true, of_decide_eq_true⟩

end Settle
