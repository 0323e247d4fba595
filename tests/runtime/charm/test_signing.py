"""A scheme's own functions in the Charm target: on Charm if it is installed, else on its model."""

import pytest
from support import model_charm
from support.charm_schemes import charm_module

from autobatch.runtime import Undefined

# Each is computed by the signer and by the verifier, and the record is valid if they agree.
SCALARS = [
    "-x + 3 - (2 - x) * x / 5 + 7 / x + x ^ 3 + 2 ^ x + x ^ -2",
    "sum{i := 0, 3} on x * i",
    "H(M, ZR)",
    'H(M, ZR, "tag")',
    'H(M, ZR, "tag", "XOF:SHAKE-128")',
    "H(concat{M, x, 5, True, g ^ -x / g, list{x, x}, concat{g, M}}, ZR)",
    "H(pk, ZR)",
    "H(e(generator(G1), generator(G2)) ^ 2, ZR)",
    "H(list{g, init(G1)}, ZR)",
    "len(concat{M, x}) + len(M) + len(bytes(g))",
    "reduce(join{sha256(M), keccak256(concat{x}), bytes(7, 2), M})",
    "decode(bytes(x), ZR)",
    "evaluate(powers(x, 3), x) + evaluate(stringToInt(M, 2, 8), 2)",
    "chosen(x, g, M)",
]
TEXT = """name := all_of_them
BEGIN :: types
  M := Str
END :: types
BEGIN :: func:chosen
input := list{x, g, M}
  BEGIN :: if
  if {x - x - 1 == -1 and x != 0 and g ^ 2 == g * g and g != g ^ 2 and distinct(list{g, 1 / g})}
    output := x
  END :: if
output := 0
END :: func:chosen
BEGIN :: func:keygen
input := None
  g := random(G1); x := random(ZR); pk := list{g, x}
output := pk
END :: func:keygen
BEGIN :: func:sign
input := list{pk, M}
  pk := expand{g, x}
  sig := list{%s}
output := sig
END :: func:sign
public := pk; signature := sig; message := M
verify := { %s }
"""


@pytest.fixture
def library(monkeypatch):
    return model_charm.install(monkeypatch)


def test_the_signer_computes_what_the_verifier_does(library, tmp_path):
    checks = " and ".join(f"sig#{i} == ({each})" for i, each in enumerate(SCALARS))
    (tmp_path / "all.sdl").write_text(TEXT % (", ".join(SCALARS), checks))
    group, module = library.PairingGroup("MNT159"), charm_module(tmp_path / "all.sdl")
    own = module.functions(group)
    g, x = own.keygen()
    assert (g.type, x.type) == (library.G1, library.ZR)
    for message in ("é", "a\0b", b"\xff"):
        sig = own.sign((g, x), M=message)
        assert sig[-1] == x
        assert module.verify_batch(group, [{"g": g, "x": x, "M": message, "sig": sig}]).ok
        assert not module.verify(group, g=g, x=x, M="other", sig=sig)
    with pytest.raises(Undefined, match="division by zero"):
        own.sign((g, x - x), "m")


def test_each_scheme_of_a_mix_has_its_own_functions(library):
    group, module = library.PairingGroup("MNT159"), charm_module("bls+chp")
    own = module.functions(group)
    pk, sk, g = own.bls_keygen()
    record = {"scheme": "bls", "g": g, "pk": pk, "M": "m", "sig": own.bls_sign(sk, "m")}
    assert module.verify_batch(group, [record, record | {"M": "n"}]).invalid == [1]
    assert callable(own.chp_sign)
