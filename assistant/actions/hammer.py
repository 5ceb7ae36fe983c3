"""Runs a closing tactic with many lemmas, and then cuts the list down to what its proof needs."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from assistant.actions.action import Action, Lemma
from assistant.actions.proof import Miss, Step
from assistant.budget import Clock
from lean_bridge.protocol import Failure
from lean_bridge.workers.state import State

_LONGEST_LIST = 12  # Tidying drops lemmas one at a time, and has time for about this many.
_MAX_TRIALS = 6


def hammer(
    state: State,
    action: Action,
    seconds: float,
    clock: Clock,
    render: Callable[[Action], str],
    run: Callable[[str], Step[State] | Miss],
) -> Step[State] | Miss | Failure:
    # With `+lax`, `grind` passes over a lemma for which it finds no pattern.
    tactic = render(action).replace("grind ", "grind +lax ", action.name == "grind")
    result = state.run(clock.attempt(tactic, seconds, cite=True, audit=False))
    if isinstance(result, Failure):
        return result
    if result.states:
        state.free(result.states)
        return Miss.FAILED

    given, *rest = action.operands

    def closing(lemmas: list[Lemma]) -> Step[State] | None:
        step = run(render(replace(action, operands=(tuple(lemmas), *rest))))
        return step if isinstance(step, Step) and not step.states else None

    lemmas = [lemma for lemma in given if isinstance(lemma, Lemma)]  # type: ignore[union-attr]
    used = [lemma for lemma in lemmas if lemma.name in result.suggestions]
    # A term does not show the lemmas that hold by `rfl`, nor the definitions that were unfolded.
    hidden = [lemma for lemma in lemmas if lemma not in used]
    for extra in _prefixes(hidden):
        if step := closing(used + extra):
            return _halved(used, extra, step, closing)
    return Miss.FAILED


def _prefixes(lemmas: list[Lemma]) -> Iterator[list[Lemma]]:
    sizes = (size for size in (0, 2, 6, 16, 40) if size < len(lemmas))
    return (lemmas[:size] for size in (*sizes, len(lemmas)))


def _halved(
    used: list[Lemma],
    extra: list[Lemma],
    step: Step[State],
    closing: Callable[[list[Lemma]], Step[State] | None],
) -> Step[State]:
    """Drops ever smaller runs of `extra`, as delta debugging does."""
    start, size = 0, len(extra) // 2
    for _ in range(_MAX_TRIALS):
        if len(used + extra) <= _LONGEST_LIST or not size:
            break
        fewer = extra[:start] + extra[start + size :]
        if shorter := closing(used + fewer):
            step, extra = shorter, fewer
        else:
            start += size
        if start >= len(extra):
            start, size = 0, size // 2
    return step
