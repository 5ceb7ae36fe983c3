"""Closes a goal with one tactic, given the lemmas that the old proof used."""

from collections.abc import Callable, Iterator, Sequence

from assistant.budget import Budget
from assistant.writing.pruning import pruned
from assistant.writing.script import Script
from assistant.writing.tidy import closes
from lean_bridge.protocol import Attempt
from lean_bridge.text.brackets import join_list, split_list
from lean_bridge.text.editing import list_items
from lean_bridge.text.lexer import NAME, masked
from lean_bridge.workers.document import Hole
from lean_bridge.workers.state import Progress, State

_PLAIN = ("rfl", "assumption", "omega", "simp", "contradiction", "simp_all")
_MAX_LEMMAS, _TACTIC_SECONDS, _PRUNING_SECONDS = 24, 0.7, 1.5


def cited_in(proof: str) -> list[str]:
    """Names in lists of lemmas, and others that look like a lemma's."""
    code = masked(proof)
    listed = [code[a:b] for items in list_items(code, 0, len(code)) for a, b in items]
    heads = [found[0] for item in listed if (found := NAME.search(item))]
    return heads + [name for name in NAME.findall(code) if "_" in name[1:] or "." in name]


def closer(states: Sequence[State], names: Sequence[str], budget: Budget) -> Script | None:
    def works(tactic: str, budget: Budget = budget) -> bool:
        return all(closes(state, tactic, budget.within(_TACTIC_SECONDS)) for state in states)

    if (tactic := next(filter(works, _tactics(states[0], names, budget)), None)) is None:
        return None
    pruning = Budget(_PRUNING_SECONDS, budget.clock)
    tactic = _halved(tactic, lambda fewer: works(fewer, pruning))
    return Script(pruned(tactic, lambda fewer: works(fewer, pruning)))


def _halved(tactic: str, works: Callable[[str], bool]) -> str:
    """Most of a long list of lemmas is spare, and one at a time would take too long."""
    if (parts := split_list(tactic)) is None or len(parts[1]) < 4:
        return tactic
    before, items, after = parts
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    found = next(filter(works, (join_list(before, half, after) for half in halves)), None)
    return _halved(found, works) if found else tactic


def same_lemma(hole: Hole, budget: Budget) -> list[Script]:
    """A lemma whose new name is nothing like its old one is still found by its type."""
    state = hole.states[0]
    if closes(state, "assumption", budget.within(_TACTIC_SECONDS)):
        return [Script("assumption")]
    state.warm_library_search()
    result = state.run(budget.clock.attempt("exact?", max(0.0, budget.left()), suggest=True))
    if not isinstance(result, Progress) or result.states or result.assumptions:
        return []
    return [Script(" ".join(found.split())) for found in result.suggestions[:1]]


def usable(state: State, names: Sequence[str]) -> list[str]:
    """Those that are constants, and rest on no `sorry`."""
    graph = state.graph
    own = {graph[local.entity].label for local in graph.context} if graph else set()
    names = [name for name in dict.fromkeys(names) if name.partition(".")[0] not in own]
    return _accepted(state, "have := @{}", names[: 2 * _MAX_LEMMAS])[:_MAX_LEMMAS]


def _tactics(state: State, names: Sequence[str], budget: Budget) -> Iterator[str]:
    yield from _PLAIN
    if budget.left() <= 0:
        return
    names = usable(state, names)
    if simp := _accepted(state, "have : True := by simp only [{}]", names):
        yield from (join_list(tactic, simp, "") for tactic in ("simp", "simp_all"))
    yield "grind"
    if grind := _accepted(state, "have : True := by grind only [{}]", names):
        yield join_list("grind", grind, "")
    if simp:
        yield from (join_list("simp_all", simp, f" <;> {last}") for last in ("omega", "grind"))


def _accepted(state: State, test: str, names: Sequence[str]) -> list[str]:
    results = state.run_each([Attempt(tactic=test.format(name), millis=300) for name in names])
    passed = {n: r for n, r in zip(names, results, strict=True) if isinstance(r, Progress)}
    state.free(each for result in passed.values() for each in result.states)
    return [name for name, result in passed.items() if not result.assumptions]
