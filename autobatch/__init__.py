"""AutoBatch compiles pairing-based schemes into checked batch verifiers."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from autobatch.version import __version__

if TYPE_CHECKING:
    from autobatch.api import Scheme, load, loads
    from autobatch.errors import AutoBatchError, SchemeError, SchemeWarning
    from autobatch.loading import LoadedScheme
    from autobatch.runtime import BadEntry, Cancelled, CancelToken, Registry, Result
    from autobatch.stream import AsyncQueue, Queue, Verdict

__all__ = [
    "AsyncQueue",
    "AutoBatchError",
    "BadEntry",
    "CancelToken",
    "Cancelled",
    "LoadedScheme",
    "Queue",
    "Registry",
    "Result",
    "Scheme",
    "SchemeError",
    "SchemeWarning",
    "Verdict",
    "__version__",
    "load",
    "loads",
]

# The module of each public name. Every generated verifier imports this package, so a module is
# imported only when its name is first used.
_HOMES = {
    "AsyncQueue": "stream",
    "AutoBatchError": "errors",
    "BadEntry": "runtime",
    "CancelToken": "runtime",
    "Cancelled": "runtime",
    "LoadedScheme": "loading",
    "Queue": "stream",
    "Registry": "runtime",
    "Result": "runtime",
    "Scheme": "api",
    "SchemeError": "errors",
    "SchemeWarning": "errors",
    "Verdict": "stream",
    "load": "api",
    "loads": "api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
