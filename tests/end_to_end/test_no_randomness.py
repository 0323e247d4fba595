"""With a random source that returns zeros, no record drops out of the check."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import builds, targets
from support.cancelling_errors import strongest_pair
from support.subjects import Subject

from autobatch import emit
from autobatch.emit.names import module_name
from autobatch.ir.expr import Draw, walk

ZEROS = """\
#include <cstring>
extern "C" long getrandom(void* out, unsigned long size, unsigned) {
  std::memset(out, 0, size);
  return size;
}
"""

JUDGE = """\
import importlib, json, os, sys
from support.cpp_verifiers import CppVerifiers

assert os.urandom(8) == bytes(8)
cpp, verdicts = CppVerifiers(), {}
for name, (module, records) in json.load(sys.stdin).items():
    for verifier in (importlib.import_module(module).verifier, cpp.verifier(name)):
        try:
            verdict = verifier.verify_batch(records, mode="batch").invalid
        except OSError:
            verdict = "refused"
        verdicts.setdefault(name, []).append(verdict)
print(json.dumps(verdicts))
"""


def has_random_values(subject):
    sides = [side for e in subject.verification.equations for side in (e.left, e.right)]
    return any(isinstance(node, Draw) for node in walk(*sides))


@pytest.mark.skipif(sys.platform != "linux", reason="it replaces getrandom through LD_PRELOAD")
@pytest.mark.usefixtures("cpp_verifiers")  # so that the other process finds them built
def test_errors_that_cancel_under_equal_weights_are_found(tmp_path):
    builds.run("c++", "-shared", "-fPIC", "-xc++", "-", "-o", tmp_path / "zeros.so", input=ZEROS)
    cases, expected = {}, {}
    for name in targets.NATIVE:
        subject = Subject(name, None)
        builds.write(tmp_path, emit.files(targets.without_required_pins(name), "python"))
        first, *_, last = subject.records
        bad = strongest_pair(subject)
        cases[name] = (module_name(targets.compiled(name).name), [first, *bad, last])
        expected[name] = ["refused" if has_random_values(subject) else [1, 2]] * 2

    support = Path(targets.__file__).parents[1]
    env = {**os.environ, "LD_PRELOAD": str(tmp_path / "zeros.so"), "PYTHONPATH": str(support)}
    command = (sys.executable, "-c", JUDGE)
    printed = builds.run(*command, cwd=tmp_path, env=env, input=json.dumps(cases))
    assert json.loads(printed) == expected
