import AutoBatch.Chance
import AutoBatch.Sums
/-! # Polynomials in the draws -/
namespace AutoBatch
open Lean.Grind

variable {F : Type} [Field F]

/-- The value of a polynomial at `w`. Each summand is a coefficient and a monomial, which is a list
of draws. -/
def value (p : List (F × List Key)) (w : Key → F) : F := fsum p fun t => t.1 * fprod t.2 w

/-- `f` is a polynomial in the draws that is not zero, and has at most this degree. -/
def NonzeroPolynomial (degree : Nat) (f : (Key → F) → F) : Prop :=
  ∃ p : List (F × List Key),
    (∀ w, f w = value p w) ∧
    (∃ t ∈ p, t.1 ≠ 0) ∧
    (∀ t ∈ p, t.2.length ≤ degree) ∧
    p.Pairwise fun s t => ¬ s.2.Perm t.2

end AutoBatch
