"""Random systems of symmetrised tensor equations, in the many ways that authors write them."""

import itertools
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class System:
    """Each block says that a product of symmetrised tensors of vectors is a matrix in GT.

    A factor of a block is two vectors and its exponent: an integer, or the name of a scalar.
    """

    size: int  # of a vector
    shared: tuple[str, ...]
    blocks: tuple[tuple[tuple[str, str, int | str], ...], ...]

    @classmethod
    def random(cls, rng):
        own, shared = "abcd"[: rng.randint(2, 4)], "uv"[: rng.randint(0, 2)]
        pairs = [p for p in itertools.combinations_with_replacement(own + shared, 2) if p[0] in own]
        scalars = (f"x{k}" for k in itertools.count())
        blocks = tuple(
            tuple(
                (a, b, rng.choice([1, 1, -1, 3, next(scalars)]))
                for a, b in rng.sample(pairs, rng.randint(1, 3))
            )
            for _ in range(rng.randint(1, 2))
        )
        used = {name for block in blocks for factor in block for name in factor[:2]}
        return cls(rng.choice([2, 3, 3]), tuple(sorted(used & set(shared))), blocks)

    @property
    def factors(self):
        return [factor for block in self.blocks for factor in block]

    @property
    def vectors(self):
        return sorted({name for factor in self.factors for name in factor[:2]})

    @property
    def scalars(self):
        return [x for *_, x in self.factors if isinstance(x, str)]

    @property
    def places(self):
        """Of the distinct equations: a block, and an entry on or above its diagonal."""
        entries = list(itertools.combinations_with_replacement(range(self.size), 2))
        return [(k, i, j) for k in range(len(self.blocks)) for i, j in entries]

    @property
    def mirrors(self):
        """The places below the diagonal."""
        return [(k, j, i) for k, i, j in self.places if i != j]

    def cover(self, records):
        """The pairings of the best choice of vectors as pivots, by trying every choice."""
        return min(
            sum(1 if name in self.shared else records for name in chosen)
            for count in range(len(self.vectors) + 1)
            for chosen in itertools.combinations(self.vectors, count)
            if all(a in chosen or b in chosen for a, b, _ in self.factors)
        )

    def logarithms(self, rng, shared=None):
        """Of a valid record, by (vector, coordinate), scalar and place."""
        logs = {(v, i): rng.getrandbits(60) for v in self.vectors for i in range(self.size)}
        logs |= {key: shared[key] for key in logs if shared and key[0] in self.shared}
        logs |= {x: rng.getrandbits(60) for x in self.scalars}
        for k, i, j in self.places:
            logs[k, i, j] = logs[k, j, i] = sum(
                logs.get(x, x) * (logs[a, i] * logs[b, j] + logs[a, j] * logs[b, i])
                for a, b, x in self.blocks[k]
            )
        return logs


class Writing:
    """One SDL text for a system. `names` has the field for each key of its logarithms.

    With `whole`, each target is a whole matrix, with fields of its own below the diagonal.
    """

    def __init__(self, system, rng, whole=False):
        self.system, self._rng = system, rng
        points = [(v, i) for v in system.vectors for i in range(system.size)]
        types = dict.fromkeys(points, "G1") | dict.fromkeys(system.scalars, "ZR")
        self.targets = [*system.places, *(system.mirrors if whole else [])]
        types |= dict.fromkeys(self.targets, "GT")
        keys = rng.sample(list(types), len(types))
        self.types, self.names = types, {key: f"n{k}" for k, key in enumerate(keys)}
        repeats = [place for place in system.mirrors if rng.random() < 0.5]
        places = [*self.targets, *repeats]
        shared = ", ".join(self.names[key] for key in points if key[0] in system.shared)
        self.text = "\n".join(
            [
                "name := made\nsetting := symmetric\nBEGIN :: types",
                *(f"{self.names[key]} := {types[key]}" for key in keys),
                "END :: types",
                f"constant := list{{{shared}}}" if shared else "",
                *(
                    f"verify{number} := {{{self._equation(*place)}}}"
                    for number, place in enumerate(rng.sample(places, len(places)), 1)
                ),
            ]
        )

    def _equation(self, k, i, j):
        """Any power of it, with each factor on either side and each pairing in either order."""
        rng, names = self._rng, self.names
        power = rng.choice([1, 1, Fraction(1, 2), 2, -3])
        factors = [(names.get((k, i, j)) or names[k, j, i], Fraction(-1))]
        for a, b, x in self.system.blocks[k]:
            ends = [(names[a, i], names[b, j]), (names[a, j], names[b, i])]
            whole = sorted(ends[0]) == sorted(ends[1]) and rng.random() < 0.5
            for pair in ends[:1] if whole else ends:
                base = "e({}, {})".format(*rng.sample(pair, 2))
                base, number = (f"({base} ^ {names[x]})", 1) if x in names else (base, x)
                factors.append((base, Fraction(number * (2 if whole else 1))))
        sides = [], []
        for base, number in rng.sample(factors, len(factors)):
            side = rng.randrange(2)
            exponent = number * power * (-1) ** side
            sides[side].append(base if exponent == 1 else f"{base} ^ ({exponent})")
        return " == ".join(" * ".join(side) or "init(GT)" for side in sides)
