"""Matrix terms as polynomials in letters that do not commute."""

from functools import cached_property
from typing import NamedTuple

from assistant.algebra.words import Words, word
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter, ring_operation
from assistant.srk.matrix.notation import MAX_EXPONENT, Predicate
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument


class Letter(NamedTuple):
    term: EntityId
    inverted: bool


class MatrixLifter:
    """Each inverse is a letter, since Lean's inverse of a singular matrix obeys few laws."""

    def __init__(self, query: Query) -> None:
        self.letters: list[Letter] = []
        self.scalars = Lifter(query)
        self._query, self._graph = query, query.graph

    def lift(self, term: EntityId) -> Words:
        self._query.remaining()
        graph = self._graph
        match graph.head(term), graph.arguments(term):
            case "HSMul.hSMul", (scale, a):
                terms = self.scalars.lift(scale).terms.items()
                return Words({tuple(~u for u in m): c for m, c in terms}) * self.lift(a)
            case "Matrix.transpose", (a,):
                return self.lift(a).transpose()
            case "Inv.inv", (a,):
                return self.inverse(a)
        if (number := graph.numeral(term)) is not None:
            return word(coefficient=number)
        found = ring_operation(graph, term, self.lift, MAX_EXPONENT)
        return self._letter(Letter(term, inverted=False)) if found is None else found

    def gap(self, kind: Predicate | None, terms: tuple[EntityId, ...]) -> Words | None:
        """What is zero just when an equation-like predicate holds."""
        match kind, terms:
            case Predicate.EQUAL, (a, b):
                return self.lift(a) - self.lift(b)
            case Predicate.SYMMETRIC, (a,):
                return self.lift(a).transpose() - self.lift(a)
            case Predicate.COMMUTE, (a, b):
                return self.lift(a) * self.lift(b) - self.lift(b) * self.lift(a)
            case Predicate.ORTHOGONAL, (a,):
                return self.lift(a).transpose() * self.lift(a) - word()
        return None

    def inverse(self, term: EntityId) -> Words:
        return self._letter(Letter(term, inverted=True))

    def name(self, letter: int) -> str:
        if letter < 0:
            return self.scalars.name(~letter)
        term, inverted = self.letters[letter // 2]
        text = self._query.argument(term) + "⁻¹" * inverted
        return self.transposed(text) if letter % 2 else text

    def transposed(self, text: str) -> str:
        return f"{text}ᵀ" if self._has_superscript else f"{argument(text)}.transpose"

    @cached_property
    def _has_superscript(self) -> bool:
        return self._query.state.parses(["exact (x)ᵀ"])[0]

    def _letter(self, letter: Letter) -> Words:
        if letter not in self.letters:
            self.letters.append(letter)
        return word(2 * self.letters.index(letter))
