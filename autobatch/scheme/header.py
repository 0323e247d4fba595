"""Reads a file's header (name, curve, `N` and other parameters), and applies the user's options."""

from __future__ import annotations

import re
from pathlib import PurePath

from autobatch.errors import Diagnostic, Span
from autobatch.ir.verification import Header
from autobatch.options import CURVES, DEFAULT_BATCH_SIZE, DEFAULT_SECPARAM, Options
from autobatch.scheme.sections import Sections, literal_value
from autobatch.syntax import limits, tree

# The search for invalid records needs the remaining bits of a 254-bit group order.
MAX_SECPARAM = 192
WEAK_SECPARAM = 64
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_NAME_HINT = "it names files and modules: use up to 64 letters, digits and `_`, a letter first"


def read_header(
    file: tree.File, sections: Sections, options: Options, report: list[Diagnostic]
) -> Header:
    reader = _Reader(sections, options, report)
    reader.check_defines()
    params = [(name, reader.number(name, 0, -limits.PARAMETER)) for name in sections.params]
    return Header(
        name=reader.name(file.span),
        batch_size=reader.number("N", DEFAULT_BATCH_SIZE, 1),
        curve=reader.curve(),
        secparam=reader.secparam(),
        symmetric=reader.word("setting", ("asymmetric", "symmetric")) == "symmetric",
        params=tuple(params),
        comment=file.comment,
    )


class _Reader:
    def __init__(self, sections: Sections, options: Options, report: list[Diagnostic]) -> None:
        self.lines = sections.header | sections.params
        self.definable = ["N", *sections.params]
        self.options = options
        self.defines = dict(options.defines)
        self.report = report

    def check_defines(self) -> None:
        for name in self.defines:
            if name not in (*self.definable, "secparam"):
                hint = f"its parameters are {', '.join(self.definable)}"
                self.report.append(Diagnostic(f"the scheme has no parameter `{name}`", None, hint))
        if self.options.secparam is not None:
            self.defines["secparam"] = self.options.secparam

    def span(self, name: str) -> Span | None:
        """Where the file sets a value, or None if an option or the default sets it."""
        overridden = name in self.defines or name not in self.lines
        return None if overridden else self.lines[name].value.span

    def number(self, name: str, default: int, least: int, most: int = limits.PARAMETER) -> int:
        written = literal_value(self.lines[name].value) if name in self.lines else default
        value = self.defines.get(name, written)
        if value is not None and least <= value <= most:
            return value
        message = f"`{name}` must be an integer from {least} to {most}"
        hint = "a larger number is no parameter: write it in `precompute`, and not in the header"
        if value is None:
            hint = "write it in digits"
        elif name in ("N", "secparam"):
            hint = f"the default is {default}"
        self.report.append(Diagnostic(message, self.span(name), hint))
        return default

    def secparam(self) -> int:
        bits = self.number("secparam", DEFAULT_SECPARAM, 1, MAX_SECPARAM)
        if bits < WEAK_SECPARAM:
            message = f"with secparam {bits}, one call in 2^{bits} may accept an invalid record"
            hint = f"use {WEAK_SECPARAM} or more; the default is {DEFAULT_SECPARAM}"
            self.report.append(Diagnostic(message, self.span("secparam"), hint, "warning"))
        return bits

    def word(self, name: str, choices: tuple[str, ...]) -> str | None:
        if name not in self.lines:
            return None
        value = self.lines[name].value
        if not value.args and value.text in choices:
            return value.text
        hint = f"write {' or '.join(choices)}"
        self.report.append(Diagnostic(f"this is not a known `{name}`", value.span, hint))
        return None

    def curve(self) -> str:
        fixed, asked = self.word("curve", CURVES), self.options.curve
        if asked is not None and asked not in CURVES:
            hint = f"the curves are {' and '.join(CURVES)}"
            self.report.append(Diagnostic(f"there is no curve `{asked}`", None, hint))
        elif fixed and asked and fixed != asked:
            message = f"the scheme is fixed to {fixed}, and cannot be compiled for {asked}"
            hint = "leave the option out, or change the `curve` line"
            self.report.append(Diagnostic(message, self.span("curve"), hint))
        return fixed or asked or CURVES[0]

    def name(self, start: Span) -> str:
        if "name" not in self.lines:
            stem = re.sub(r"[^A-Za-z0-9_]", "_", PurePath(start.file).stem)
            name = stem if _NAME.fullmatch(stem) else "scheme"
            message = f"the scheme has no name, and is called `{name}`"
            self.report.append(Diagnostic(message, start, "add `name := ...`", "warning"))
            return name
        value = self.lines["name"].value
        if value.args or not _NAME.fullmatch(value.text):
            self.report.append(Diagnostic("this cannot be a scheme's name", value.span, _NAME_HINT))
        return value.text
