"""The warning of an empty domain tag."""

import pytest
from support.small_schemes import analysed, function, precompute, source


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (['p := H("m", G1, "")'], 1),
        (['tag := ""', 'p := H("m", G1, tag)'], 1),
        (['p := H(xmd("m", "", 32), G1)'], 1),
        (['p := H("", G1, "tag")'], 0),
        (['p := H("", G1)'], 0),
        (['d := hex("")', "tag := join{d, d}", 'p := H("m", G1, tag)'], 1),
        (['tag := ""', 'tag := join{tag, "mine"}', 'p := H("m", G1, tag)'], 0),
        (['p := tagged("mine") * tagged("")'], 1),
        (['tag := ""', 'p := tagged("mine")'], 0),
    ],
)
def test_an_empty_tag_gets_a_warning(lines, count):
    helper = function("tagged", "tag", 'output := H("m", G1, tag)') * ("tagged" in lines[-1])
    warnings = analysed(source(helper, precompute(*lines), "verify := { e(p, g) == T }")).warnings
    assert sum("RFC 9380" in each.message for each in warnings) == count
