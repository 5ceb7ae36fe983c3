"""Certificates for `Int` and `Rat` without Mathlib: each product is stated, and `grind` adds."""

from assistant.actions.goal import Namer
from assistant.srk.cone.algebra import ONE, expanded_text
from assistant.srk.cone.facts import Certificate, Fact, Term
from assistant.srk.cone.script import Setting, Step
from lean_bridge.text.brackets import argument


def core_closing(setting: Setting, refutation: Certificate) -> list[Step]:
    domain, negation = setting.domain, setting.negation
    fresh = Namer(set(setting.taken))
    steps = []
    products = [t for t in refutation if not t.is_ideal and (len(t.factors) > 1 or t.base != ONE)]
    if negation and any(negation in _origins(fact) for t in products for fact in t.factors):
        lemma = "not_lt" if negation.strict else "not_le"
        steps.append(Step(f"refine {domain}.{lemma}.1 fun {negation.proof[0]} => ?_"))
    square = fresh("sq")
    if any(term.base != ONE for term in products):
        both = f"{domain}.mul_nonneg"
        proof = f"by have := @{both} t t; have := @{both} (-t) (-t); grind"
        steps.append(Step(f"have {square} (t : {domain}) : 0 ≤ t * t", proof))
    steps += [Step("have", _product(setting, term, square)) for term in products]
    for term in refutation:
        if term.is_ideal and not term.weight.is_constant():
            weight = expanded_text(term.weight, setting.name)
            steps.append(Step("have", f"congrArg (({weight}) * ·) {_proof(term.factors[0])}"))
    return [*steps, Step("grind")]


def _origins(fact: Fact) -> list[Fact]:
    return [fact, *(part for part in fact.proof if isinstance(part, Fact))]


def _proof(fact: Fact) -> str:
    return argument("".join(p if isinstance(p, str) else _proof(p) for p in fact.proof))


def _product(setting: Setting, term: Term, square: str) -> str:
    domain, proofs = setting.domain, []
    for fact in term.factors:
        proof = _proof(fact)
        if not fact.from_zero:
            sign = "<" if fact.strict else "≤"
            proof = f"(show 0 {sign} {expanded_text(fact.poly, setting.name)} by grind)"
        proofs.append(f"({domain}.le_of_lt {proof})" if fact.strict and not term.strict else proof)
    if term.base != ONE:
        proofs.append(f"{square} {argument(expanded_text(term.base, setting.name))}")
    proof = proofs.pop()
    for other in reversed(proofs):
        proof = f"{domain}.{'mul_pos' if term.strict else 'mul_nonneg'} {other} {argument(proof)}"
    return proof
