"""The analysis engine's entry."""

from assistant.actions.goal import Goal
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis import is_own
from assistant.srk.analysis.context import Context
from assistant.srk.analysis.prover import prove
from assistant.srk.engine import Query, Reading, Witness

_SECOND_OPINION = 1.5  # seconds, for a goal that the cone or the ideal engine also reads


def read(query: Query) -> Reading:
    if not is_own(Goal(query.graph, query.vocabulary)):
        query = query.within(_SECOND_OPINION)
    context, target = Context.of(query)
    named = {claim: proof for claim, proof in context.known.items() if proof.isidentifier()}
    for tactic, is_needed in (("zify", _sums_naturals), ("push_cast", _has_outer_cast)):
        places = (place for claim, place in (named | {target: "⊢"}).items() if is_needed(claim))
        if at := " ".join(dict.fromkeys(places)):
            opening = tactic if at == "⊢" else f"{tactic} at {at}"
            with query.after([opening]) as goals:
                if goals is not None:
                    rest = (step for goal in goals for step in _steps(*Context.of(goal)))
                    return Reading(0.0, (Witness((opening, *rest)),))
    return Reading(0.0, (Witness(_steps(context, target)),))


def _steps(context: Context, target: Term) -> tuple[str, ...]:
    if (steps := prove(context, target)) is None:
        raise DeclinedError("the laws on offer do not give the goal")
    return context.workspace.finished(context.close(steps))


def _sums_naturals(claim: Term) -> bool:
    """Of an unknown sequence. The laws for such sums need a ring."""
    sums = (term for term in claim.subterms() if term.head == "∑" and term.sort == "Nat")
    is_plain = claim.is_comparison and claim.args[0].sort == "Nat"
    return is_plain and any(
        part.head == "call" for s in sums for part in s.args[1](s.args[1].typical).subterms()
    )


def _has_outer_cast(claim: Term) -> bool:
    """Each would otherwise be an atom, with an identity of its own."""
    if claim.head == "cast" and claim.args[0].cast(claim.type) is not claim:
        return True
    return claim.head != "∀" and any(map(_has_outer_cast, claim.args))
