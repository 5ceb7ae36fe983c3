"""What Mathlib knows of the atoms: reciprocals, roots, absolute values, minima and maxima."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from assistant.algebra.cone.certificate import Fact, Problem, Sign
from assistant.algebra.cone.solver import side_fact
from assistant.algebra.expression import Op, carrier, constant, view
from assistant.algebra.polynomial import ONE, Polynomial
from assistant.srk.cone.lifting import MAX_ATOMS, ConeLifter
from assistant.srk.lift import Hypothesis
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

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


class Atoms:
    """`facts` are the known ones, and those that the atoms add."""

    def __init__(self, lifter: ConeLifter, known: Problem, nonzero: list[Hypothesis]) -> None:
        self.facts = list(known.others)
        self.reciprocals: dict[int, Reciprocal] = {}
        self.roots: dict[int, Root] = {}
        self.splits: dict[int, Split] = {}
        self._query, self._lifter, self._known = lifter.query, lifter, known
        self._seen: set[int] = set()
        self._nonzero = {h.gap: argument(h.nonzero) for h in nonzero}
        if lifter.query.has_mathlib:
            self.facts += map(self._positive_square, self._nonzero)
            self._describe_all(range(len(lifter.atoms)))

    def _positive_square(self, poly: Polynomial) -> Fact:
        return Fact(poly**2, Sign.POSITIVE, (f"sq_pos_iff.2 {self._nonzero[poly]}",))

    def _describe_all(self, unknowns: Iterable[int]) -> None:
        for unknown in sorted(unknowns):
            if unknown not in self._seen and len(self._lifter.atoms) <= MAX_ATOMS:
                self._seen.add(unknown)
                self._describe(unknown)

    def _operand(self, entity: EntityId) -> Polynomial:
        """Inner atoms are described first, since the sign of the whole may rest on theirs."""
        poly = self._lifter.lift(entity)
        self._describe_all(poly.unknowns)
        return poly

    def _describe(self, unknown: int) -> None:
        graph, entity = self._query.graph, self._lifter.atoms[unknown]
        if unknown in self._lifter.divisors:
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
        self.facts.append(Fact(Polynomial.unknown(unknown), sign, proof, claim=claim))

    def _side(self, poly: Polynomial, text: str, *signs: Sign) -> Fact | None:
        known = replace(self._known, others=tuple(self.facts))
        ring = self._lifter.ring_name
        zero = "0" if poly.degree or text.endswith(f": {ring})") else f"(0 : {ring})"
        for sign in signs:
            for fact in self.facts:
                if fact.sign is sign and fact.poly == poly and fact.is_sign and fact.from_zero:
                    return fact
            if found := side_fact(known, poly, sign, f"{zero} {sign} {text}"):
                return found
        return None

    def _reciprocal(self, unknown: int) -> None:
        divisor = self._lifter.divisors[unknown]
        text = divisor.text(self._lifter.name)
        nonzero: tuple[str | Fact, ...]
        power = 1
        if scale := self._side(divisor, text, Sign.POSITIVE):
            nonzero = (scale, ".ne'")
            self._bound(unknown, Sign.POSITIVE, "inv_pos.2 ", scale)
        elif divisor in self._nonzero:
            nonzero, scale, power = (self._nonzero[divisor],), self._positive_square(divisor), 2
        elif scale := self._side(-divisor, f"-({text})", Sign.POSITIVE):
            nonzero = ("(neg_pos.1 ", scale, ").ne")
        else:
            return
        gap = ONE - divisor * Polynomial.unknown(unknown)
        equation = Fact(gap, Sign.ZERO, ("mul_inv_cancel₀ ", *nonzero))
        self.facts.append(equation)
        self.reciprocals[unknown] = Reciprocal(equation, scale, power)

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
            self._root(unknown, 2, radicand.poly, "Real.sq_sqrt ", *_weakened(radicand))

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
        proof = ("by rw [← Real.rpow_mul_natCast ", *_weakened(radicand), "]; norm_num")
        claim = f"{self._lifter.name(unknown)} ^ {order} = {right}"
        self._root(unknown, order, radicand.poly**top, *proof, claim=claim)

    def _root(
        self, unknown: int, order: int, power: Polynomial, *proof: str | Fact, claim: str = ""
    ) -> None:
        equation = Fact(power - Polynomial.unknown(unknown) ** order, Sign.ZERO, proof, claim=claim)
        self.facts.append(equation)
        self.roots[unknown] = Root(equation, order)

    def _absolute(self, unknown: int, inner: EntityId) -> None:
        poly, text = self._operand(inner), self._argument(inner)
        self._bound(unknown, Sign.NONNEGATIVE, "abs_nonneg _")
        self._root(unknown, 2, poly**2, f"sq_abs {text}")
        self._split(unknown, f"abs_cases {text}", (poly, -poly), poly)

    def _extremum(self, unknown: int, op: Op, left: EntityId, right: EntityId) -> None:
        a, b = self._operand(left), self._operand(right)
        lemma = f"{op.name.lower()}_cases {self._argument(left)} {self._argument(right)}"
        self._split(unknown, lemma, (a, b), a - b if op is Op.MAX else b - a)

    def _split(
        self, unknown: int, lemma: str, values: tuple[Polynomial, Polynomial], test: Polynomial
    ) -> None:
        """The atom has the first value where `0 ≤ test`, and the second elsewhere."""
        equal, bound = self._lifter.fresh("h"), self._lifter.fresh("h")
        first, second = (Fact(v - Polynomial.unknown(unknown), Sign.ZERO, (equal,)) for v in values)
        holds = Fact(test, Sign.NONNEGATIVE, (bound,), from_zero=False)
        cases = (first, holds), (second, replace(holds, poly=-test, sign=Sign.POSITIVE))
        pattern = f"⟨{equal}, {bound}⟩"
        self.splits[unknown] = Split(f"rcases {lemma} with {pattern} | {pattern}", cases)

    def _argument(self, entity: EntityId) -> str:
        text = self._query.spell(entity)
        if constant(self._query.graph, entity) is not None:
            return f"({text} : {self._lifter.ring_name})"
        return argument(text)


def _weakened(fact: Fact) -> tuple[str | Fact, ...]:
    return (fact, ".le") if fact.strict else (fact,)
