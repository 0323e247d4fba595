"""Caches generated Python modules on disk, so that `autobatch.load` compiles a scheme once.

An entry is code that will be run, so only a file that no other user could have written is read. Any
failure here counts as a miss, and the scheme is compiled again.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from autobatch.errors import Diagnostic, Span
from autobatch.files import write_atomically
from autobatch.options import Options
from autobatch.sources import data_folder
from autobatch.version import __version__

MAX_ENTRIES = 512
_MAX_SOURCE = 1 << 24  # bytes; the compiler refuses far less
_NOT_COMPILER = ("__pycache__", "native", "sdl_schemes", "templates")


@dataclass(frozen=True)
class Entry:
    name: str
    code: str
    sources: tuple[tuple[str, str], ...]  # each file's name and text
    warnings: tuple[Diagnostic, ...]


def folder() -> Path | None:
    if root := os.environ.get("AUTOBATCH_CACHE"):
        return Path(root, "verifiers")
    # Without a home, `~` stays as it is and must not become a folder of that name.
    homes = (os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache"))
    return next((Path(h, "autobatch", "verifiers") for h in homes if os.path.isabs(h)), None)


def lookup_key_of(sources: Sequence[Path | str], options: Options) -> str | None:
    """A digest of all that the generated code depends on, or None if it cannot be taken.

    A source is a file, or the text itself.
    """
    files = [source for source in sources if isinstance(source, Path)]
    files += [Path(options.costs)] if options.costs else []
    texts = [source for source in sources if isinstance(source, str)]
    try:
        # Reading a pipe here would leave nothing for the compiler.
        if not all(file.is_file() and file.stat().st_size <= _MAX_SOURCE for file in files):
            return None
        contents = [(str(file), _digest(file.read_bytes())) for file in files]
        described = (__version__, _compiler_digest(), options, contents, texts)
    except OSError:
        return None
    return _digest(ascii(described).encode())


def fetch(lookup_key: str) -> Entry | None:
    home = folder()
    if home is None:
        return None
    try:
        with open(home / lookup_key, "rb", opener=_open_no_follow) as file:
            status = os.fstat(file.fileno())
            if not (stat.S_ISREG(status.st_mode) and _is_private(status)):
                return None
            checksum, _, body = file.read().partition(b"\n")
    except OSError:
        return None
    return _decode(body) if checksum == _checksum(lookup_key, body) else None


def store(lookup_key: str, entry: Entry) -> None:
    home = folder()
    if home is None:
        return
    body = json.dumps(asdict(entry)).encode()
    with contextlib.suppress(OSError):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_private(home.lstat()):
            write_atomically(
                home / lookup_key, _checksum(lookup_key, body) + b"\n" + body, mode=0o600
            )
            _evict(home, len(lookup_key))


def _decode(body: bytes) -> Entry:
    stored = json.loads(body)
    warnings = tuple(
        replace(Diagnostic(**fields), span=fields["span"] and Span(**fields["span"]))
        for fields in stored["warnings"]
    )
    sources = tuple((file, text) for file, text in stored["sources"])
    return Entry(stored["name"], stored["code"], sources, warnings)


def _evict(home: Path, name_length: int) -> None:
    """Deletes the oldest entries beyond `MAX_ENTRIES`."""
    entries = [path for path in home.iterdir() if len(path.name) == name_length]
    if len(entries) > MAX_ENTRIES:
        for path in sorted(entries, key=os.path.getmtime)[:-MAX_ENTRIES]:
            path.unlink(missing_ok=True)


def _open_no_follow(name: str, flags: int) -> int:
    return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK)


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _checksum(lookup_key: str, body: bytes) -> bytes:
    """It covers the lookup key too, so that an entry is valid only under its own file name."""
    return _digest(lookup_key.encode() + body).encode()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@functools.cache
def _compiler_digest() -> str:
    """A digest of the compiler's own files, which change in a checkout while the version stays."""
    roots = (Path(__file__).parent, data_folder("templates"))
    files = (file for root in roots for file in _compiler_files(root))
    return _digest("".join(_digest(file.read_bytes()) for file in files).encode())


def _compiler_files(root: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name not in _NOT_COMPILER)
        kept = (n for n in sorted(names) if not n.startswith(".") and not n.endswith((".so", ".a")))
        yield from (Path(place, name) for name in kept)
