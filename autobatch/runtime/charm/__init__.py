"""What verifiers for Charm import.

It runs the same programs as the native runtime, but record by record, in Python, on Charm's own
elements. Start with `verifier.py`. docs/reference/charm-target.md describes it for callers. Charm
itself is imported only when a verifier is made.
"""

from autobatch.runtime.charm.arguments import Attribute, extract
from autobatch.runtime.charm.signing import CharmCurve
from autobatch.runtime.charm.verifier import CharmVerifier, PairingGroup

__all__ = ["Attribute", "CharmCurve", "CharmVerifier", "PairingGroup", "extract"]
