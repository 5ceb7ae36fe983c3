"""Reads a written tactic as an operator of the table, by matching it with the templates."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from assistant.actions.operators import OPERATORS, Slot
from lean_bridge.protocol import Piece

Spell = Callable[[int, int], str]  # the source text between two offsets

# Other ways to write an operator. A slot past the operator's own holds a proof of its last goal.
_SPELLINGS = (
    *(
        (template, operator)
        for template in ("rcases {1} with {0}", "have {0} := {1}", "let {0} := {1}")
        for operator in ("obtain", "obtain_term")
    ),
    ("have := {1}", "have"),
    ("have {0} : {1} := {2}", "claim"),
    ("have : {1} := {2}", "claim"),
    ("by_cases {1}", "by_cases"),
    ("if {0} : {1} then {2} else {2}", "by_cases"),
    ("by_contra!", "by_contra"),
    ("show {0}", "change"),
    ("push_neg {0}", "push_not"),
    ("rwa {0} {1}", "rw"),
)
# Their templates match anything.
_NOT_WRITTEN = ("srk", "proposed", "remembered", "anonymous_constructor")
_WITH_ALTERNATIVES = ("cases", "induction", "fun_induction", "fun_cases")
_TOKEN = re.compile(r"\{\d\}|:=|=>|[\w.!?']+|\S")
_NAME = re.compile(r"[^\s(\[{⟨⦃:]+")


@dataclass(frozen=True)
class Match:
    operator: str
    slot_pieces: dict[int, tuple[Piece, ...]]  # what each slot took, without brackets or `at`


class _Template(NamedTuple):
    operator: str
    tokens: list[str]


def _templates() -> dict[str, list[_Template]]:
    own = ((o.template, o.name) for o in OPERATORS.values() if o.name not in _NOT_WRITTEN)
    by_first_word: dict[str, list[_Template]] = {}
    for template, operator in (*own, *_SPELLINGS):
        tokens = _TOKEN.findall(template)
        by_first_word.setdefault(tokens[0], []).append(_Template(operator, tokens))
    return by_first_word


_TEMPLATES = _templates()


def matches(pieces: Sequence[Piece], spell: Spell) -> Iterator[Match]:
    words = [spell(piece.start, piece.stop) for piece in pieces]
    if words and words[0] in _WITH_ALTERNATIVES and "with" in words:
        pieces, words = pieces[: words.index("with")], words[: words.index("with")]
    for template in _TEMPLATES.get(words[0], ()) if words else ():
        if (slot_pieces := _match(template, pieces, words)) is not None:
            yield Match(template.operator, slot_pieces)


def _match(
    template: _Template, pieces: Sequence[Piece], words: list[str]
) -> dict[int, tuple[Piece, ...]] | None:
    slots = (*OPERATORS[template.operator].slots, Slot.FACT)
    slot_pieces, position = {}, 0
    for token, following in zip(template.tokens, [*template.tokens[1:], None], strict=True):
        if not token.startswith("{"):
            if words[position : position + 1] != [token]:
                return None
            position += 1
            continue
        index = int(token[1])
        found = _take(slots[index], pieces[position:], words[position:], following)
        if found is None:
            return None
        slot_pieces[index], length = found
        position += length
    return slot_pieces if position == len(pieces) else None


def _take(
    slot: Slot, pieces: Sequence[Piece], words: list[str], following: str | None
) -> tuple[tuple[Piece, ...], int] | None:
    """The pieces for a slot, and how many are used up."""
    if slot is Slot.FACTS:
        stop = words.index("]") if words[:1] == ["["] and "]" in words else -1
        return tuple(pieces[1:stop]) if stop > 0 else (), stop + 1
    if slot is Slot.LOCATION:
        return (tuple(pieces[1:]), len(pieces)) if words[:1] == ["at"] else ((), 0)
    if slot in (Slot.NAMES, Slot.PATTERN, Slot.VARIABLES):
        stop = words.index(following) if following in words else len(words)
        has_type = any(":" in word for word in words[:stop])  # a term, passed off as a name
        return None if has_type else (tuple(pieces[:stop]), stop)
    if not pieces or (slot is Slot.NAME and not _NAME.fullmatch(words[0])):
        return None
    return None if pieces[0].kind == "token" and slot is not Slot.NAME else ((pieces[0],), 1)
