"""Chooses a symbol for each name of a scheme, and the proof's own letters so that none clash."""

from __future__ import annotations

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, product

from autobatch.emit.proof.formula import (
    Accented,
    Formula,
    Glyph,
    Scripts,
    Word,
    with_prime,
    with_sub,
    word,
)
from autobatch.emit.proof.glyphs import COMMA, GLYPHS, GREEK
from autobatch.emit.proof.math_parser import parse

# The proof's letters as the templates write them, and their substitutes if a scheme uses one.
LETTERS = {
    "e": r"\mathrm{pair}",
    "H": r"\mathrm{Hash}",
    "p": r"q r \mathrm{ord}",
    "z": r"\nu \zeta t",
    "n": r"\eta \ell",
    "N": r"M K",
    "k": r"\kappa K",
    "d": r"\ell L",
    "D": r"\Delta",
    r"\lambda": r"\Lambda",
    r"\S": r"\mathcal{S} \mathcal{I} \mathcal{Z} \mathcal{J} \mathcal{U}",
    "T": r"\Theta \Upsilon",
    "B": r"\Phi \Psi",
    "Q": r"E \Gamma",
    "w": r"W \mu",
    "j": r"t \iota",
    r"\varepsilon": r"\chi",
    r"\gamma": r"G \Omega",
    "f": r"F \varphi",
    "P": "X Y",
    "R": r"Z Y \Xi",
    "a": r"\alpha c",
    "b": r"\beta u",
    "i": r"s u \iota",
    "t": r"v y \tau",
    "m": r"\mu J",
    "x": r"y \xi",
    "c": r"\psi \chi",
}
# Each letter of the first string is easily taken for that of the second.
_LOOKALIKES = dict(zip("νυρϱωϖκϰχιıȷℓϵϕϑαηςΥ", "vvppwwkkxiijlεφθanζY", strict=True))
_SPARE = r"""\theta \phi \psi \zeta \xi \mu \tau \beta \sigma \pi \Gamma \Delta \Theta \Lambda \Phi
    \Psi \Omega y s u v q r h g J K L M U V W X Y Z A C F I""".split()  # noqa: SIM905
# In Markdown, by the name that `Typesetter` notes when it prints the notation.
EXPLANATIONS = {
    "lazy": r"$\wedge$, $\vee$ and $\mathrm{if}$ evaluate from the left, and only the operands "
    "that they need.",
    "comprehension": r"$[x : a \le i < m]$ is the list whose element $i$ is&nbsp;$x$.",
    "recurrence": r"$[x = c;\, a \le i < m;\, x \gets f]$ is the list whose element $a$ is $c$, "
    "and whose element $i + 1$ is $f$ with element $i$ for&nbsp;$x$.",
    "replaced": r"$x\ \mathrm{with}\ c$ is the list $x$, with the elements that $c$ has in "
    "their places.",
    "guard": "A product or sum with a condition under its sign has one term if that holds, and "
    "none otherwise.",
    "arrow": r"$P \uparrow (x)$ is $P^x$, for an exponent that is too long to raise.",
    "index": "$x[i]$ is $x_i$, for an index that is too long to lower.",
    "limits": "A range that is too long to stand under a product or sum sign follows it in braces.",
}
_WEIGHTS = r"\delta \rho \omega \xi \eta \zeta \mu \nu \chi \psi \theta \tau \beta \alpha"
_SHORT = 3  # characters, of a subscript or of a word that takes one
_NAME = re.compile(r"([A-Za-z]{1,12})(\d{0,6})(?:_([A-Za-z0-9_]{1,16}))?")
_MARKED = re.compile(r"(?P<head>\w+?)(?P<gap>_?)(?P<mark>prime|hat|tilde|bar)(?P<tail>\d*(_\w*)?)")
_MARK_FIRST = re.compile(r"(?P<mark>hat|tilde|bar)(_|(?=[A-Z]))(?P<name>\w+)")
_GREEK_NAME = "|".join(sorted((command[1:] for command in GREEK), key=lambda s: (-len(s), s)))


def stem(symbol: Formula) -> Formula:
    """`symbol` without its subscript, to which indices would be added."""
    last = symbol[-1]
    if not isinstance(last, Scripts):
        return symbol
    return (*symbol[:-1], replace(last, sub=()) if last.sup or last.primes else last.base)


def symbol_for(name: str) -> Formula:
    """`sigma1` is σ₁, `vk_A` and `gT` have subscripts, and `pk` and `parent_root` are words."""
    return _spelled(name) or word(name, "it")


def scheme_symbols(
    names: Mapping[str, bool], given: Mapping[str, Formula], minor: Mapping[str, bool] = {}
) -> dict[str, Formula]:
    """A symbol for each name, unlike all the others. `names` says which ones take indices.

    The `minor` names, such as a function's variables, choose last.
    """
    chosen: dict[str, Formula] = {}
    names = {**names, **minor}
    for name in sorted(names, key=lambda name: (name not in given, name in minor, not names[name])):
        options = _options(given.get(name), name)
        chosen[name] = next(
            option
            for option in options
            if not any(_alike(option, names[name], s, names[n]) for n, s in chosen.items())
        )
    return chosen


class LetterChooser:
    """Hands out letters that resemble no symbol of the scheme, in any font or with any marks."""

    def __init__(self, taken: Iterable[Formula]) -> None:
        self._schemes = {shape for symbol in taken for shape in shapes(symbol)}
        self._own: set[Formula] = set()
        self._weights: dict[str, Formula] = {}

    def weights(self, names: Iterable[str]) -> dict[str, Formula]:
        """A symbol for each weight. Names that differ only in a number share a Greek letter."""
        families: dict[str, list[str]] = {}
        for name in sorted(set(names), key=lambda name: (len(name), name)):
            families.setdefault(name.rstrip(string.digits + "_"), []).append(name)
        symbols = {}
        for family, numbered_names in families.items():
            if family not in self._weights:
                own = [f"\\{family}"] if f"\\{family}" in GREEK else []
                self._weights[family] = self._take([*own, *_WEIGHTS.split()])
            letter = self._weights[family]
            for number, name in enumerate(numbered_names, 1):
                numbered = with_sub(letter, parse(str(number)), COMMA)
                symbols[name] = numbered if len(numbered_names) > 1 else letter
        return symbols

    def letters(self) -> dict[str, Formula]:
        """What each of `LETTERS` is printed as."""
        usual = {tex: parse(tex) for tex in LETTERS if tex != r"\S"}
        free = {tex: symbol for tex, symbol in usual.items() if self._is_free(symbol)}
        self._own.update(free.values())
        for tex, others in LETTERS.items():
            if tex not in free:
                free[tex] = self._take(others.split())
        return free

    def series(self, length: int) -> list[Formula]:
        """A new letter, with the subscripts 1 to `length`."""
        if not length:
            return []
        letter = self._take([r"\Xi", r"\Lambda", r"\Psi", r"\Omega"])
        return [with_sub(letter, parse(str(k + 1)), COMMA) for k in range(length)]

    def _is_free(self, symbol: Formula) -> bool:
        return symbol not in self._own and self._schemes.isdisjoint(shapes(symbol))

    def _take(self, wishes: list[str]) -> Formula:
        symbol = next(filter(self._is_free, _candidates(wishes)))
        self._own.add(symbol)
        return symbol


def shapes(symbol: Formula) -> Iterator[str]:
    """The letters and words in `symbol`, bare of fonts and accents. g^a has the letter a too."""
    for node in symbol:
        if isinstance(node, Scripts):
            yield from shapes((node.base, *node.sub, *node.sup))
        elif isinstance(node, Accented):
            yield from shapes(node.body)
        elif isinstance(node, Glyph | Word):
            text = node.char if isinstance(node, Glyph) else node.text
            yield _LOOKALIKES.get(text, text)


def _candidates(wishes: list[str]) -> Iterator[Formula]:
    """When the alphabets are used up, upright words follow."""
    yield from map(parse, [*wishes, *_SPARE])
    for length in count(2):
        for letters in product(string.ascii_uppercase, repeat=length):
            yield word("".join(letters).capitalize(), "rm")


def _spelled(name: str, marks: tuple[str, ...] = ()) -> Formula | None:
    """The symbol that `name` spells, with `marks` on its first letter. None if it is only text."""
    if len(marks) > 2:
        return None
    if found := _MARK_FIRST.fullmatch(name):
        return _spelled(found["name"], (*marks, found["mark"]))
    if found := _MARKED.fullmatch(name):
        # `uhat` and `pk_hat` have an accent, and `crowbar` has none.
        head = found["head"]
        if found["gap"] or _is_letter(head.rstrip(string.digits)):
            return _spelled(head + found["tail"], (*marks, found["mark"]))
    if re.fullmatch("[a-z]+[A-Z]", name) and _is_letter(name[:-1]):
        return with_sub(_marked(_letters(name[:-1]), marks), word(name[-1], "rm"), COMMA)
    if not (found := _NAME.fullmatch(name)):
        return None
    head, number, tail = found.groups("")
    subscripts = [_subscript(part, head) for part in (number, *tail.split("_")) if part]
    takes_accents = _is_letter(head) or len(head) < _SHORT
    if not all(subscripts) or (set(marks) - {"prime"} and not takes_accents):
        return None
    symbol = _marked(_letters(head), marks)
    for subscript in subscripts:
        symbol = with_sub(symbol, subscript, COMMA)
    return symbol


def _marked(symbol: Formula, marks: tuple[str, ...]) -> Formula:
    for mark in sorted(marks, key=lambda mark: mark == "prime"):
        symbol = with_prime(symbol) if mark == "prime" else parse(rf"\{mark}{{X}}", {"X": symbol})
    return symbol


def _subscript(part: str, head: str) -> Formula:
    """Empty if `head_part` reads better as two words, as `tx_id` does."""
    if part.isdigit():
        return parse(part)
    if not _is_letter(head) and len(head) > _SHORT:
        return ()
    if re.fullmatch(rf"({_GREEK_NAME})+\d*", part):
        return tuple(n for each in re.findall(rf"{_GREEK_NAME}|\d+", part) for n in _letters(each))
    is_label = part.isupper() or len(part.rstrip(string.digits)) == 1
    return _letters(part) if len(part) <= _SHORT and (is_label or _is_letter(head)) else ()


def _is_letter(text: str) -> bool:
    return len(text) == 1 or f"\\{text}" in GREEK


def _letters(text: str) -> Formula:
    if text.isdigit():
        return parse(text)
    return (GLYPHS.get(f"\\{text}") or GLYPHS[text],) if _is_letter(text) else word(text, "it")


def _options(given: Formula | None, name: str) -> Iterator[Formula]:
    if given:
        yield given
    spelled = [word(name, "it")] if len(name) > 1 else []  # one letter would look the same
    yield from _with_primes([symbol_for(name), *spelled, word(name, "sf")])


def _with_primes(symbols: list[Formula]) -> Iterator[Formula]:
    while True:
        yield from symbols
        symbols = [with_prime(symbol) for symbol in symbols]


def _alike(one: Formula, one_indexed: bool, other: Formula, other_indexed: bool) -> bool:
    """Whether two symbols are equal, or one looks like an element of the other: u₁ and u."""
    if one == other:
        return True
    if stem(one) != stem(other):
        return False
    first, second = (s[-1].sub if isinstance(s[-1], Scripts) else () for s in (one, other))
    return (one_indexed and _continues(second, first)) or (
        other_indexed and _continues(first, second)
    )


def _continues(longer: Formula, shorter: Formula) -> bool:
    """Whether the subscript `longer` is `shorter` with an index added."""
    start = (*shorter, COMMA) if shorter else ()
    rest = longer[len(start) :]
    is_index = bool(rest) and (rest[0] in GLYPHS.values())
    return longer[: len(start)] == start and is_index
