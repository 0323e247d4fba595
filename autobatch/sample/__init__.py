"""Makes sample records with a scheme's own `setup`, `keygen` and `sign`.

wiring.py decides where each input of those functions comes from, signer.py runs them for one
scheme through backends.py, and sampler.py verifies the records. The keys are for tests only.
"""

from autobatch.sample.sampler import Sample, Sampler, sample

__all__ = ["Sample", "Sampler", "sample"]
