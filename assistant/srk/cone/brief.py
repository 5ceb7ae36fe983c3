"""A certificate as a person would write it: `field_simp`, and `nlinarith` with a few squares.

`nlinarith` multiplies its facts in pairs, so it needs only half of each product. It may still fail
or be slow, and then the exact script is used.
"""

import re
from collections import Counter
from collections.abc import Iterator

from assistant.algebra.cone.certificate import Certificate, Fact, Sign, Term
from assistant.algebra.expression import Op, assumptions, relation, view
from assistant.algebra.polynomial import ONE, Polynomial
from assistant.srk.cone.atoms import Atoms
from assistant.srk.cone.lifting import ConeLifter
from assistant.srk.steps import chained
from lean_bridge.hypergraph.graph import EntityId
from lean_bridge.text.brackets import argument

MAX_HINTS = 14


def brief_scripts(
    refutation: Certificate, lifter: ConeLifter, atoms: Atoms, negation: Fact
) -> Iterator[list[str]]:
    """The shortest first."""
    hints = _Hints(lifter, atoms, negation)
    for term in refutation:
        hints.add(term)
    if hints.is_possible:
        hints.add_roots()
    if not hints.is_possible or len(hints.squares) + len(hints.products) > MAX_HINTS:
        return
    opening = hints.opening()
    for listed in dict.fromkeys(
        [(*hints.facts, *hints.squares, *hints.products), (*hints.facts, *hints.wholes)]
    ):
        is_linear = listed == (*hints.facts, *hints.wholes) and hints.is_linear
        tactic = "linarith" if is_linear else "nlinarith"
        if is_linear or listed != (*hints.facts, *hints.wholes) or not hints.products:
            yield [*opening, f"{tactic} [{', '.join(listed)}]" if listed else tactic]


class _Hints:
    def __init__(self, lifter: ConeLifter, atoms: Atoms, negation: Fact) -> None:
        self._lifter, self._atoms, self._negation = lifter, atoms, negation
        self.squares: dict[str, None] = {}
        self.products: dict[str, None] = {}
        self.wholes: dict[str, None] = {}  # each term in full, for `linarith`
        self.facts: dict[str, None] = {}  # about roots, and multiples of equations
        self.is_linear = True
        self._cleared: dict[str, None] = {}  # the hypotheses that have fractions in them
        self._seen: set[Fact] = set()
        self._radicands: dict[EntityId, None] = {}  # the roots that the certificate speaks of
        self._raising: list[str] = []
        said = relation(lifter.graph, lifter.graph.target)
        self._sides = [said.left, said.right] if said else []
        divisors = (atom.scale.poly for atom in atoms.reciprocals.values())
        signs = {fact.poly for fact in atoms.facts if fact.is_sign}
        self.is_possible = all(
            min(d.coefficients) > 0
            and all(Polynomial.unknown(u) in signs or d.terms.get(()) for u in d.unknowns)
            for d in divisors
        )

    def opening(self) -> list[str]:
        graph, steps = self._lifter.graph, list[str]()
        places = [*self._cleared, *["⊢"] * _has_fraction(self._lifter, graph.target)]
        if places or self._radicands:  # `positivity` does not look inside conjunctions.
            roots = Counter(proof.partition(".")[0] for proof, _ in assumptions(graph))
            steps += (f"have ⟨{', '.join('_' * k)}⟩ := {h}" for h, k in roots.items() if k > 1)
        steps += self._raising
        return steps + ["field_simp" + f" at {' '.join(places)}" * (places != ["⊢"])] * bool(places)

    def add_roots(self) -> None:
        """Raising both sides to a power does away with a root that is all of one side."""
        for atom in self._radicands:
            (op, (base, *_)), query = view(self._lifter.graph, atom), self._lifter.query
            radicand = query.spell(base)
            by = "positivity" if min(self._lifter.lift(base).coefficients) > 0 else "nlinarith"
            low, high = self._sides
            if self._raising and atom == high and op is Op.SQRT:
                self._raising = ["apply Real.le_sqrt_of_sq_le"]
            elif self._raising and atom in (low, high):
                unfold = "Real.sq_sqrt" if op is Op.SQRT else "← Real.rpow_mul_natCast"
                self._raising += [f"rw [{unfold} (by {by})]", *["norm_num"] * (op is Op.POW)]
            elif op is Op.SQRT:
                self.facts[f"Real.sq_sqrt (by {by} : 0 ≤ {radicand})"] = None
                signs = [] if self._raising else [f"Real.sqrt_nonneg {argument(radicand)}"]
                self.facts |= dict.fromkeys(signs)
                self.is_linear = False
            else:
                self.is_possible = False

    def add(self, term: Term) -> None:
        """A term of the refutation itself."""
        self._unpack(term)
        if term.is_ideal:
            return
        self.is_possible &= term.base.unknowns.isdisjoint(self._lifter.divisors)
        stated = [self._stated(fact) for fact in term.factors]
        proofs = [self._proof(fact) for fact in stated if fact is not self._negation]
        square = [f"sq_nonneg {argument(term.base.text(self._name))}"] * (term.base != ONE)
        is_multiplied = len(proofs) < len(stated)
        self.is_linear &= not is_multiplied or len(stated) + len(square) == 1
        self.squares |= dict.fromkeys(square)
        kept = proofs if square or is_multiplied else proofs[1:]
        if square and is_multiplied and proofs:
            self.products[_product(kept, square)] = None
        elif len(kept) > 1:
            self.products[_product(kept, [])] = None
        if len(proofs) + len(square) > 1 or square:
            self.wholes[_product(proofs, square)] = None

    def _name(self, unknown: int) -> str:
        name = self._lifter.name(unknown)
        return (
            name[1:-1]
            if name.startswith("(√")
            and self._lifter.graph.head(self._lifter.atoms[unknown]) == "Real.sqrt"
            else name
        )

    def _unpack(self, term: Term) -> None:
        """Notes what the derived facts in a term rest on."""
        for fact in term.factors:
            if (
                fact.sign is Sign.ZERO
                and fact.proof
                and term.weight.degree
                and self._is_given(fact)
            ):
                factor = term.weight.primitive.factored_text(self._lifter.name).lstrip("-")
                self.is_possible &= term.weight.unknowns.isdisjoint(self._lifter.divisors)
                self.facts[f"congrArg ({factor} * ·) {fact.proof[0]}"] = None
            if fact not in self._seen:
                self._seen.add(fact)
                self._unpack_fact(fact)

    def _unpack_fact(self, fact: Fact) -> None:
        lifter = self._lifter
        for unknown in fact.poly.unknowns & self._atoms.roots.keys():
            self._radicands[lifter.atoms[unknown]] = None
            self.is_possible &= view(lifter.graph, lifter.atoms[unknown])[0] is not Op.ABS
        if any(isinstance(part, Fact) and part.sides for part in fact.proof):
            self._raise(fact)
        if self._is_given(fact) and not fact.poly.unknowns.isdisjoint(lifter.divisors):
            self._cleared[str(fact.proof[0])] = None
            self.is_possible &= str(fact.proof[0]).isidentifier()
        for term in fact.terms:
            self.is_possible &= term.base == ONE
            self._unpack(term)
        for part in fact.proof:
            if isinstance(part, Fact):
                self._unpack(Term(ONE, (part,)))

    def _raise(self, fact: Fact) -> None:
        """`fact` is the negated goal, with both sides raised to a power."""
        gap = next(part for part in fact.proof if isinstance(part, Fact) and part.sides)
        low, high = map(self._lifter.lift, self._sides)
        if gap.sides == (high, low) and self._negation.strict:
            order = re.findall(r"\d+", str(fact.proof[-1]))[0]
            lemma = f"le_of_pow_le_pow_left₀ (n := {order}) (by decide) (by positivity)"
            self._raising = [f"apply {lemma}"]

    def _is_given(self, fact: Fact) -> bool:
        is_plain = len(fact.proof) == 1 and not fact.claim and " " not in str(fact.proof[0])
        return is_plain and fact is not self._negation

    def _stated(self, fact: Fact) -> Fact:
        """The inequality that a fact is a cleared, a raised or a homogeneous form of."""
        parts = [p for p in fact.proof if isinstance(p, Fact) and p.sides]
        parts += (term.factors[-1] for term in fact.terms if term.factors and not term.is_ideal)
        return self._stated(parts[0]) if len(parts) == 1 else fact

    def _proof(self, fact: Fact) -> tuple[str, bool]:
        """That it is not negative, or else positive."""
        if not self._is_given(fact):
            if fact.is_sign and fact.poly.unknowns <= self._atoms.roots.keys():
                (radicand, *_) = self._lifter.graph.arguments(
                    self._lifter.atoms[min(fact.poly.unknowns)]
                )
                return f"Real.sqrt_nonneg {self._lifter.query.argument(radicand)}", False
            return f"(by positivity : 0 ≤ {fact.poly.text(self._lifter.name)})", False
        proof = str(fact.proof[0])
        gap = f"{'sub_pos' if fact.strict else 'sub_nonneg'}.2 {proof}"
        return proof if fact.from_zero else gap, fact.strict


def _product(proofs: list[tuple[str, bool]], square: list[str]) -> str:
    if not square and all(is_strict for _, is_strict in proofs):
        return chained("mul_pos", sorted(proof for proof, _ in proofs))
    weak = [f"{argument(proof)}.le" if is_strict else proof for proof, is_strict in proofs]
    return chained("mul_nonneg", weak + square)


def _has_fraction(lifter: ConeLifter, statement: EntityId) -> bool:
    sides = lifter.graph.arguments(statement)
    return any(not lifter.lift(side).unknowns.isdisjoint(lifter.divisors) for side in sides)
