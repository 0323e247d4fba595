import AutoBatch.Algebra.Turns
import AutoBatch.Interface
/-!
# The checker for plans, and the proof that it is right

Rule 1 says that the terms are the product of the equations, each raised to its weight. So the
logarithm of the terms of any set of records is a polynomial in the draws, whose coefficients are the
errors of the equations. Rule 2 says that no two errors have the same monomial, so none can cancel.
-/
namespace AutoBatch.Algebra
open Lean.Grind Grp

/-- The error of an equation times its weight, summed over its loops. -/
def Equation.form (q : Equation) : Form :=
  let weight : Form := [(1, .product (q.weight.map (Kind.weight, ·)))]
  q.loops.foldr Form.sum (((Tree.div q.left q.right).form Kind.zero).mul weight)

def Plan.equationsIn (p : Plan) (g : Group) : List Equation := p.equations.filter (·.group = g)

/-- Rule 1. -/
def Plan.termsAreWeightedEquations (p : Plan) : Bool :=
  [Group.GT, .G1, .G2].all fun g =>
    Form.isZero ((p.terms g).form Kind.weight ++ Form.neg ((p.equationsIn g).flatMap (·.form)))

/-- The weight has few enough draws, of which two with one number are the same, and among their
indices are the record's place and the index of each loop. -/
def Equation.OwnWeight (degree : Nat) (q : Equation) : Prop :=
  q.weight.length ≤ degree ∧ (∀ a ∈ q.weight, ∀ b ∈ q.weight, a.1 = b.1 → a = b) ∧
    ∀ n < q.loops.length + 1, ∃ a ∈ q.weight, n ∈ a.2

instance {degree} {q : Equation} : Decidable (q.OwnWeight degree) := by
  unfold Equation.OwnWeight; infer_instance

/-- Rule 2. -/
def Plan.weightsDiffer (p : Plan) : Bool :=
  (∀ q ∈ p.equations, q.OwnWeight p.degree) ∧
    p.equations.Pairwise fun a b => (a.weight.map (·.1)).isPerm (b.weight.map (·.1)) = false

def Equation.monomial (q : Equation) (ρ : Indices) : List Key :=
  q.weight.map fun a => weightAt a.1 (a.2.map ρ)

/-- Two instances of one equation that differ in an index have different monomials. -/
theorem Equation.monomials_differ {q : Equation} {degree} (own : q.OwnWeight degree) {σ τ : Indices}
    {n} (hn : n < q.loops.length + 1) (ne : σ n ≠ τ n) : ¬ (q.monomial σ).Perm (q.monomial τ) := by
  intro same
  obtain ⟨a, ha, hn⟩ := own.2.2 n hn
  obtain ⟨b, hb, e⟩ := List.mem_map.1 (same.mem_iff.1 (List.mem_map_of_mem ha))
  have ⟨numbers, indices⟩ := Prod.mk.inj (weightAt_injective (a := under τ b) (b := under σ a) e)
  obtain rfl := own.2.1 b hb a ha numbers
  exact ne (List.map_inj_left.1 indices n hn).symm

variable {P : Pairing}

/-- The logarithm of the left side divided by the right side. -/
noncomputable def Equation.error (q : Equation) (m : Model P) (ρ : Indices) : P.ZR :=
  (q.group.laws P).log ((Tree.div q.left q.right).eval m (fun _ => 0) ρ)

theorem Equation.holds_iff (q : Equation) (m : Model P) (ρ) :
    q.Holds m ρ ↔ ∀ τ ∈ turns m q.loops ρ, q.error m τ = 0 := by
  have equal {G} [Grp P.ZR G] (a b : G) : a = b ↔ log (a / b) = 0 := by
    rw [log_div]; exact ⟨by grind, fun h => log_inj a b (by grind)⟩
  rw [Holds, always_iff]
  exact forall_congr' fun τ => imp_congr_right fun _ => @equal _ (q.group.laws P) ..

/-- The polynomial in one group, for the records `S` of a batch. -/
noncomputable def Plan.polynomial (p : Plan) (g : Group) (batch : Nat → Model P) (S : List Nat) :
    List (P.ZR × List Key) :=
  (p.equationsIn g).flatMap fun q => S.flatMap fun z =>
    (turns (batch z) q.loops (outermost z)).map fun ρ => (q.error (batch z) ρ, q.monomial ρ)

/-- What rule 1 gives. -/
theorem Plan.log_terms (p : Plan) (rule : p.termsAreWeightedEquations) (g) (batch : Nat → Model P)
    (S w) : (fsum S fun z => (g.laws P).log (p.value (batch z) g w z))
      = AutoBatch.value (p.polynomial g batch S) w := by
  simp only [AutoBatch.value, polynomial, fsum_flatMap, fsum_map]
  rw [fsum_comm]; congr; funext z
  have zero := Form.eval_isZero ((batch z).meaning fun a => w (weightAt a.1 a.2)) _
    (List.all_eq_true.1 rule g (by cases g <;> simp)) (outermost z)
  rw [Form.eval_append, Form.eval_neg, Tree.eval_form] at zero
  have equal : ∀ a b : P.ZR, a + -b = 0 → a = b := by grind
  refine (equal _ _ zero).trans ?_
  rw [Form.eval, fsum_flatMap]; congr; funext q
  refine (eval_turns (batch z) ..).trans ?_
  congr; funext ρ
  rw [Form.eval_mul, Tree.eval_form]; congr 1
  simp only [Form.eval, fsum, Summand.eval, Equation.monomial, fprod_map, Ring.intCast_one,
    Semiring.one_mul, Semiring.add_zero]
  rfl

/-- What rule 2 gives. -/
theorem Plan.monomials_differ (p : Plan) (rule : p.weightsDiffer) (g) (batch : Nat → Model P)
    {S : List Nat} (hS : S.Nodup) :
    (∀ t ∈ p.polynomial g batch S, t.2.length ≤ p.degree) ∧
      (p.polynomial g batch S).Pairwise fun s t => ¬ s.2.Perm t.2 := by
  have ⟨all, apart⟩ := _root_.of_decide_eq_true rule
  have own q (h : q ∈ p.equationsIn g) := all q (List.mem_filter.1 h).1
  simp only [polynomial, List.pairwise_flatMap, List.pairwise_map, List.forall_mem_flatMap,
    List.forall_mem_map]
  refine ⟨fun q hq z _ ρ _ => ?degree, fun q hq => ⟨fun z _ => ?turns, ?records⟩, ?others⟩
  case degree => exact (List.length_map ..).symm ▸ (own q hq).1
  case turns =>
    exact (turns_differ ..).imp fun ⟨n, h, ne⟩ =>
      Equation.monomials_differ (own q hq) (Nat.lt_succ_of_lt h) ne
  case records =>
    refine hS.imp fun {y z} ne σ hσ τ hτ => ?_
    refine Equation.monomials_differ (own q hq) (n := q.loops.length + 0) (by omega) ?_
    rw [turns_outer _ _ _ σ hσ, turns_outer _ _ _ τ hτ]
    exact fun e => ne (Int.ofNat.inj e)
  case others =>
    refine (apart.filter _).imp fun {a b} ne _ _ σ _ _ _ τ _ e => ?_
    have numbers := List.isPerm_iff.2 (e.map (·.1))
    simp only [Equation.monomial, List.map_map] at numbers
    exact Bool.false_ne_true (ne.symm.trans numbers)

theorem Plan.complete (p : Plan) (rule : p.termsAreWeightedEquations) (m : Model P) (z)
    (valid : AllHold m (outermost z) p.equations) (w g) :
    p.value m g w z = (g.laws P).one := by
  have sum := p.log_terms rule g (fun _ => m) [z] w
  rw [fsum, fsum, Semiring.add_zero] at sum
  refine (g.laws P).log_inj _ _ (sum.trans (Eq.trans ?_ (g.laws P).log_one.symm))
  rw [AutoBatch.value, fsum_congr (g := fun _ => 0), fsum_zero]
  simp only [polynomial, List.forall_mem_flatMap, List.forall_mem_map, List.forall_mem_singleton]
  intro q hq ρ hρ
  have holds := (allHold_iff ..).1 valid q (List.mem_filter.1 hq).1
  rw [(q.holds_iff ..).1 holds ρ hρ, Semiring.zero_mul]

theorem Plan.sound (p : Plan) (rule1 : p.termsAreWeightedEquations) (rule2 : p.weightsDiffer)
    (batch : Nat → Model P) {S : List Nat} (hS : S.Nodup) {z} (hz : z ∈ S)
    (invalid : ¬ AllHold (batch z) (outermost z) p.equations) :
    ∃ g : Group, NonzeroPolynomial p.degree fun w =>
      fsum S fun z => (g.laws P).log (p.value (batch z) g w z) := by
  simp only [allHold_iff, Equation.holds_iff, Classical.not_forall] at invalid
  obtain ⟨q, hq, ρ, hρ, error⟩ := invalid
  refine ⟨q.group, p.polynomial q.group batch S, p.log_terms rule1 _ batch S,
    ⟨(q.error (batch z) ρ, q.monomial ρ), ?_, error⟩, p.monomials_differ rule2 _ batch hS⟩
  exact List.mem_flatMap.2 ⟨q, List.mem_filter.2 ⟨hq, by simp⟩,
    List.mem_flatMap.2 ⟨z, hz, List.mem_map.2 ⟨ρ, hρ, rfl⟩⟩⟩

/-- All that a plan's data and a scheme's statement must agree on. -/
structure Reading (P : Pairing) (Record : Type) where
  claims : Nat → Record → Prop
  inGT : (Key → P.ZR) → Nat → Record → P.GT
  inG1 : (Key → P.ZR) → Nat → Record → P.G1
  inG2 : (Key → P.ZR) → Nat → Record → P.G2
  degree : Nat

variable {Record : Type}

/-- `Claims` are the equations that get weights: the scheme's own, or the parts of split ones. -/
def Reading.of (s : Scheme P Record) (Claims : Record → Prop) : Reading P Record :=
  ⟨fun _ r => Claims r, s.inGT, s.inG1, s.inG2, s.degree⟩

noncomputable def Plan.reading (p : Plan) (model : Record → Model P) : Reading P Record where
  claims z r := AllHold (model r) (outermost z) p.equations
  inGT w z r := p.value (model r) .GT w z
  inG1 w z r := p.value (model r) .G1 w z
  inG2 w z r := p.value (model r) .G2 w z
  degree := p.degree

/-- The checker is right, for every plan, pairing, batch size and loop length. -/
theorem Plan.batches (p : Plan) {s : Scheme P Record} {model : Record → Model P} {Claims}
    (rule1 : p.termsAreWeightedEquations) (rule2 : p.weightsDiffer)
    (same : p.reading model = .of s Claims) (split : ∀ r, s.Equations r ↔ Claims r) :
    Batches s := by
  obtain ⟨claims, inGT, inG1, inG2, degree⟩ := Reading.mk.inj same
  have valid z r : s.Equations r ↔ AllHold (model r) (outermost z) p.equations :=
    (split r).trans (.of_eq (congrFun (congrFun claims z) r).symm)
  constructor
  · intro w z r _ holds
    have one := p.complete rule1 (model r) z ((valid z r).1 holds) w
    rw [← inGT, ← inG1, ← inG2]
    exact ⟨one .GT, one .G1, one .G2⟩
  · intro batch S hS _ ⟨z, hz, invalid⟩
    obtain ⟨g, nonzero⟩ := p.sound rule1 rule2 (fun z => model (batch z)) hS hz
      (mt (valid z _).2 invalid)
    simp only [log_prod, ← inGT, ← inG1, ← inG2, ← degree]
    cases g
    · exact .inr (.inl nonzero)
    · exact .inr (.inr nonzero)
    · exact .inl nonzero

end AutoBatch.Algebra
