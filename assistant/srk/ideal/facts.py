"""What a goal's context says is zero and what it says is not, each with its proof."""

from dataclasses import dataclass
from fractions import Fraction

from assistant.algebra.expression import Op, Relation, assumptions, carrier, relation, view
from assistant.algebra.polynomial import Polynomial
from assistant.srk.engine import Query
from assistant.srk.ideal.inverses import InverseLifter
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

_KEEPS_NONZERO = {Op.MUL: "mul_ne_zero", Op.DIV: "div_ne_zero", Op.POW: "pow_ne_zero _"}


@dataclass(frozen=True)
class Fact:
    polynomial: Polynomial
    proof: str
    radicand: EntityId | None = None  # the proof still wants to be told that this is not negative
    term: EntityId | None = None  # the proof says, word for word, that this is not zero


class Facts:
    """The hypotheses about one ring, and the equations that its special atoms obey."""

    def __init__(self, query: Query, ring: EntityId, extra: list[tuple[str, Relation]]) -> None:
        self.lifter = InverseLifter(query)
        self.zero: list[Fact] = []
        self.nonzero: list[Fact] = []
        self._query = query
        self._signs: dict[int, tuple[str, bool]] = {}  # of unknowns: a proof, and if it is strict
        graph = query.graph
        stated = [(proof, relation(graph, statement)) for proof, statement in assumptions(graph)]
        for proof, found in [*stated, *extra]:
            if found and graph.type_of(found.left) == ring:
                self._add(proof, found)

    def _add(self, proof: str, found: Relation) -> None:
        symbol, left, right = found
        graph = self._query.graph
        if symbol in "<≤":
            left, right = right, left
        gap = self.lifter.gap(left, right)
        against_zero = graph.numeral(right) == 0
        if gap.value is not None:
            return
        if symbol == "=":
            self.zero.append(Fact(gap, proof))
        elif symbol != "≤":
            differs = proof if symbol == "≠" else f"ne_of_gt {proof}"
            if against_zero:
                self.nonzero.append(Fact(gap, differs, term=left))
            else:
                self.nonzero.append(Fact(gap, f"sub_ne_zero.mpr {argument(differs)}"))
        if symbol in "<≤" and against_zero and left in self._opaque():
            (unknown,) = gap.unknowns
            self._signs[unknown] = (proof, symbol == "<")

    def add_identities(self) -> None:
        """To be called once the target is lifted."""
        graph, lifter = self._query.graph, self.lifter
        one = Polynomial.constant(1)
        for unknown, atom in enumerate(lifter.atoms):  # The list grows as radicands are lifted.
            if unknown in lifter.inverted:
                continue
            square, inner = Polynomial.unknown(unknown) ** 2, graph.arguments(atom)
            match graph.head(atom):
                case "Complex.I":
                    self._add_identity(square + one, "Complex.I_sq")
                case "Real.sqrt":
                    gap = square - lifter.lift(inner[0]).numerator
                    self._add_identity(gap, "Real.sq_sqrt", radicand=inner[0])
                case "abs":
                    gap = square - lifter.lift(inner[0]).numerator ** 2
                    self._add_identity(gap, "sq_abs", inner[0])
                case "Real.sin":
                    for other in lifter.atoms:
                        if graph.head(other) == "Real.cos" and graph.arguments(other) == inner:
                            gap = square + lifter.lift(other).numerator ** 2 - one
                            self._add_identity(gap, "Real.sin_sq_add_cos_sq", inner[0])

    def _add_identity(
        self, gap: Polynomial, lemma: str, *terms: EntityId, radicand: EntityId | None = None
    ) -> None:
        if known := self._query.vocabulary.constant(lemma):
            words = [known.spelling, *(argument(self._query.spell(term)) for term in terms)]
            self.zero.append(Fact(gap, " ".join(words), radicand))

    def why_nonzero(self, term: EntityId) -> str | None:
        polynomial = self.lifter.lift(term).numerator
        if (value := polynomial.value) is not None:
            return "by norm_num" if value else None
        monomial, coefficient = next(iter(polynomial.terms.items()))
        for fact in self.nonzero:
            ratio = fact.polynomial.terms.get(monomial, Fraction()) / coefficient
            if fact.term == term:
                return fact.proof
            if polynomial * ratio == fact.polynomial:
                weight = "" if ratio == 1 else f"({ratio}) * "
                return f"fun zero => {fact.proof} (by linear_combination {weight}zero)"
        if reason := self.why_positive(term, strict=True):
            return reason
        op, operands = view(self._query.graph, term)
        if op in _KEEPS_NONZERO and term not in self._opaque():
            reasons = [self.why_nonzero(part) for part in operands[: 1 if op is Op.POW else 2]]
            if all(reasons):
                return " ".join([_KEEPS_NONZERO[op], *(argument(r) for r in reasons if r)])
        return None

    def _opaque(self) -> set[EntityId]:
        lifter = self.lifter
        return {atom for unknown, atom in enumerate(lifter.atoms) if unknown not in lifter.inverted}

    def why_positive(self, term: EntityId, strict: bool) -> str | None:
        """A call of `positivity`, if the term is a sum of products of evident sign."""
        graph, lifter = self._query.graph, self.lifter
        polynomial = lifter.lift(term).numerator
        signs = {u: is_strict for u, (_, is_strict) in self._signs.items()}
        for unknown in polynomial.unknowns:
            atom = lifter.atoms[unknown]
            if unknown in lifter.inverted:
                if self.why_positive(atom, strict=True):
                    signs[unknown] = True
            elif graph.head(atom) == "Real.sqrt":
                signs[unknown] = bool(self.why_positive(graph.arguments(atom)[0], strict=True))
            elif (
                view(graph, atom)[0] is Op.CAST
                and carrier(graph, graph.arguments(atom)[0]) == "Nat"
            ):
                signs.setdefault(unknown, False)
        evident = all(
            coefficient > 0 and all(u in signs or monomial.count(u) % 2 == 0 for u in monomial)
            for monomial, coefficient in polynomial.terms.items()
        )
        if not evident or carrier(graph, term) not in ("Rat", "Real"):
            return None
        if strict and not any(all(map(signs.get, m)) for m in polynomial.terms):
            return None
        # `positivity` does not look inside conjunctions.
        inside = set(graph.visible(term))
        hidden = [p for u, (p, _) in self._signs.items() if "." in p and lifter.atoms[u] in inside]
        return "by " + "".join(f"have := {proof}; " for proof in hidden) + "positivity"
