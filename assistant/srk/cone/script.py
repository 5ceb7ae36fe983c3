"""A refutation as Lean steps.

With Mathlib, `linear_combination` only has to run `ring` on it. Without, on `Int` and `Rat`, each
product is stated and `grind` adds them up.
"""

from fractions import Fraction

from assistant.algebra.cone.certificate import Certificate, Fact, Term, solved_for
from assistant.algebra.polynomial import ONE, Polynomial, content, product
from assistant.algebra.printing import bullet
from assistant.srk.cone.lifting import ConeLifter
from assistant.srk.cone.strategy import Cases, Proof
from assistant.srk.steps import chained, linear_combination
from lean_bridge.text.brackets import argument, is_parenthesised, outside_brackets


def written(proof: Proof, lifter: ConeLifter, negation: Fact | None) -> list[str]:
    """`negation` is that of the goal, if that is an inequality."""
    if isinstance(proof, Cases):
        branches = (written(branch, lifter, negation) for branch in proof.branches)
        return [proof.tactic, *(line for branch in branches for line in bullet(branch))]
    script = _Script(lifter)
    return (script.with_mathlib if lifter.query.has_mathlib else script.in_core)(proof, negation)


def hints(
    refutation: Certificate, lifter: ConeLifter, negation: Fact | None
) -> tuple[list[str], list[str]]:
    """The steps to take first, and the facts and products from which `linarith` then finds it."""
    script = _Script(lifter)
    terms = (term for term in refutation if term.factors != (negation,) or term.base != ONE)
    listed = [script.hint(term) for term in terms if term.factors or term.base != ONE]
    return script.steps, list(dict.fromkeys(listed))


class _Script:
    """The steps that close one goal. A fact gets its `have` when it is first used."""

    def __init__(self, lifter: ConeLifter) -> None:
        self._lifter, self._name = lifter, lifter.name
        self.steps: list[str] = []
        self._proofs: dict[Fact, str] = {}
        self._visible: set[Fact] = set()

    def with_mathlib(self, refutation: Certificate, negation: Fact | None) -> list[str]:
        direct = solved_for(negation, refutation) if negation else None
        if direct is not None and (self._lifter.is_field or _content(direct).denominator == 1):
            last = self._tactic(direct)
            if negation not in self._proofs:
                return [*self.steps, last]
        scale = 1 / _content(refutation)
        last = self._tactic(tuple(term.times(scale) for term in refutation))
        opening = ["exfalso"] if negation else []
        if negation in self._proofs:
            lemma = "le_of_not_gt" if negation.strict else "lt_of_not_ge"
            opening = [f"refine {lemma} fun {self._proofs[negation]} => ?_"]
        return [*opening, *self.steps, f"apply lt_irrefl (0 : {self._lifter.ring_name})", last]

    def hint(self, term: Term) -> str:
        if len(term.factors) == 1 and term.base == ONE:
            return unwrapped(self._proof(term.factors[0]))
        proofs = [self._against_zero(fact, term.strict) for fact in term.factors]
        return self._product(term, proofs, "sq_nonneg")

    def in_core(self, refutation: Certificate, negation: Fact | None) -> list[str]:
        ring, square, steps = self._lifter.ring_name, self._lifter.fresh("sq"), []
        if any(term.base != ONE for term in refutation):
            proof = f"have := @{ring}.mul_nonneg t t; have := @{ring}.mul_nonneg (-t) (-t); grind"
            steps.append(f"have {square} (t : {ring}) : 0 ≤ t * t := by {proof}")
        for term in refutation:
            if term.is_ideal and term.weight.degree:
                weight, proof = term.weight.text(self._name), self._proof(term.factors[0])
                steps.append(f"have := congrArg (({weight}) * ·) {proof}")
            elif len(term.factors) > 1 or term.base != ONE:
                proofs = [self._in_core_form(fact, term.strict) for fact in term.factors]
                steps.append(f"have := {self._product(term, proofs, square)}")
        if negation in self._proofs:
            lemma = "not_lt" if negation.strict else "not_le"
            steps.insert(0, f"refine {ring}.{lemma}.1 fun {self._proofs[negation]} => ?_")
        return [*steps, "grind"]

    def _in_core_form(self, fact: Fact, strict: bool) -> str:
        proof = self._proof(fact)
        if not fact.from_zero:
            proof = f"(show 0 {fact.sign} {fact.poly.text(self._name)} by grind)"
        return f"{self._lifter.prefix}le_of_lt {proof}" if fact.strict and not strict else proof

    def _product(self, term: Term, proofs: list[str], square: str) -> str:
        """`proofs` are of the factors' signs, and `square` says that no square is negative."""
        if term.base != ONE:
            proofs = [*proofs, f"{square} {argument(term.base.text(self._name))}"]
        return chained(self._lifter.prefix + ("mul_pos" if term.strict else "mul_nonneg"), proofs)

    def _proof(self, fact: Fact) -> str:
        """A term that can be an argument."""
        if fact not in self._proofs:
            parts = [part if isinstance(part, str) else self._proof(part) for part in fact.proof]
            proof = "".join(parts) or f"by {self._justification(fact)}"
            stated = fact.claim or not fact.proof
            self._proofs[fact] = self._have(fact, proof) if stated else argument(proof)
        return self._proofs[fact]

    def _justification(self, fact: Fact) -> str:
        """`positivity` sees a sum of products of signs, if it is not written as a difference."""
        claim = self._claim(fact)
        signs = [factor for term in fact.terms for factor in term.factors]
        plain = all(term.base == ONE for term in fact.terms) and all(s.is_sign for s in signs)
        if plain and claim.startswith(("0 ", "(0 :")) and not set("-/⁻") & set(claim):
            for sign in signs:
                self._show(sign)
            return "positivity"
        return self._tactic(fact.terms)

    def _claim(self, fact: Fact) -> str:
        if fact.claim:
            return fact.claim
        left, right = (side.text(self._name) for side in fact.sides or (Polynomial(), fact.poly))
        if not fact.poly.degree:
            left = f"({left} : {self._lifter.ring_name})"
        return f"{left} {fact.sign} {right}"

    def _have(self, fact: Fact, proof: str) -> str:
        name = self._lifter.fresh("h")
        self.steps.append(f"have {name} : {self._claim(fact)} := {proof}")
        return name

    def _show(self, fact: Fact) -> None:
        """Puts a sign in the context, where `positivity` looks for it."""
        if fact not in self._visible:
            self._visible.add(fact)
            proof = self._proof(fact)
            if not fact.from_zero:
                self._have(fact, f"by linear_combination {proof}")
            elif set(proof) & set(".("):
                self._proofs[fact] = self._have(fact, proof)

    def _tactic(self, terms: Certificate) -> str:
        """A constant is left out, since `linear_combination` allows a spare one."""
        parts = [self._split(term) for term in terms if term.factors or term.base != ONE]
        return linear_combination(parts, self._name)

    def _split(self, term: Term) -> tuple[Polynomial, str]:
        """A coefficient that `positivity` can judge, and a proof for the rest of the term."""
        signs = [fact for fact in term.factors if fact.is_sign]
        rest = [fact for fact in term.factors if not fact.is_sign]
        if not rest and term.base == ONE:
            rest.append(signs.pop())
        for sign in signs:
            self._show(sign)
        weight = term.weight * product(fact.poly for fact in signs)
        if len(rest) == 1 and term.base == ONE:
            return weight, self._proof(rest[0])
        proofs = [self._against_zero(fact, term.strict) for fact in rest]
        return weight, self._product(term, proofs, "sq_nonneg")

    def _against_zero(self, fact: Fact, strict: bool) -> str:
        proof = self._proof(fact) + (".le" if fact.strict and not strict else "")
        return proof if fact.from_zero else f"{'sub_pos' if strict else 'sub_nonneg'}.2 {proof}"


def unwrapped(proof: str) -> str:
    """Without parentheses around it all, unless they give it a type."""
    inner = proof[1:-1]
    is_wrapped = is_parenthesised(proof) and " : " not in outside_brackets(inner)
    return inner if is_wrapped else proof


def _content(terms: Certificate) -> Fraction:
    return content(*(term.weight for term in terms))
