"""The `rank` route. The goals that arrive while one batch is being ranked make up the next."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from assistant.brain.ranker import BrainInput, Ranker, Ranking
from assistant.brain.wire import Ranked, RankReply, RankRequest


class _Waiting(NamedTuple):
    shown: BrainInput
    width: int
    answer: asyncio.Future[Ranking]


class Batcher:
    def __init__(self, ranker: Ranker, batch_size: int) -> None:
        self.batches = self.goals = 0
        self._ranker, self._batch_size = ranker, batch_size
        self._waiting: list[_Waiting] = []
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    async def rank(self, body: RankRequest) -> RankReply:
        """The Brain's actions, premises and value for each hypergraph. Lean is not run."""
        loop = asyncio.get_running_loop()
        own = [
            _Waiting(goal.brain_input(), body.width, loop.create_future()) for goal in body.goals
        ]
        self._waiting += own
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        rankings = await asyncio.gather(*(waiting.answer for waiting in own))
        return RankReply(rankings=list(map(Ranked.of, rankings)))

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._take():
            self.batches, self.goals = self.batches + 1, self.goals + len(batch)
            inputs = [waiting.shown for waiting in batch]
            work = loop.run_in_executor(self._thread, self._ranker.rank, inputs, batch[0].width)
            await asyncio.wait([work])
            for at, waiting in enumerate(batch):
                if waiting.answer.done():  # Its client has hung up.
                    continue
                if error := work.exception():
                    waiting.answer.set_exception(error)
                else:
                    waiting.answer.set_result(work.result()[at])

    def _take(self) -> list[_Waiting]:
        """The oldest goal that has no answer, and others that want as many actions."""
        live = self._waiting = [waiting for waiting in self._waiting if not waiting.answer.done()]
        return [waiting for waiting in live if waiting.width == live[0].width][: self._batch_size]
