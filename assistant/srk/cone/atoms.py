"""What Mathlib knows of the atoms: reciprocals, roots, absolute values, minima and maxima."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from assistant.algebra.expression import Op, carrier, constant, view
from assistant.srk.cone import algebra
from assistant.srk.cone.algebra import MAX_ATOMS, UNKNOWNS, Poly
from assistant.srk.cone.facts import Fact, Problem, Sign
from assistant.srk.cone.lifting import ConeLifter
from assistant.srk.cone.solver import side_fact
from assistant.srk.engine import Query
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import is_atomic

MAX_ROOT_ORDER = 12


class Reciprocal(NamedTuple):
    equation: Fact
    scale: Fact  # a positive multiple of the divisor: itself, its negative or its square
    power: int  # how many times the divisor goes into `scale`


class Root(NamedTuple):
    equation: Fact
    order: int


class Split(NamedTuple):
    """A tactic that leaves a goal for each case."""

    tactic: str
    cases: tuple[tuple[Fact, ...], ...]


@dataclass
class Atoms:
    reciprocals: dict[int, Reciprocal] = field(default_factory=dict)
    roots: dict[int, Root] = field(default_factory=dict)
    splits: dict[int, Split] = field(default_factory=dict)


class AtomReader:
    def __init__(
        self, query: Query, lifter: ConeLifter, known: Problem, fresh: Callable[[], str]
    ) -> None:
        self.atoms = Atoms()
        self.facts = list(known.others)
        self._query, self._lifter, self._known, self._fresh = query, lifter, known, fresh
        self._seen: set[int] = set()

    def read(self) -> None:
        for poly, proof in self._lifter.disequalities:
            self.facts.append(Fact(poly**2, Sign.POSITIVE, (f"sq_pos_iff.2 {proof}",)))
        self._describe_all(*(UNKNOWNS[: len(self._lifter.atoms)]))

    def _describe_all(self, *polys: Poly) -> None:
        for unknown in sorted(set().union(*map(algebra.unknowns_of, polys))):
            if unknown not in self._seen and len(self._lifter.atoms) <= MAX_ATOMS:
                self._seen.add(unknown)
                self._describe(unknown)

    def _operand(self, entity: EntityId) -> Poly:
        """Inner atoms are described first, since the sign of the whole may rest on theirs."""
        poly = self._lifter.poly(entity)
        self._describe_all(poly)
        return poly

    def _describe(self, unknown: int) -> None:
        graph, entity = self._query.graph, self._lifter.atoms[unknown]
        if unknown in self._lifter.reciprocals:
            self._reciprocal(unknown)
            return
        match view(graph, entity):
            case Op.SQRT, (base,):
                self._square_root(unknown, base)
            case Op.POW, (base, exponent) if carrier(graph, exponent) == "Real":
                self._real_power(unknown, base, exponent)
            case Op.ABS, (inner,):
                self._absolute(unknown, inner)
            case ((Op.MIN | Op.MAX) as op, (left, right)):
                self._extremum(unknown, op, left, right)
            case Op.CAST, (inner,) if carrier(graph, inner) == "Nat":
                self._bound(unknown, Sign.NONNEGATIVE, "Nat.cast_nonneg _")
            case _ if graph.head(entity) == "Real.exp":
                self._bound(unknown, Sign.POSITIVE, "Real.exp_pos _")

    def _bound(self, unknown: int, sign: Sign, *proof: str | Fact) -> None:
        claim = f"0 {sign} {self._lifter.name(unknown)}"
        self.facts.append(Fact(UNKNOWNS[unknown], sign, proof, claim=claim))

    def _side(self, poly: Poly, text: str, *signs: Sign) -> Fact | None:
        known = replace(self._known, others=tuple(self.facts))
        domain = self._query.spell(self._lifter.domain)
        zero = "0" if algebra.degree(poly) or text.endswith(f": {domain})") else f"(0 : {domain})"
        for sign in signs:
            for fact in self.facts:
                if fact.sign is sign and fact.poly == poly and poly in UNKNOWNS and fact.from_zero:
                    return fact
            if found := side_fact(known, poly, sign, f"{zero} {sign} {text}"):
                return found
        return None

    def _reciprocal(self, unknown: int) -> None:
        lifted = self._lifter.reciprocals[unknown]
        divisor, text = algebra.from_lifted(lifted), lifted.text(self._lifter.name)
        nonzero: tuple[str | Fact, ...]
        power = 1
        if scale := self._side(divisor, text, Sign.POSITIVE):
            nonzero = ("(ne_of_gt ", scale, ")")
            self._bound(unknown, Sign.POSITIVE, "inv_pos.2 ", scale)
        elif proofs := [proof for poly, proof in self._lifter.disequalities if poly == divisor]:
            nonzero, power = (proofs[0],), 2
            scale = Fact(divisor**2, Sign.POSITIVE, ("sq_pos_iff.2 ", *nonzero))
        elif scale := self._side(-divisor, f"-({text})", Sign.POSITIVE):
            nonzero = ("(neg_pos.1 ", scale, ").ne")
        else:
            return
        equation = Fact(1 - divisor * UNKNOWNS[unknown], Sign.ZERO, ("mul_inv_cancel₀ ", *nonzero))
        self.facts.append(equation)
        self.atoms.reciprocals[unknown] = Reciprocal(equation, scale, power)

    def _radicand(self, base: EntityId) -> Fact | None:
        poly = self._operand(base)
        return self._side(poly, self._query.spell(base), Sign.POSITIVE, Sign.NONNEGATIVE)

    def _square_root(self, unknown: int, base: EntityId) -> None:
        radicand = self._radicand(base)
        if radicand and radicand.strict:
            self._bound(unknown, Sign.POSITIVE, "Real.sqrt_pos.2 ", radicand)
        else:
            self._bound(unknown, Sign.NONNEGATIVE, "Real.sqrt_nonneg _")
        if radicand:
            proof = ("Real.sq_sqrt ", *weakened(radicand))
            self._root(unknown, Fact(radicand.poly - UNKNOWNS[unknown] ** 2, Sign.ZERO, proof), 2)

    def _real_power(self, unknown: int, base: EntityId, exponent: EntityId) -> None:
        if (radicand := self._radicand(base)) is None:
            return
        lemma = "Real.rpow_pos_of_pos " if radicand.strict else "Real.rpow_nonneg "
        self._bound(unknown, radicand.sign, lemma, radicand, " _")
        value = constant(self._query.graph, exponent)
        if value is None or value <= 0 or max(value.as_integer_ratio()) > MAX_ROOT_ORDER:
            return
        top, order = value.as_integer_ratio()
        right = f"({self._query.spell(base)}) ^ {top}" if top > 1 else self._query.spell(base)
        equation = Fact(
            radicand.poly**top - UNKNOWNS[unknown] ** order,
            Sign.ZERO,
            ("by rw [← Real.rpow_mul_natCast ", *weakened(radicand), "]; norm_num"),
            claim=f"{self._lifter.name(unknown)} ^ {order} = {right}",
        )
        self._root(unknown, equation, order)

    def _root(self, unknown: int, equation: Fact, order: int) -> None:
        self.facts.append(equation)
        self.atoms.roots[unknown] = Root(equation, order)

    def _absolute(self, unknown: int, inner: EntityId) -> None:
        poly, atom, text = self._operand(inner), UNKNOWNS[unknown], self._argument(inner)
        self._bound(unknown, Sign.NONNEGATIVE, "abs_nonneg _")
        self._root(unknown, Fact(poly**2 - atom**2, Sign.ZERO, (f"sq_abs {text}",)), 2)
        self._split(unknown, f"abs_cases {text}", (poly, -poly), poly)

    def _extremum(self, unknown: int, op: Op, left: EntityId, right: EntityId) -> None:
        a, b = self._operand(left), self._operand(right)
        lemma = f"{op.name.lower()}_cases {self._argument(left)} {self._argument(right)}"
        self._split(unknown, lemma, (a, b), a - b if op is Op.MAX else b - a)

    def _split(self, unknown: int, lemma: str, values: tuple[Poly, Poly], test: Poly) -> None:
        """The atom has the first value where `0 ≤ test`, and the second elsewhere."""
        equal, bound = self._fresh(), self._fresh()
        conditions = ((test, Sign.NONNEGATIVE), (-test, Sign.POSITIVE))
        cases = tuple(
            (
                Fact(value - UNKNOWNS[unknown], Sign.ZERO, (equal,)),
                Fact(poly, sign, (bound,), from_zero=False),
            )
            for value, (poly, sign) in zip(values, conditions, strict=True)
        )
        pattern = f"⟨{equal}, {bound}⟩"
        self.atoms.splits[unknown] = Split(f"rcases {lemma} with {pattern} | {pattern}", cases)

    def _argument(self, entity: EntityId) -> str:
        text = self._query.spell(entity)
        if constant(self._query.graph, entity) is not None:
            return f"({text} : {self._query.spell(self._lifter.domain)})"
        return text if is_atomic(text) else f"({text})"


def weakened(fact: Fact) -> tuple[str | Fact, ...]:
    return (fact, ".le") if fact.strict else (fact,)
