"""What a proof rests on, by `#print axioms`.

That command audits a declaration, and a status belongs to one hole. So the hole's proof is made a
lemma of its own with `as_aux_lemma`. Where that fails, the whole declaration must be clean.
"""

import re
import secrets
from collections.abc import Sequence

from lean_bridge.fallback.scope import Scope
from lean_bridge.fallback.site import Site
from lean_bridge.text.commands import EXAMPLE
from lean_bridge.text.lexer import NAME, masked

SORRY = "sorryAx"

_VERBOSE = "set_option pp.all true in set_option pp.deepTerms true in set_option pp.maxSteps 200000"
_ALLOWED = frozenset(["propext", "Classical.choice", "Quot.sound"])
# These put their terms in other constants, which `#print axioms` of the name does not reach.
_KEPT_ELSEWHERE = re.compile(r"\b(?:partial|unsafe|structure|class|inductive|variable)\b")
_NAMED_EXAMPLE = "def ε_ε"  # as long as `example`, so that columns stay
_AUXILIARY = re.compile(r"(?:«[^»]*»|[^\s@(])*_proof_[\d_]+")
_REPORT = re.compile(r"'.*' (?:does not depend on any axioms|depends on axioms: \[(.*)\])", re.S)


class UnauditedError(Exception):
    """Lean did not say what the proof rests on."""


def axioms_of(scope: Scope, names: Sequence[str], seconds: float) -> list[set[str] | None]:
    """Those beyond the standard three. None for a name that is no constant."""
    answers = scope.query([f"#print axioms {name}" for name in names], seconds)
    reports = (_REPORT.fullmatch(answer or "") for answer in answers)
    return [
        set(re.findall(r"[^\s,✝]+", report[1] or "")) - _ALLOWED if report else None
        for report in reports
    ]


def is_clean(scope: Scope, command: str, declaration: str, seconds: float) -> bool:
    if _KEPT_ELSEWHERE.search(masked(command)):
        return False
    is_example = declaration == "example"
    name = _NAMED_EXAMPLE.removeprefix("def ") if is_example else f"_root_.{declaration}"
    return axioms_of(scope.followed_by(_with_example_named(command)), [name], seconds) == [set()]


class Audit:
    """Of `tactics`, which must close the goal at `site`."""

    def __init__(self, scope: Scope, site: Site, tactics: str, seconds: float) -> None:
        self._seconds = seconds
        # Lean reuses an auxiliary lemma that has the same type, so this one's must be new.
        unique = f'"{secrets.token_hex(8)}"'
        opening = (
            f"refine @_root_.And.left _ (_root_.Eq {unique} {unique}) ?_\n"
            "set_option pp.fullNames true in set_option pp.proofs true in\n"
            "  show_term as_aux_lemma => (\n"
        )
        command, start = site.filled(
            f"{opening}refine @_root_.And.intro _ _ ?_ _root_.rfl\n{tactics})"
        )
        command = _with_example_named(command)
        messages = [m for m in scope.elaborate(command, seconds) if start <= m.start]
        shown = " ".join(m.text for m in messages if m.start < start + len(opening))
        self._lemmas = list(dict.fromkeys(_AUXILIARY.findall(shown)))
        self._scope = scope.followed_by(command)
        found = axioms_of(self._scope, self._lemmas, seconds)
        if not found or None in found:
            cause = next((m.text for m in messages if m.is_error), "")
            raise UnauditedError(f"Lean does not say what the proof rests on. {cause}".strip())
        self.axioms: set[str] = set().union(*filter(None, found))

    def assumptions(self) -> list[str]:
        """The axioms, with the declarations that have a `sorry` in place of `sorryAx`."""
        blamed = self._with_a_sorry() if SORRY in self.axioms else set()
        return sorted(self.axioms - {SORRY} | blamed)

    def _with_a_sorry(self) -> set[str]:
        blamed, seen, tainted = set(), set(self._lemmas), self._lemmas
        while tainted:
            prints = [f"{_VERBOSE} in #print {name}" for name in tainted]
            bodies = [text or "" for text in self._scope.query(prints, self._seconds)]
            used = {
                n: set(NAME.findall(body)) - {n} for n, body in zip(tainted, bodies, strict=True)
            }
            new = sorted(set().union(*used.values()) - seen - {SORRY})
            found = axioms_of(self._scope, [f"_root_.{name}" for name in new], self._seconds)
            tainted = [
                name for name, axioms in zip(new, found, strict=True) if SORRY in (axioms or ())
            ]
            seen |= set(tainted)
            # An imported theorem of a `module` shows no proof, so the search ends at it.
            blamed |= {n for n, names in used.items() if SORRY in names or not names & seen}
        return {"sorry" if name in self._lemmas else name for name in blamed} or {"sorry"}


def _with_example_named(command: str) -> str:
    """An `example` leaves nothing behind to audit."""
    if found := EXAMPLE.search(masked(command)):
        return command[: found.start()] + _NAMED_EXAMPLE + command[found.end() :]
    return command
