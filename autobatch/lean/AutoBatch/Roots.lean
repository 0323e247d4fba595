import AutoBatch.Sums
/-! # A polynomial in one variable has at most as many roots as its degree -/
namespace AutoBatch
open Lean.Grind

variable {F α : Type} [Field F]

/-- `f` is a polynomial of degree at most `n`, in which the `n`-th power has the coefficient `a`. -/
def Leads (a : F) : (n : Nat) → (f : F → F) → Prop
  | 0, f => ∀ x, f x = a
  | n + 1, f => ∃ c g, Leads a n g ∧ ∀ x, f x = c + x * g x

theorem Leads.zero : ∀ n, Leads (0 : F) n fun _ => 0
  | 0 => fun _ => rfl
  | n + 1 => ⟨0, _, zero n, by grind⟩

theorem Leads.add {a b : F} : ∀ {n f g}, Leads a n f → Leads b n g → Leads (a + b) n fun x => f x + g x
  | 0, _, _, hf, hg => fun x => congr (congrArg _ (hf x)) (hg x)
  | _ + 1, _, _, ⟨c, _, hf, ef⟩, ⟨d, _, hg, eg⟩ => ⟨c + d, _, hf.add hg, by grind⟩

theorem Leads.sum {n} {a : α → F} {f : α → F → F} (l : List α) (h : ∀ t ∈ l, Leads (a t) n (f t)) :
    Leads (fsum l a) n fun x => fsum l (f · x) := by
  induction l with
  | nil => exact .zero n
  | cons t l ih => exact (h t (.head _)).add (ih fun u hu => h u (.tail _ hu))

theorem Leads.power (c : F) : ∀ n m, m ≤ n → Leads (if m = n then c else 0) n fun x => c * x ^ m
  | 0, 0, _ => by intro x; grind
  | n + 1, 0, _ => ⟨c, _, .zero n, by grind⟩
  | n + 1, m + 1, h =>
    ⟨0, fun x => c * x ^ m, by simpa using power c n m (by omega), by grind⟩

/-- Division by `x - t`. -/
theorem Leads.divided {a : F} (t : F) : ∀ {n f}, Leads a (n + 1) f →
    ∃ g, Leads a n g ∧ ∀ x, f x = f t + (x - t) * g x
  | 0, _, ⟨_, g, hg, e⟩ => ⟨g, hg, fun x => by have := hg x; have := hg t; grind⟩
  | _ + 1, _, ⟨_, h, hh, e⟩ =>
    have ⟨g, hg, d⟩ := divided t hh
    ⟨fun x => h t + x * g x, ⟨_, g, hg, fun _ => rfl⟩, fun x => by
      rw [e x, e t, d x]; clear d e; grind⟩

theorem Leads.roots {a : F} (nonzero : a ≠ 0) : ∀ {l : List F} {n f}, Leads a n f → l.Nodup →
    (∀ x ∈ l, f x = 0) → l.length ≤ n
  | [], _, _, _, _, _ => Nat.zero_le _
  | t :: _, 0, _, h, _, zero => absurd ((h t).symm.trans (zero t (.head _))) nonzero
  | t :: l, _ + 1, _, h, distinct, zero => by
    have ⟨g, hg, d⟩ := h.divided t
    have ⟨new, rest⟩ := List.nodup_cons.1 distinct
    refine Nat.succ_le_succ (roots nonzero hg rest fun x hx => ?_)
    have e := d x
    rw [zero x (.tail _ hx), zero t (.head _)] at e
    have ne : x ≠ t := fun same => new (same ▸ hx)
    clear d zero hg h; grind

end AutoBatch
