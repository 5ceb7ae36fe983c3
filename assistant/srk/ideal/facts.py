"""What a goal's context says is zero and what it says is not, each with its proof."""

from typing import NamedTuple

from assistant.algebra.expression import Op, carrier, view
from assistant.algebra.polynomial import Polynomial
from assistant.srk.engine import Query
from assistant.srk.lift import FractionLifter, Proved
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

_KEEPS_NONZERO = {Op.MUL: "mul_ne_zero", Op.DIV: "div_ne_zero", Op.POW: "pow_ne_zero _"}


class Equation(NamedTuple):
    gap: Polynomial
    proof: str
    radicand: EntityId | None = None  # the proof still wants to be told that this is not negative


class Facts(FractionLifter):
    """The hypotheses about one ring, and the equations that its special atoms obey."""

    def __init__(self, query: Query, ring: EntityId, assumed: list[Proved]) -> None:
        super().__init__(query)
        known = [h for h in self.hypotheses(ring, assumed) if h.gap.degree]
        self.zero = [Equation(h.gap, h.proof) for h in known if h.symbol == "="]
        self.nonzero = [h for h in known if h.symbol in "≠<"]
        bounds = {h.right: h for h in known if h.symbol in "<≤" and h.against_zero}
        self._signs = {u: bounds[atom] for u, atom in self._opaque().items() if atom in bounds}

    def add_identities(self) -> None:
        """To be called once the target is lifted."""
        graph = self.graph
        for unknown, atom in enumerate(self.atoms):  # The list grows as radicands are lifted.
            if unknown in self.divisors:
                continue
            square = Polynomial.unknown(unknown) ** 2
            match graph.head(atom), graph.arguments(atom):
                case "Complex.I", ():
                    self._add_identity(square + 1, "Complex.I_sq")
                case "Real.sqrt", (inner,):
                    self._add_identity(square - self.lift(inner), "Real.sq_sqrt", radicand=inner)
                case "abs", (inner,):
                    self._add_identity(square - self.lift(inner) ** 2, "sq_abs", inner)
                case "Real.sin", (inner,):
                    for other in self._opaque().values():
                        if graph.head(other) == "Real.cos" and graph.arguments(other) == (inner,):
                            gap = square + self.lift(other) ** 2 - 1
                            self._add_identity(gap, "Real.sin_sq_add_cos_sq", inner)

    def _add_identity(
        self, gap: Polynomial, lemma: str, *terms: EntityId, radicand: EntityId | None = None
    ) -> None:
        if known := self.query.vocabulary.constant(lemma):
            proof = " ".join([known.spelling, *map(self.query.argument, terms)])
            self.zero.append(Equation(gap, proof, radicand))

    def why_nonzero(self, term: EntityId) -> str | None:
        polynomial = self.lift(term)
        if not polynomial.degree:
            return "by norm_num" if polynomial else None
        for fact in self.nonzero:
            ratio = fact.gap.leading / polynomial.leading
            if fact.against_zero and term in (fact.left, fact.right):
                return fact.nonzero
            if polynomial * ratio == fact.gap:
                weight = "" if ratio == 1 else f"({ratio}) * "
                return f"fun zero => {fact.nonzero} (by linear_combination {weight}zero)"
        if reason := self.why_positive(term, strict=True):
            return reason
        op, operands = view(self.graph, term)
        if op in _KEEPS_NONZERO and term not in self._opaque().values():
            reasons = [self.why_nonzero(part) for part in operands[: 1 if op is Op.POW else 2]]
            if all(reasons):
                return " ".join([_KEEPS_NONZERO[op], *(argument(r) for r in reasons if r)])
        return None

    def _opaque(self) -> dict[int, EntityId]:
        return {u: atom for u, atom in enumerate(self.atoms) if u not in self.divisors}

    def why_positive(self, term: EntityId, strict: bool) -> str | None:
        """A call of `positivity`, if the term is a sum of products of evident sign."""
        graph, polynomial = self.graph, self.lift(term)
        signs = {u: bound.symbol == "<" for u, bound in self._signs.items()}  # if they are strict
        for unknown in polynomial.unknowns:
            op, operands = view(graph, self.atoms[unknown])
            if unknown in self.divisors:
                if self.why_positive(self.atoms[unknown], strict=True):
                    signs[unknown] = True
            elif op is Op.SQRT:
                signs[unknown] = bool(self.why_positive(operands[0], strict=True))
            elif op is Op.CAST and carrier(graph, operands[0]) == "Nat":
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
        hidden = [h.proof for h in self._signs.values() if "." in h.proof and h.right in inside]
        return "by " + "".join(f"have := {proof}; " for proof in hidden) + "positivity"
