"""Retrieval for one hole: the imported library, and the lemmas above the hole in its file."""

import threading
from typing import TYPE_CHECKING

from assistant.loading import load
from assistant.premises.hit import Hit
from lean_bridge.workers.state import State

if TYPE_CHECKING:
    from assistant.premises.block import Block
    from assistant.premises.index import PremiseIndex

_SAME_FILE_BONUS = 4.0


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
                self._index = load("assistant.premises.cache:load_library")(state)
            return self._index


class Retriever:
    def __init__(self, library: Library, above: "list[Block] | None" = None) -> None:
        """`above` has the file's own lemmas so far. Without it, Lean is asked for them."""
        self._library = library
        self._above = above
        self._nearby: PremiseIndex | None = None

    def __call__(self, state: State) -> list[Hit]:
        """At most 128 hits, the best first."""
        imported = self._library.index(state)
        from assistant.premises.block import Block
        from assistant.premises.index import QUOTAS, PremiseIndex

        if self._nearby is None:
            blocks = self._above or [Block.of(state.premises(None))]
            self._nearby = PremiseIndex(blocks, [_SAME_FILE_BONUS] * len(blocks), imported)
        goal = state.patterns()
        hits = imported.search(goal) + (self._nearby.search(goal) if len(self._nearby) else [])
        return sorted(hits, key=lambda hit: -hit.score)[: sum(QUOTAS.values())]
