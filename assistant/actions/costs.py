"""How long actions take: the table's typical time, corrected by what this search has seen."""

from collections import Counter, defaultdict

from assistant.actions.action import Action
from assistant.actions.operators import Slot

_GOALS_PER_SPLIT, _CASES_PER_INDUCTION = 8, 2
_LEMMAS_TO_DOUBLE = 24
_TABLE_WEIGHT = 2  # The table counts as this many observations.


def typical_seconds(action: Action) -> float:
    is_finite_split = action.name in ("fin_cases", "interval_cases")
    is_split = action.name.startswith(("induction", "fun_", "cases", "proposed"))
    goals = _GOALS_PER_SPLIT if is_finite_split else _CASES_PER_INDUCTION if is_split else 1
    following = goals * typical_seconds(action.then) if action.then else 0.0
    return action.operator.seconds * (1 + _lemmas(action) / _LEMMAS_TO_DOUBLE) + following


def _lemmas(action: Action) -> int:
    given = action.operands[0] if action.is_hammer else ()
    return len(given) if isinstance(given, tuple) else 0


def _kind(action: Action) -> tuple[object, ...]:
    """A tactic that is handed facts takes much longer than the bare one."""
    slots = zip(action.operator.slots, action.operands, strict=True)
    own = (
        action.name,
        _lemmas(action) // _LEMMAS_TO_DOUBLE,
        any(operand for slot, operand in slots if slot is Slot.FACTS),
    )
    return (*own, *_kind(action.then)) if action.then else own


class Costs:
    def __init__(self) -> None:
        self._runs: Counter[tuple[object, ...]] = Counter()
        self._seconds: dict[tuple[object, ...], float] = defaultdict(float)

    def record(self, action: Action, seconds: float) -> None:
        self._runs[_kind(action)] += 1
        self._seconds[_kind(action)] += seconds

    def expected(self, action: Action) -> float:
        total = self._seconds[_kind(action)] + _TABLE_WEIGHT * typical_seconds(action)
        return total / (self._runs[_kind(action)] + _TABLE_WEIGHT)
