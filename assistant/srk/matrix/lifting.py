"""Matrix terms as polynomials in letters that do not commute."""

from functools import cached_property, reduce
from typing import NamedTuple

from assistant.algebra.expression import carrier, constant
from assistant.srk.engine import Query
from assistant.srk.lift import Lifter
from assistant.srk.matrix.words import Sum, add, multiply, transpose, word
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

MAX_EXPONENT = 12


class Letter(NamedTuple):
    term: EntityId
    inverted: bool


class MatrixLifter:
    """Each inverse is a letter, since Lean's inverse of a singular matrix obeys few laws."""

    def __init__(self, query: Query) -> None:
        self.letters: list[Letter] = []
        self.scalars = Lifter(query, clear_denominators=False)
        self._query, self._graph = query, query.graph

    def lift(self, term: EntityId) -> Sum:
        self._query.remaining()
        graph = self._graph
        match graph.head(term), graph.arguments(term):
            case "HAdd.hAdd", (a, b):
                return add(self.lift(a), self.lift(b))
            case "HSub.hSub", (a, b):
                return add(self.lift(a), self.lift(b), -1)
            case "Neg.neg", (a,):
                return add({}, self.lift(a), -1)
            case "HMul.hMul", (a, b):
                return multiply(self.lift(a), self.lift(b))
            case "HSMul.hSMul", (scale, a):
                terms = self.scalars.lift(scale).numerator.terms.items()
                return multiply({tuple(~u for u in m): c for m, c in terms}, self.lift(a))
            case "HPow.hPow", (a, exponent) if carrier(graph, exponent) == "Nat":
                if (power := constant(graph, exponent)) is not None and power <= MAX_EXPONENT:
                    return reduce(multiply, [self.lift(a)] * int(power), word())
            case "Matrix.transpose", (a,):
                return transpose(self.lift(a))
            case "Inv.inv", (a,):
                return self.inverse(a)
        if (number := graph.numeral(term)) is not None:
            return add({}, word(), number)
        return self._letter(Letter(term, inverted=False))

    def inverse(self, term: EntityId) -> Sum:
        return self._letter(Letter(term, inverted=True))

    def name(self, letter: int) -> str:
        if letter < 0:
            return self.scalars.name(~letter)
        term, inverted = self.letters[letter // 2]
        text = self.operand(term) + "⁻¹" * inverted
        return self.transposed(text) if letter % 2 else text

    def transposed(self, text: str) -> str:
        return f"{text}ᵀ" if self._has_superscript else f"{argument(text)}.transpose"

    def operand(self, term: EntityId) -> str:
        return argument(self._query.spell(term))

    @cached_property
    def _has_superscript(self) -> bool:
        return self._query.state.parses(["exact (x)ᵀ"])[0]

    def _letter(self, letter: Letter) -> Sum:
        if letter not in self.letters:
            self.letters.append(letter)
        return word(2 * self.letters.index(letter))
