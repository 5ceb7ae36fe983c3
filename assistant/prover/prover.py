"""The facade that every front end calls."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import Self

from assistant.brain.choice import ranker_for
from assistant.proposer.model import LanguageModel
from assistant.proposer.settings import Proposer
from assistant.prover.filling import fill_all
from assistant.prover.report import Report
from assistant.prover.results import Result
from assistant.search.settings import DEFAULT_TIMEOUT, Settings
from assistant.search.strategies import STRATEGIES
from assistant.sources.context import Imports
from assistant.srk.kernel import SrkMode
from lean_bridge.errors import MathesisError
from lean_bridge.pool import Pool
from lean_bridge.projects.project import Setup
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Diagnostic

DEFAULT_MEMORY_GIB = 6.0
MAX_TIMEOUT = 86_400.0


def check_timeout(timeout: float) -> None:
    if not 0 < timeout <= MAX_TIMEOUT:
        raise MathesisError(f"the timeout must be above 0 and at most {MAX_TIMEOUT:.0f} seconds")


def memory_cap(gib: float) -> int:
    if not 0 < gib < math.inf:
        raise MathesisError("the memory cap must be a positive number of GiB")
    return int(gib * 2**30)


class Prover:
    """Proves the `sorry`s in Lean files. Up to `workers` threads may use it at once.

    Nothing starts until the first file. Close it, or use it in a `with`, to stop its workers.
    """

    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        search: str = "auto",
        srk: str = "full",
        workers: int = 1,
        memory_gib: float = DEFAULT_MEMORY_GIB,
        write_conditional: bool = False,
        steps: int | None = None,
        seed: int = 0,
        proposer: Proposer | None = None,
        model: str | os.PathLike[str] | None = None,
        helpers: bool = True,
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        check_timeout(timeout)
        if search not in STRATEGIES:
            raise MathesisError(f"no search is named {search!r}; choose {', '.join(STRATEGIES)}")
        if srk not in list(SrkMode):
            raise MathesisError(f"srk must be one of {', '.join(SrkMode)}, not {srk!r}")
        if workers < 1:
            raise MathesisError("there must be at least one worker")
        if steps is not None and steps < 1:
            raise MathesisError("there must be at least one step")
        if not 0 <= seed < 2**31:
            raise MathesisError(f"the seed must be from 0 to {2**31 - 1}")
        if proposer is not None and search in ("portfolio", "evolution"):
            raise MathesisError(f"the {search} takes no proposer")
        writer = LanguageModel(proposer, notify) if proposer else None
        brain = ranker_for(model, notify)
        self._settings = Settings(
            search=search,
            srk=SrkMode(srk),
            timeout=timeout,
            steps=steps,
            seed=seed,
            brain=brain,
            language_model=writer,
            helpers=helpers,
        )
        self._write_conditional = write_conditional
        self._imports: dict[Setup, Imports] = defaultdict(Imports)
        directory = None if project is None else Path(project)
        self._pool = Pool(directory, workers, memory_cap(memory_gib), notify)

    def prove_file(
        self, path: str | os.PathLike[str], on_result: Callable[[Result], None] = lambda _: None
    ) -> Report:
        """Works on every `sorry`, and calls `on_result` as each is settled. Writes nothing."""
        return self._prove(Source.read(Path(path)), on_result)

    def prove_text(self, text: str, on_result: Callable[[Result], None] = lambda _: None) -> Report:
        """The same for the text of a Lean file, imports included."""
        return self._prove(Source(text, "<text>"), on_result)

    def close(self) -> None:
        self._pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prove(self, source: Source, on_result: Callable[[Result], None]) -> Report:
        events = []
        for event in self._events(source):
            events.append(event)
            if isinstance(event, Result):
                on_result(event)
        return Report(source, events)

    def _events(
        self, source: Source, seed: int | None = None
    ) -> Generator[Result | Diagnostic, None, None]:
        """Errors and results in the order of the file."""
        settings = self._settings if seed is None else replace(self._settings, seed=seed)
        with self._pool.open(source) as document:
            setup = document.worker.setup
            for outdated in filter(setup.replaces, list(self._imports)):
                self._imports.pop(outdated, None)
            imports = self._imports[setup]
            yield from fill_all(document, imports, settings, self._write_conditional)
