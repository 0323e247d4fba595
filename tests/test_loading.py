"""`autobatch.load` and its cache of compiled schemes."""

import json
import os
import pickle
import stat
import subprocess
import sys

import pytest
from support.command import run
from support.subjects import samples

import autobatch
from autobatch import cache, loading, pipeline
from autobatch.cost.table import table_text
from autobatch.options import Options
from autobatch.sources import bundled

BLS = bundled()["bls"].read_text()


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("AUTOBATCH_CACHE", str(tmp_path / "cache"))
    return lambda: sorted(cache.folder().iterdir())


@pytest.fixture
def compilations(entries, monkeypatch):
    calls, real = [], pipeline.compile_scheme
    monkeypatch.setattr(pipeline, "compile_scheme", lambda *given: calls.append(1) or real(*given))
    return calls


def works(scheme):
    good, other = samples("bls")[:2]
    return scheme.verify_batch([good, {**good, "sig": other["sig"]}]).invalid == [1]


def python(script, **options):
    return subprocess.run(
        [sys.executable, "-c", script], check=True, stdout=subprocess.PIPE, **options
    ).stdout


def test_the_interface():
    bls = autobatch.load("bls")
    record = samples("bls")[0]
    assert bls.verify(**record) is True
    assert bls.verify(**{**record, "M": "other"}) is False
    assert bls.verify_batch(iter([record, record]), {"g": record["g"], "pk": record["pk"]}, 1).ok
    assert works(autobatch.load(bundled()["bls"]))
    assert all(hasattr(autobatch, name) for name in autobatch.__all__)
    assert "keygen" in dir(bls) and callable(bls.keygen)


@pytest.mark.parametrize(
    "options",
    [
        {"defines": {"N": "5"}},
        {"curve": "mnt160"},
        {"secparam": 0},
        {"secparam": "80"},
        {"objective": "size"},
    ],
)
def test_a_bad_option_is_our_own_error(options):
    with pytest.raises(autobatch.AutoBatchError, match=next(iter(options))):
        autobatch.load("bls", **options)


def test_a_hit_loads_no_stage_of_the_compiler():
    autobatch.load("bls")
    script = (
        "import autobatch, autobatch.cli.verify, sys; autobatch.load('bls');"
        "print(sys.modules.keys() & {'lark', 'sympy', 'jinja2', 'rich', 'autobatch.pipeline'})"
    )
    assert python(script) == b"set()\n"


@pytest.mark.filterwarnings("ignore::autobatch.SchemeWarning")
def test_an_edit_is_compiled_again_even_at_the_same_size_and_time(compilations, tmp_path):
    path = tmp_path / "scheme.sdl"
    for text, count, valid in [
        (BLS, 1, True),
        (BLS, 1, True),
        (BLS.replace("e(sig, g)", "e(sig,pk)"), 2, False),
    ]:
        path.write_text(text)
        os.utime(path, (1, 1))
        assert autobatch.load(path).verify(**samples("bls")[0]) is valid
        assert len(compilations) == count


def test_the_cache_key_covers_all_that_the_code_depends_on(tmp_path, monkeypatch):
    source, costs, templates = [bundled()["bls"]], tmp_path / "costs.json", tmp_path / "templates"
    choices = [
        {},
        {"defines": (("N", 5),)},
        {"curve": "bn254"},
        {"secparam": 80},
        {"objective": "pairings"},
    ]
    keys = [cache.lookup_key_of(source, Options(**choice)) for choice in choices]
    for cost in (1, 2):
        costs.write_text(table_text({"bls12_381": {"hash_g1": cost}}))
        keys.append(cache.lookup_key_of(source, Options(costs=str(costs))))
    monkeypatch.setattr(cache, "__version__", "next")
    keys.append(cache.lookup_key_of(source, Options()))
    monkeypatch.setattr(cache, "data_folder", lambda _: templates)
    monkeypatch.setattr(cache, "_compiler_digest", cache._compiler_digest.__wrapped__)
    templates.mkdir()
    for text in ("old", "new"):
        (templates / "verifier.j2").write_text(text)
        keys.append(cache.lookup_key_of(source, Options()))
    assert None not in keys and len(set(keys)) == len(keys)


def test_the_cache_is_private(entries):
    autobatch.load("bls")
    assert [stat.S_IMODE(p.stat().st_mode) for p in (cache.folder(), *entries())] == [0o700, 0o600]


def _link_to_a_copy(path):
    path.symlink_to(path.rename(path.parent.parent / "copy"))


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-50]),
    "edited": lambda path: path.write_bytes(
        path.read_bytes().replace(b"batch.require", b"batch.eq")
    ),
    "writable by others": lambda path: path.chmod(0o666),
    "a link": _link_to_a_copy,
    "a pipe": lambda path: (path.unlink(), os.mkfifo(path, 0o600)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt(damage, entries, compilations):
    autobatch.load("bls")
    DAMAGE[damage](*entries())
    assert works(autobatch.load("bls")) and works(autobatch.load("bls"))
    assert len(compilations) == 2


def test_an_entry_counts_only_under_its_own_cache_key_and_owner(entries, monkeypatch):
    entry = cache.Entry("name", "code", (("file", "text"),), ())
    cache.store("a", entry)
    os.link(cache.folder() / "a", cache.folder() / "b")
    assert (cache.fetch("a"), cache.fetch("b")) == (entry, None)
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert cache.fetch("a") is None


def test_the_oldest_entries_make_room(entries, monkeypatch):
    monkeypatch.setattr(cache, "MAX_ENTRIES", 2)
    for age, key in enumerate("bca"):
        cache.store(key, cache.Entry("", "", (), ()))
        os.utime(cache.folder() / key, (age, age))
    assert [path.name for path in entries()] == ["a", "c"]


def test_loading_needs_no_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AUTOBATCH_CACHE", str(tmp_path / "file" / "cache"))
    assert works(autobatch.load("bls"))


def test_a_scheme_can_come_through_a_pipe():
    reading, writing = os.pipe()
    with open(reading, "rb"):
        with open(writing, "w") as file:
            file.write(BLS)
        assert works(autobatch.load(f"/dev/fd/{reading}"))


def test_two_processes_can_fill_the_cache_at_once(entries, compilations):
    command = [sys.executable, "-c", "import autobatch; autobatch.load('bls')"]
    processes = [subprocess.Popen(command) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert works(autobatch.load("bls"))
    assert (len(entries()), compilations) == (1, [])


@pytest.mark.parametrize("later_options", [(), (False, False)])
def test_the_pickles_of_earlier_releases_open(later_options):
    _, (name, code, sources, *_) = autobatch.load("bls").__reduce__()
    restored = loading._restore(name, code, sources, ((), None, None, "time", None, *later_options))
    assert restored.verify_batch(samples("bls")).invalid == []


def test_verifiers_can_be_pickled_for_another_process(tmp_path, monkeypatch):
    (tmp_path / "gone.sdl").write_text(BLS.replace("name := bls", "name := pickled"))
    loaded = autobatch.load(tmp_path / "gone.sdl")
    run("compile", tmp_path / "gone.sdl", "-o", tmp_path, "--target", "python")
    (tmp_path / "gone.sdl").unlink()
    monkeypatch.syspath_prepend(tmp_path)
    import pickled

    good, other = samples("bls")[:2]
    verifiers = [loaded, loaded.verifier, pickled.verifier]
    calls = [loaded.verify_batch, pickled.verify_batch]
    script = (
        "import pickle, sys; verifiers, calls, records = pickle.load(sys.stdin.buffer);"
        "print([call(records).invalid for call in [v.verify_batch for v in verifiers] + calls])"
    )
    data = pickle.dumps((verifiers, calls, [good, {**good, "M": other["M"]}]))
    assert json.loads(python(script, input=data, cwd=tmp_path)) == [[1]] * 5
