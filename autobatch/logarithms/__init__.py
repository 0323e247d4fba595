"""Tries a scheme with each group element replaced by its discrete logarithm.

The algebra is that of a real pairing, so a right scheme verifies and a slip fails. There is no
security: whoever reads a key knows its secret. It lets a symmetric scheme run without Charm.

    elements.py   `Logarithm`, which such records hold, and the interpreter's groups for them
    verifier.py   runs the Charm target's code on them
"""

from autobatch.logarithms.elements import NOTE, Logarithm, TrialGroups
from autobatch.logarithms.verifier import LogarithmVerifier

__all__ = ["NOTE", "Logarithm", "LogarithmVerifier", "TrialGroups"]
