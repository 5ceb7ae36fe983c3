"""LeanDojo's interface to one theorem, over our own worker."""

import contextlib
import json
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from lean_bridge.errors import MathesisError, RequestError, WorkerLostError
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.project import Setup, find_project, set_up
from lean_bridge.projects.toolchain import Toolchain
from lean_bridge.protocol import DojoReply, TaggedDojoReply
from lean_bridge.text.source import Source
from lean_bridge.workers.build import DOJO, worker_executable
from lean_bridge.workers.document import COMMAND_SECONDS, Document
from lean_bridge.workers.draft import Draft
from lean_bridge.workers.pool import Pool, Request
from lean_bridge.workers.state import GRACE_SECONDS
from lean_bridge.workers.worker import WARM_UP_SECONDS, Worker

KEPT_SECONDS = 10.0  # The next theorem is often of the same file.
_PACKAGES = (".lake", "packages")

_thread = threading.local()


class Dojo:
    """Runs tactics on a theorem of a local project, and returns lean-dojo's own types.

    `entry` is a `lean_dojo.Theorem` whose `repo` is a `LocalRepo`, the path of a built Lake
    project, or a `LeanGitRepo` whose `url` is one. `timeout` is in seconds, for each tactic.
    `build_deps` is accepted and ignored, since nothing is built.
    """

    uses_tactics, uses_commands = True, False

    def __init__(
        self,
        entry: Any,
        timeout: float = 600,
        additional_imports: list[str] | None = None,
        build_deps: bool = True,
    ) -> None:
        try:
            import lean_dojo
        except ImportError as error:
            advice = "install Mathesis with its `leandojo` extra, on Python 3.12 or earlier"
            raise MathesisError(f"Dojo needs lean-dojo's types: {advice}") from error
        if not isinstance(entry, lean_dojo.Theorem):
            raise MathesisError("Dojo takes a `lean_dojo.Theorem`; it runs no commands")
        self.entry, self.repo, self.file_path = entry, entry.repo, entry.file_path
        self.timeout, self.build_deps = timeout, build_deps
        self.additional_imports = additional_imports or []
        self.is_successful = self.is_crashed = self.has_timedout = False
        self._types = lean_dojo
        self._worker: Worker | None = None
        self._leaving = contextlib.ExitStack()

    def __enter__(self) -> tuple[Self, Any]:
        try:
            return self, self._result(self._start())
        except BaseException as error:
            self.__exit__(type(error))
            if isinstance(error, MathesisError):
                raise self._types.DojoInitError(str(error)) from error
            raise

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._worker and (kind or self.is_crashed or self.has_timedout):
            self._worker.close()
        self._worker = None
        self._leaving.close()

    def run_tac(self, state: Any, tactic: str) -> Any:
        """A `TacticState`, `ProofFinished`, `ProofGivenUp` or `LeanError`."""
        fields = {"tactic": tactic, "millis": int(self.timeout * 1000)}
        try:
            return self._result(self._ask("play", state, fields, TaggedDojoReply))
        except RequestError as error:
            return self._types.LeanError(str(error))

    def hypergraphs(self, state: Any) -> list[Hypergraph]:
        """One for each goal of a `TacticState`."""
        return list(self._ask("graphs", state, {}, list[Hypergraph]))

    def _start(self) -> DojoReply:
        root = getattr(self.repo, "url", self.repo)
        if not isinstance(root, str | os.PathLike) or not Path(root).is_dir():
            raise MathesisError(f"the theorem's repo must be a folder on this machine, not {root}")
        worker = self._open(Path(root).resolve())
        fields = {"name": self.entry.full_name, "millis": int(COMMAND_SECONDS * 1000)}
        outcome: DojoReply = worker.ask("seek", fields, TaggedDojoReply, WARM_UP_SECONDS)
        return outcome

    def _open(self, folder: Path) -> Worker:
        project = find_project(folder, None)
        pool = self._leaving.enter_context(_spare_pool(project))
        toolchain = pool.setups.toolchain(folder / "lean-toolchain", _quietly)
        source = Source.read(path := _locate(toolchain, project, folder, self.file_path))

        def set_up_for(text: Source) -> tuple[Setup, str]:
            if project is None or path.is_relative_to(toolchain.prefix):
                return set_up(toolchain, None, text.header.text, text.path)
            return pool.setups.of(text, _quietly)

        setup, module = set_up_for(source)
        if self.additional_imports:
            source = _with_imports(source, self.additional_imports)
            setup = _with_options_of(setup, set_up_for(source)[0])
        request = Request(setup, worker_executable(toolchain, _quietly, DOJO), source.name)
        lease = self._leaving.enter_context(pool.lease(request))
        worker = self._worker = lease.worker
        if not (worker.alive and lease.draft and lease.draft.source.text == source.text):
            Document(worker, source, module)
            lease.draft = Draft(worker, module, source)
        return worker

    def _ask(self, request: str, state: Any, fields: dict[str, Any], reply: Any) -> Any:
        if not isinstance(state, self._types.TacticState):
            raise RuntimeError(f"{state} is not a state that a tactic can run on")
        if (worker := self._worker) is None:
            raise RuntimeError("a Dojo works only inside its `with` block")
        started, fields = worker.clock(), {"state": state.id, **fields}
        try:
            return worker.ask(request, fields, reply, self.timeout + GRACE_SECONDS)
        except WorkerLostError as error:
            self.is_crashed = True
            if worker.clock() - started >= self.timeout:
                self.has_timedout = True
                raise self._types.DojoTacticTimeoutError from error
            cause = "OOM" if "used more than" in str(error) else str(error)
            raise self._types.DojoCrashError(cause) from error
        except BaseException as error:  # The script's own alarm leaves a reply unread.
            if not isinstance(error, RequestError):
                worker.close()
            raise

    def _result(self, outcome: DojoReply) -> Any:
        match outcome.kind:
            case "goals":
                return self._tactic_state(outcome)
            case "finished":
                self.is_successful = True
                return self._types.ProofFinished(outcome.state, outcome.message)
            case "givenUp":
                return self._types.ProofGivenUp()
            case "failure":
                return self._types.LeanError(outcome.message.strip())
        self.has_timedout = True
        raise self._types.DojoTacticTimeoutError

    def _tactic_state(self, outcome: DojoReply) -> Any:
        """lean-dojo's own constructor rejects a goal with `⊢` or a blank line in a term."""
        goals = []
        for text in outcome.texts:
            context, _, target = f"\n{text}".rpartition("\n⊢")
            context = f"{context}\n".lstrip("\n").replace("⊢", "|-")
            parsed = self._types.Goal.from_pp(f"{context}⊢")
            goals.append(replace(parsed, conclusion=target.strip()))
        state = self._types.TacticState("", outcome.state, outcome.message)
        object.__setattr__(state, "pp", "\n\n".join(outcome.texts))
        object.__setattr__(state, "goals", goals)
        return state


@contextlib.contextmanager
def _spare_pool(project: Path | None) -> Iterator[Pool]:
    """Each thread keeps one. A forked process must not use its parent's pipes."""
    spares, key = vars(_thread), f"{os.getpid()} {project}"
    pool = spares.pop(key, None) or Pool(project, idle_seconds=KEPT_SECONDS)
    try:
        yield pool
    finally:
        if spares.setdefault(key, pool) is not pool:  # A `Dojo` within this one has left its own.
            pool.close()


def _quietly(_: str) -> None:
    """A library prints nothing."""


def _locate(toolchain: Toolchain, project: Path | None, folder: Path, file: Path) -> Path:
    """LeanDojo's datasets put Lean and every dependency among the packages, wherever they are."""
    if file.parts[:3] == (*_PACKAGES, "lean4"):
        return toolchain.prefix.joinpath(*file.parts[3:])
    if file.parts[:2] == _PACKAGES and not (folder / file).exists():
        name = ".".join(f"«{part}»" for part in file.with_suffix("").parts[3:])
        if module := Modules(toolchain, project).find(name):
            return module.source
    return folder / file


def _with_imports(source: Source, modules: list[str]) -> Source:
    start, added = source.header.body_start, "".join(f"\nimport {name}" for name in modules)
    return Source(f"{source.text[:start]}{added}\n{source.text[start:]}", source.name)


def _with_options_of(file: Setup, wider: Setup) -> Setup:
    artifacts = {"importArts": json.loads(wider.lake_json)["importArts"]}
    return replace(wider, lake_json=json.dumps(json.loads(file.lake_json) | artifacts))
