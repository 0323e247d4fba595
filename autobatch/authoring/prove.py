"""`prove`: writes the proof of a verifier as LaTeX, and on request its PDF and Lean theorem."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from autobatch.authoring.targets import PROVED_TARGETS, default_targets
from autobatch.authoring.writing import guard, write_generated
from autobatch.compiled import Compiled
from autobatch.emit.lean import lean_file
from autobatch.emit.proof import proof_documents
from autobatch.emit.proof.latex import latex
from autobatch.emit.proof.pdf import ENGINES, build
from autobatch.errors import AutoBatchError, Diagnostic
from autobatch.lean import check as check_with_lean


class ProofFiles(list[Path]):
    """The paths that `prove` wrote."""

    axioms: list[str] | None = None  # those that the theorem rests on, if Lean has checked it
    assumed: Sequence[str] = ()  # what the Lean theorem takes as hypotheses


def prove(
    compiled: Compiled,
    folder: Path,
    *,
    sources: tuple[Path, ...],
    warn: Callable[[Iterable[Diagnostic]], None],
    pdf: bool,
    engine: str | None,
    appendix: bool,
    targets: tuple[str, ...],
    force: bool,
    lean: bool,
    check: bool,
) -> ProofFiles:
    """`sources` are the scheme's own files, which are never replaced."""
    _require_known("target", targets, PROVED_TARGETS)
    _require_known("engine", [engine] if engine else [], ENGINES)
    targets = targets or default_targets(compiled, sources, folder)
    documents = proof_documents(compiled, targets, appendix)
    files = {f"{stem}.tex": latex(each) for stem, each in documents.items()}
    to_build = {f"{stem}.pdf": each for stem, each in documents.items() if pdf or engine}
    for name in to_build:
        guard(folder / name, sources=sources, force=force)
    written = ProofFiles()
    theorem = lean_file(compiled) if lean or check else None
    if theorem:
        files[theorem.name], written.assumed = theorem.text, theorem.assumed
        warn(Diagnostic(text, severity="warning") for text in theorem.assumed)
    written += write_generated(folder, files, sources=sources, force=force)
    for name, document in to_build.items():
        built = build(document, engine)
        notes = (f"{failure}; used {built.engine}" for failure in built.failures)
        warn(Diagnostic(text, severity="warning") for text in notes)
        written += write_generated(folder, {name: built.pdf}, sources=sources, force=force)
    if theorem and check:
        written.axioms = check_with_lean(folder / theorem.name, theorem.theorems)
    return written


def _require_known(kind: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise AutoBatchError(f"no {kind} is called {name!r}: choose from {', '.join(known)}")
