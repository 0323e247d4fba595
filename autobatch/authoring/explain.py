"""`explain`: a scheme's equations, their derivation and the estimated cost."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from autobatch.authoring.explain_facts import facts_of
from autobatch.authoring.explain_text import lines_of
from autobatch.compiled import Compiled
from autobatch.plain_text import printable

_NARROWEST, _WIDEST = 40, 100


class Explanation(dict[str, Any]):
    """The facts of `explain --json`."""

    def text(self, width: int = 80) -> str:
        """What the command prints on a terminal of that width."""
        return "\n".join(map(printable, lines_of(self, max(_NARROWEST, min(width, _WIDEST)))))


def explain(compiled: Compiled, lengths: Mapping[str, int]) -> Explanation:
    return Explanation(facts_of(compiled, lengths))
