"""Subset multisignatures: any subset of a fixed committee signs, with no proofs of possession.

F. Baldimtsi et al.: Subset-optimized BLS Multi-signature with Key Aggregation. FC 2024.
Points are taken as elements, bytes or hex, and given as elements. A caller's mistake raises
`ValueError`; a bad certificate is only invalid.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import operator
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from autobatch.api import load
from autobatch.loading import LoadedScheme
from autobatch.runtime import G1, G2, ZR, Curve, Result, Undefined, Unreadable

__all__ = ["MINPK", "MINSIG", "Committee", "Variant"]

_Key = TypeVar("_Key", G1, G2)
_Signature = TypeVar("_Signature", G1, G2)
_Point = TypeVar("_Point", G1, G2)
Encoded = bytes | str

_CURVE = Curve("bls12_381")
_IDENTITIES = {_CURVE.identity(G1), _CURVE.identity(G2)}
_MOST_SUBSETS = _CURVE.order >> 128
_SUBSETS_KEPT = 64


@dataclass(frozen=True)
class Variant(Generic[_Key, _Signature]):
    """`MINSIG` or `MINPK`, with the operations that need no committee."""

    name: str
    key_group: type[_Key]
    signature_group: type[_Signature]

    def keygen(self) -> tuple[_Key, ZR]:
        """A public key and its secret, as for plain BLS."""
        pubkey, secret = _scheme("bls", self.name).keygen()
        return pubkey, secret

    def sign(self, secret: ZR | int, message: Encoded) -> _Signature:
        """Under a randomised secret, a share of a certificate; otherwise a plain signature."""
        sign = _scheme("bls", self.name).sign
        signature: _Signature = sign(_secret(secret), _bytes(message, "message"))
        return signature

    def aggregate(self, shares: Iterable[_Signature | Encoded]) -> _Signature:
        points = [_point(share, self.signature_group, "a signature") for share in shares]
        if not points:
            raise ValueError("there are no signatures to aggregate")
        return _CURVE.product(points)


MINSIG = Variant("minsig", G2, G1)
MINPK = Variant("minpk", G1, G2)


class Committee(Generic[_Key, _Signature]):
    """Keys in a fixed order, randomised once. Safe to use from several threads.

    It accepts subsets of `min_signers` to `max_signers` members, and refuses to be made if those
    are more than r / 2^128. `insecure_any_size` lifts that limit, and allows forgeries.
    """

    def __init__(
        self,
        variant: Variant[_Key, _Signature],
        pubkeys: Iterable[_Key | Encoded],
        *,
        min_signers: int = 1,
        max_signers: int | None = None,
        insecure_any_size: bool = False,
    ) -> None:
        self.variant: Variant[_Key, _Signature] = variant
        group, given = variant.key_group, list(pubkeys)
        self._sizes: range = _sizes(len(given), min_signers, max_signers, insecure_any_size)
        self.pubkeys: tuple[_Key, ...] = tuple(
            _point(key, group, f"pubkeys[{i}]") for i, key in enumerate(given)
        )
        self._positions: dict[object, int] = {key: i for i, key in enumerate(self.pubkeys)}
        if len(self._positions) < len(given):
            raise ValueError("a key is repeated, so one signer would count for two")
        generator: _Key = _CURVE.generator(variant.key_group)
        known = (generator, *(key**-1 for key in (generator, *self.pubkeys)))
        if any(key in self._positions for key in known):
            raise ValueError(
                "a key is the generator or another key, up to sign, so others can sign for it"
            )
        self._hex: list[str] = [key.hex() for key in self.pubkeys]
        self._factors: list[ZR] = _scheme("smskr", variant.name).factors(list(self.pubkeys))
        self.randomised_keys: tuple[_Key, ...] = tuple(
            key**factor for key, factor in zip(self.pubkeys, self._factors, strict=True)
        )
        # A subset is a number whose bit i stands for member i.
        everyone = _CURVE.product(self.randomised_keys)
        self._extremes: dict[int, _Key] = {
            0: _CURVE.identity(group),
            (1 << len(given)) - 1: everyone,
        }
        self._recent: dict[int, _Key] = {}
        self._lock = threading.Lock()

    def randomise_secret(self, secret: ZR | int) -> ZR:
        """What a member signs with, in this committee."""
        own = _secret(secret)
        return own * self._factor(_CURVE.generator(self.variant.key_group) ** own)

    def randomise_signature(
        self, pubkey: _Key | Encoded, signature: _Signature | Encoded
    ) -> _Signature:
        """A share from a plain signature, for a member whose secret cannot be changed."""
        factor = self._factor(_point(pubkey, self.variant.key_group, "pubkey"))
        return _point(signature, self.variant.signature_group, "signature") ** factor

    def bitmap(self, members: Iterable[int]) -> bytes:
        """The `bits` of the members at these places."""
        places = set(members)
        if not places <= set(range(len(self.pubkeys))):
            raise ValueError(f"members are numbered from 0 to {len(self.pubkeys) - 1}")
        return sum(1 << place for place in places).to_bytes(self._width, "little")

    def aggregate_key(self, bits: Encoded) -> _Key:
        """The aggregate key of a subset.

        It starts from the known subset that differs in the fewest members: the empty one, the whole
        committee or a recent one.
        """
        subset = self._subset(bits)
        with self._lock:
            known = self._extremes | self._recent
        near = min(known, key=lambda other: (other ^ subset).bit_count())
        key = known[near]
        if joined := subset & ~near:
            key *= self._sum(joined)
        if left := near & ~subset:
            key /= self._sum(left)
        with self._lock:
            self._recent.pop(subset, None)
            self._recent[subset] = key
            if len(self._recent) > _SUBSETS_KEPT:
                del self._recent[next(iter(self._recent))]
        return key

    def verify(self, /, **certificate: object) -> bool:
        """Whether one certificate, of `bits`, `message` and `signature`, is valid."""
        plain = self._as_bls_record(certificate)
        return isinstance(plain, dict) and _scheme("bls", self.variant.name).verify(**plain)

    def verify_batch(
        self, certificates: Iterable[Mapping[str, object]], threads: int | None = None
    ) -> Result:
        """Which are invalid, and why. A certificate may omit `pubkeys`, but not name others."""
        if isinstance(certificates, Mapping | str | bytes):
            raise TypeError("certificates must be an iterable of mappings")
        verifier = _scheme("bls", self.variant.name).verifier
        return verifier.verify_batch(map(self._as_bls_record, certificates), threads=threads)

    @property
    def _width(self) -> int:
        return (len(self.pubkeys) + 7) // 8

    def _factor(self, pubkey: _Key) -> ZR:
        if pubkey not in self._positions:
            raise ValueError("the key is not in the committee")
        return self._factors[self._positions[pubkey]]

    def _subset(self, bits: object) -> int:
        data = _bytes(bits, "bits")
        subset = int.from_bytes(data, "little")
        if len(data) != self._width or subset >> len(self.pubkeys):
            raise ValueError(f"bits: must have one bit for each of {len(self.pubkeys)} members")
        if subset.bit_count() not in self._sizes:
            raise ValueError(f"bits: must name {self._sizes[0]} to {self._sizes[-1]} signers")
        return subset

    def _sum(self, subset: int) -> _Key:
        chosen = map("1".__eq__, reversed(f"{subset:b}"))
        return _CURVE.product(list(itertools.compress(self.randomised_keys, chosen)))

    def _as_bls_record(self, certificate: object) -> dict[str, Any] | Unreadable:
        """The certificate as a BLS signature under its subset's key."""
        if not isinstance(certificate, Mapping):
            return Unreadable("a record must be a mapping")
        try:
            if (named := certificate.get("pubkeys")) is not None and not self._has_pubkeys(named):
                return Unreadable("pubkeys: not those of the committee", code="differs")
            key = self.aggregate_key(_bytes(certificate.get("bits"), "bits"))
        except ValueError as error:
            return Unreadable(str(error))
        return {**certificate, "pubkey": key}

    def _has_pubkeys(self, pubkeys: object) -> bool:
        if not isinstance(pubkeys, list | tuple) or len(pubkeys) != len(self.pubkeys):
            return False
        return all(
            _is_encoding(named, text) or _point(named, self.variant.key_group, "pubkeys") == key
            for named, text, key in zip(pubkeys, self._hex, self.pubkeys, strict=True)
        )


@functools.cache
def _scheme(family: str, variant: str) -> LoadedScheme:
    return load(f"{family}_{variant}")


def _sizes(members: int, least: int, most: int | None, insecure: bool) -> range:
    """The sizes of subset that a committee accepts, if there are few enough such subsets."""
    if not members:
        raise ValueError("a committee needs a key")
    most = members if most is None else most
    if not 1 <= least <= most <= members:
        raise ValueError(f"1 <= min_signers <= max_signers <= {members} must hold")
    sizes = range(least, most + 1)
    if not insecure and any(count > _MOST_SUBSETS for count in _counts(members, sizes)):
        raise ValueError(
            f"{members} keys have more than r / 2^128 subsets of {least} to {most} signers, which "
            "allows forgeries: use at most 126 keys, or narrow min_signers and max_signers"
        )
    return sizes


def _counts(members: int, sizes: Iterable[int]) -> Iterator[int]:
    return itertools.accumulate(math.comb(members, size) for size in sizes)


def _secret(secret: ZR | int) -> ZR:
    if not 0 < operator.index(secret) < _CURVE.order:
        raise ValueError("a secret must be above 0 and below the group order")
    return _CURVE.scalar(secret)


def _bytes(value: object, name: str) -> bytes:
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, str):
        digits = value[2:] if value[:2] in ("0x", "0X") else value
        # `fromhex` skips spaces, which no record may have.
        with contextlib.suppress(ValueError):
            if 2 * len(data := bytes.fromhex(digits)) == len(digits):
                return data
    raise ValueError(f"{name}: {'missing' if value is None else 'must be bytes or hex'}")


def _is_encoding(value: object, text: str) -> bool:
    return isinstance(value, str | bytes) and _bytes(value, "pubkeys").hex() == text


def _point(value: object, group: type[_Point], name: str) -> _Point:
    if isinstance(value, group):
        if value in _IDENTITIES:
            raise ValueError(f"{name}: the identity is not allowed")
        return value
    try:
        return _CURVE.decode(_bytes(value, name), group)
    except Undefined:
        raise ValueError(f"{name}: not a point of {group.__name__}, or the identity") from None
