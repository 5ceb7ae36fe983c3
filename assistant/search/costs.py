"""How long actions take: the table's typical time, corrected by what this search has seen."""

from collections import Counter, defaultdict

from assistant.actions.action import Action

_GOALS_PER_SPLIT = 8
_TABLE_WEIGHT = 2  # The table counts as this many observations.


def typical_seconds(action: Action) -> float:
    following = _GOALS_PER_SPLIT * typical_seconds(action.then) if action.then else 0.0
    return action.operator.seconds + following


def _kind(action: Action) -> tuple[str, ...]:
    return (action.name, *_kind(action.then)) if action.then else (action.name,)


class Costs:
    def __init__(self) -> None:
        self._runs: Counter[tuple[str, ...]] = Counter()
        self._seconds: dict[tuple[str, ...], float] = defaultdict(float)

    def record(self, action: Action, seconds: float) -> None:
        self._runs[_kind(action)] += 1
        self._seconds[_kind(action)] += seconds

    def expected(self, action: Action) -> float:
        total = self._seconds[_kind(action)] + _TABLE_WEIGHT * typical_seconds(action)
        return total / (self._runs[_kind(action)] + _TABLE_WEIGHT)
