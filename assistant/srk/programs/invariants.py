"""Finds the invariant of a loop, a fold or a function with an accumulator, from its runs."""

from collections.abc import Iterator
from itertools import product

from assistant.actions.goal import Goal
from assistant.algebra.printing import notation
from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Witness
from assistant.srk.programs import WP_RULE
from assistant.srk.programs.candidates import Candidate, candidates
from assistant.srk.programs.houdini import Runs
from assistant.srk.programs.scripts import lemma_proofs, loop_proofs
from lean_bridge.protocol import Feature, Observation
from lean_bridge.text.lexer import occurrences


def read(query: Query) -> Reading:
    if (observed := query.state.observe(query.millis(0.6))) is None:
        raise DeclinedError("the goal has no loop")
    goal, runs, witnesses = (
        Goal(query.graph, query.vocabulary),
        Runs(observed.rows),
        list[Witness](),
    )
    is_loop = observed.kind in ("for", "while")
    if is_loop and not goal.constant(WP_RULE):
        raise DeclinedError("`mvcgen` is not imported")
    if not is_loop and (equation := _equation(observed)):
        witnesses += lemma_proofs(observed, goal, [], equation.text, 1.0)
    reached = [at for at, row in enumerate(observed.rows) if row.is_reached]
    if not all(observed.rows[at].is_good for at in reached):  # Then it is no tail recursion.
        return Reading(float(not witnesses), tuple(witnesses))
    states = [feature for feature in observed.features if not feature.is_result]
    if observed.returns and observed.kind == "for":  # The invariant is for before any `return`.
        states = [f for f in states if not occurrences(observed.state[0].name, f.text)]
    laws = runs.inductive(candidates(states, reached))
    query.remaining()
    first, share = runs.sufficient(laws), 0.6 if witnesses else 1.0
    for rank, invariant in enumerate(_variations(runs, first, laws)):
        weight = share * 0.6**rank * (0.2 if runs.energy(invariant) else 1.0)
        conjuncts = [law.text for law in invariant]
        if is_loop:
            witnesses += loop_proofs(observed, goal, conjuncts, _measure(observed), weight)
        else:
            witnesses += lemma_proofs(observed, goal, conjuncts, observed.claim, weight)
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


def _equation(observed: Observation) -> Candidate | None:
    """What the recursion gives from any state at all, in terms of that state."""
    ghost = observed.consumed[1] if observed.consumed else None
    features = [f for f in observed.features if not (ghost and occurrences(ghost, f.text))]
    for law in candidates(features, range(len(observed.rows))):
        if law.subject and [f for f in law.features if f.is_result] == [law.subject]:
            return law
    return None


def _measure(observed: Observation) -> str | None:
    """For a `while` loop: a number that falls at each step."""
    reached = ((row.caller, at) for at, row in enumerate(observed.rows) if row.is_reached)
    steps = [(caller, at) for caller, at in reached if caller is not None]
    numbers = sorted((f for f in observed.features if f.kind == "Nat"), key=lambda f: len(f.text))
    for text, values in _distances(numbers):
        if all(values[before] > values[after] for before, after in steps):
            return text
    return None


def _distances(numbers: list[Feature]) -> Iterator[tuple[str, list[int]]]:
    """Each number, and then how far each variable is below it."""
    known = {feature.text: [value or 0 for value in feature.values] for feature in numbers}
    yield from known.items()
    variables = [f.text for f in numbers if f.is_state and f.text.isidentifier()]
    for slack, bound, variable in product((0, 1), known, variables):
        pairs = zip(known[bound], known[variable], strict=True)
        text = notation(
            "HSub.hSub", notation("HAdd.hAdd", bound, "1") if slack else bound, variable
        )
        yield text, [max(0, high + slack - low) for high, low in pairs]
