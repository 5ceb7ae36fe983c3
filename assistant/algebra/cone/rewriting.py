"""Normal forms modulo equations, by a truncated Buchberger completion that keeps its cofactors.

A monomial is one integer with a field for each exponent, so that multiplying is adding, and the
order of integers is the lexicographic order.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from assistant.algebra.cone.certificate import Fact, Term
from assistant.algebra.polynomial import Poll, Polynomial, Rational, monomial, rational

MAX_NEW_RULES = 16
MAX_RULE_TERMS = 40
_BITS = 10  # The top one is a guard, which shows whether a subtraction has borrowed.

Packed = dict[int, Rational]


class _Rule(NamedTuple):
    lead: int
    tail: Packed  # what the lead equals
    origin: dict[Fact, Packed]  # `lead - tail`, as multiples of the given equations


class Rewriter:
    def __init__(self, unknowns: Sequence[int], equations: Iterable[Fact], poll: Poll) -> None:
        """Later `unknowns` are rewritten to earlier ones."""
        self._unknowns, self._poll = unknowns, poll
        self._codes = {unknown: 1 << _BITS * place for place, unknown in enumerate(unknowns)}
        self._guards = sum(self._codes.values()) << _BITS - 1
        self._rules: list[_Rule] = []
        self._forms: dict[int, dict[int, float]] = {}
        packed = [(self.pack(fact.poly), fact) for fact in equations if fact.poly]
        for poly, fact in sorted(
            packed, key=lambda pair: (self.degree(max(pair[0])), max(pair[0]))
        ):
            self._add(poly, {fact: {0: rational(Fraction(1))}})
        most = len(self._rules) + MAX_NEW_RULES
        for count, rule in enumerate(self._rules):  # It grows.
            for earlier in self._rules[:count]:
                if len(self._rules) < most:
                    self._add_overlap(earlier, rule)

    def pack(self, poly: Polynomial) -> Packed:
        return {sum(map(self._codes.__getitem__, m)): rational(c) for m, c in poly.terms.items()}

    def unpack(self, poly: Packed) -> Polynomial:
        terms = ((monomial(self._exponents(m), self._unknowns), c) for m, c in poly.items())
        return Polynomial((tuple(sorted(m)), c) for m, c in terms if c)

    def degree(self, code: int) -> int:
        return code % ((1 << _BITS) - 1)

    def reduce(self, poly: Packed) -> tuple[Packed, dict[Fact, Packed]]:
        """The normal form, and the multiples of the equations that were taken away."""
        rest, form = dict(poly), Packed()
        origin: dict[Fact, Packed] = defaultdict(dict)
        while rest:
            self._poll()
            coefficient = rest.pop(code := max(rest))
            if coefficient and (rule := self._rule_for(code)):
                _add_multiple(rest, coefficient, code - rule.lead, rule.tail)
                for fact, cofactor in rule.origin.items():
                    _add_multiple(origin[fact], coefficient, code - rule.lead, cofactor)
            elif coefficient:
                form[code] = coefficient
        return form, origin

    def combination(self, poly: Polynomial) -> list[Term] | None:
        """Multiples of the equations that add up to the polynomial, if rewriting finds any."""
        form, origin = self.reduce(self.pack(poly))
        terms = [Term(self.unpack(cofactor), (fact,)) for fact, cofactor in origin.items()]
        return None if form else [term for term in terms if term.weight]

    def in_floats(self, poly: dict[int, float]) -> dict[int, float]:
        """The normal form that `reduce` gives, quickly and roughly."""
        if not self._rules:
            return poly
        total: dict[int, float] = defaultdict(float)
        for code, coefficient in poly.items():
            for other, c in self._form(code).items():
                total[other] += coefficient * c
        noise = 1e-13 * max(map(abs, poly.values()), default=0)
        return {code: c for code, c in total.items() if abs(c) > noise}

    def _form(self, code: int) -> dict[int, float]:
        if (form := self._forms.get(code)) is None:
            if rule := self._rule_for(code):
                self._poll()
                form = self.in_floats(
                    {code - rule.lead + m: float(c) for m, c in rule.tail.items()}
                )
            form = self._forms[code] = {code: 1.0} if form is None else form
        return form

    def _rule_for(self, code: int) -> _Rule | None:
        guards = self._guards
        return next((r for r in self._rules if (code | guards) - r.lead & guards == guards), None)

    def _exponents(self, code: int) -> list[int]:
        return [code >> _BITS * place & (1 << _BITS) - 1 for place in range(len(self._unknowns))]

    def _add(self, poly: Packed, origin: dict[Fact, Packed], most: float = float("inf")) -> None:
        form, used = self.reduce(poly)
        if not form or len(form) > most:
            return
        scale = 1 / form.pop(lead := max(form))
        total: dict[Fact, Packed] = defaultdict(dict)
        for sign, parts in ((scale, origin), (-scale, used)):
            for fact, cofactor in parts.items():
                _add_multiple(total[fact], sign, 0, cofactor)
        if sum(map(len, total.values())) <= 2 * most:
            self._rules.append(_Rule(lead, {m: -c * scale for m, c in form.items()}, total))

    def _add_overlap(self, a: _Rule, b: _Rule) -> None:
        powers = map(max, self._exponents(a.lead), self._exponents(b.lead))
        common = sum(power << _BITS * place for place, power in enumerate(powers))
        if common != a.lead + b.lead:
            poly: Packed = {}
            origin: dict[Fact, Packed] = defaultdict(dict)
            for sign, rule in ((1, a), (-1, b)):
                _add_multiple(poly, -sign, common - rule.lead, rule.tail)
                for fact, cofactor in rule.origin.items():
                    _add_multiple(origin[fact], sign, common - rule.lead, cofactor)
            self._add(poly, origin, MAX_RULE_TERMS)


def _add_multiple(total: Packed, scale: Rational, shift: int, poly: Packed) -> None:
    for code, coefficient in poly.items():
        total[code + shift] = total.get(code + shift, 0) + scale * coefficient
