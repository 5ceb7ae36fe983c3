"""Variants of known theorems: more general, with a hypothesis less, or about other functions."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from assistant.laws.discovery.generalising import generalised, without_a_premise
from assistant.laws.logic.schemes import Scheme, most_general
from assistant.laws.logic.terms import Law, Term
from assistant.laws.theory import Theory

_MAX_ANALOGIES = 200  # for one theorem
_DUALS = [("Max.max", "Min.min"), ("HAdd.hAdd", "HMul.hMul"), ("List.take", "List.drop")]
_COUNTERPARTS = dict([*_DUALS, *(pair[::-1] for pair in _DUALS)])


def generalisations(theory: Theory, theorem: Law) -> Iterator[Law]:
    """What cannot be evaluated may still lose a hypothesis. The SRK and the prover judge those."""
    if theory.energy(theorem) is None:
        yield from (law for law in without_a_premise(theorem) if theory.energy(law) in (0, None))
    elif (general := generalised(theory, theorem)) != theorem:
        yield general


def analogies(theory: Theory, theorem: Law, names: Sequence[str]) -> Iterator[Law]:
    """With other functions in the place of its own, wherever the types allow."""
    arities = {t.head: len(t.arguments) for t in theorem.subterms() if not t.is_variable}
    choices = {head: _stand_ins(theory, head, arity, names) for head, arity in arities.items()}
    swaps = [[(head, other) for other in others] for head, others in choices.items() if others]
    singles = ((swap,) for group in swaps for swap in group)
    pairs = (
        pair for at, one in enumerate(swaps) for two in swaps[:at] for pair in product(one, two)
    )
    for chosen in (*singles, *islice(pairs, _MAX_ANALOGIES)):
        theory.environment.check_budget()
        law = most_general(_renamed(theorem, dict(chosen)), theory.environment.scheme_at)
        if law is not None and theory.energy(law) == 0:
            yield law


def _stand_ins(theory: Theory, head: str, arity: int, names: Sequence[str]) -> list[str]:
    if not theory.is_function(head):
        return [_COUNTERPARTS[head]] if head in _COUNTERPARTS else []
    schemes: dict[str, Scheme | None] = {name: theory.environment.scheme(name) for name in names}
    return [n for n, s in schemes.items() if s and n != head and len(s.parameters) == arity]


def _renamed(law: Law, heads: dict[str, str]) -> Law:
    def rename(term: Term) -> Term:
        arguments = tuple(map(rename, term.arguments))
        return Term(heads.get(term.head, term.head), arguments, term.sort)

    return law.mapped(rename)
