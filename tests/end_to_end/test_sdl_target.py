"""The batch verifier as SDL: our own front end reads it, and it judges as the scheme does."""

import pytest
from support import faults, targets
from support.subjects import Subject

from autobatch import emit
from autobatch.emit.functions import functions_module
from autobatch.options import Options
from autobatch.scheme.analyse import analyse
from autobatch.syntax import parse

SIZE = 5


def decoded(curve, of, value):
    if value is None or of.name in ("Int", "Str", "Bool"):
        return value
    if of.is_list:
        return [decoded(curve, of.args[0], item) for item in value]
    if of.name == "ZR":
        return curve.scalar(faults.number(value))
    return faults.element(curve, of, value) if of.is_group else faults.raw(value)


@pytest.mark.parametrize("name", targets.NATIVE)
def test_it_finds_the_invalid_records(name):
    ((file, text),) = emit.files(targets.compiled(name), "sdl").items()
    scheme = analyse(parse(text, file), Options(defines=(("N", SIZE),)))
    assert [fault for function in scheme.functions.values() for fault in function.faults] == []
    code, names = functions_module(scheme)
    module = {}
    exec(code, module)

    subject = Subject(name, None)
    inputs = {field.input.name: field for field in subject.verification.fields}

    def run(function, records):
        def argument(field):
            item = field.input
            values = [decoded(subject.curve, item.type, each.get(item.name)) for each in records]
            if item.shared:
                return values[:1] if field.optional else values[0]
            return values

        wanted = scheme.functions[function].inputs
        return module[names[function]](*(argument(inputs[var.name]) for var in wanted))

    records = [*subject.records, subject.records[0]]
    assert run("verify", records) is True
    records[4] = faults.shifted(subject.curve, subject.places("signature")[0], records[4])
    assert run("batchverify", records) == [True, True, True, True, False]


def test_a_mixed_verifier_has_a_file_for_each_scheme():
    files = emit.files(targets.compiled("chch+hess"), "sdl")
    assert list(files) == ["chch.batch.sdl", "hess.batch.sdl"]
