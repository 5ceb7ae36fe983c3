"""Names for laws, in the style of Lean's library."""

import re

from assistant.laws.logic.terms import CALL, FALSE, TRUE, Law, Term

_MAX_WORDS = 4
_WORDS = {"0": "zero", "1": "one", "2": "two", "Not": "not", "Eq": "eq"}


def short_name(law: Law) -> str:
    name = _shape(law) or "_".join(_conclusion_words(law.conclusion))
    premises = ["_".join(_conclusion_words(premise)[:1]) for premise in law.premises]
    return "_of_".join([name, *premises]) if "_" in name or premises else f"{name}_law"


def _shape(law: Law) -> str | None:
    if len(law.sides) != 2 or law.sides[0].head != law.sides[1].head:
        return None
    left, right = law.sides
    words, order = _words(left), left.variables()
    if len(words) == 1 and right.variables() == order[::-1] and len(order) == 2:
        return f"{words[0]}_comm"
    if words == _words(right) == words[:1] * 2 and len(set(order)) == 3:
        return f"{words[0]}_{'assoc' if right.variables() == order else 'swap'}"
    return None


def _conclusion_words(statement: Term) -> list[str]:
    if statement.head not in ("Eq", "LE.le", "LT.lt"):
        return _words(statement) or ["holds"]
    left, right = statement.arguments
    words = _words(left)[:_MAX_WORDS]
    if statement.head == "Eq" and right in (TRUE, FALSE) and words:
        return (
            words
            if len(words) > 1
            else [*words, "self" if len(set(left.variables())) == 1 else "holds"]
        )
    if statement.head == "Eq" and len(words) > 1:
        return words
    return [*words, _word(statement.head), *_words(right)[:2]]


def _words(term: Term) -> list[str]:
    if term.is_variable:
        return []
    own, parts = [] if term.head == CALL else [_word(term.head)], term.arguments
    if len(parts) == 2 and parts[0].sort == parts[1].sort and _is_pattern(parts[0]):
        return [*_words(parts[0]), *own, *_words(parts[1])]  # as in `zero_add`
    return [*own, *(word for part in parts for word in _words(part))]


def _is_pattern(term: Term) -> bool:
    return not term.arguments or _word(term.head) in ("succ", "cons")


def _word(head: str) -> str:
    last = re.sub(r"^h(?=[A-Z])", "", head.rpartition(".")[2])
    word = _WORDS.get(head) or re.sub(r"[^A-Za-z0-9]", "", last)
    return word[0].lower() + word[1:] if word[:1].isalpha() else f"c{word}"
