"""The ways to write a script into a hole, best first. Lean is the judge of which one fits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from assistant.algebra.printing import bullet, indented
from assistant.writing.script import Case, Script
from assistant.writing.wrapping import LEADER, MAX_WIDTH, wrapped
from lean_bridge.protocol import Location
from lean_bridge.text.brackets import argument
from lean_bridge.text.lexer import spliced
from lean_bridge.text.source import Edit

_NEXT_LINE = re.compile(r"\s*\n( *)\S")
_FIELDS = re.compile(r"[ ·(⟨]*\{ *(?=\S)")


@dataclass(frozen=True)
class Placement:
    edit: Edit
    proof: str  # the inserted text without the file's indentation


def placements(
    script: Script, hole: Location, text: str, earlier: Sequence[Edit]
) -> list[Placement]:
    """`earlier` holds the edits already made above and to the left of the hole."""
    site = _Site(hole, text, earlier)
    write = _as_term if hole.place in ("term", "argument") else _as_tactic
    spellings = _spellings(script, hole)
    return list(dict.fromkeys(found for each in spellings for found in write(each, site)))


def _spellings(script: Script, hole: Location) -> Iterator[Script]:
    """Search did not see the hole's hidden variables, but the text in its place does."""
    yield script
    if names := [re.escape(variable.name) for variable in hole.hidden if variable.name]:
        script = _unshadowed(script, "|".join(names))
    yield (script := _unshadowed(script, re.escape(hole.declaration.rpartition(".")[2])))
    variables = [variable for variable in hole.hidden if variable.type]
    for unwanted in ([variable for variable in variables if variable.is_fact], variables):
        if unwanted:
            terms = (variable.name or f"‹{variable.type}›" for variable in unwanted)
            yield Script(f"clear {' '.join(terms)}", (Case("", (), script),))


def _unshadowed(script: Script, names: str) -> Script:
    """A local name, such as the theorem's own, hides a lemma of that name at the root."""
    tactic = re.sub(rf"(?<=[ \[(⟨←@])(?=(?:{names})(?![\w']))", "_root_.", script.tactic)
    cases = tuple(replace(case, script=_unshadowed(case.script, names)) for case in script.cases)
    return replace(script, tactic=tactic, cases=cases) if names else script


class _Site:
    def __init__(self, hole: Location, text: str, earlier: Sequence[Edit]) -> None:
        self.hole = hole
        line_start = text.rfind("\n", 0, hole.start) + 1
        line_stop = text.find("\n", hole.stop)
        self.after = text[hole.stop : line_stop if line_stop >= 0 else None]
        own = ((e.start, e.stop, e.text) for e in earlier if line_start <= e.start < hole.start)
        self.before = spliced(text[: hole.start], own).rpartition("\n")[2]
        leader = LEADER.match(self.before)
        self.indent = leader.end() if leader else 0
        self.starts_line = self.indent == len(self.before)
        # A block must end where the next field or `calc` step starts, however deep that is.
        below = _NEXT_LINE.match(text, line_stop) if line_stop >= 0 else None
        self.indent = max(self.indent, len(below[1]) if below else 0)
        if field := _FIELDS.match(self.before):
            self.indent = max(self.indent, field.end())

    def fits(self, line: str) -> bool:
        return len(self.before + line + self.after) <= MAX_WIDTH

    def here(self, lines: list[str]) -> Placement:
        """The lines in a column that starts at the hole."""
        laid_out = "\n".join(_wrapped(indented(lines, len(self.before)))).lstrip()
        return Placement(Edit(self.hole.start, self.hole.stop, laid_out), "\n".join(lines))

    def inline(self, line: str) -> Placement:
        return Placement(Edit(self.hole.start, self.hole.stop, line), line)

    def below(self, opening: str, lines: list[str], closing: str = "") -> Placement:
        """`opening` at the hole and the lines beneath it, with no space left at a line's end."""
        lines = [*lines[:-1], lines[-1] + closing]
        block = "\n".join(_wrapped(indented(lines, self.indent + 2)))
        start = self.hole.start
        if not opening:
            start -= len(self.before) - len(self.before.rstrip(" "))
        proof = [opening, *indented(lines)] if opening else lines
        return Placement(Edit(start, self.hole.stop, f"{opening}\n{block}"), "\n".join(proof))


def _wrapped(lines: list[str]) -> list[str]:
    return [part for line in lines for part in wrapped(line)]


def _as_tactic(script: Script, site: _Site) -> Iterator[Placement]:
    lines = script.lines()
    is_single = len(lines) == 1
    compact = lines[0] if is_single and "<;>" not in lines[0] else f"({script.one_line()})"
    if site.hole.place == "operand":
        if site.fits(compact):
            yield site.inline(compact)
        yield site.below("(", lines, ")")
    elif site.starts_line:
        is_step_among_goals = site.hole.unfocused and site.hole.place == "step"
        yield site.here(bullet(lines) if is_step_among_goals else lines)
        yield site.here(lines)
    else:
        if is_single and site.fits(lines[0]):
            yield site.inline(lines[0])
        if site.hole.place == "block":
            yield site.below("", lines)
        elif site.fits(compact):
            yield site.inline(compact)
        yield site.here(lines)
        yield site.below("(", lines, ")")
    yield site.inline(compact)


def _as_term(script: Script, site: _Site) -> Iterator[Placement]:
    lines = script.lines()
    needs_parentheses = site.hole.place == "argument"
    if len(lines) == 1:
        terms = [f"by {lines[0]}"]
        if lines[0].startswith("exact ") and "<;>" not in lines[0]:
            terms.insert(0, lines[0].removeprefix("exact "))
        enclosed = list(map(argument, terms))
        for term in enclosed if needs_parentheses else terms + enclosed:
            if site.fits(term):
                yield site.inline(term)
    if not needs_parentheses:
        yield site.below("by", lines)
    yield site.below("(by", lines, ")")
    yield site.here(["(by", *indented([*lines[:-1], lines[-1] + ")"])])
    yield site.inline(f"(by {script.one_line()})")
