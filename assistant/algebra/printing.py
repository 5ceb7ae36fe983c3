"""Builds Lean text from Lean text, with parentheses only where precedence needs them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from lean_bridge.text.brackets import is_atomic, outside_brackets

SUM, PRODUCT, APPLICATION, ATOM = 65, 70, 1023, 1024

# For each constant: its notation, its precedence, and the least that each operand needs.
NOTATIONS: dict[str, tuple[str, int, tuple[int, ...]]] = {
    "Iff": ("{} ↔ {}", 20, (21, 21)),
    "→": ("{} → {}", 25, (26, 25)),
    "Or": ("{} ∨ {}", 30, (31, 30)),
    "And": ("{} ∧ {}", 35, (36, 35)),
    "Not": ("¬{}", 40, (40,)),
    "Bool.or": ("{} || {}", 30, (30, 31)),
    "Bool.and": ("{} && {}", 35, (35, 36)),
    "Bool.not": ("!{}", 40, (40,)),
    "Eq": ("{} = {}", 50, (51, 51)),
    "Ne": ("{} ≠ {}", 50, (51, 51)),
    "LE.le": ("{} ≤ {}", 50, (51, 51)),
    "LT.lt": ("{} < {}", 50, (51, 51)),
    "Dvd.dvd": ("{} ∣ {}", 50, (51, 51)),
    "BEq.beq": ("{} == {}", 50, (51, 51)),
    "Membership.mem": ("{1} ∈ {0}", 50, (51, 51)),
    "HAdd.hAdd": ("{} + {}", 65, (65, 66)),
    "HSub.hSub": ("{} - {}", 65, (65, 66)),
    "HAppend.hAppend": ("{} ++ {}", 65, (65, 66)),
    "List.cons": ("{} :: {}", 67, (68, 67)),
    "HMul.hMul": ("{} * {}", 70, (70, 71)),
    "HDiv.hDiv": ("{} / {}", 70, (70, 71)),
    "HMod.hMod": ("{} % {}", 70, (70, 71)),
    "Neg.neg": ("-{}", 75, (76,)),  # `--` would start a comment.
    "HPow.hPow": ("{} ^ {}", 80, (81, 80)),
    "Inv.inv": ("{}⁻¹", ATOM, (ATOM,)),
    "Prod.mk": ("({}, {})", ATOM, (0, 0)),
    "List.nil": ("[]", ATOM, ()),
    "Bool.true": ("true", ATOM, ()),
    "Bool.false": ("false", ATOM, ()),
    "ite": ("if {} then {} else {}", 0, (0, 0, 0)),
}
_INFIXES = {
    form.split()[1]: level for form, level, _ in NOTATIONS.values() if form.count(" ") == 2
} | dict.fromkeys(("by", "fun", "if", "let", "have", "show", "match", "do", "calc", "nomatch"), 0)
_PREFIXES = {"√": APPLICATION, "-": 75, "¬": 40, "!": 40}


@lru_cache(4096)  # A certificate has thousands of terms, made of the same few factors.
def precedence(text: str) -> int:
    """How tightly a term holds together. It is 0 for any notation that is not known here."""
    if text.isalnum():
        return ATOM
    words = outside_brackets(text).split()
    return min([ATOM if len(words) == 1 else APPLICATION, *map(_word_precedence, words)])


@lru_cache(4096)
def _word_precedence(word: str) -> int:
    if word in _INFIXES:
        return _INFIXES[word]
    if word[:1] in _PREFIXES:
        return min(_PREFIXES[word[0]], _word_precedence(word[1:]))
    return ATOM if is_atomic(word.removesuffix("⁻¹")) else 0


def operand(text: str, least: int = ATOM) -> str:
    """In parentheses if its precedence is below `least`. By default, fit to be an argument."""
    return text if precedence(text) >= least else f"({text})"


def applied(function: str, *arguments: str) -> str:
    return " ".join([function, *map(operand, arguments)])


def notation(constant: str, *operands: str) -> str:
    form, _, needs = NOTATIONS[constant]
    return form.format(*map(operand, operands, needs))


def number(value: Fraction | int) -> str:
    return str(value).replace("/", " / ")


def power(base: str, exponent: int) -> str:
    return base if exponent == 1 else notation("HPow.hPow", base, str(exponent))


def product(factors: Sequence[str], coefficient: Fraction | int = 1) -> str:
    """In a ring. A coefficient of 1 or -1 shows only as its sign."""
    shown = [] if factors and coefficient in (1, -1) else [number(coefficient).lstrip("-")]
    return "-" * (coefficient < 0) + " * ".join([*shown, *(operand(f, 76) for f in factors)])


def total(terms: Iterable[str]) -> str:
    """In a ring. A term that starts with a minus sign is subtracted."""
    first, *rest = [operand(term, SUM) for term in terms] or ["0"]
    return " ".join([first, *(f"- {t[1:]}" if t[0] == "-" else f"+ {t}" for t in rest)])


def bullet(lines: Sequence[str]) -> list[str]:
    return ["· " + lines[0], *indented(lines[1:])]


def indented(lines: Sequence[str], by: int = 2) -> list[str]:
    return [" " * by + line for line in lines]
