"""Makes sample records with a scheme's own `setup`, `keygen` and `sign`.

wiring.py decides where each input of those functions comes from, maker.py runs them through
backends.py, signer.py finds guesses that work, and sampler.py verifies the records. If they fail,
slips/ says why. The keys are for tests only.
"""

from autobatch.sample.sampler import Sample, Sampler, sample

__all__ = ["Sample", "Sampler", "sample"]
