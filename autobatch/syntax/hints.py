"""Says what to write where a statement is in the notation of a paper or of another language."""

from __future__ import annotations

import re

_BLOCK = "a block is written `BEGIN :: kind` ... `END :: kind`, with the kind in small letters"
_FUNCTION = "a function is `BEGIN :: func:f`, `input := list{a, b}`, its body and `END :: func:f`"
_RANGE = "{i := 0, l}"
_LOOP = f"a loop is `for{_RANGE}`, which counts in ones and stops before `l`"
_FOLD = f"write `prod{_RANGE} on u#i`, which stops before `l`; `sum` and `all` are alike"
_BROKEN = "a statement goes on to the next line only inside brackets: put the value in `(...)`"
_IN_A_CONDITION = r"^\s*(verify\w*\s*:=|if\b)"

# How symbols that are pasted from a paper are spelled.
_SPELLINGS = {
    **dict.fromkeys("·⋅×∗•∙", "write `*`"),
    **dict.fromkeys("−–—", "write `-`"),
    **dict.fromkeys("“”„‘’", 'a string is written "text", in straight quotes'),
    **dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "write `^` for a power"),
    **dict.fromkeys("₀₁₂₃₄₅₆₇₈₉ᵢⱼ", "write `u#i` for an element of a list, or a name like `g1`"),
    **dict.fromkeys("∏∑∀", _FOLD),
    **dict.fromkeys("←≔", "write `:=`, and `x := random(ZR)` to draw a value"),
    **dict.fromkeys("‖∥", "write `concat{a, b}` to put values together"),
    **dict.fromkeys("≟≡", "write `==`"),
    "≠": "write `!=`",
    "≤": "write `<=`",
    "≥": "write `>=`",
    "∧": "write `and`",
    "∨": "write `or`",
    "¬": "write `not`",
    "÷": "write `/`",
    "ê": "a pairing is written `e(a, b)`",
}

# The first pattern that is found in the statement gives the hint. A NUL marks the fault's place.
_PATTERNS = {
    r"^\s*return\b(?!.*:=)": "write `output := value`",
    r"^\s*(def|func|function)\s+\0|^\s*BEGIN.*func.*\(": _FUNCTION,
    r"(?i)^\s*(begin|end)\s*\0?(::|\w*\s*$)": _BLOCK,
    r"^\s*(else\s*|if\b.*)\0(:|then)\s*$": "no `:` follows `if {...}` or `else`, and no `then`",
    r"^\s*(elif|else\s+\0?if)\b": "after `else`, open another `BEGIN :: if` on a line of its own",
    r"^\s*for(inner)?\b(?!\s*\{\s*\w+\s*:=[^,]*,[^,]*$)": _LOOP,
    r"\b(prod|sum|all)\s*\{[^{}]*\}\s*\0[\w(]": "write `on` between the range and its body",
    r"\b(prod|sum|all)\s*\{\s*\w+\s*(\0|:=[^,{}]*\0(\.|to\b|\}))|\0for\b|\0\\(prod|sum)": _FOLD,
    r"^\0(//|/\*|%|--)|\s//\s*\w+\s+\0\w": "a comment begins with `#`",
    r"^\0([-+*/^]|and\b|or\b|==)|([-+*/^=]|\band|\bor)\s*\0$(?<!:=\0)": _BROKEN,
    r"\*\0\*": "write `^` for a power",
    r"^[\w#]+\s*\0[-+*/^]=": "write it out, as in `x := x * y`",
    r"^\s*(let|var|const|G1|G2|GT|ZR|[Ii]nt)\s+\0\w+\s*:?=": "leave out the first word",
    r"^\s*(verify|assert|check|require)\s*\0(?!:?=)": "write `verify := { a == b }`",
    r"^\w+\s*\0:\s*[A-Za-z]": "a type is declared as `x := G1`, in the `types` block",
    r"^[\w#]+\s*\0(=(?!=)|<-|:\s+=)": "write `:=` to assign",
    r"^(?!if\b)[^\0:]*\0[=!]=": "write `verify := { a == b }` for a test, and `:=` to assign",
    r"^[\w#]+\s*\0,": "give each name a statement of its own; `pk := expand{a, b}` opens a bundle",
    r"<\0>|\0(~=|/=|=/=)|/\0=": "write `!=`",
    r"==\0=|\0(\?=|=\?|:=)": "write `==` to compare",
    r"\0=(?!=)": "write `:=` to assign and `==` to compare",
    r"\0([=!<>]=|[<>])": "comparisons do not chain: write `a < b and b < c`",
    r"\0(!|NOT\b)|\bNOT\s+\0": "write `not`",
    r"\0(&|AND\b)": "write `and`",
    r"\0OR\b": "write `or`",
    r"\0\|": "write `or`, or `concat{a, b}` to put values together",
    r"\0\(?mod\b|\(mod\s+\0": "scalars are reduced by themselves; for `Int`s, write `a % b`",
    r"\0in\b": "inputs are checked to be in their groups; to search a list, use `all` and `not`",
    r"\0(if\b|\?.*:)": "a choice is a block: `BEGIN :: if`, `if {...}`, `else`, `END :: if`",
    r"[\w)]\0\[": "write `u#i` for an element of a list",
    r"\0\[[^],]*\]\s*[\w(]": "a multiple `[x]P` is written as the power `P ^ x`",
    r"\0\[": "write `list{a, b}`, or `vector{a, b}` to compute with its components",
    _IN_A_CONDITION + r"\s*\{[^(){}]*(\([^\0]*\)[^(){}]*)?\0,": "join conditions with `and`",
    r"\0,": "several values are written `list{a, b}`, or `vector{a, b}` to compute with them",
    r"#\s*\0-": "put the index in brackets; the last element is `u#(len(u) - 1)`",
    r"\0#": "an index follows its list directly, and a comment follows a space",
    r"\0\?": "a `?` closes an index, as in `pi#t-1?`",
    r'\0"(?![^"]*")': 'a string ends with `"` on the line where it begins',
    r"\w\0'": "a name has only letters, digits and `_`: write `x_prime`",
    r"\0'": 'a string is written "text"',
    r"\d\0\.\d": "numbers are whole: write a fraction as `1 / 2`, which divides in ZR",
    r"\w\0\.\w": "open a bundle with `pk := expand{X, Y}`, and write `u#0` for an element",
    r"\0\.\s*\}?$": "remove it",
    r"\0\\": "LaTeX stands only in the `latex` block: write `*` for a product, and plain names",
    r"\x000[xX]": 'a number is written in decimal; `hex("00ff")` gives bytes',
    r"\0\d+(_\d|[eE]\d+\b)": "write the number in plain digits",
    r"\0\d+[A-Za-z]": "write `*` for a product, as in `2 * x`; a name begins with a letter",
    r"\0[)}]": "look for a missing operand, or for a bracket that does not match",
    _IN_A_CONDITION + r".*[=!<>]=.*\n\s*\0[\w(].*[=!<>]=": "join conditions with `and`",
    r"[\w)]\s*\0[\w(]": "an operator such as `*`, or a `,` or `;`, is missing before it",
    r"\0[-+*/^%]": "an operand is missing before it",
    r"\0$": "a statement is `name := value`, and ends at a newline or `;`",
}


def hint_for(before: str, rest: str) -> str:
    """The hint for a statement that can be read as far as `before`, and goes on with `rest`."""
    first = rest[:1]
    if not first.isprintable():
        return "it is invisible in most editors: remove it"
    if first in _SPELLINGS:
        return _SPELLINGS[first]
    if first.isalpha() and not first.isascii():
        return "a name is ASCII, such as `sigma`; the `latex` block gives it a symbol for the proof"
    if not first.isascii():
        return "outside comments, strings and `latex`, a scheme is written in ASCII"
    # Only the words near the fault, and those that open the statement, matter.
    before = re.sub(r'"(?:[^"\\\n]|\\.)*"', '""', before)
    before = before if len(before) <= 300 else f"{before[:100]} {before[-200:]}"
    text = f"{before}\0{rest[:200]}"
    found = (hint for pattern, hint in _PATTERNS.items() if re.search(pattern, text, re.DOTALL))
    return next(found, "it is no operator of the language, and no part of a name")
