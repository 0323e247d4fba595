"""`explain`: a scheme's equations, their derivation and the estimated cost."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from autobatch.authoring.explain_facts import facts_of
from autobatch.authoring.explain_text import cost_rows, cost_sentences, cost_title, lines_of
from autobatch.compiled import Compiled
from autobatch.errors import SchemeError, SchemeWarning
from autobatch.plain_text import printable

_NARROWEST, _WIDEST = 40, 100


class Explanation(dict[str, Any]):
    """The facts of `explain --json`, which are attributes too. `str` gives the command's text."""

    _compiled: Compiled | None = None  # for a notebook to typeset; a copy or a pickle lacks it

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"an explanation has no fact {name!r}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __reduce__(self) -> tuple[Any, ...]:
        return Explanation, (dict(self),)

    def as_dict(self) -> dict[str, Any]:
        return dict(self)

    def text(self, width: int = 80) -> str:
        """What the command prints on a terminal of that width."""
        return "\n".join(map(printable, lines_of(self, max(_NARROWEST, min(width, _WIDEST)))))

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str | None:
        """The typeset derivation and the table of costs. With None, a notebook shows the text."""
        from autobatch.emit.proof import notebook
        from autobatch.emit.proof.article import write_derivation

        if self._compiled is None:
            return None
        try:
            derivation = notebook.markdown(write_derivation(self._compiled))
        except SchemeError as error:  # a symbol of the `latex` block is refused
            warnings.warn(f"the derivation is not typeset:\n{error}", SchemeWarning, stacklevel=2)
            return None
        title, table = f"**{notebook.text(cost_title(self))}**", notebook.table(cost_rows(self))
        return "\n\n".join(
            [derivation, title, table, notebook.text(" ".join(cost_sentences(self)))]
        )


def explain(compiled: Compiled, lengths: Mapping[str, int]) -> Explanation:
    explanation = Explanation(facts_of(compiled, lengths))
    explanation._compiled = compiled
    return explanation
