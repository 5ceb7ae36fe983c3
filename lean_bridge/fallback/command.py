"""One command of a file: its errors and holes, and the check of proofs written into it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lean_bridge.fallback import layout
from lean_bridge.fallback.audit import Audit, UnauditedError, is_clean
from lean_bridge.fallback.goal import Goal, look_at
from lean_bridge.fallback.scope import Note, OverdueError, Scope
from lean_bridge.fallback.server import INFORMATION
from lean_bridge.fallback.site import Site
from lean_bridge.protocol import HoleKind, Place, Verdict
from lean_bridge.text.commands import USES_SORRY, is_command, split_proof
from lean_bridge.text.lexer import has_hole, masked
from lean_bridge.text.source import Edit

_THEOREM = re.compile(r"(?<![\w.'])(?:theorem|lemma)\s")


@dataclass(frozen=True)
class Hole:
    site: Site
    declaration: str
    kind: HoleKind
    place: Place = "term"
    following: Sequence[int] = ()
    unfocused: bool = False
    goals: Sequence[Goal] = ()


class Command:
    """Offsets are indices into its own text."""

    def __init__(self, scope: Scope, piece: layout.Piece, seconds: float, skip: bool) -> None:
        self.piece = piece
        self.text: str | None = piece.text  # as later commands see it; None if it is passed over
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
            self.text, self.errors = None, [Note(len(code) - len(code.lstrip()), 1, str(error))]
            self.holes = [Hole(Site(piece.text, *s, True), piece.name, "broken") for s in spans]

    def scope_below(self) -> Scope:
        return self._scope if self.text is None else self._scope.followed_by(self.text)

    def check(self, edits: Sequence[Edit], seconds: float) -> list[Verdict]:
        """Elaborates the command with the exact text in place. Edits come in order."""
        self._checked, spans = _edited(self.piece.text, edits)
        holes = [
            next((h for h in self.holes if e.start <= h.site.start < e.stop), None) for e in edits
        ]
        if any(is_command(edit.text) for edit in edits):
            return [Verdict(objection="the inserted text reaches beyond its hole")] * len(edits)
        try:
            notes = self._scope.elaborate(self._checked, seconds)
            objections = [self._objection(notes, span) for span in spans]
            if not any(objections) and not self._keeps_signatures(seconds):
                objections = ["the proof adds an argument to its declaration"] * len(edits)
            return [
                Verdict(objection=objection) if objection else self._audit(hole, span, seconds)
                for hole, span, objection in zip(holes, spans, objections, strict=True)
            ]
        except (OverdueError, UnauditedError) as error:
            return [Verdict(objection=str(error))] * len(edits)

    def accept(self) -> None:
        self.text = self._checked

    def _hole(self, start: int, stop: int, seconds: float) -> Hole:
        text = self.piece.text
        site = Site(text, start, stop, not layout.looks_like_a_tactic(text, start))
        hole = Hole(site, self.piece.name, "broken")
        statement = len(split_proof(text)[0])
        if any(error.start < statement < start for error in self.errors):
            return hole
        if (sighting := look_at(self._scope, site, seconds)) is None:
            site = replace(site, is_term=not site.is_term)
            if (sighting := look_at(self._scope, site, seconds)) is None:
                return hole if self.errors else replace(hole, kind="unreached")
        hole = replace(hole, site=site, declaration=sighting.declaration or self.piece.name)
        if self.errors and any(has_hole(goal.printed.target) for goal in sighting.goals):
            return hole
        if not sighting.goals or any(g.printed.target.startswith("?") for g in sighting.goals):
            return replace(hole, kind="data")
        hole = replace(hole, kind="goal", unfocused=sighting.unfocused, goals=sighting.goals)
        if site.is_term:
            return replace(hole, place=layout.term_place(text, start))
        place, following = layout.tactic_place(text, start, stop)
        return replace(hole, place=place, following=following)

    def _objection(self, notes: list[Note], span: tuple[int, int]) -> str | None:
        within = (n for n in notes if span[0] <= n.start < span[1] and n.severity < INFORMATION)
        errors = _errors(notes, True)
        gained = errors if len(errors) > len(self.errors) else []
        return next((note.text for note in (*within, *gained)), None)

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

    def _audit(self, hole: Hole | None, span: tuple[int, int], seconds: float) -> Verdict:
        if hole is None:
            return Verdict(objection="the inserted text is not in a hole")
        if has_hole(proof := self._checked[span[0] : span[1]]):
            return Verdict(assumptions=("sorry",))
        if (key := (hole.site.start, proof)) not in self._audits:
            site = Site(self._checked, *span, hole.site.is_term)
            try:
                assumptions = Audit(self._scope, site, site.own_text(), seconds).assumptions()
            except UnauditedError:
                if not is_clean(self._scope, self._checked, hole.declaration, seconds):
                    raise
                assumptions = []
            self._audits[key] = Verdict(assumptions=tuple(assumptions))
        return self._audits[key]


def _errors(notes: list[Note], has_holes: bool) -> list[Note]:
    return [n for n in notes if n.is_error and not (has_holes and USES_SORRY.match(n.text))]


def _edited(text: str, edits: Sequence[Edit]) -> tuple[str, list[tuple[int, int]]]:
    """The new text, and where each edit ends up in it."""
    result, copied, spans = "", 0, []
    for edit in edits:
        result += text[copied : edit.start]
        spans.append((len(result), len(result) + len(edit.text)))
        result, copied = result + edit.text, edit.stop
    return result + text[copied:], spans
