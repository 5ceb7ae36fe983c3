"""Answers the worker's requests, as `Mathesis/Serve.lean` does, from Lean's language server."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from lean_bridge import protocol
from lean_bridge.errors import MathesisError, RequestError
from lean_bridge.fallback import layout
from lean_bridge.fallback.command import Command
from lean_bridge.fallback.goal import Goal
from lean_bridge.fallback.judge import judge
from lean_bridge.fallback.scope import KERNEL_ON, Scope
from lean_bridge.fallback.server import LanguageServer
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.worker import WARM_UP_SECONDS

NEEDS_THE_WORKER = "this needs the Lean worker, which is not in use; `mathesis doctor` says why"

_QUERY_SECONDS, _INDEXING_POLL_SECONDS = 60.0, 0.2
_NEEDS_THE_INDEX = "example (a b : Nat) : Nat.gcd a b = Nat.gcd b a := by exact?\n"
_KIND = re.compile(r"\b(def|inductive|structure|class|constructor|theorem|axiom|opaque)\b")
_KINDS = {"def": "definition", "inductive": "inductive", "structure": "inductive"}


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._imports = self._scope = Scope(server, "")
        self._source = Source("", "")
        self._ahead: list[layout.CommandText] = []
        self._command: Command | None = None
        self._goals: dict[int, Goal] = {}
        self._ids = count()
        self._with_holes: dict[str, None] = {}  # declarations, in order

    def replies(self, request: str, fields: dict[str, Any]) -> Iterator[Any]:
        """`run` has one for each attempt. The others have one."""
        if request != "run":
            yield self._reply(request, fields)
        for attempt in fields.get("attempts", ()):
            started, goal = time.monotonic(), self._goal(fields["state"])
            outcome = goal.run(protocol.Attempt(**attempt), self._store)
            yield outcome, int((time.monotonic() - started) * 1e6)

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
                problem, theorems = self._current().below, list(self._with_holes)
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
                text = self._scope.above + _NEEDS_THE_INDEX  # Lean goes on with it between polls.
                return self._server.elaborate(text, _INDEXING_POLL_SECONDS) is not None
        raise MathesisError(NEEDS_THE_WORKER)

    def _load(self, header: str) -> None:
        self._server.initialize(WARM_UP_SECONDS)
        empty = Scope(self._server, "")
        self._imports = Scope(self._server, header).followed_by(KERNEL_ON)
        for message in empty.elaborate(self._imports.above, WARM_UP_SECONDS):
            if message.is_error:  # A failed import gives an empty environment.
                raise RequestError(message.text)

    def _open(self, text: str, offset: int) -> None:
        """Goes to the command that holds `offset`."""
        self._source, self._command = Source(text, "the file"), None
        self._with_holes.clear()
        *pieces, last = layout.command_texts(self._source)
        index = self._source.index_of_byte(offset)
        above = [piece.text for piece in pieces if piece.start + len(piece.text) <= index]
        self._scope = self._imports.followed_by(*above)
        self._ahead = [*pieces[len(above) :], last]

    def _next(self, seconds: float, skip: bool) -> protocol.CommandReport:
        if self._command is not None:
            self._scope = self._command.below
        self._goals.clear()
        self._command = command = Command(self._scope, self._ahead[0], seconds, skip)
        del self._ahead[0]
        self._with_holes |= dict.fromkeys(hole.declaration for hole in command.holes)

        def byte(index: int) -> int:
            return self._source.byte_of_index(command.piece.start + index)

        errors = tuple(
            protocol.Diagnostic(start=byte(e.start), message=e.text) for e in command.errors
        )
        message = errors[0].message if errors else None
        holes = tuple(
            replace(hole.moved(byte), states=tuple(map(self._store, hole.states)), message=message)
            for hole in command.holes
        )
        return protocol.CommandReport(last=not self._ahead, diagnostics=errors, holes=holes)

    def _check(self, edits: list[dict[str, Any]], seconds: float) -> list[protocol.Verdict]:
        command, index = self._current(), self._source.index_of_byte
        start = command.piece.start
        own = [Edit(index(e["start"]) - start, index(e["stop"]) - start, e["text"]) for e in edits]
        return command.check(own, seconds)

    def _parses(self, tactics: list[str]) -> list[bool]:
        examples = [f"example : _root_.True := by first | constructor | ({t})" for t in tactics]
        found = self._scope.messages_on_each(examples, _QUERY_SECONDS)
        return [not any(m.is_error for m in messages) for messages in found]

    def _describe(self, names: list[str]) -> list[dict[str, Any] | None]:
        answers = self._scope.query([f"#print {name}" for name in names], _QUERY_SECONDS)
        rows = enumerate(zip(names, answers, strict=True), self._scope.above.count("\n"))
        return [self._constant(name, said, line) if said else None for line, (name, said) in rows]

    def _constant(self, name: str, printed: str, line: int) -> dict[str, Any]:
        keyword = _KIND.search(printed)
        module = re.search(r"\*import (\S+)\*", self._server.hover(line, len("#print ")))
        kind = _KINDS.get(keyword[1] if keyword else "", "other")
        return {"spelling": name, "kind": kind, "origin": module[1] if module else ""}

    def _store(self, goal: Goal) -> protocol.Branch:
        self._goals[state := next(self._ids)] = goal
        tag, renamed = goal.printed.tag, goal.renamed
        return protocol.Branch(state=state, tag=tag, renamed=renamed, graph_error=NEEDS_THE_WORKER)

    def _current(self) -> Command:
        if self._command is None:
            raise RequestError("no command has been read")
        return self._command

    def _goal(self, state: int) -> Goal:
        if state not in self._goals:
            raise RequestError(f"no state {state}")
        return self._goals[state]
