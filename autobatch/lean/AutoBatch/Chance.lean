/-!
# Probability, by counting

A probability here is the share of all outcomes of some independent, uniform draws. This file
defines it, and proves the few rules that the library needs. Only `PrLe` and the definitions
above it matter for what a theorem means.
-/
namespace AutoBatch

/-- A draw is named by a number and by its indices, such as a record's place and a loop's turn. -/
abbrev Key := Nat × List Nat

variable {κ D α β : Type} [DecidableEq κ]

/-- The outcome `w`, with the draw `k` changed to `s`. -/
def upd (w : κ → D) (k : κ) (s : D) : κ → D := fun j => if j = k then s else w j

/-- The sum of `f` over a list. -/
def nsum : List α → (α → Nat) → Nat
  | [], _ => 0
  | a :: l, f => f a + nsum l f

/-- The sum of `f` over all ways to give each draw `k` of a list a value in `W k`. -/
def total (W : κ → List D) : List κ → (κ → D) → ((κ → D) → Nat) → Nat
  | [], w, f => f w
  | k :: K, w, f => nsum (W k) fun s => total W K (upd w k s) f

open Classical in
/-- 1 if `p` is true, and 0 if not. -/
noncomputable def ind (p : Prop) : Nat := if p then 1 else 0

/-- If each draw `k` is uniform in `W k`, and all are independent, then the event `P` has
probability at most `a / b`. There are infinitely many names, so we count the outcomes of any finite
list `K` of draws that has all those that matter, `K₀`. The other draws may have any values `w`. -/
def PrLe (W : κ → List D) (P : (κ → D) → Prop) (a b : Nat) : Prop :=
  ∃ K₀ : List κ, ∀ K, K₀ ⊆ K → ∀ w,
    total W K w (fun w => ind (P w)) * b ≤ a * total W K w fun _ => 1

/-! ## Sums of natural numbers -/

theorem nsum_le {l : List α} {f g} (h : ∀ a, f a ≤ g a) : nsum l f ≤ nsum l g := by
  induction l with
  | nil => exact Nat.le_refl _
  | cons a l ih => exact Nat.add_le_add (h a) ih

theorem nsum_add (l : List α) (f g) : nsum l (fun a => f a + g a) = nsum l f + nsum l g := by
  induction l <;> simp only [nsum] <;> omega

theorem nsum_const (l : List α) (c) : nsum l (fun _ => c) = l.length * c := by
  induction l <;> simp [nsum, Nat.add_mul, Nat.add_comm, *]

theorem nsum_mul (l : List α) (c f) : nsum l (fun a => c * f a) = c * nsum l f := by
  induction l <;> simp [nsum, Nat.mul_add, *]

theorem nsum_map (l : List α) (g : α → β) (f) : nsum (l.map g) f = nsum l fun a => f (g a) := by
  induction l <;> simp [nsum, *]

theorem nsum_zero {l : List α} {p : α → Prop} (h : ∀ s ∈ l, ¬ p s) :
    nsum l (fun s => ind (p s)) = 0 := by
  induction l <;> simp_all [nsum, ind]

theorem nsum_one {l : List α} {p : α → Prop} (distinct : l.Nodup)
    (h : ∀ s ∈ l, ∀ t ∈ l, p s → p t → s = t) : nsum l (fun s => ind (p s)) ≤ 1 := by
  induction l with
  | nil => exact Nat.zero_le _
  | cons a l ih =>
    have ⟨new, distinct⟩ := List.nodup_cons.1 distinct
    by_cases ha : p a
    · rw [nsum, nsum_zero fun s hs ps => new (h s (.tail _ hs) a (.head _) ps ha ▸ hs)]
      simp [ind, ha]
    · rw [nsum, show ind (p a) = 0 from if_neg ha, Nat.zero_add]
      exact ih distinct fun s hs t ht => h s (.tail _ hs) t (.tail _ ht)

/-! ## Sums over all outcomes -/

variable {W : κ → List D}

theorem upd_same (w : κ → D) (k s) : upd w k s k = s := if_pos rfl

theorem upd_other {j k : κ} (h : j ≠ k) (w : κ → D) (s) : upd w k s j = w j := if_neg h

theorem upd_upd (w : κ → D) (k s t) : upd (upd w k s) k t = upd w k t := by
  funext j; by_cases h : j = k <;> simp [upd, h]

theorem total_le {K w f g} (h : ∀ w, f w ≤ g w) : total W K w f ≤ total W K w g := by
  induction K generalizing w with
  | nil => exact h w
  | cons k K ih => exact nsum_le fun _ => ih

theorem total_add (K w f g) :
    total W K w (fun w => f w + g w) = total W K w f + total W K w g := by
  induction K generalizing w <;> simp [total, nsum_add, *]

theorem total_zero (K w) : total W K w (fun _ => 0) = 0 := by
  induction K generalizing w <;> simp [total, nsum_const, *]

theorem total_const_mul (K w c f) : total W K w (fun w => c * f w) = c * total W K w f := by
  induction K generalizing w <;> simp [total, nsum_mul, *]

theorem total_nsum (K w) (l : List α) (g : α → (κ → D) → Nat) :
    total W K w (fun w => nsum l (g · w)) = nsum l fun s => total W K w (g s) := by
  induction l <;> simp [nsum, total_zero, total_add, *]

theorem total_upd {K k} (h : k ∉ K) (w s f) :
    total W K (upd w k s) f = total W K w fun w => f (upd w k s) := by
  induction K generalizing w with
  | nil => rfl
  | cons j K ih =>
    rw [List.mem_cons, not_or] at h
    simp only [total]; congr; funext t
    rw [← ih h.2]; congr 1; funext x
    by_cases e : x = k <;> simp [upd, e, h.1]

/-- To make one of the draws a second time changes no share. -/
theorem total_redraw {K k} (h : k ∈ K) (w) (f : (κ → D) → Nat) :
    total W K w (fun w => nsum (W k) fun s => f (upd w k s)) = (W k).length * total W K w f := by
  induction K generalizing w with
  | nil => cases h
  | cons j K ih =>
    by_cases later : k ∈ K
    · simp only [total, ih later, nsum_mul]
    · obtain rfl : k = j := (List.mem_cons.1 h).resolve_right later
      simp only [total, total_upd later, upd_upd, nsum_const]
      rw [total_nsum K w (W k) fun s w => f (upd w k s)]

/-! ## The rules of probability -/

variable {P Q : (κ → D) → Prop} {a b c e : Nat}

/-- A smaller event keeps the bound. -/
theorem PrLe.imp (h : PrLe W Q a b) (smaller : ∀ w, P w → Q w) : PrLe W P a b := by
  obtain ⟨K₀, h⟩ := h
  refine ⟨K₀, fun K hK w => Nat.le_trans (Nat.mul_le_mul_right _ (total_le fun w => ?_)) (h K hK w)⟩
  by_cases p : P w
  · simp [ind, p, smaller w p]
  · simp [ind, p]

/-- A bound `a / b` gives every larger bound `c / e`. -/
theorem PrLe.weaken (h : PrLe W P a b) (pos : 0 < b) (larger : a * e ≤ c * b) : PrLe W P c e := by
  obtain ⟨K₀, h⟩ := h
  refine ⟨K₀, fun K hK w => Nat.le_of_mul_le_mul_right ?_ pos⟩
  rw [Nat.mul_right_comm, Nat.mul_right_comm c]
  refine Nat.le_trans (Nat.mul_le_mul_right e (h K hK w)) ?_
  rw [Nat.mul_right_comm]
  exact Nat.mul_le_mul_right _ larger

theorem PrLe.le (h : PrLe W P a b) (larger : a ≤ c) : PrLe W P c b :=
  h.elim fun K₀ h => ⟨K₀, fun K hK w => Nat.le_trans (h K hK w) (Nat.mul_le_mul_right _ larger)⟩

theorem PrLe.never (h : ∀ w, ¬ P w) : PrLe W P a b :=
  ⟨[], fun K _ w => by simp [ind, h, total_zero]⟩

/-- The union bound. -/
theorem PrLe.or (h : PrLe W P a b) (g : PrLe W Q c b) :
    PrLe W (fun w => P w ∨ Q w) (a + c) b := by
  obtain ⟨K₀, h⟩ := h
  obtain ⟨K₁, g⟩ := g
  refine ⟨K₀ ++ K₁, fun K hK w => ?_⟩
  rw [List.append_subset] at hK
  have : total W K w (fun w => ind (P w ∨ Q w)) ≤ total W K w (fun w => ind (P w) + ind (Q w)) :=
    total_le fun w => by by_cases P w <;> by_cases Q w <;> simp [ind, *]
  refine Nat.le_trans (Nat.mul_le_mul_right b this) ?_
  rw [total_add, Nat.add_mul, Nat.add_mul]
  exact Nat.add_le_add (h K hK.1 w) (g K hK.2 w)

/-- If at most one value of the draw `k` gives `P`, whatever the other draws are, then `P` is no
more likely than that value. -/
theorem PrLe.oneValue (k : κ) (distinct : (W k).Nodup)
    (one : ∀ w, ∀ s ∈ W k, ∀ t ∈ W k, P (upd w k s) → P (upd w k t) → s = t) :
    PrLe W P 1 (W k).length := by
  refine ⟨[k], fun K hK w => ?_⟩
  rw [Nat.mul_comm, ← total_redraw (hK (.head _)), Nat.one_mul]
  exact total_le fun w => nsum_one distinct (one w)

/-- The same, if at most `n` values give `P`. -/
theorem PrLe.fewValues {n} (k : κ) (distinct : (W k).Nodup)
    (few : ∀ w (l : List D), l.Nodup → (∀ s ∈ l, P (upd w k s)) → l.length ≤ n) :
    PrLe W P n (W k).length := by
  classical
  have count (p : D → Prop) (l : List D) : nsum l (fun s => ind (p s)) = (l.filter (p ·)).length := by
    induction l with
    | nil => rfl
    | cons a l ih => rw [nsum, ih]; by_cases h : p a <;> simp [ind, h, Nat.add_comm]
  refine ⟨[k], fun K hK w => ?_⟩
  rw [Nat.mul_comm, ← total_redraw (hK (.head _)), ← total_const_mul]
  refine total_le fun w => ?_
  rw [count, Nat.mul_one]
  exact few w _ (distinct.filter _) fun s hs => of_decide_eq_true (List.mem_filter.1 hs).2

/-- An event that looks only at the images of the draws under `f`. -/
theorem PrLe.comap {F : Type} {f : D → F} {P} (h : PrLe (fun k => (W k).map f) P a b) :
    PrLe W (fun w => P fun k => f (w k)) a b := by
  have image : ∀ K w g, total W K w (fun w => g fun k => f (w k)) =
      total (fun k => (W k).map f) K (fun k => f (w k)) g := by
    intro K
    induction K with
    | nil => intros; rfl
    | cons k K ih =>
      intro w g
      simp only [total, ih, nsum_map]; congr; funext s; congr; funext j
      exact apply_ite f ..
  obtain ⟨K₀, h⟩ := h
  refine ⟨K₀, fun K hK w => ?_⟩
  rw [image K w fun w => ind (P w), image K w fun _ => 1]
  exact h K hK _

/-- An event that looks only at one of several independent families of draws. -/
theorem PrLe.family {W : Nat × κ → List D} (i : Nat) (h : PrLe (fun k => W (i, k)) P a b) :
    PrLe W (fun w => P fun k => w (i, k)) a b := by
  have part : ∀ K : List (Nat × κ), ∃ (c : Nat) (L : List κ), (∀ k, (i, k) ∈ K → k ∈ L) ∧ ∀ w g,
      total W K w (fun w => g fun k => w (i, k)) =
        c * total (fun k => W (i, k)) L (fun k => w (i, k)) g := by
    intro K
    induction K with
    | nil => exact ⟨1, [], by simp, fun _ _ => (Nat.one_mul _).symm⟩
    | cons x K ih =>
      obtain ⟨c, L, has, ih⟩ := ih
      obtain ⟨j, k⟩ := x
      by_cases e : i = j
      · subst e
        refine ⟨c, k :: L, fun x hx => ?_, fun w g => ?_⟩
        · exact List.mem_cons.2 ((List.mem_cons.1 hx).imp (congrArg Prod.snd) (has x))
        · simp only [total, ih, nsum_mul]; congr; funext s; congr; funext x; simp [upd]
      · refine ⟨(W (j, k)).length * c, L, by simpa [e] using has, fun w g => ?_⟩
        simp [total, ih, upd, e, nsum_const, Nat.mul_assoc]
  obtain ⟨K₀, h⟩ := h
  refine ⟨K₀.map (i, ·), fun K hK w => ?_⟩
  obtain ⟨c, L, has, eq⟩ := part K
  rw [eq w fun w => ind (P w), eq w fun _ => 1, Nat.mul_assoc, Nat.mul_left_comm a]
  exact Nat.mul_le_mul_left c (h L (fun k hk => has k (hK (List.mem_map_of_mem hk))) _)

/-- The definition has content: a certain event has no bound below 1. -/
theorem PrLe.certain (w : κ → D) (some : ∀ k, W k ≠ []) (h : PrLe W (fun _ => True) a b) :
    b ≤ a := by
  have pos : ∀ K w, 0 < total W K w fun _ => 1 := fun K => by
    induction K with
    | nil => exact fun _ => Nat.one_pos
    | cons k K ih =>
      intro w
      obtain ⟨s, l, e⟩ := List.exists_cons_of_ne_nil (some k)
      rw [total, e]
      exact Nat.add_pos_left (ih _) _
  obtain ⟨K, h⟩ := h
  have := h K (fun _ h => h) w
  simp only [ind, if_true] at this
  exact Nat.le_of_mul_le_mul_right (Nat.mul_comm _ b ▸ this) (pos K w)

end AutoBatch
