"""What the user is told when "Prove every sorry" ends."""

from collections.abc import Mapping, Sequence

from assistant.prover import Result, Status
from lean_bridge.text.commands import commands
from lean_bridge.text.lexer import Span
from lean_bridge.text.source import Edit
from server.lsp.buffer import Buffer
from server.lsp.revision import Revision

_MAX_NAMED = 10
_CHANGED = "changed meanwhile"
_REASONS = {
    Status.PROVED: _CHANGED,
    Status.CONDITIONAL: "its proof would rest on a sorry or an axiom",
    Status.REFUTED: "false",
    Status.UNPROVED: "no proof found",
    Status.ERROR: "has an error",
    Status.SKIPPED: "not a goal",
}


def summary(
    searched: Buffer,
    results: Mapping[int, Result],
    now: Buffer,
    inserted: Sequence[Edit],
    has_same_imports: bool,
) -> str:
    """`results` go by where their holes start in `searched`. `inserted` are edits of `now`."""
    if not now.holes:
        return "the file has no sorry"
    revision = Revision(searched.source.text, now.source.text)
    origins = {revision.moved(hole): hole for hole in searched.holes}

    def described(hole: Span) -> str:
        origin, line = origins.get(hole), now.source.position(hole[0])[0]
        result = results.get(origin[0]) if origin else None
        is_same = origin and has_same_imports and revision.keeps_claim(origin)
        name = result.name if result else _name_at(now.source.text, line)
        line += sum(_new_lines(now, edit) for edit in inserted if edit.start < hole[0])
        return f"{name} (line {line}, {_reason(result) if is_same else _CHANGED})"

    left = [hole for hole in now.holes if not any(e.start <= hole[0] < e.stop for e in inserted)]
    named = list(map(described, left[:_MAX_NAMED]))
    if len(left) > _MAX_NAMED:
        named.append(f"and {len(left) - _MAX_NAMED} more")
    return f"{len(inserted)} proved" + (f". Left: {', '.join(named)}" if left else "")


def _reason(result: Result | None) -> str:
    if result is None:
        return "stopped"
    return "a subgoal is false" if result.refutes == "subgoal" else _REASONS[result.status]


def _name_at(text: str, line: int) -> str:
    names = [command.name for command in commands(text) if command.line <= line]
    return "a sorry" if not names or names[-1] is None else names[-1] or "example"


def _new_lines(buffer: Buffer, edit: Edit) -> int:
    return edit.text.count("\n") - buffer.source.text.count("\n", edit.start, edit.stop)
