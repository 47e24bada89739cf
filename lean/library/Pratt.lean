/-! A checker of Pratt certificates, and the proof that what it accepts is prime. -/
namespace Pratt

def Prime (n : Nat) : Prop := 2 ≤ n ∧ ∀ d, d ∣ n → d = 1 ∨ d = n

/-- `a ^ e % n` by squaring, if `fuel` is at least the number of bits of `e`. -/
def powMod (a n : Nat) : (fuel e : Nat) → Nat
  | 0, e => a ^ e % n
  | fuel + 1, e => powMod a n fuel (e / 2) ^ 2 * a ^ (e % 2) % n

theorem powMod_eq (a n fuel e : Nat) : powMod a n fuel e = a ^ e % n := by
  induction fuel generalizing e with
  | zero => rfl
  | succ fuel ih =>
    rw [powMod, ih, Nat.mul_mod, ← Nat.pow_mod, ← Nat.mul_mod, ← Nat.pow_mul, ← Nat.pow_add, Nat.div_add_mod']

def product : List Nat → Nat
  | [] => 1
  | q :: rest => q * product rest

/-- Says that `base` has order `n - 1` modulo `n`. `factors` are the primes of `n - 1`, with repeats. -/
structure Step where
  (n base : Nat)
  factors : List Nat

def Step.holds (s : Step) (known : List Nat) : Bool :=
  let power := powMod s.base s.n (s.n.log2 + 1)
  2 ≤ s.n && product s.factors == s.n - 1 && power (s.n - 1) == 1 &&
    s.factors.all fun q => known.contains q && power ((s.n - 1) / q) != 1

/-- Each step may use the primes of the steps before it. -/
def check (n : Nat) (known : List Nat) : List Step → Bool
  | [] => known.contains n
  | s :: rest => s.holds known && check n (s.n :: known) rest

theorem pow_multiple {a n k m : Nat} (hn : 2 ≤ n) (h : a ^ k % n = 1) (hm : k ∣ m) : a ^ m % n = 1 := by
  cases hm with | intro c hc => rw [hc, Nat.pow_mul, Nat.pow_mod, h, Nat.one_pow, Nat.mod_eq_of_lt hn]

theorem pow_cancel {a n j : Nat} (k : Nat) (h : a ^ j % n = 1) : a ^ (j + k) % n = a ^ k % n := by
  rw [Nat.pow_add, Nat.mul_mod, h, Nat.one_mul, Nat.mod_mod]

theorem pow_gcd {a n : Nat} (hn : 2 ≤ n) (j k : Nat) : a ^ j % n = 1 → a ^ k % n = 1 → a ^ Nat.gcd j k % n = 1 := by
  induction j, k using Nat.gcd.induction with
  | H0 k => intro _ hk; rwa [Nat.gcd_zero_left]
  | H1 j k _ ih =>
    intro hj hk
    rw [Nat.gcd_rec]
    refine ih ?_ hj
    rwa [← pow_cancel (k % j) (pow_multiple hn hj (Nat.dvd_mul_right j (k / j))), Nat.div_add_mod]

theorem exists_factor {m : Nat} (hm : m ≠ 1) : ∀ qs : List Nat, (∀ q ∈ qs, Prime q) → m ∣ product qs → ∃ q ∈ qs, q ∣ m
  | [], _, h => absurd (Nat.eq_one_of_dvd_one h) hm
  | q :: rest, primes, h => by
    cases (primes q (.head _)).2 _ (Nat.gcd_dvd_right m q) with
    | inr whole => exact ⟨q, .head _, whole ▸ Nat.gcd_dvd_left m q⟩
    | inl coprime =>
      have ⟨r, mem, dvd⟩ := exists_factor hm rest (fun r hr => primes r (.tail _ hr)) (Nat.Coprime.dvd_of_dvd_mul_left coprime h)
      exact ⟨r, .tail _ mem, dvd⟩

theorem pigeonhole : ∀ (k : Nat) (f : Nat → Nat) (holes : List Nat),
    (∀ i, i < k → f i ∈ holes) → (∀ i j, i < j → j < k → f i ≠ f j) → k ≤ holes.length
  | 0, _, _, _, _ => Nat.zero_le _
  | k + 1, f, holes, mem, distinct => by
    have last := mem k (Nat.lt_succ_self k)
    have := pigeonhole k f (holes.erase (f k))
      (fun i hi => (List.mem_erase_of_ne (distinct i k hi (Nat.lt_succ_self k))).2 (mem i (by omega)))
      (fun i j hi hj => distinct i j hi (by omega))
    have := List.length_erase_of_mem last
    have := List.length_pos_of_mem last
    omega

/-- Lucas's test: the `n - 1` powers of `a` differ and are units, which leaves no room for a divisor. -/
theorem lucas {a n : Nat} {qs : List Nat} (hn : 2 ≤ n) (primes : ∀ q ∈ qs, Prime q) (hqs : product qs = n - 1)
    (full : a ^ (n - 1) % n = 1) (proper : ∀ q ∈ qs, a ^ ((n - 1) / q) % n ≠ 1) : Prime n := by
  have order : ∀ k, 0 < k → k < n - 1 → a ^ k % n ≠ 1 := by
    intro k pos lt hk
    have ⟨m, hm⟩ := Nat.gcd_dvd_right k (n - 1)
    have small := Nat.gcd_le_left (n - 1) pos
    have ⟨q, mem, c, hc⟩ := exists_factor (m := m) (by intro h; rw [h] at hm; omega) qs primes ⟨_, by rw [hqs, Nat.mul_comm]; exact hm⟩
    refine proper q mem (pow_multiple hn (pow_gcd hn k (n - 1) hk full) ⟨c, ?_⟩)
    refine Nat.div_eq_of_eq_mul_right (by have := (primes q mem).1; omega) ?_
    rw [Nat.mul_left_comm, ← hc]; exact hm
  have unit : ∀ i d, i < n - 1 → d ∣ n → d ∣ a ^ i % n → d = 1 := by
    intro i d hi dn h
    have := Nat.dvd_trans ((Nat.dvd_mod_iff dn).1 h) (Nat.pow_dvd_pow a (Nat.le_of_lt hi))
    exact Nat.eq_one_of_dvd_one (full ▸ (Nat.dvd_mod_iff dn).2 this)
  refine ⟨hn, fun d dn => Decidable.byContradiction fun neither => ?_⟩
  have pos := Nat.pos_of_dvd_of_pos dn (by omega)
  have le := Nat.le_of_dvd (by omega) dn
  have mem : d ∈ List.range' 1 (n - 1) := List.mem_range'_1.2 (by omega)
  have := pigeonhole (n - 1) (fun i => a ^ i % n) ((List.range' 1 (n - 1)).erase d)
    (fun i hi => by
      have : a ^ i % n < n := Nat.mod_lt _ (by omega)
      have : a ^ i % n ≠ 0 := fun h => by have := unit i n hi (Nat.dvd_refl n) (h ▸ Nat.dvd_zero n); omega
      refine (List.mem_erase_of_ne fun h => neither (.inl (unit i d hi dn ?_))).2 (List.mem_range'_1.2 (by omega))
      rw [h]; exact Nat.dvd_refl d)
    (fun i j lt hj (same : a ^ i % n = a ^ j % n) => order (i + (n - 1 - j)) (by omega) (by omega) (by
      rw [Nat.pow_add, Nat.mul_mod, same, ← Nat.mul_mod, ← Nat.pow_add, Nat.add_sub_cancel' (Nat.le_of_lt hj), full]))
  rw [List.length_erase_of_mem mem, List.length_range'] at this
  omega

theorem check_sound {n : Nat} : ∀ (steps : List Step) (known : List Nat), (∀ q ∈ known, Prime q) → check n known steps = true → Prime n
  | [], _, primes, h => primes n (List.contains_iff_mem.1 h)
  | s :: rest, known, primes, h => by
    simp only [check, Step.holds, powMod_eq, Bool.and_eq_true, decide_eq_true_eq, beq_iff_eq, List.all_eq_true,
      List.contains_iff_mem, bne_iff_ne] at h
    have ⟨⟨⟨⟨two, factors⟩, full⟩, each⟩, later⟩ := h
    have := lucas two (fun q mem => primes q (each q mem).1) factors full fun q mem => (each q mem).2
    exact check_sound rest _ (List.forall_mem_cons.2 ⟨this, primes⟩) later

/-- The bridge: a certificate that the checker accepts proves any predicate that holds of all primes. -/
theorem bridge (P : Nat → Prop) (n : Nat) (steps : List Step) (accepted : check n [] steps = true)
    (ofPrime : ∀ p, 2 ≤ p → (∀ d, d ∣ p → d = 1 ∨ d = p) → P p) : P n :=
  have prime := check_sound steps [] nofun accepted
  ofPrime n prime.1 prime.2

end Pratt
