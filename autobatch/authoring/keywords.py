"""Words the errors of a command for a caller in Python, who has keywords in place of options."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from autobatch.errors import AutoBatchError, SchemeError

_KEYWORDS = {"--force": "force=True", "--check": "check=True", "--length": "lengths:"}
_OPTION = re.compile(rf"(?<!\S)({'|'.join(_KEYWORDS)})(?!\S)")
_DEFINE = re.compile(r"(?<!\S)-D (\w+)=(\d+)")


@contextlib.contextmanager
def options_as_keywords() -> Iterator[None]:
    try:
        yield
    except SchemeError as error:
        error.args = error.diagnostics = tuple(
            replace(each, hint=_DEFINE.sub(r'defines={"\1": \2}', each.hint))
            for each in error.diagnostics
        )
        raise
    except AutoBatchError as error:
        if type(error) is AutoBatchError:
            error.args = (_OPTION.sub(lambda option: _KEYWORDS[option[0]], str(error)),)
        raise
