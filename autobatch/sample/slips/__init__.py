"""Explains why a record that a scheme signed does not verify, in the terms of the scheme's text.

    experiment.py   signs and verifies on logarithms, within a number of steps, and watches
    relation.py     finds the factor by which the two sides of the failing test differ
    statements.py   the statements that the failing test depends on
    edits.py        small changes to such a statement, each of which undoes a typical slip
    repairs.py      tries them, and confirms those that work
    findings.py     runs those searches, and words what they find
    report.py       the message

docs/internals/slips.md says what is tried, and why what it reports is true.
"""

from autobatch.sample.slips.report import narrowed, report

__all__ = ["narrowed", "report"]
