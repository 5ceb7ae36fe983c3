"""One command of a file: its errors and holes, and the check of proofs written into it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lean_bridge.fallback import layout
from lean_bridge.fallback.audit import Audit, UnauditedError, is_clean
from lean_bridge.fallback.goal import Goal, goals_at
from lean_bridge.fallback.scope import ERROR, INFORMATION, Message, OverdueError, Scope
from lean_bridge.fallback.site import Site
from lean_bridge.protocol import Hole, Verdict
from lean_bridge.text.commands import USES_SORRY, is_command, split_proof
from lean_bridge.text.lexer import has_hole, masked
from lean_bridge.text.source import Edit

_THEOREM = re.compile(r"(?<![\w.'])(?:theorem|lemma)\s")


class Command:
    """Offsets are indices into its own text."""

    def __init__(self, scope: Scope, piece: layout.CommandText, seconds: float, skip: bool) -> None:
        self.piece = piece
        self.below = scope.followed_by(piece.text)  # what later commands see
        self._scope = scope
        self._checked = piece.text
        self._signatures: list[str | None] | None = None
        self._audits: dict[tuple[int, str], Verdict] = {}  # Each check repeats the accepted edits.
        spans = list(layout.hole_spans(piece.text))
        try:
            if skip:
                raise OverdueError("Lean crashed or hung on this command")
            self.errors = _errors(scope.elaborate(piece.text, seconds), bool(spans))
            self.holes = [self._hole(start, stop, seconds) for start, stop in spans]
        except OverdueError as error:
            code = masked(piece.text)
            self.below = scope
            self.errors = [Message(len(code) - len(code.lstrip()), ERROR, str(error))]
            self.holes = [Hole(*span, "term", piece.name, kind="broken") for span in spans]

    def check(self, edits: Sequence[Edit], seconds: float) -> list[Verdict]:
        """Elaborates the command with the exact text in place. Edits come in order."""
        self._checked, spans = _edited(self.piece.text, edits)
        holes = [next((h for h in self.holes if e.start <= h.start < e.stop), None) for e in edits]
        if any(is_command(edit.text) for edit in edits):
            return [Verdict(objection="the inserted text reaches beyond its hole")] * len(edits)
        try:
            messages = self._scope.elaborate(self._checked, seconds)
            objections = [self._objection(messages, span) for span in spans]
            if not any(objections) and not self._keeps_signatures(seconds):
                objections = ["the proof adds an argument to its declaration"] * len(edits)
            return [
                Verdict(objection=objection) if objection else self._audit(hole, span, seconds)
                for hole, span, objection in zip(holes, spans, objections, strict=True)
            ]
        except (OverdueError, UnauditedError) as error:
            return [Verdict(objection=str(error))] * len(edits)

    def accept(self) -> None:
        self.below = self._scope.followed_by(self._checked)

    def _hole(self, start: int, stop: int, seconds: float) -> Hole[Goal]:
        text, hole = (
            self.piece.text,
            Hole[Goal](start, stop, "term", self.piece.name, kind="broken"),
        )
        statement = len(split_proof(text)[0])
        if any(error.start < statement < start for error in self.errors):
            return hole
        is_likely_term = not layout.looks_like_a_tactic(text, start)
        for is_term in (is_likely_term, not is_likely_term):
            if reached := goals_at(self._scope, Site(text, start, stop, is_term), seconds):
                break
        else:
            return hole if self.errors else replace(hole, kind="unreached")
        goals, declaration, unfocused = reached
        hole = replace(hole, declaration=declaration or hole.declaration)
        if self.errors and any(has_hole(goal.printed.target) for goal in goals):
            return hole
        if not goals or any(goal.printed.target.startswith("?") for goal in goals):
            return replace(hole, kind="data")
        hole = replace(hole, kind="goal", unfocused=unfocused, states=tuple(goals))
        if is_term:
            return replace(hole, place=layout.term_place(text, start))
        place, following = layout.tactic_place(text, start, stop)
        return replace(hole, place=place, following=tuple(following))

    def _objection(self, messages: list[Message], span: tuple[int, int]) -> str | None:
        within = (m for m in messages if span[0] <= m.start < span[1] and m.severity < INFORMATION)
        errors = _errors(messages, True)
        gained = errors if len(errors) > len(self.errors) else []
        return next((m.text for m in (*within, *gained)), None)

    def _keeps_signatures(self, seconds: float) -> bool:
        """A definition takes each section variable that its body uses as one more argument."""
        names = sorted({hole.declaration for hole in self.holes} - {"example"})
        if not names or _THEOREM.search(masked(self.piece.text)):
            return True
        queries = [f"#check @_root_.{name}" for name in names]
        if self._signatures is None:
            self._signatures = self._scope.followed_by(self.piece.text).query(queries, seconds)
        now = self._scope.followed_by(self._checked).query(queries, seconds)
        return all(old in (None, new) for old, new in zip(self._signatures, now, strict=True))

    def _audit(self, hole: Hole[Goal] | None, span: tuple[int, int], seconds: float) -> Verdict:
        if hole is None:
            return Verdict(objection="the inserted text is not in a hole")
        if has_hole(proof := self._checked[span[0] : span[1]]):
            return Verdict(assumptions=("sorry",))
        if (key := (hole.start, proof)) not in self._audits:
            site = Site(self._checked, *span, hole.place in ("term", "argument"))
            try:
                assumptions = Audit(self._scope, site, site.own_text(), seconds).assumptions()
            except UnauditedError:
                if not is_clean(self._scope, self._checked, hole.declaration, seconds):
                    raise
                assumptions = []
            self._audits[key] = Verdict(assumptions=tuple(assumptions))
        return self._audits[key]


def _errors(messages: list[Message], has_holes: bool) -> list[Message]:
    return [m for m in messages if m.is_error and not (has_holes and USES_SORRY.match(m.text))]


def _edited(text: str, edits: Sequence[Edit]) -> tuple[str, list[tuple[int, int]]]:
    """The new text, and where each edit ends up in it."""
    result, copied, spans = "", 0, []
    for edit in edits:
        result += text[copied : edit.start]
        spans.append((len(result), len(result) + len(edit.text)))
        result, copied = result + edit.text, edit.stop
    return result + text[copied:], spans
