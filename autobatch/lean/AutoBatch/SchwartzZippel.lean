import AutoBatch.Digits
import AutoBatch.Polynomial
import AutoBatch.Roots
/-! # The Schwartz-Zippel lemma: a polynomial that is not zero seldom has the value zero -/
namespace AutoBatch
open Lean.Grind

variable {F : Type} [Field F]

/-- The monomial without any factor `k`. -/
private def without (k : Key) (m : List Key) : List Key := m.filter fun j => !(j == k)

private theorem perm_without (k : Key) (m : List Key) :
    (List.replicate (m.count k) k ++ without k m).Perm m :=
  List.filter_beq (l := m) k ▸ List.filter_append_perm (· == k) m

private theorem fprod_without (k m) (w : Key → F) (s) :
    fprod m (upd w k s) = fprod (without k m) w * s ^ m.count k := by
  induction m with
  | nil => simp only [without, List.filter, fprod, List.count_nil]; grind
  | cons j m ih =>
    by_cases same : j = k
    · subst same; simp [without, fprod, upd_same] at *; grind
    · simp [without, fprod, upd_other same, same] at *; grind

/-- The coefficient of the `e`-th power of the draw `k`. -/
private def coefficient (p : List (F × List Key)) (k : Key) (e : Nat) : List (F × List Key) :=
  (p.filter (·.2.count k = e)).map fun t => (t.1, without k t.2)

private theorem value_coefficient (p : List (F × List Key)) (k e w) :
    value (coefficient p k e) w
      = fsum p fun t => if t.2.count k = e then t.1 * fprod (without k t.2) w else 0 := by
  rw [value, coefficient, fsum_map]
  induction p with
  | nil => rfl
  | cons t p ih => by_cases h : t.2.count k = e <;> simp [fsum, h, ih, AddCommMonoid.zero_add]

/-- As a polynomial in `k`, whose highest power is the `e`-th. -/
private theorem leads {p : List (F × List Key)} {k e} (top : ∀ t ∈ p, t.1 ≠ 0 → t.2.count k ≤ e) (w) :
    Leads (value (coefficient p k e) w) e fun s => value p (upd w k s) := by
  rw [value_coefficient]
  refine Leads.sum p fun t ht => ?_
  by_cases zero : t.1 = 0
  · simpa only [zero, Semiring.zero_mul, ite_self] using Leads.zero e
  · simpa only [fprod_without, ← Semiring.mul_assoc] using Leads.power _ _ _ (top t ht zero)

private theorem coefficient_upd (p : List (F × List Key)) (k e w s) :
    value (coefficient p k e) (upd w k s) = value (coefficient p k e) w := by
  have none m : (without k m).count k = 0 := List.count_eq_zero.2 (by simp [without])
  have again m : without k (without k m) = without k m := by simp [without]
  simp only [value_coefficient, fprod_without, none, again, Semiring.pow_zero, Semiring.mul_one]

private theorem highest {α : Type} (f : α → Nat) {l : List α} (some : l ≠ []) :
    ∃ t ∈ l, ∀ u ∈ l, f u ≤ f t := by
  have nonempty : l.map f ≠ [] := by simpa
  obtain ⟨t, ht, e⟩ := List.mem_map.1 (List.max_mem nonempty)
  exact ⟨t, ht, fun u hu => e ▸ List.le_max_of_mem (List.mem_map_of_mem hu)⟩

/-- By induction on the degree. Take a draw `k` of a summand that is not zero, with the highest power
`e`. Either the coefficient of that power has the value zero, or at most `e` values of `k` are roots. -/
private theorem roots {V : List F} (distinct : V.Nodup) (d : Nat) (p : List (F × List Key))
    (nonzero : ∃ t ∈ p, t.1 ≠ 0) (degree : ∀ t ∈ p, t.2.length ≤ d)
    (apart : p.Pairwise fun s t => ¬ s.2.Perm t.2) :
    PrLe (fun _ => V) (fun w => value p w = 0) d V.length := by
  induction d using Nat.strongRecOn generalizing p with | _ d ih =>
  by_cases varies : ∃ t ∈ p, t.1 ≠ 0 ∧ ∃ k, k ∈ t.2
  · obtain ⟨u, hu, u0, k, hk⟩ := varies
    obtain ⟨t, ht, t0, top⟩ : ∃ t ∈ p, t.1 ≠ 0 ∧ ∀ u ∈ p, u.1 ≠ 0 → u.2.count k ≤ t.2.count k := by
      classical
      simpa only [List.mem_filter, decide_eq_true_eq, and_assoc, and_imp] using
        highest (·.2.count k) (l := p.filter (·.1 ≠ 0))
          (List.ne_nil_of_mem (List.mem_filter.2 ⟨hu, decide_eq_true u0⟩))
    have pos := Nat.lt_of_lt_of_le (List.count_pos_iff.2 hk) (top u hu u0)
    have low := Nat.le_trans (List.count_le_length (a := k)) (degree t ht)
    have coefficientZero := ih (d - t.2.count k) (by omega) (coefficient p k (t.2.count k))
      ⟨_, List.mem_map_of_mem (List.mem_filter.2 ⟨ht, decide_eq_true rfl⟩), t0⟩
      (List.forall_mem_map.2 fun s hs => by
        have ⟨hs, count⟩ := List.mem_filter.1 hs
        have := (perm_without k s.2).length_eq
        have := degree s hs
        simp only [List.length_append, List.length_replicate, decide_eq_true_eq] at *; omega)
      (by
        rw [coefficient, List.pairwise_map, List.pairwise_filter]
        refine apart.imp fun {r s} ne hr hs e => ne ((perm_without k r.2).symm.trans ?_)
        rw [decide_eq_true_eq] at hr hs
        rw [hr, ← hs]
        exact (e.append_left _).trans (perm_without k s.2))
    have root := PrLe.fewValues (W := fun _ => V) (n := t.2.count k)
      (P := fun w => value (coefficient p k (t.2.count k)) w ≠ 0 ∧ value p w = 0) k distinct
      fun w l once all => by
        cases l with
        | nil => exact Nat.zero_le _
        | cons s l =>
          exact (leads top w).roots (coefficient_upd p k _ w s ▸ (all s (.head _)).1) once
            fun s hs => (all s hs).2
    exact ((coefficientZero.or root).le (by omega)).imp fun w zero =>
      (Classical.em _).imp id fun ne => ⟨ne, zero⟩
  · -- The only summand that is not zero is a constant.
    have constant : ∀ t ∈ p, t.1 ≠ 0 → t.2 = [] := fun t ht t0 =>
      List.eq_nil_iff_forall_not_mem.2 fun k hk => varies ⟨t, ht, t0, k, hk⟩
    obtain ⟨t, ht, t0⟩ := nonzero
    have nil := constant t ht t0
    obtain ⟨l, r, rfl⟩ := List.append_of_mem ht
    have ⟨_, right, left⟩ := List.pairwise_append.1 apart
    have zero : ∀ (m : List (F × List Key)) (w : Key → F), m ⊆ l ++ t :: r →
        (∀ u ∈ m, u.2 ≠ t.2) → (fsum m fun u => u.1 * fprod u.2 w) = 0 := fun m w part other => by
      refine (fsum_congr fun u hu => ?_).trans (fsum_zero m)
      have : u.1 = 0 := Classical.byContradiction fun u0 =>
        other u hu ((constant u (part hu) u0).trans nil.symm)
      rw [this, Semiring.zero_mul]
    refine .never fun w => ?_
    rw [value, fsum_append, fsum, zero l w (by simp) fun u hu e => left u hu t (.head _) (.of_eq e),
      zero r w (fun _ h => by simp [h]) fun u hu e =>
        List.rel_of_pairwise_cons right hu (.of_eq e.symm),
      nil, fprod, Semiring.mul_one, Semiring.add_zero, AddCommMonoid.zero_add]
    exact t0

/-- Schwartz-Zippel, for weights of `d` uniform digits. -/
theorem NonzeroPolynomial.seldomZero {degree d : Nat} {f : (Key → F) → F}
    (h : NonzeroPolynomial degree f) (big : OrderAtLeast F (3 ^ d)) :
    PrLe (fun _ => digits d) (fun w => f (fun k => weightOf F (w k)) = 0) degree (3 ^ d) := by
  obtain ⟨p, same, nonzero, low, apart⟩ := h
  have := PrLe.comap (W := fun _ => digits d) (roots (weights_nodup big) degree p nonzero low apart)
  rw [List.length_map, digits_length] at this
  exact this.imp fun w zero => (same _).symm.trans zero

end AutoBatch
