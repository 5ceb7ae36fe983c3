"""What a goal's context says of its matrices, as polynomials that are zero, each with its proof."""

from collections import defaultdict
from typing import NamedTuple

from assistant.algebra.expression import FIELDS, assumptions, has_instance
from assistant.algebra.words import Words, word
from assistant.srk.engine import Query
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import Predicate, entry_ring, predicate
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument


class Fact(NamedTuple):
    value: Words
    proof: str | None  # None if `module` knows it already
    terms: tuple[EntityId, ...] = ()  # the matrices that its statement is made of
    transposed: bool = False  # whether it is the transpose of what `proof` says


class Facts:
    """To be made once the target is lifted, since the laws of inverses are added as needed."""

    def __init__(self, query: Query, lifter: MatrixLifter) -> None:
        self.stated: list[Fact] = []
        self._implied: list[Fact] = []
        self._query, self._graph, self._lifter = query, query.graph, lifter
        self._units: dict[EntityId, str] = {}  # with proofs of `IsUnit A.det`
        self._known_inverses: dict[EntityId | None, list[Fact]] = defaultdict(list)  # right sides
        for proof, statement in assumptions(self._graph):
            self._assume(proof, *predicate(self._graph, statement))
        for local in self._graph.context:
            match predicate(self._graph, self._graph.type_of(local.entity)):
                case Predicate.INVERTIBLE, (a,):
                    self._unit(a, f"Matrix.isUnit_det_of_invertible {self._query.argument(a)}")
        for term, inverted in lifter.letters:  # The list grows as the laws bring in more.
            if inverted:
                self._add_laws_of_inverse(term)

    def closure(self) -> list[Fact]:
        """With transposes where some transpose is in use, and with scalars that commute."""
        facts = [*self.stated, *self._implied]
        graph, lifter = self._graph, self._lifter
        heads = {graph.head(entity) for entity in range(len(graph.entities))}
        if heads & {"Matrix.transpose", "Matrix.IsSymm", "Matrix.orthogonalGroup"}:
            facts += [f._replace(value=f.value.transpose(), transposed=True) for f in facts]
        scalars = range(-len(lifter.scalars.atoms), 0)
        return facts + [
            Fact(word(other, scalar) - word(scalar, other), None)
            for scalar in scalars
            for other in range(scalar + 1, 2 * len(lifter.letters))
        ]

    def _assume(self, proof: str, kind: Predicate | None, terms: tuple[EntityId, ...]) -> None:
        graph, lifter = self._graph, self._lifter
        if kind is Predicate.ORTHOGONAL:
            proof = f"(Matrix.mem_orthogonalGroup_iff' _ _).1 {proof}"
            self._add_inverse_pair(proof, None, terms[0], terms)
        elif kind in (Predicate.SYMMETRIC, Predicate.COMMUTE):
            proof += ".eq"
        elif kind is Predicate.EQUAL:
            for (product, one), reason in ((terms, proof), (terms[::-1], f"{proof}.symm")):
                if graph.numeral(one) == 1 and (factors := self._square_factors(product)):
                    self._add_inverse_pair(reason, factors[0], factors[1], terms)
        elif kind is Predicate.UNIT_DETERMINANT:
            self._unit(terms[0], proof)
        elif kind is Predicate.UNIT:
            self._unit(terms[0], f"(Matrix.isUnit_iff_isUnit_det _).1 {proof}")
        elif kind is Predicate.NONZERO_DETERMINANT:
            ring = entry_ring(graph, terms[0])
            if graph.head(ring) in FIELDS or has_instance(graph, ring, "Field"):
                self._unit(terms[0], f"Ne.isUnit {proof}")
        if value := lifter.gap(kind, terms):
            self.stated.append(Fact(value, proof, terms))

    def _square_factors(self, term: EntityId) -> tuple[EntityId, ...]:
        graph = self._graph
        factors = graph.arguments(term) if graph.head(term) == "HMul.hMul" else ()
        return factors if all(graph.type_of(f) == graph.type_of(term) for f in factors) else ()

    def _add_inverse_pair(
        self, proof: str, left: EntityId | None, right: EntityId, terms: tuple[EntityId, ...]
    ) -> None:
        """`proof` says that `left * right = 1`. No `left` means the transpose of `right`."""
        proof, b = argument(proof), self._lifter.lift(right)
        a = b.transpose() if left is None else self._lifter.lift(left)
        self._implied.append(Fact(b * a - word(), f"mul_eq_one_comm.1 {proof}", terms))
        self._known_inverses[left].append(Fact(b, f"Matrix.inv_eq_right_inv {proof}", terms))
        self._known_inverses[right].append(Fact(a, f"Matrix.inv_eq_left_inv {proof}", terms))

    def _unit(self, term: EntityId, proof: str) -> None:
        proof = self._units[term] = argument(proof)
        a, b = self._lifter.lift(term), self._lifter.inverse(term)
        self.stated.append(Fact(a * b - word(), f"Matrix.mul_nonsing_inv _ {proof}", (term,)))
        self._implied.append(Fact(b * a - word(), f"Matrix.nonsing_inv_mul _ {proof}", (term,)))

    def _add_laws_of_inverse(self, term: EntityId) -> None:
        graph, lifter = self._graph, self._lifter
        head, operands = graph.head(term), graph.arguments(term)
        laws = self._known_inverses[term]
        if self._square_factors(term):
            value = lifter.inverse(operands[1]) * lifter.inverse(operands[0])
            proof = f"Matrix.mul_inv_rev {' '.join(map(self._query.argument, operands))}"
            laws.append(Fact(value, proof, (term,)))
        elif head == "Matrix.transpose":
            proof = f"(Matrix.transpose_nonsing_inv {self._query.argument(operands[0])}).symm"
            laws.append(Fact(lifter.inverse(operands[0]).transpose(), proof, (term,)))
        elif head == "Inv.inv" and operands[0] in self._units:
            proof = f"Matrix.nonsing_inv_nonsing_inv _ {self._units[operands[0]]}"
            laws.append(Fact(lifter.lift(operands[0]), proof, (term,)))
        letter = lifter.inverse(term)
        self._implied += [law._replace(value=letter - law.value) for law in laws]
