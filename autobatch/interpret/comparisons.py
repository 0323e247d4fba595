"""Takes a comparison of vectors apart, so that a message can name the component that fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autobatch.interpret.values import Place, Value, Vector, unwrapped


@dataclass(frozen=True)
class Comparison:
    """One `==` or `!=` of a run, or one component of it."""

    place: Place
    component: tuple[int, ...]
    left: Value
    right: Value

    @property
    def where(self) -> str:
        component = "".join(f"#{index}" for index in self.component)
        indices = [f"{name} = {value}" for name, value in self.place.indices]
        return ", ".join([*indices, *[f"component {component}"] * bool(component)])


def components(place: Place, left: Value, right: Value, *path: int) -> Iterator[Comparison]:
    if isinstance(left, Vector) and isinstance(right, Vector) and len(left) == len(right):
        for index, sides in enumerate(zip(left, right, strict=True)):
            yield from components(place, *sides, *path, index)
    else:
        yield Comparison(place, path, unwrapped(left), unwrapped(right))


def first_difference(place: Place, sides: Sequence[Value]) -> Comparison:
    """The first component in which the sides of a test differ, or else the whole sides."""
    left, right = sides or (None, None)
    unequal = (each for each in components(place, left, right) if each.left != each.right)
    return next(unequal, Comparison(place, (), left, right))
