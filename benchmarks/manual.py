"""Puts a benchmark's figures into the manual."""

from __future__ import annotations

import os
import platform
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def publish(page: str, name: str, text: str) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- /name -->`."""
    path = DOCS / page
    start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    before, _, rest = path.read_text(encoding="utf-8").partition(start)
    after = rest[rest.index(end) :]
    path.write_text(f"{before}{start}{text.rstrip()}\n{after}", encoding="utf-8")


def _details() -> str:
    details = Path("/proc/cpuinfo")
    return details.read_text() if details.exists() else ""


def in_lanes() -> bool:
    return "avx512ifma" in _details() and os.environ.get("AUTOBATCH_SCALAR") != "1"


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", _details())
    lanes = " with AVX-512 IFMA" if in_lanes() else ""
    name = model[1] if model else platform.machine()
    return f"{name}{lanes}, {os.cpu_count()} processors, Python {platform.python_version()}"
