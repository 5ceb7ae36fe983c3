"""Certificates as Mathlib tactics. `linear_combination` only has to run `ring` on them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from assistant.actions.goal import Namer
from assistant.srk.cone import algebra
from assistant.srk.cone.algebra import ONE, UNKNOWNS, ZERO, Poly
from assistant.srk.cone.facts import Certificate, Fact, Sign, Term, solved_for
from lean_bridge.text.brackets import argument


class Step(NamedTuple):
    """A tactic, or with a `proof`, the head of a `have`."""

    text: str
    proof: str = ""

    def line(self, followed: bool = False) -> str:
        """`followed` is for a line that goes on after `;`, which a bare `by` would swallow."""
        proof = f"({self.proof})" if followed and self.proof.startswith("by ") else self.proof
        return f"{self.text} := {proof}" if proof else self.text


@dataclass(frozen=True)
class Setting:
    """How a goal is spoken of in Lean."""

    domain: str
    is_field: bool
    name: Callable[[int], str]
    taken: frozenset[str]
    negation: Fact | None  # of the goal, if that is an inequality


def integer_weights(terms: Certificate) -> Certificate:
    """A refutation can be scaled at will."""
    weights = [c for term in terms for c in term.weight.coeffs()]
    scale = algebra.content(sum((c * UNKNOWNS[0] ** k for k, c in enumerate(weights)), ZERO))
    return tuple(term.times(1 / scale) for term in terms)


class Script:
    """The steps that close one goal. A fact gets its `have` when it is first used."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._steps: list[Step] = []
        self._fresh = Namer(set(setting.taken))
        self._proofs: dict[Fact, str] = {}
        self._visible: set[Fact] = set()

    def closing(self, refutation: Certificate) -> list[Step]:
        setting, negation = self._setting, self._setting.negation
        direct = solved_for(negation, refutation) if negation else None
        if direct is not None and (setting.is_field or _integral(direct)):
            last = self._tactic(direct)
            if negation not in self._proofs:
                return [*self._steps, Step(last)]
        last = self._tactic(integer_weights(refutation))
        opening = []
        if negation in self._proofs:
            lemma = "le_of_not_gt" if negation.strict else "lt_of_not_ge"
            opening = [Step(f"refine {lemma} fun {self._proofs[negation]} => ?_")]
        elif negation:
            opening = [Step("exfalso")]
        absurd = Step(f"apply lt_irrefl (0 : {setting.domain})")
        return [*opening, *self._steps, absurd, Step(last)]

    def _proof(self, fact: Fact) -> str:
        """A term that can be an argument."""
        if fact not in self._proofs:
            parts = [part if isinstance(part, str) else self._proof(part) for part in fact.proof]
            proof = "".join(parts) or f"by {self._justification(fact)}"
            stated = fact.claim or not fact.proof
            self._proofs[fact] = self._have(self._claim(fact), proof) if stated else argument(proof)
        return self._proofs[fact]

    def _justification(self, fact: Fact) -> str:
        """`positivity` sees a sum of products of signs, if it is not written as a difference."""
        claim = self._claim(fact)
        signs = [factor for term in fact.terms for factor in term.factors]
        plain = all(term.base == ONE for term in fact.terms) and all(map(_is_sign, signs))
        if plain and claim.startswith(("0 ", "(0 :")) and not set("-/⁻") & set(claim):
            for sign in signs:
                self._show(sign)
            return "positivity"
        return self._tactic(fact.terms)

    def _claim(self, fact: Fact) -> str:
        if fact.claim:
            return fact.claim
        if fact.sides:
            left, right = map(self._text, fact.sides)
        else:
            left, right = "0", self._text(fact.poly)
        if not algebra.degree(fact.poly):
            left = f"({left} : {self._setting.domain})"
        return f"{left} {fact.sign} {right}"

    def _have(self, claim: str, proof: str) -> str:
        name = self._fresh("h")
        self._steps.append(Step(f"have {name} : {claim}", proof))
        return name

    def _show(self, fact: Fact) -> None:
        """Puts a sign in the context, where `positivity` looks for it."""
        if fact not in self._visible:
            self._visible.add(fact)
            proof = self._proof(fact)
            if set(proof) & set(".(") or not fact.from_zero:
                stated = proof if fact.from_zero else f"by linear_combination {proof}"
                name = self._have(self._claim(fact), stated)
                self._proofs[fact] = name if fact.from_zero else proof

    def _text(self, poly: Poly) -> str:
        return algebra.expanded_text(poly, self._setting.name)

    def _tactic(self, terms: Certificate) -> str:
        weights: dict[str, Poly] = {}
        for term in terms:
            if term.factors or term.base != ONE:  # `linear_combination` allows a spare constant.
                weight, proof = self._split(term)
                weights[proof] = weights.get(proof, ZERO) + weight
        text = ""
        for proof, weight in weights.items():
            negative = max(weight.coeffs(), default=0) < 0
            size = -weight if negative else weight
            factor = "" if size == ONE else f"{algebra.factored_text(size, self._setting.name)} * "
            if "-" in factor and min(size.coeffs(), default=0) > 0:
                factor = f"({self._text(size)}) * "  # Its factors might not be evidently positive.
            text += (" - " if negative else " + ") if text else " -" if negative else " "
            text += factor + proof
        return f"linear_combination{text}"

    def _split(self, term: Term) -> tuple[Poly, str]:
        """A coefficient that `positivity` can judge, and a proof for the rest of the term."""
        if term.is_ideal:
            return term.weight, self._proof(term.factors[0])
        signs = [fact for fact in term.factors if _is_sign(fact)]
        rest = [fact for fact in term.factors if not _is_sign(fact)]
        if not rest and term.base == ONE:
            rest.append(signs.pop())
        for sign in signs:
            self._show(sign)
        weight = term.weight * algebra.product(fact.poly for fact in signs)
        if len(rest) == 1 and term.base == ONE:
            return weight, self._proof(rest[0])
        proofs = [self._against_zero(fact, term.strict) for fact in rest]
        if term.base != ONE:
            proofs.append(f"sq_nonneg {argument(self._text(term.base))}")
        proof = proofs.pop()
        for other in reversed(proofs):
            lemma = "mul_pos" if term.strict else "mul_nonneg"
            proof = f"{lemma} {argument(other)} {argument(proof)}"
        return weight, proof

    def _against_zero(self, fact: Fact, strict: bool) -> str:
        proof = self._proof(fact) + (".le" if fact.strict and not strict else "")
        return proof if fact.from_zero else f"{'sub_pos' if strict else 'sub_nonneg'}.2 {proof}"


def _is_sign(fact: Fact) -> bool:
    return fact.sign is not Sign.ZERO and fact.poly in UNKNOWNS


def _integral(terms: Certificate) -> bool:
    return all(algebra.content(term.weight).q == 1 for term in terms)
