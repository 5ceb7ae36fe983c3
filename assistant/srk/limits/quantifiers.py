"""What the quantifiers of a statement about limits are for: tolerances, thresholds and radii."""

from collections.abc import Iterator

from assistant.algebra.terms.term import Term
from assistant.srk.analysis.context import Context, Known, parts
from assistant.srk.analysis.instances import Rule, calls
from assistant.srk.analysis.workspace import Workspace


def polarity(workspace: Workspace, x: Term, claim: Term) -> int:
    """1 if the claim is easier for a larger `x`, and -1 for a smaller. `0 < x` does not count."""
    if x not in claim.free or claim is (x > 0) or claim is (x >= 0):
        return 0
    if claim.is_comparison:
        gap = workspace.gap(claim)
        own = [
            u
            for u in gap.unknowns
            if workspace.atom(u) is x
            or (workspace.atom(u).args == (x,) and workspace.atom(u).head == "cast")
        ]
        slope = gap.derivative(own[0]).leading if own and claim.head in "≤<" else 0
        return (slope > 0) - (slope < 0)
    if claim.head in ("∀", "∃"):
        return polarity(workspace, x, claim.args[0](claim.args[0].fresh()))
    signs = (-1, 1) if claim.head in ("→", "¬") else (1, 1)
    found = (
        sign * polarity(workspace, x, part)
        for sign, part in zip(signs, claim.args, strict=False)
        if part.sort == "Prop"
    )
    return next(filter(None, found), 0)


def sources(context: Context) -> list[Known]:
    """The hypotheses that give a threshold or a radius for each tolerance."""
    return [known for known in context.having("∀") if Rule.of(known).conclusion.head == "∃"]


def guards(claim: Term) -> Iterator[tuple[Term, Term]]:
    """Each guard of a `∀` on one of its own variables, with the side that is not about those."""
    rule = Rule.of(Known("_", claim))
    variables = set(rule.variables)
    for binder in rule.binders:
        for _, guard in parts(Known("_", binder)) if binder not in variables else ():
            if guard.is_comparison and guard.head in "≤<":
                for side, other in (guard.args, guard.args[::-1]):
                    if not side.free & variables and other.free & variables:
                        yield guard, side


def thresholds(context: Context, of: Term, is_upward: bool = True) -> list[Term]:
    """The least values from which the `∀`-hypotheses all apply, or else the greatest."""
    found = []
    for _, claim in context.having("∀"):
        for guard, bound in guards(claim):
            variable = guard.args[is_upward]
            is_tolerance = bound.value == 0 and of.sort not in ("Nat", "Int")
            if (
                variable.head == "var"
                and variable is not bound
                and bound.type is of
                and not is_tolerance
            ):
                first = bound + (guard.head == "<") * (1 if is_upward else -1)
                indices = [
                    call.args[-1]
                    for call in calls(context.workspace, Rule.of(Known("_", claim)).conclusion)
                ]
                is_shifted = (
                    len(indices) == 1
                    and indices[0].free == {variable}
                    and indices[0].type is of
                    and indices[0].head in "+*"
                )
                found.append(
                    indices[0].replace({variable: first}) if is_shifted and is_upward else first
                )
    return [bound for bound in dict.fromkeys(found) if bound.value != 0 or of.head != "Nat"]


def radii(context: Context, field: Term) -> list[tuple[Term, Term, bool]]:
    """Each bound on a distance, with that distance and whether the bound is strict."""
    found = {}
    for _, claim in context.having("∀"):
        for guard, bound in guards(claim):
            distance = guard.args[0]
            if (
                distance.head in ("abs", "Dist.dist", "Norm.norm")
                and bound is guard.args[1]
                and bound.type is field
            ):
                found[bound] = bound, distance, guard.head == "<"
    return list(found.values())
