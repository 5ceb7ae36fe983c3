"""Retrieval for one hole: the imported library, and the file above the hole."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from assistant.loading import load
from assistant.premises.hit import Retrieval
from lean_bridge.protocol import Citing, GoalPatterns
from lean_bridge.workers.state import State

if TYPE_CHECKING:
    from assistant.premises.block import Block
    from assistant.premises.index import PremiseIndex


class Above(NamedTuple):
    """The open file, as far as the hole."""

    blocks: Sequence["Block"]
    citing: Sequence[Citing]  # the nearest first


class Library:
    """One header's imports. It is loaded on first use, so cheap closers never wait for numpy."""

    def __init__(self) -> None:
        self._index: PremiseIndex | None = None
        self._loading = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._index is not None

    def index(self, state: State) -> "PremiseIndex":
        with state.worker.warming_up(), self._loading:
            if self._index is None:
                load("assistant.premises.ranking")
                self._index = load("assistant.premises.cache:load_library")(state)
            return self._index


class Retriever:
    def __init__(self, library: Library, source: State | Above) -> None:
        """`source` is the hole's own goal, or what Lean would say is above it."""
        self._library, self._source = library, source
        self._rank: Callable[[GoalPatterns], Retrieval] | None = None

    @cached_property
    def above(self) -> Above:
        if isinstance(root := self._source, Above):
            return root
        citing = root.citations()
        cited = {each.name: each.cited for each in citing}
        return Above(
            [load("assistant.premises.block:Block").of(root.premises(None), cited)], citing
        )

    def __call__(self, state: State) -> Retrieval:
        if self._rank is None:
            imported = self._library.index(state)
            self._rank = load("assistant.premises.ranking:LemmaRanker")(imported, self.above)
        return self._rank(state.patterns())
