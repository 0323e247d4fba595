"""Lays out the facts of `explain_facts.py` as the text that `explain` prints."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from autobatch.authoring.wrapping import fold, paragraph
from autobatch.plain_text import counted, duration, table


def lines_of(facts: dict[str, Any], width: int) -> Iterator[str]:
    groups = "a symmetric pairing" if facts["symmetric"] else facts["curve"]
    yield from paragraph(f"{facts['scheme']} on {groups}, for least {facts['objective']}", 0, width)
    for part in facts["parts"]:
        if len(facts["parts"]) > 1:
            yield from ("", part["scheme"], "=" * len(part["scheme"]))
        yield from _derivation_text(part, width)
    yield from _cost_text(facts, width)
    yield from ("", "Error bound")
    yield from paragraph(
        "A valid record is never rejected. One call accepts any invalid record with probability "
        f"at most 2^-{facts['secparam']}, all of its checks counted.",
        2,
        width,
    )


def _derivation_text(part: dict[str, Any], width: int) -> Iterator[str]:
    if part["parameters"]:
        values = ", ".join(f"{name}\0=\0{value}" for name, value in part["parameters"].items())
        yield from ("", "Parameters", *_unbroken(paragraph(values, 2, width)))
    yield from ("", "Record")
    for label, shared in (("per record", False), ("shared", True)):
        if names := [f"{f['name']}:\0{f['type']}" for f in part["fields"] if f["shared"] == shared]:
            yield from _unbroken(paragraph(f"{label:11} {', '.join(names)}", 2, width, hanging=12))
    for label in ("optional", "pinned"):
        if marked := [field["name"] for field in part["fields"] if field.get(label)]:
            yield from paragraph(f"{label:11} {', '.join(marked)}", 2, width, hanging=12)
    for lines in part["helpers"].values():
        yield from ("", "Helper, run as written")
        for line in lines:
            yield from fold(line.lstrip(), 2 + len(line) - len(line.lstrip()), width)
    computed = [f"{name} := {value}" for name, value in part["definitions"].items()]
    yield from _section("Computed", computed, width)
    yield from ("", "Other names")
    for name, meaning in part["names"].items():
        yield from paragraph(f"{name}: {meaning}", 2, width, hanging=2)
    yield from _conditions_text(part, width)
    yield from _section("As written", part["equations"], width)
    yield from _section("The same, as the plan checks it", part["split"], width)
    for number, step in enumerate(part["steps"], 1):
        yield ""
        yield from paragraph(
            f"Step {number}, technique {step['technique']}: {step['title']}", 0, width
        )
        yield from paragraph(step["reason"], 2, width)
        yield from fold(step["equation"], 4, width)
    yield from _section("Final equation", [part["final"]], width)
    if sentences := _pivots_text(part):
        yield from ("", *paragraph(sentences, 2, width))
    yield from ("", "Search", *paragraph(" ".join(part["search"]), 2, width))


def _unbroken(lines: Sequence[str]) -> list[str]:
    return [line.replace("\0", " ") for line in lines]


def _section(title: str, formulas: Sequence[str], width: int) -> Iterator[str]:
    if formulas:
        yield from ("", title, *(line for formula in formulas for line in fold(formula, 2, width)))


def _conditions_text(part: dict[str, Any], width: int) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for why, name, test in zip(
        part["why_not_batched"], part["condition_names"], part["conditions"], strict=True
    ):
        by_cause.setdefault(why, []).append(f"{name}: {test}" if name else test)
    if by_cause:
        yield from ("", "Conditions, not batched but checked on each record")
    for why, tests in by_cause.items():
        yield from (line for test in tests for line in fold(test, 2, width))
        said = f"For each of these: {why[0].lower()}{why[1:]}" if len(tests) > 1 else why
        yield from paragraph(f"({said})", 4, width)


def _pivots_text(part: dict[str, Any]) -> str:
    sentences = []
    if part["pairings"] != part["pairings_as_planned"]:
        sentences.append(
            f"As it is written, that has {counted(part['pairings_as_planned'], 'pairing')}. The "
            f"runtime groups by the operands that are equal, and runs {part['pairings']:,}."
        )
    if part["trades_pairings"] and part["pairings"] > part["pairings_as_planned"]:
        sentences.append("It adds a pairing where that saves time, unless --objective is pairings.")
    if part["rank"] is not None:
        bound = (
            ", so with these weights and unrelated operands no verifier needs fewer pairings. "
            if part["fewest_pairings"] == part["rank"]
            else ", and one symmetric pairing has rank 2 at most. So with these weights and "
            f"unrelated operands no verifier needs fewer than {part['fewest_pairings']:,}. "
        )
        sentences.append(
            f"The combined form has rank {part['rank']:,}{bound}"
            + ("The runtime meets that bound." if part["least"] else "")
        )
    return " ".join(sentences)


def _cost_text(facts: dict[str, Any], width: int) -> Iterator[str]:
    mixed = len(facts["parts"]) > 1
    yield from ("", cost_title(facts), *(f"  {line}" for line in table(cost_rows(facts))), "")
    yield from paragraph(" ".join(cost_sentences(facts)), 2, width)
    formulas = [
        f"{label}: {formula}"
        for way, label in (("single", "one by one"), ("batch", "in a batch"))
        if (formula := facts["formulas"][way]) and facts["pairings"]["single"]
    ]
    yield from _section("Pairings as a formula", formulas, width)
    if formulas and facts["formulas"]["batch"]:
        values = "" if facts["formula_has_parameters"] else "these parameters, and "
        yield from paragraph(
            f"That is for {values}each chunk of up to {counted(facts['chunk'], 'record')}. At "
            "other sizes the runtime may find pivots that are cheaper.",
            2,
            width,
        )
    yield from ("", "Assumed of the records")
    sentences = ["They are valid, and agree on the shared fields. Their other values all differ."]
    for part in facts["parts"]:
        sentences += [f"{part['scheme']}: " * mixed + each for each in part["assumptions"]]
    if any(part["lengths"] for part in facts["parts"]):
        option = "--length FIELD=N, or `lengths=` in Python,"
        sentences.append(f"The records choose such lengths: {option} assumes another.")
    yield from (line for each in sentences for line in paragraph(each, 2, width, hanging=2))


def cost_title(facts: dict[str, Any]) -> str:
    mixed = len(facts["parts"]) > 1
    return f"Cost of {counted(facts['N'], 'record')}{', dealt evenly to the schemes' * mixed}"


def cost_rows(facts: dict[str, Any]) -> list[list[str]]:
    single, batch = facts["operations"]["single"], facts["operations"]["batch"]
    micro = facts["microseconds"]
    rows = [["", "one by one", "batch"]]
    rows += [
        [name, f"{single.get(name, 0):,}", f"{batch.get(name, 0):,}"] for name in single | batch
    ]
    rows.append(["estimated time", duration(micro["single"] / 1e6), duration(micro["batch"] / 1e6)])
    return rows


def cost_sentences(facts: dict[str, Any]) -> Iterator[str]:
    micro, pairings = facts["microseconds"], facts["pairings"]
    about = "" if facts["pairings_exact"] else "about "
    gain = f"{micro['single'] / max(micro['batch'], 0.1):.1f} times as fast by this estimate"
    if pairings["single"] or pairings["batch"]:
        yield (
            f"Pairings: {pairings['single']:,} one by one, {about}{pairings['batch']:,} in a "
            f"batch, which is {gain}."
        )
    else:
        yield f"No pairing is computed. A batch is {gain}."
    wins = facts["batch_from"] and f"wins from {counted(facts['batch_from'], 'record')}"
    yield f"Batching {wins or 'never wins, so records are verified one by one'}."
    if facts["batch_from"] and facts["N"] < facts["batch_from"]:
        yield "So these are verified one by one, unless you ask for batch mode."
    if facts["symmetric"]:
        yield "Only the Charm target runs a symmetric scheme, and these times are not Charm's."
    elif facts["pairings_in_single_mode"] < pairings["single"]:
        yield (
            "The time one by one is that of single mode, in which records share equal pairings, "
            f"and run at most {facts['pairings_in_single_mode']:,}."
        )
    if facts["microseconds_once"] > micro["batch"] / 20:
        yield f"Later calls of the same verifier save {duration(facts['microseconds_once'] / 1e6)}."
