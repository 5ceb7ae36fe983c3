"""Turns the terms of a written tactic into operands: entities, lemmas and small constructions."""

import re
from collections.abc import Sequence
from itertools import groupby

from assistant.actions.action import (
    EVERYWHERE,
    TARGET,
    Built,
    Lemma,
    Member,
    Operand,
    Pointer,
    Text,
)
from assistant.actions.operators import Slot
from assistant.datasets.labels.matching import Spell
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.protocol import Piece

MAX_LEAVES = 12
HOLE = Text("?_")
_APPLICATION = re.compile(r"\{\}(?:\.| \{\}| \(| <\|| \.\.)")


class UnlabelledError(Exception):
    """The message is the cause, in words that steps with the same cause share."""


class Operands:
    """Reads terms against one goal.

    What cannot be an operand, a `by` block or a function, becomes a `?_`, and is listed in
    `holes` to be proved on the goal that it leaves.
    """

    def __init__(self, graph: Hypergraph, spell: Spell, is_traced_goal: bool) -> None:
        """Pieces know their entities only in the graph of the goal that was traced."""
        self.holes: list[Piece] = []
        self._graph, self._spell, self._has_entities = graph, spell, is_traced_goal
        self._locals = {graph[local.entity].label: local.entity for local in graph.context}

    def fill(self, slot: Slot, pieces: Sequence[Piece]) -> Operand:
        match slot:
            case Slot.FACTS:
                items = groupby(pieces, lambda p: p.kind == "token" and self._text(p) == ",")
                return tuple(self._rule(list(item)) for is_comma, item in items if not is_comma)
            case Slot.LOCATION:
                return self._location(pieces)
            case Slot.VARIABLES:
                return tuple(map(self.term, pieces))
            case Slot.NAMES if all(piece.kind != "token" for piece in pieces):
                return tuple(Text(self._text(piece)) for piece in pieces)
            case Slot.NAMES:
                return (self.fill(Slot.PATTERN, pieces),)
            case Slot.NAME | Slot.PATTERN:
                return Text(self._text(pieces[0], pieces[-1]) if pieces else "this")
        return self.term(pieces[0])

    def term(self, piece: Piece, may_split: bool = False) -> Operand:
        """With `may_split`, the largest arguments of too large a term become holes too."""
        piece = unwrapped(piece)
        cut: list[Piece] = []
        arguments = sorted(piece.parts, key=self._leaves) if may_split else []
        while self._leaves(piece) - sum(self._leaves(part) - 1 for part in cut) > MAX_LEAVES:
            if not arguments:
                raise UnlabelledError("a term is too large")
            if (largest := arguments.pop()).start != piece.start:  # The head stays.
                cut.append(largest)
        return self._operand(piece, cut)

    def _rule(self, item: list[Piece]) -> Operand:
        *marks, last = item
        if any(mark.kind != "token" for mark in marks):
            raise UnlabelledError("a list has an item with options")
        rule = Text(self._text(last)) if last.kind == "token" else self.term(last)
        prefix = "".join(map(self._text, marks)).replace("<-", "←")
        return Built(prefix.replace("←", "← ") + "{}", (rule,)) if marks else rule

    def _location(self, pieces: Sequence[Piece]) -> Operand:
        words = list(map(self._text, pieces))
        if words in ([], ["⊢"], ["*"]):
            return EVERYWHERE if words == ["*"] else TARGET
        facts = tuple(self.term(piece) for piece in pieces if piece.kind != "token")
        template = " ".join("⊢" if piece.kind == "token" else "{}" for piece in pieces)
        return facts[0] if template == "{}" else Built(template, facts)

    def _is_entity(self, piece: Piece) -> bool:
        return self._has_entities and piece.entity is not None and bool(piece.parts)

    def _leaves(self, piece: Piece) -> int:
        if self._is_entity(piece) or piece.kind == "function":
            return 1
        return sum(map(self._leaves, piece.parts)) or 1

    def _operand(self, piece: Piece, cut: Sequence[Piece] = ()) -> Operand:
        is_cut, piece = piece in cut, unwrapped(piece)
        text = self._text(piece)
        if piece.entity is not None and self._is_entity(piece):
            return Pointer(piece.entity)
        if is_cut or piece.kind in ("block", "function") or is_hole(piece, self._spell):
            self.holes.append(piece)
            return HOLE
        if piece.kind == "binder" or text == "·":
            raise UnlabelledError("a term binds a variable")
        if piece.kind in ("constant", "member"):
            return Lemma(piece.name) if piece.kind == "constant" else Member(piece.name)
        if piece.kind == "local" or (piece.kind == "word" and text in self._locals):
            if text not in self._locals:
                raise UnlabelledError("a term calls its own theorem or binds a variable")
            return Pointer(self._locals[text])
        return self._construction(piece, cut) if piece.parts else Text(text)

    def _construction(self, piece: Piece, cut: Sequence[Piece]) -> Built:
        starts = [piece.start, *(part.stop for part in piece.parts)]
        stops = [*(part.start for part in piece.parts), piece.stop]
        gaps = (re.sub(r"\s+", " ", self._spell(*span)) for span in zip(starts, stops, strict=True))
        template = "{}".join(gap.replace("{", "{{").replace("}", "}}") for gap in gaps)
        head, *rest = (self._operand(part, cut) for part in piece.parts)
        # `@f x` and `h.trans k` mean something else with their heads in parentheses.
        is_bare = piece.parts[0].kind == "notation" and _APPLICATION.match(template)
        if is_bare and isinstance(head, Built):
            return Built(head.template + template[2:], (*head.parts, *rest))
        return Built(template, (head, *rest))

    def _text(self, first: Piece, last: Piece | None = None) -> str:
        return " ".join(self._spell(first.start, (last or first).stop).split())


def unwrapped(piece: Piece) -> Piece:
    while piece.kind == "parenthesis" and len(piece.parts) == 1:
        inner = piece.parts[0]
        piece = inner if inner.entity is not None else inner._replace(entity=piece.entity)
    return piece


def is_hole(piece: Piece, spell: Spell) -> bool:
    return piece.kind == "word" and spell(piece.start, piece.stop).startswith("?")
