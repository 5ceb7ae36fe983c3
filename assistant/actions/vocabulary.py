"""What one hole's environment offers: its operators and its constants."""

from collections.abc import Iterable

from assistant.actions.action import Action
from assistant.actions.operators import OPERATORS
from lean_bridge.protocol import Constant
from lean_bridge.workers.state import State


def available_operators(state: State) -> frozenset[str]:
    parsed = state.parses([operator.probe for operator in OPERATORS.values()])
    return frozenset(name for name, exists in zip(OPERATORS, parsed, strict=True) if exists)


class Vocabulary:
    def __init__(self, root: State, operators: frozenset[str]) -> None:
        self.operators = operators
        self._root = root
        self._constants: dict[str, Constant | None] = {}

    def allows(self, action: Action) -> bool:
        return action.name in self.operators and (action.then is None or self.allows(action.then))

    def look_up(self, names: Iterable[str]) -> None:
        """Fetches many constants in one request."""
        if unknown := sorted({name for name in names if name not in self._constants}):
            self._constants.update(zip(unknown, self._root.describe(unknown), strict=True))

    def constant(self, name: str) -> Constant | None:
        if name not in self._constants:
            self.look_up([name])
        return self._constants[name]
