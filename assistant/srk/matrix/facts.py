"""What a goal's context says of its matrices, as polynomials that are zero, each with its proof."""

from dataclasses import dataclass, replace

from assistant.algebra.expression import assumptions
from assistant.srk.engine import Query
from assistant.srk.matrix.lifting import MatrixLifter
from assistant.srk.matrix.notation import Predicate, is_over_a_field, predicate
from assistant.srk.matrix.words import Sum, add, multiply, transpose, word
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument


@dataclass(frozen=True)
class Fact:
    value: Sum
    proof: str | None  # None if `module` knows it already
    terms: tuple[EntityId, ...] = ()  # the matrices that its statement is made of
    transposed: bool = False  # whether it is the transpose of what `proof` says


def residual(lifter: MatrixLifter, kind: Predicate, terms: tuple[EntityId, ...]) -> Sum | None:
    """What is zero just when an equation-like predicate holds."""
    match kind, terms:
        case Predicate.EQUAL, (a, b):
            return add(lifter.lift(a), lifter.lift(b), -1)
        case Predicate.SYMMETRIC, (a,):
            return add(transpose(lifter.lift(a)), lifter.lift(a), -1)
        case Predicate.COMMUTE, (a, b):
            x, y = lifter.lift(a), lifter.lift(b)
            return add(multiply(x, y), multiply(y, x), -1)
        case Predicate.ORTHOGONAL, (a,):
            return _inverts(transpose(lifter.lift(a)), lifter.lift(a))
    return None


def _inverts(a: Sum, b: Sum) -> Sum:
    return add(multiply(a, b), word(), -1)


class Facts:
    """To be made once the target is lifted, since the laws of inverses are added as needed."""

    def __init__(self, query: Query, lifter: MatrixLifter) -> None:
        self.stated: list[Fact] = []
        self._implied: list[Fact] = []
        self._graph, self._lifter = query.graph, lifter
        self._units: dict[EntityId, str] = {}  # with proofs of `IsUnit A.det`
        self._known_inverses: list[tuple[EntityId, Fact]] = []  # the fact lacks its left side
        for proof, statement in assumptions(self._graph):
            self._assume(proof, *predicate(self._graph, statement))
        for local in self._graph.context:
            match predicate(self._graph, self._graph.type_of(local.entity)):
                case Predicate.INVERTIBLE, (a,):
                    self._unit(a, f"Matrix.isUnit_det_of_invertible {lifter.operand(a)}")
        for term, inverted in lifter.letters:  # The list grows as the laws bring in more.
            if inverted:
                self._add_laws_of_inverse(term)

    def closure(self) -> list[Fact]:
        """With transposes where some transpose is in use, and with scalars that commute."""
        facts = [*self.stated, *self._implied]
        graph, lifter = self._graph, self._lifter
        heads = {graph.head(entity) for entity in range(len(graph.entities))}
        if heads & {"Matrix.transpose", "Matrix.IsSymm", "Matrix.orthogonalGroup"}:
            facts += [replace(f, value=transpose(f.value), transposed=True) for f in facts]
        scalars = range(-len(lifter.scalars.atoms), 0)
        return facts + [
            Fact(add(word(other, scalar), word(scalar, other), -1), None)
            for scalar in scalars
            for other in range(scalar + 1, 2 * len(lifter.letters))
        ]

    def _assume(self, proof: str, kind: Predicate, terms: tuple[EntityId, ...]) -> None:
        graph, lifter = self._graph, self._lifter
        if kind is Predicate.ORTHOGONAL:
            matrix = lifter.lift(terms[0])
            proof = f"(Matrix.mem_orthogonalGroup_iff' _ _).1 {proof}"
            self._add_inverse_pair(proof, (None, transpose(matrix)), (terms[0], matrix), terms)
        elif kind in (Predicate.SYMMETRIC, Predicate.COMMUTE):
            proof += ".eq"
        elif kind is Predicate.EQUAL:
            for (product, one), reason in ((terms, proof), (terms[::-1], f"{proof}.symm")):
                if graph.numeral(one) == 1 and (factors := self._square_factors(product)):
                    first, second = ((factor, lifter.lift(factor)) for factor in factors)
                    self._add_inverse_pair(reason, first, second, terms)
        elif kind is Predicate.UNIT_DETERMINANT:
            self._unit(terms[0], proof)
        elif kind is Predicate.UNIT:
            self._unit(terms[0], f"(Matrix.isUnit_iff_isUnit_det _).1 {proof}")
        elif kind is Predicate.NONZERO_DETERMINANT and is_over_a_field(graph, terms[0]):
            self._unit(terms[0], f"Ne.isUnit {proof}")
        if value := residual(lifter, kind, terms):
            self.stated.append(Fact(value, proof, terms))

    def _square_factors(self, term: EntityId) -> tuple[EntityId, ...]:
        graph = self._graph
        factors = graph.arguments(term) if graph.head(term) == "HMul.hMul" else ()
        return factors if all(graph.type_of(f) == graph.type_of(term) for f in factors) else ()

    def _add_inverse_pair(
        self,
        proof: str,
        left: tuple[EntityId | None, Sum],
        right: tuple[EntityId, Sum],
        terms: tuple[EntityId, ...],
    ) -> None:
        """`proof` says that the product of two square matrices is one."""
        proof = argument(proof)
        self._implied.append(Fact(_inverts(right[1], left[1]), f"mul_eq_one_comm.1 {proof}", terms))
        for (term, _), (_, value), side in ((left, right, "right"), (right, left, "left")):
            if term is not None:
                fact = Fact(value, f"Matrix.inv_eq_{side}_inv {proof}", terms)
                self._known_inverses.append((term, fact))

    def _unit(self, term: EntityId, proof: str) -> None:
        self._units[term] = argument(proof)
        matrix, inverse = self._lifter.lift(term), self._lifter.inverse(term)
        for facts, lemma, value in (
            (self.stated, "mul_nonsing_inv", _inverts(matrix, inverse)),
            (self._implied, "nonsing_inv_mul", _inverts(inverse, matrix)),
        ):
            facts.append(Fact(value, f"Matrix.{lemma} _ {argument(proof)}", (term,)))

    def _add_laws_of_inverse(self, term: EntityId) -> None:
        graph, lifter = self._graph, self._lifter
        head, operands = graph.head(term), graph.arguments(term)
        laws = [fact for known, fact in self._known_inverses if known == term]
        if self._square_factors(term):
            value = multiply(lifter.inverse(operands[1]), lifter.inverse(operands[0]))
            proof = f"Matrix.mul_inv_rev {' '.join(map(lifter.operand, operands))}"
            laws.append(Fact(value, proof, (term,)))
        elif head == "Matrix.transpose":
            proof = f"(Matrix.transpose_nonsing_inv {lifter.operand(operands[0])}).symm"
            laws.append(Fact(transpose(lifter.inverse(operands[0])), proof, (term,)))
        elif head == "Inv.inv" and operands[0] in self._units:
            proof = f"Matrix.nonsing_inv_nonsing_inv _ {self._units[operands[0]]}"
            laws.append(Fact(lifter.lift(operands[0]), proof, (term,)))
        letter = lifter.inverse(term)
        self._implied += [replace(law, value=add(letter, law.value, -1)) for law in laws]
