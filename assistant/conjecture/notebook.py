"""The user's file with room at its end, into which theorems are written one after another.

The room is a run of placeholder commands. Lean checks each theorem in the place of one, just as it
would stand if it were appended to the file, and later ones then build on it.
"""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from assistant.laws.logic.terms import Law
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import heading
from assistant.writing.script import Script, indented
from assistant.writing.wrapping import wrapped
from lean_bridge.errors import MathesisError
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.document import Diagnostic, Document, Hole
from lean_bridge.workers.state import State

MAX_THEOREMS = 1000
_PROBE = "mathesisProbe"  # Its full name shows the open namespace, and the prefix of private names.
_OPENING = "example : True := by "
_ROOM = (
    f"\n\nprivate def {_PROBE} : Nat := 0\nexample : {_PROBE} = 0 := by sorry\n"
    + f"{_OPENING}sorry\n" * (MAX_THEOREMS + 1)
)
_NAME = r"((?:«[^»]*»|[^\s(\[{⦃:])+)"
_DECLARATION = re.compile(rf"(?<![\w.'])(def|abbrev|inductive|theorem|lemma)\s+{_NAME}")
_NAMESPACE = re.compile(rf"(?<![\w.'])(?:(namespace)|section|mutual|(end))\b[ \t]*{_NAME}?")


class Theorem(NamedTuple):
    name: str
    text: str


def with_room(source: Source) -> Source:
    return Source(source.text + _ROOM, source.name, source.path)


class Notebook:
    def __init__(self, document: Document) -> None:
        """For a document made `with_room`."""
        self._document = document
        self._text = document.source.text.removesuffix(_ROOM)
        self._commands = document.commands()
        self._taken: set[str] = set()
        self.errors: list[Diagnostic] = []
        graph = self._advance().states[0].graphs[0]
        probe = next(e.label for e in graph.entities if e.label.endswith(_PROBE))
        private, _, namespace = probe.removesuffix(_PROBE).partition(".0.")
        self._private, self._namespace = f"{private}.0.", namespace
        self.state = self._turn_page()

    def declared(self, keywords: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """The full name that each such declaration would have if public, and if private."""
        code, scopes = masked(self._text), list[str]()
        marks = sorted(
            [*_DECLARATION.finditer(code), *_NAMESPACE.finditer(code)], key=re.Match.start
        )
        for mark in marks:
            if mark.re is _NAMESPACE:
                parts = (mark[3] or "").split(".")
                opened = parts if mark[1] else [""] * len(parts)
                scopes = scopes[: -len(parts)] if mark[2] else scopes + opened
            elif mark[1] in keywords:
                name = ".".join([*filter(None, scopes), mark[2].rstrip(".")])
                name = name.rpartition("_root_.")[2]
                yield name, self._private + name

    def unproved(self, theory: Theory, law: Law) -> Theorem:
        name = self._free_name(theory, law)
        return Theorem(name, "\n".join([*self._heading(theory, law, name, ""), "  sorry"]))

    def reserve(self, name: str) -> None:
        self._taken.add(name)

    def write(self, theory: Theory, law: Law, script: Script) -> tuple[Theorem, str] | None:
        """The theorem and its constant, if Lean accepts it. All states are then out of date."""
        name, hole = self._free_name(theory, law), self._hole
        proof = "\n".join(part for line in indented(script.lines()) for part in wrapped(line))
        is_private = any(head.startswith(self._private) for head in law.heads())
        for modifier in ("private ",) if is_private else ("", "private "):
            top = "\n".join(self._heading(theory, law, name, modifier))
            edits = [
                Edit(hole.start - len(_OPENING), hole.start, f"{top}\n  "),
                Edit(hole.start, hole.stop, proof.lstrip()),
            ]
            verdict = self._document.check(edits)[1]
            if verdict.objection is None and not verdict.assumptions:
                self._document.accept(edits)
                self.state = self._turn_page()
                self.reserve(name)
                constant = name if self.state.describe([name])[0] else self._private + name
                return Theorem(name, f"{top}\n{proof}"), constant
        return None

    def _heading(self, theory: Theory, law: Law, name: str, modifier: str) -> list[str]:
        is_inside = name.startswith(self._namespace)
        written = name.removeprefix(self._namespace) if is_inside else f"_root_.{name}"
        universe = "Type _" if theory.has_universes(law) else "Type"
        return heading(f"{modifier}theorem {written}", Printer(theory.environment, law), universe)

    def _free_name(self, theory: Theory, law: Law) -> str:
        """In the namespace of the law's first function."""
        own = (term.head for term in law.subterms() if theory.is_function(term.head))
        home = next(own, f"{self._namespace}_").removeprefix(self._private).rpartition(".")[0]
        stem = ".".join(filter(None, [home, short_name(law)]))
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        return next(name for name in names if self._is_free(name))

    def _is_free(self, name: str) -> bool:
        return name not in self._taken and not any(
            self.state.describe([name, self._private + name])
        )

    def _turn_page(self) -> State:
        """A goal with no section variable in its context, since a theorem would not get them."""
        self._hole = self._advance()
        return self._hole.states[0].statement_of("True.intro")

    def _advance(self) -> Hole:
        for command in self._commands:
            self.errors += [e for e in command.errors if e.line <= self._text.count("\n") + 1]
            for hole in command.holes:
                if hole.start >= len(self._text) and hole.states:
                    return hole
        cause = self.errors[-1] if self.errors else self._document.source.name
        raise MathesisError(f"{cause}\nLean would not read a theorem at the end of this file")
