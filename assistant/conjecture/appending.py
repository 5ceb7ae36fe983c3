"""Appends theorems to the user's file, in memory, one after another.

The file is opened with placeholder commands at its end. Lean checks each theorem in the place of
one, just as it would stand if it were appended to the file, and later ones then build on it.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from assistant.algebra.printing import indented
from assistant.laws.logic.terms import Law
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.search.helpers.claims import heading
from assistant.writing.script import Script
from assistant.writing.wrapping import wrapped
from lean_bridge.errors import MathesisError
from lean_bridge.text.commands import commands
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.document import Diagnostic, Document, Hole
from lean_bridge.workers.state import State

_MAX_THEOREMS = 1000
_PROBE = "mathesisProbe"  # Its full name shows the open namespace, and the prefix of private names.
_OPENING = "example : True := by "
_PLACEHOLDERS = (
    f"\n\nprivate def {_PROBE} : Nat := 0\nexample : {_PROBE} = 0 := by sorry\n"
    + f"{_OPENING}sorry\n" * (_MAX_THEOREMS + 1)
)


class Theorem(NamedTuple):
    name: str
    text: str


def with_placeholders(source: Source) -> Source:
    return Source(source.text + _PLACEHOLDERS, source.name, source.path)


class Appender:
    def __init__(self, document: Document) -> None:
        """For a document made `with_placeholders`."""
        self._document = document
        self._text = document.source.text.removesuffix(_PLACEHOLDERS)
        self._commands = document.commands()
        self._written = 0
        self.errors: list[Diagnostic] = []
        graph = self._advance().states[0].graphs[0]
        probe = next(e.label for e in graph.entities if e.label.endswith(_PROBE))
        private, _, namespace = probe.removesuffix(_PROBE).partition(".0.")
        self._private, self._namespace = f"{private}.0.", namespace
        self.state = self._next_goal()

    def declared(self, *keywords: str) -> Iterator[str]:
        """The full name that each such declaration would have if public, and if private."""
        for keyword, name in (d for command in commands(self._text) for d in command.declared):
            yield from (name, self._private + name) if keyword in keywords else ()

    def unproved(self, theory: Theory, law: Law) -> Theorem:
        name = self._free_name(theory, law)
        return Theorem(name, "\n".join([*self._heading(theory, law, name, ""), "  sorry"]))

    def write(self, theory: Theory, law: Law, script: Script) -> tuple[Theorem, str] | None:
        """The theorem and its constant, if Lean accepts it. All states are then out of date."""
        if self._written == _MAX_THEOREMS:
            return None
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
                self.state = self._next_goal()
                self._written += 1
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
        return next(n for n in names if not any(self.state.describe([n, self._private + n])))

    def _next_goal(self) -> State:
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
