import AutoBatch.Algebra.Checker
import AutoBatch.Digits
/-!
# Equations that the plan checks through a claim of which they are a power

If `equation ^ a = claim ^ b`, and the order of the groups divides neither exponent, then each holds
exactly when the other does. That is how a plan squares an equation, or leaves out one that repeats
another. With a second claim as a further factor on the right, the same is true where that claim
holds. That is how a plan replaces an equation by its quotient with another.
-/
namespace AutoBatch.Algebra
open Lean.Grind
attribute [local instance] Ring.intCast

/-- The summand without one inverse of the atom `k`, if it has one. -/
def Summand.withoutInverse (k : Nat) : Summand → Option Summand
  | product factors =>
    if (Kind.inverse, (k, [])) ∈ factors then product (factors.erase (Kind.inverse, (k, []))) else none
  | sum loop body => (body.withoutInverse k).map (sum loop)

def Form.times (n : Int) (p : Form) : Form := p.map fun t => (n * t.1, t.2)

/-- The form times the atom `literal.1`, whose value is `literal.2`. -/
def Form.cleared (literal : Nat × Int) (p : Form) : Form :=
  p.map fun t => match t.2.withoutInverse literal.1 with
    | some rest => (t.1, rest)
    | none => (literal.2 * t.1, t.2)

section
variable {F : Type} [Field F] (M : Meaning F)

theorem Summand.eval_withoutInverse {k} (s rest : Summand) (h : s.withoutInverse k = some rest) (ρ) :
    s.eval M ρ = M.atom Kind.inverse (k, []) * rest.eval M ρ := by
  induction s generalizing rest ρ with
  | product factors =>
    unfold withoutInverse at h; split at h <;> cases h
    exact fprod_perm (List.perm_cons_erase ‹_›) fun a : Nat × Atom => M.atom a.1 (under ρ a.2)
  | sum loop body ih =>
    obtain ⟨inner, found, rfl⟩ := Option.map_eq_some_iff.1 h
    simp only [eval, ih inner found, mul_fsum]

theorem Form.eval_times (n) (p : Form) (ρ) : (p.times n).eval M ρ = n * p.eval M ρ := by
  simp only [eval, times, fsum_map, ← mul_fsum, Ring.intCast_mul, Semiring.mul_assoc]

theorem Form.eval_cleared {literal : Nat × Int}
    (inverse : literal.2 * M.atom Kind.inverse (literal.1, []) = (1 : F)) (p : Form) (ρ) :
    (p.cleared literal).eval M ρ = literal.2 * p.eval M ρ := by
  simp only [eval, cleared, fsum_map, ← mul_fsum]
  refine fsum_congr fun t _ => ?_
  split
  · rw [Summand.eval_withoutInverse M t.2 _ ‹_›]; grind
  · simp only [Ring.intCast_mul, Semiring.mul_assoc]
end

/-- States that `equation ^ power` is claim number `claim` to the `claimPower`, times claim number
`given` to the `givenPower`, which may be 0. -/
structure Multiple where
  equation : Equation
  claim : Nat
  (power claimPower : Int)
  given : Nat
  givenPower : Int

/-- `literals` are the atoms that are literal denominators, as in 1/2, with their values. `order` is
at most the order of the groups. -/
structure Multiples where
  stated : List Multiple
  literals : List (Nat × Int)
  order : Nat

def Equation.errorForm (q : Equation) : Form := (Tree.div q.left q.right).form Kind.zero

def Multiples.small (x : Multiples) (n : Int) : Bool := n ≠ 0 ∧ n.natAbs < x.order

def Multiple.givenForm (s : Multiple) (given : Equation) : Form :=
  if s.givenPower = 0 then [] else given.errorForm.times s.givenPower

def Multiples.relates (x : Multiples) (s : Multiple) (claim given : Equation) : Bool :=
  s.equation.loops == claim.loops && claim.loops == given.loops &&
    x.small s.power && x.small s.claimPower &&
    Form.isZero (x.literals.foldr Form.cleared (s.equation.errorForm.times s.power ++
      (claim.errorForm.times s.claimPower ++ s.givenForm given).neg))

/-- Each equation relates to its claims as stated, a claim that is given follows from an equation
with nothing given, and each claim has an equation. -/
def Multiples.check (x : Multiples) (claims : List Equation) : Bool :=
  x.literals.all (x.small ·.2) &&
    x.stated.all (fun s => claims[s.claim]?.any fun q => claims[s.given]?.any (x.relates s q)) &&
    x.stated.all (fun s =>
      s.givenPower == 0 || x.stated.any fun t => t.claim == s.given && t.givenPower == 0) &&
    (List.range claims.length).all fun k => x.stated.any (·.claim == k)

variable {P : Pairing} {x : Multiples} (m : Model P) (big : OrderAtLeast P.ZR x.order)
include big

theorem Multiples.nonzero {n} (h : x.small n) : (n : P.ZR) ≠ 0 :=
  (_root_.of_decide_eq_true h).elim (big n)

theorem Multiples.holds_iff {s claim given} (h : x.relates s claim given)
    (literals : ∀ l ∈ x.literals, x.small l.2 ∧ m.ZR (l.1, []) = P.zr l.2) (ρ)
    (known : s.givenPower = 0 ∨ given.Holds m ρ) :
    s.equation.Holds m ρ ↔ claim.Holds m ρ := by
  simp only [relates, Bool.and_eq_true, beq_iff_eq] at h
  obtain ⟨⟨⟨⟨loops, givenLoops⟩, a⟩, b⟩, zero⟩ := h
  rw [Equation.holds_iff, Equation.holds_iff, loops]
  refine forall_congr' fun τ => imp_congr_right fun turn => ?_
  have vanishes : (s.givenForm given).eval (m.meaning fun _ => 0) τ = 0 := by
    unfold Multiple.givenForm; split
    · rfl
    · have error := (given.holds_iff m ρ).1 (known.resolve_left ‹_›) τ (givenLoops ▸ turn)
      rw [Form.eval_times, Equation.errorForm, Tree.eval_form]
      exact (congrArg _ error).trans (Semiring.mul_zero _)
  have zero := Form.eval_isZero (m.meaning fun _ => 0) _ zero τ
  generalize x.literals = list at literals zero
  induction list with
  | nil =>
    rw [List.foldr, Form.eval_append, Form.eval_neg, Form.eval_append, vanishes, Semiring.add_zero,
      Form.eval_times, Form.eval_times, Equation.errorForm, Equation.errorForm, Tree.eval_form,
      Tree.eval_form] at zero
    have same : ∀ a b u v : P.ZR, a ≠ 0 → b ≠ 0 → a * u + -(b * v) = 0 → (u = 0 ↔ v = 0) := by
      clear zero literals big vanishes known turn; grind
    exact same _ _ _ _ (nonzero big a) (nonzero big b) zero
  | cons l list ih =>
    have ⟨small, value⟩ := literals l (.head _)
    have inverse : l.2 * (m.ZR (l.1, []))⁻¹ = (1 : P.ZR) :=
      value ▸ Field.mul_inv_cancel (nonzero big small)
    rw [List.foldr, Form.eval_cleared _ inverse] at zero
    exact ih (fun k hk => literals k (.tail _ hk))
      ((Field.of_mul_eq_zero zero).resolve_left (nonzero big small))

/-- The stated equations hold exactly when the claims do. -/
theorem Multiples.equivalent {claims} (h : x.check claims)
    (literals : x.literals.map (fun l => m.ZR (l.1, [])) = x.literals.map (P.zr ·.2)) (ρ) :
    AllHold m ρ (x.stated.map (·.equation)) ↔ AllHold m ρ claims := by
  simp only [check, Bool.and_eq_true, Bool.or_eq_true, List.all_eq_true, Option.any_eq_true,
    List.any_eq_true, List.mem_range, beq_iff_eq] at h
  obtain ⟨⟨⟨small, related⟩, grounded⟩, covered⟩ := h
  have literals l hl := And.intro (small l hl) (List.map_inj_left.1 literals l hl)
  simp only [allHold_iff, List.forall_mem_map]
  constructor
  · intro holds claim member
    obtain ⟨k, below, rfl⟩ := List.getElem_of_mem member
    obtain ⟨s, hs, rfl⟩ := covered k below
    obtain ⟨found, e, given, eg, h⟩ := related s hs
    obtain ⟨_, rfl⟩ := List.getElem?_eq_some_iff.1 e
    refine (holds_iff m big h literals ρ ((grounded s hs).imp_right ?_)).1 (holds s hs)
    intro ⟨t, ht, place, alone⟩
    obtain ⟨other, eo, _, _, own⟩ := related t ht
    obtain rfl : other = given := Option.some.inj (eo.symm.trans (place ▸ eg))
    exact (holds_iff m big own literals ρ (.inl alone)).1 (holds t ht)
  · intro holds s hs
    obtain ⟨claim, e, given, eg, h⟩ := related s hs
    exact (holds_iff m big h literals ρ (.inr (holds given (List.mem_of_getElem? eg)))).2
      (holds claim (List.mem_of_getElem? e))

end AutoBatch.Algebra
