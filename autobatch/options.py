"""What a user may choose when compiling a scheme."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

CURVES = ("bls12_381", "bn254")
DEFAULT_SECPARAM = 128
DEFAULT_BATCH_SIZE = 100

Objective = Literal["time", "pairings"]


@dataclass(frozen=True)
class Options:
    """`None` leaves a choice to the scheme's header, and failing that to the default."""

    defines: tuple[tuple[str, int], ...] = ()
    curve: str | None = None
    secparam: int | None = None
    objective: Objective = "time"
    costs: str | None = None  # path of a table from `autobatch calibrate`
    # Derives the equations as plan files of format 1 have them, so that `audit` can check those:
    # an equality with no pairing stays a condition, and no helper is run as written.
    plan_format_1: bool = field(default=False, compare=False)
