"""Answers the worker's requests, as `Mathesis/Serve.lean` does, from Lean's language server."""

import re
import time
from collections.abc import Iterator
from itertools import count
from typing import Any

from lean_bridge import protocol
from lean_bridge.errors import MathesisError, RequestError
from lean_bridge.fallback import layout
from lean_bridge.fallback.command import Command, Hole
from lean_bridge.fallback.goal import Advance, Goal
from lean_bridge.fallback.judge import judge
from lean_bridge.fallback.scope import OverdueError, Scope
from lean_bridge.fallback.server import ERROR, LanguageServer
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.worker import WARM_UP_SECONDS

NEEDS_THE_WORKER = "this needs the Lean worker, which is not in use; `mathesis doctor` says why"

_QUERY_SECONDS, _INDEXING_POLL_SECONDS = 60.0, 0.2
_NEEDS_THE_INDEX = "example (a b : Nat) : Nat.gcd a b = Nat.gcd b a := by exact?"
_KIND = re.compile(r"\b(def|inductive|structure|class|constructor|theorem|axiom|opaque)\b")
_KINDS = {"def": "definition", "inductive": "inductive", "structure": "inductive"}


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._imports = self._scope = Scope(server, "")
        self._source = Source("", "")
        self._ahead: list[layout.Piece] = []
        self._command: Command | None = None
        self._goals: dict[int, Goal] = {}
        self._ids = count()
        self._with_holes: dict[str, None] = {}  # declarations, in order

    def replies(self, request: str, fields: dict[str, Any]) -> Iterator[Any]:
        """`run` has one for each attempt. The others have one."""
        try:
            if request == "run":
                yield from (self._run(fields["state"], attempt) for attempt in fields["attempts"])
            else:
                yield self._reply(request, fields)
        except OverdueError as error:
            raise RequestError(str(error)) from error

    def _reply(self, request: str, fields: dict[str, Any]) -> Any:
        match request:
            case "load":
                return self._load(fields["header"])
            case "openFile" | "edit":  # The server itself keeps what is above an edit.
                return self._open(fields["text"], 0)
            case "visit":
                return self._open(fields["text"], fields["offset"])
            case "next":
                return self._next(fields["millis"] / 1000, fields["skip"])
            case "check":
                return self._check(fields["edits"], fields["millis"] / 1000)
            case "judge":
                problem, theorems = self._current().scope_below(), list(self._with_holes)
                return judge(self._imports, problem, theorems, fields["claim"], fields["seconds"])
            case "accept":
                return self._current().accept()
            case "free":
                for state in fields["states"]:
                    self._goals.pop(state, None)
                return len(self._goals)
            case "print":
                return [self._goal(fields["state"]).printed.text]
            case "parses":
                return self._parses(fields["tactics"])
            case "describe":
                return self._describe(fields["names"])
            case "lemmas":
                return []
            case "warmLibrarySearch":
                return self._scope.poll(_NEEDS_THE_INDEX, _INDEXING_POLL_SECONDS) is not None
        raise MathesisError(NEEDS_THE_WORKER)

    def _load(self, header: str) -> None:
        self._server.initialize(WARM_UP_SECONDS)
        self._imports = Scope.after_imports(self._server, header)
        messages = self._server.elaborate(self._imports.above, WARM_UP_SECONDS)
        if messages is None:
            raise self._server.lose("the imports did not load in time")
        for message in messages:  # A failed import gives an empty environment.
            if message.severity == ERROR:
                raise RequestError(message.text)

    def _open(self, text: str, offset: int) -> None:
        """Goes to the command that holds `offset`."""
        self._source, self._command = Source(text, "the file"), None
        self._with_holes.clear()
        *pieces, last = layout.pieces(self._source)
        index = self._source.index_of_byte(offset)
        above = [piece.text for piece in pieces if piece.stop <= index]
        self._scope = self._imports.followed_by(*above)
        self._ahead = [*pieces[len(above) :], last]

    def _next(self, seconds: float, skip: bool) -> protocol.CommandReport:
        if self._command is not None:
            self._scope = self._command.scope_below()
        self._goals.clear()
        self._command = command = Command(self._scope, self._ahead[0], seconds, skip)
        del self._ahead[0]
        self._with_holes |= dict.fromkeys(hole.declaration for hole in command.holes)
        errors = (
            protocol.Diagnostic(start=self._byte(e.start), message=e.text) for e in command.errors
        )
        holes = tuple(map(self._hole, command.holes))
        return protocol.CommandReport(last=not self._ahead, diagnostics=tuple(errors), holes=holes)

    def _check(self, edits: list[dict[str, Any]], seconds: float) -> list[protocol.Verdict]:
        command = self._current()
        spans = [[self._source.index_of_byte(e[end]) for end in ("start", "stop")] for e in edits]
        own = [
            Edit(start - command.piece.start, stop - command.piece.start, edit["text"])
            for (start, stop), edit in zip(spans, edits, strict=True)
        ]
        return command.check(own, seconds)

    def _run(self, state: int, attempt: dict[str, Any]) -> tuple[dict[str, Any], int]:
        started = time.monotonic()
        result = self._goal(state).run(protocol.Attempt(**attempt))
        micros = int((time.monotonic() - started) * 1e6)
        if not isinstance(result, Advance):
            return {result.kind: {"message": result.message}}, micros
        branches = list(map(self._branch, result.goals))
        said = {"assumptions": result.assumptions, "suggestions": result.suggestions}
        return {"success": {"branches": branches, **said}}, micros

    def _parses(self, tactics: list[str]) -> list[bool]:
        examples = [f"example : _root_.True := by first | constructor | ({t})" for t in tactics]
        found = self._scope.notes_on_each(examples, _QUERY_SECONDS)
        return [not any(note.is_error for note in notes) for notes in found]

    def _describe(self, names: list[str]) -> list[protocol.Constant | None]:
        answers = self._scope.query([f"#print {name}" for name in names], _QUERY_SECONDS)
        rows = enumerate(zip(names, answers, strict=True), self._scope.above.count("\n"))
        return [self._constant(name, said, line) if said else None for line, (name, said) in rows]

    def _constant(self, name: str, printed: str, line: int) -> protocol.Constant:
        keyword = _KIND.search(printed)
        module = re.search(r"\*import (\S+)\*", self._server.hover(line, len("#print ")))
        return protocol.Constant.model_validate(
            {
                "spelling": name,
                "kind": _KINDS.get(keyword[1] if keyword else "", "other"),
                "origin": module[1] if module else "",
                "recursive": False,
                "constructors": (),
            }
        )

    def _hole(self, hole: Hole) -> protocol.Hole:
        return protocol.Hole(
            start=self._byte(hole.site.start),
            stop=self._byte(hole.site.stop),
            place=hole.place,
            following=tuple(map(self._byte, hole.following)),
            declaration=hole.declaration,
            kind=hole.kind,
            unfocused=hole.unfocused,
            branches=tuple(map(self._branch, hole.goals)),
            message=next((error.text for error in self._current().errors), None),
        )

    def _branch(self, goal: Goal) -> protocol.Branch:
        self._goals[state := next(self._ids)] = goal
        return protocol.Branch(
            state=state,
            tag=goal.printed.tag,
            renamed=goal.renamed,
            graphs=(),
            graph_error=NEEDS_THE_WORKER,
        )

    def _byte(self, index: int) -> int:
        return self._source.byte_of_index(self._current().piece.start + index)

    def _current(self) -> Command:
        if self._command is None:
            raise RequestError("no command has been read")
        return self._command

    def _goal(self, state: int) -> Goal:
        if state not in self._goals:
            raise RequestError(f"no state {state}")
        return self._goals[state]
