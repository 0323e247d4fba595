"""Runs the text of a scheme on one record. This is the definition of the language.

It reads the syntax tree, and shares no code with typing or derivation. From the compiler it
takes only a `Signature`. Read the files in this order:

    values.py        how values and their types are represented
    program.py       which statements run, and in what order
    statements.py    what statements do
    signing.py       how `keygen`, `sign` and their like run, for `sample`
    expressions.py   how expressions are evaluated, with operators.py and builtins.py
    static_types.py  which numbers are in ZR, and which group an empty product is in
    groups.py        the groups and hashes, in the exponent; real_groups.py has them on a curve
    watcher.py       the hooks through which `trace` and the cross-check follow a run
    comparisons.py   which component of an equation between vectors fails
"""

from autobatch.interpret.groups import Groups, Logarithms
from autobatch.interpret.program import Program, Signature
from autobatch.interpret.statements import judge
from autobatch.interpret.static_types import StaticTypes
from autobatch.interpret.values import Invalid, ValueType
from autobatch.interpret.watcher import Watcher

__all__ = [
    "Groups",
    "Invalid",
    "Logarithms",
    "Program",
    "Signature",
    "StaticTypes",
    "ValueType",
    "Watcher",
    "judge",
]
