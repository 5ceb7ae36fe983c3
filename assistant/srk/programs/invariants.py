"""Finds the invariant of a loop, a fold or a function with an accumulator, from its runs."""

from collections.abc import Iterator

from assistant.actions.goal import Goal
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.programs import WP_RULE
from assistant.srk.programs.candidates import Candidate, candidates
from assistant.srk.programs.houdini import Runs
from assistant.srk.programs.scripts import lemma_proofs, loop_proofs
from lean_bridge.protocol import Observation
from lean_bridge.text.lexer import occurrences


def read(query: Query) -> Reading:
    if (seen := query.state.observe(query.millis(0.6))) is None:
        raise DeclinedError("the goal has no loop")
    goal, runs, witnesses = Goal(query.graph, query.vocabulary), Runs(seen.rows), list[Witness]()
    is_loop = seen.kind in ("for", "while")
    if is_loop and not goal.constant(WP_RULE):
        raise DeclinedError("`mvcgen` is not imported")
    if not is_loop and (equation := _equation(seen)):
        witnesses += lemma_proofs(seen, goal, [], equation.text, 1.0)
    reached = [at for at, row in enumerate(seen.rows) if row.is_reached]
    if not all(seen.rows[at].is_good for at in reached):  # Then it is no tail recursion.
        return Reading(float(not witnesses), tuple(witnesses))
    states = [feature for feature in seen.features if not feature.is_result]
    if seen.returns and seen.kind == "for":  # The invariant is for when nothing has been returned.
        states = [f for f in states if not occurrences(seen.state[0].name, f.text)]
    laws = runs.inductive(candidates(states, reached))
    query.remaining()
    first, share = runs.sufficient(laws), 0.6 if witnesses else 1.0
    for rank, invariant in enumerate(_variations(runs, first, laws)):
        weight = share * 0.6**rank * (0.2 if runs.energy(invariant) else 1.0)
        conjuncts = [law.text for law in invariant]
        if is_loop:
            witnesses += loop_proofs(seen, goal, conjuncts, _measure(seen), weight)
        else:
            witnesses += lemma_proofs(seen, goal, conjuncts, seen.claim, weight)
    return Reading(runs.energy(first), tuple(witnesses))


def _variations(
    runs: Runs, first: list[Candidate], laws: list[Candidate]
) -> Iterator[list[Candidate]]:
    """Runs do not show all that a proof needs, nor which of two equal laws is easier to prove."""
    fuller = runs.strengthened(first, [law for law in laws if law.is_plain])
    dearest = max(first, key=lambda law: law.cost, default=None)
    other = runs.sufficient([law for law in laws if not (dearest and law.rows == dearest.rows)])
    found: list[set[str]] = []
    for invariant in (first, fuller, other):
        texts = {law.text for law in invariant}
        if texts not in found and runs.energy(invariant) <= runs.energy(first):
            found.append(texts)
            yield invariant


def _equation(seen: Observation) -> Candidate | None:
    """What the recursion gives from any state at all, in terms of that state."""
    ghost = seen.consumed[1] if seen.consumed else None
    features = [f for f in seen.features if not (ghost and occurrences(ghost, f.text))]
    for law in candidates(features, range(len(seen.rows))):
        if law.subject and [f for f in law.features if f.is_result] == [law.subject]:
            return law
    return None


def _measure(seen: Observation) -> str | None:
    """For a `while` loop: a number that falls at each step."""
    steps = [
        (r.caller, at) for at, r in enumerate(seen.rows) if r.is_reached and r.caller is not None
    ]
    numbers = sorted((f for f in seen.features if f.kind == "Nat"), key=lambda f: len(f.text))
    numbers = [f for f in numbers if all(f.values[at] is not None for step in steps for at in step)]
    options = [(f.text, f.values) for f in numbers]
    for slack in (0, 1):
        options += (
            (
                f"{a.text}{' + 1' * slack} - {b.text}",
                [
                    max(0, (x or 0) + slack - (y or 0))
                    for x, y in zip(a.values, b.values, strict=True)
                ],
            )
            for a in numbers
            for b in numbers
            if b.is_state and b.text.isidentifier()
        )
    falling = (text for text, values in options if all(values[a] > values[b] for a, b in steps))
    return next(falling, None)
