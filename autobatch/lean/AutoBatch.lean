import AutoBatch.Algebra.Multiples
import AutoBatch.Algebra.Split
import AutoBatch.Theorem
/-!
# What a scheme's file imports

`Language.lean`, `Verifier.lean` and `Theorem.lean` define the words of a scheme's theorem.
`Algebra/` proves that a checked plan meets `Interface.lean`, and the other files derive the bound.
-/
