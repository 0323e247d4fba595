"""The Charm target against Charm itself."""

import base64
import builtins
import os
import runpy
from pathlib import Path

import pytest
from support import charm_schemes as schemes
from support import targets

from autobatch.charm.execute import known_modules

charm = pytest.importorskip(
    "charm.toolbox.pairinggroup", reason="Charm is not installed: see docs/guide/charm.md"
)
G1, G2, GT, ZR = charm.G1, charm.G2, charm.GT, charm.ZR
STYLES = Path(schemes.__file__).parent / "schemes" / "charm_styles.py"
FAILS = "the verification equation does not hold"


def signed(name, count, curve=None, wrong=()):
    group = charm.PairingGroup(curve or schemes.CLASSES[name][1])
    scheme, path = schemes.original(name, group)
    module, sign = schemes.charm_module(path), schemes.signer(name, scheme, group)
    calls = [sign(f"é {i}", f"é {i}{'!' * (i in wrong)}") for i in range(count)]
    records = [module.record(*[scheme] * (name == "ps02"), *call) for call in calls]
    return group, module, records, lambda i: scheme.verify(*calls[i])


@pytest.mark.parametrize("name", schemes.CLASSES)
def test_the_verdicts_are_those_of_the_class(name):
    group, module, records, verify = signed(name, 100, wrong=(0, 41, 42, 99))
    assert [i for i in range(100) if not verify(i)] == [0, 41, 42, 99]
    assert module.verify_batch(group, records).invalid == [0, 41, 42, 99]
    assert module.verify_batch(group, records[:3], mode="single").invalid == [0]


def test_a_class_in_another_style():
    group, module = charm.PairingGroup("MNT224"), schemes.charm_module(STYLES)
    scheme = runpy.run_path(str(STYLES))["Styles"](group)
    scheme.setup()
    pk, sk = scheme.keygen()
    calls = [(pk, f"m{i}", scheme.sign(sk, f"m{i}")) for i in range(8)]
    for index, change in {1: {"level": 0}, 3: {"level": 6}, 6: {"t": group.random(G1)}}.items():
        calls[index][2].update(change)
    assert [i for i, call in enumerate(calls) if not scheme.verify(*call)] == [1, 3, 6]
    assert module.verify_batch(group, [module.record(scheme, *c) for c in calls]).invalid == [
        1,
        3,
        6,
    ]


@pytest.mark.parametrize("curve", ["MNT224", "MNT159", "SS512", "BN254"])
def test_errors_that_cancel_are_found(curve, monkeypatch):
    group, module, records, _ = signed("bls04", 16, curve)
    result = module.verify_batch(group, records)
    assert (result.ok, result.miller_loops) == (True, 2)
    shift = group.random(G1)
    records[3]["sig"] *= shift
    records[9]["sig"] /= shift
    assert module.verify_batch(group, records).reasons == {3: FAILS, 9: FAILS}
    monkeypatch.setattr("secrets.randbits", lambda bits: 0)
    monkeypatch.setattr(os, "urandom", bytes)
    assert module.verify_batch(group, records).invalid == [3, 9]


def raw(group, code, data, compressed=False):
    return group.deserialize(b"%d:" % code + base64.b64encode(data), compressed)


def test_elements_outside_their_group_are_refused():
    group, module, records, verify = signed("hess", 6, "SS512")
    order_two = raw(group, G1, bytes(128))
    records[1]["S2"] *= order_two
    records[2]["S1"] *= raw(group, GT, (2).to_bytes(64, "big") + bytes(64))
    records[3]["S2"] = records[3]["S2"] / records[3]["S2"]
    records[4]["S2"] = charm.PairingGroup("MNT224").random(G1)
    assert module.verify_batch(group, records).reasons == {
        1: "S2: not in the subgroup",
        2: "S1: not in the subgroup",
        3: "S2: the identity is not allowed",
        4: "S2: belongs to another group",
    }
    assert verify(1)


def test_g2_of_an_asymmetric_curve_is_the_twist_modulo_its_other_points():
    group, module, records, _ = signed("cl04", 4)
    trivial = group.random(G2) ** int(group.order())
    assert str(trivial) != "O"
    records[0]["a"] *= trivial
    records[1] |= {"a": trivial, "a_y": trivial, "a_xy": trivial}
    for mode in ("single", "batch"):
        reasons = module.verify_batch(group, records, mode=mode).reasons
        assert reasons == {1: "a: the identity is not allowed"}


def test_bad_records_and_pinned_values():
    group, module, records, _ = signed("chch", 7)
    other = group.random(G2)
    records[0] = module.record({}, None, "", {})
    records[1]["S1"] = "text"
    records[2]["M"] = "\ud800"
    records[3]["P"] = other
    records[4] = 4
    pinned = {name: records[5].pop(name) for name in ("P", "g2")}
    result = module.verify_batch(group, records, pinned)
    assert result.invalid == [0, 1, 2, 3, 4]
    assert result.reasons[3] == "P: differs from the shared value"
    with pytest.raises(ValueError, match="no input 'Q'"):
        module.verify_batch(group, records, {"Q": other})


def test_a_pinned_verifier_keeps_its_whole_key():
    group, module, (record, *_), _ = signed("chch", 2)
    key = {name: record.pop(name) for name in ("P", "g2")}
    other = {**key, "P": group.random(G2)}
    assert module.verify(group, **record, shared=key)
    assert not module.verify(group, **record, **key, shared=other)
    with pytest.raises(ValueError, match="g2 is a constant, and must be pinned too"):
        module.pin(group, {"P": key["P"]})
    mine = module.pin(group, key)
    assert (module.verifier(group).unpinned, mine.unpinned) == (list(key), [])
    assert mine.pin(key).verify_batch([record, {**record, **other}, {**record, **key}]).invalid == [
        1
    ]
    with pytest.raises(ValueError, match="already pinned to another value"):
        mine.verify(**record, shared=other)


def test_a_mix_demands_the_pins_of_the_schemes_in_use(tmp_path):
    path = tmp_path / "strict.sdl"
    path.write_text(
        "name := strict\nBEGIN :: types\ng := G2; u := list{G2}; sig := G1; M := Str\n"
        "END :: types\npinned := list{g, u}\nverify := { e(sig, g) == e(H(M, G1), u#0) }\n"
    )
    group, module = charm.PairingGroup("BN254"), schemes.charm_module(f"{path}+bls")
    g, x = group.random(G2), group.random(ZR)
    record = {"scheme": "strict", "M": "m", "sig": module.verifier(group).hash("m", G1) ** x}
    key = {"g": g, "u": [g**x]}
    with pytest.raises(ValueError, match="strict does not take g and u from a record"):
        module.verify(group, **record, **key)
    only_bls = module.pin(group, {"scheme": "bls", "g": g, "pk": g**x})
    assert only_bls.verify(M="m", sig=record["sig"]) and not only_bls.verify(**record, **key)
    with pytest.raises(ValueError, match="can name bls and bring its own pk"):
        module.pin(group, key)
    mine = module.pin(group, {**key, "pk": g**x})
    key["u"][0] = g
    assert mine.verify(**record) and not mine.verify(**record, **key)


def test_a_bound_that_the_order_cannot_keep_is_refused():
    with pytest.raises(ValueError, match=r"cannot keep the bound 2\^-160: compile with --secparam"):
        schemes.charm_module("bls", secparam=160).verifier(charm.PairingGroup("SS512"))


def test_a_symmetric_scheme_in_sdl(tmp_path):
    path = tmp_path / "plain.sdl"
    path.write_text(
        "setting := symmetric\nBEGIN :: types\ng := G1; pk := G1; sig := G1; M := Str\n"
        "END :: types\nconstant := list{g, pk}\nverify := { e(g, sig) == e(H(M, G1), pk) }\n"
    )
    group, module = charm.PairingGroup("SS512"), schemes.charm_module(path)
    g, x = group.random(G2), group.random(ZR)
    records = [{"M": f"m{i}", "sig": group.hash(f"m{i}", G1) ** x} for i in range(5)]
    records[2]["M"] += "\0 and more"
    result = module.verify_batch(group, records, {"g": g, "pk": g**x})
    assert (result.invalid, result.miller_loops) == ([2], 2)
    with pytest.raises(ValueError, match="needs a symmetric pairing"):
        module.verifier(charm.PairingGroup("MNT224"))


@pytest.mark.parametrize("name", targets.SYMMETRIC)
def test_groth_sahai_proofs_under_2_lin(name):
    group, module = charm.PairingGroup("SS512"), schemes.charm_module(name)
    string, records = schemes.proofs(module.functions(group), 8)
    for record, sign in zip(records[1:3], (1, -1), strict=True):  # the errors cancel
        record["phi1"][0] *= string["g"] ** sign
    order_two = raw(group, G1, bytes(128))
    records[4]["c"][0][1] *= order_two
    records[5]["phi1"][0] *= order_two  # here the two cancel as well
    records[5]["phi2"][0] *= order_two
    records[6]["d"][2][2] = group.init(G1)
    for mode in ("single", "batch"):
        assert module.pin(group, string).verify_batch(records, mode=mode).reasons == {
            1: FAILS,
            2: FAILS,
            4: "c#0#1: not in the subgroup",
            5: "phi1#0: not in the subgroup",
            6: "d#2#2: the identity is not allowed",
        }
    with pytest.raises(ValueError, match="needs a symmetric pairing"):
        module.functions(charm.PairingGroup("MNT224"))


def test_loops_branches_and_recurrences_agree_with_a_hand_calculation(tmp_path):
    path = tmp_path / "chain.sdl"
    path.write_text(
        "BEGIN :: types\ng := G1; h := G2; u := list{G1}; x := list{ZR}\nEND :: types\n"
        "BEGIN :: func:verify\ninput := list{g, h, u, x}\nc := init(ZR)\nBEGIN :: for\n"
        "for{i := 0, len(x)}\nc := H(concat{c, x#i}, ZR)\nBEGIN :: if\n"
        "if {x#i != 0 and e(u#i, h) != e(g, h) ^ (c / x#i)}\noutput := False\nEND :: if\n"
        "END :: for\noutput := True\nEND :: func:verify\n"
    )
    group, module = charm.PairingGroup("SS512"), schemes.charm_module(path)
    g, h, x = group.random(G1), group.random(G2), group.random(ZR, 3)
    c, u = group.init(ZR, 1), []
    for each in x:
        c = module.verifier(group).hash((c, each), ZR)
        u.append(g ** (c / each))
    good = {"g": g, "h": h, "u": u, "x": x}
    records = [good, good | {"u": u[::-1]}, good | {"u": [*u[:2], g], "x": [*x[:2], 0]}]
    for mode in ("single", "batch"):
        assert module.verify_batch(group, records, mode=mode).invalid == [1]


def test_an_optional_field_can_be_pinned_as_omitted(tmp_path):
    path = tmp_path / "noted.sdl"
    path.write_text(
        "BEGIN :: types\ng := G2; sig := G1; note := Str\nEND :: types\noptional := list{note}\n"
        "verify := { e(sig, g) == e(H(note, G1), g) }\n"
    )
    group, module = charm.PairingGroup("BN254"), schemes.charm_module(path)
    record = {"g": group.random(G2), "sig": module.verifier(group).hash("", G1)}
    records = [record, {**record, "note": ""}]
    assert module.verify_batch(group, records).ok
    reasons = module.pin(group, {"note": None}).verify_batch(records).reasons
    assert reasons == {1: "note: differs from the shared value"}


def test_equal_elements_of_g2_are_not_distinct(tmp_path):
    path = tmp_path / "pair_of_keys.sdl"
    path.write_text(
        "BEGIN :: types\ng := G1; keys := list{G2}\nEND :: types\n"
        "verify := { distinct(keys) and len(keys) == 2 and e(g, keys#0) != e(g, keys#1) ^ 2 }\n"
    )
    group, module = charm.PairingGroup("MNT224"), schemes.charm_module(path)
    g, (key, other) = group.random(G1), group.random(G2, 2)
    same = key * other ** int(group.order())
    assert same == key and group.serialize(same) != group.serialize(key)
    records = [{"g": g, "keys": [key, second]} for second in (other, same)]
    assert module.verify_batch(group, records).invalid == [1]


def test_what_a_star_import_binds_is_known():
    meanings = {name for members in known_modules.MODULES.values() for name in members}
    modules = [module for module in known_modules.MODULES if module.startswith("charm.")]
    assert modules
    for module in modules:
        bound = {}
        exec(f"from {module} import *", bound)
        hidden = bound.keys() & {*meanings, *dir(builtins)} - {"__builtins__"}
        assert hidden == known_modules.MODULES[module].keys(), module
