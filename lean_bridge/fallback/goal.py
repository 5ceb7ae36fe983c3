"""A goal is a hole and the tactics that lead from it. Trying a tactic runs them all again.

They are written in the hole with `trace_state` after them. A marker goal ends what is traced, since
one hole may be run on several goals, and since nothing is traced after an error.
"""

import re
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from lean_bridge.fallback.audit import Audit, UnauditedError
from lean_bridge.fallback.scope import INFORMATION, Message, OverdueError, Scope
from lean_bridge.fallback.site import Site, beneath
from lean_bridge.protocol import Attempt, Branch, Failure, Success
from lean_bridge.text.lexer import NAME, has_hole
from lean_bridge.text.printed_goal import PrintedGoal, goals_in

MAX_GOALS = 24

_WORKED, _FAILED = '"mathesis: worked"', '"mathesis: failed"'
_SLACK_SECONDS, _SLACK_FACTOR = 0.1, 1.5  # for running the command up to the tactic
_AUDIT_SECONDS = 30.0
_SUGGESTION = re.compile(r"(?:Try this:|^ *(?:•|\[apply\]))\s*(?:\[apply\] )?", re.M)
_DECLARATION = 'fail_if_success (have : (decl_name%, "") = default := sorry; trace_state; fail)'


@dataclass(frozen=True)
class Goal:
    scope: Scope
    site: Site
    visit: int  # which of the times that Lean runs the hole
    visits: int
    path: tuple[str, ...]  # leaves this goal and no other
    printed: PrintedGoal
    renamed: tuple[str, ...]
    seconds: float  # that Lean took to get here

    def run(self, attempt: Attempt, store: "Store") -> Success | Failure:
        limit = attempt.millis / 1000 + _SLACK_FACTOR * self.seconds + _SLACK_SECONDS
        started = time.monotonic()
        try:
            traced, messages = self._trace(attempt.tactic, limit)
            seconds = time.monotonic() - started
            # An error can leave a `sorry` and no goal, and a message would be noise in the file.
            noise = [m for m in messages if not (attempt.suggest and m.severity == INFORMATION)]
            if noise or traced is None:
                return Failure(kind="failure", message=noise[0].text if noise else "")
            if len(traced) > MAX_GOALS or any(goal.has_metavariables for goal in traced):
                return Failure(kind="failure", message="the goals left are many, or linked")
            if attempt.certify and traced:
                return Failure(kind="failure", message="the proof leaves goals")
            is_audited = not traced and self.visits == 1 and self._needs_audit(attempt)
            assumptions = self._axioms(attempt.tactic) if is_audited else []
        except OverdueError:
            return Failure(kind="timeout")
        except UnauditedError as error:
            return Failure(kind="failure", message=str(error))
        goals = (self._child(attempt.tactic, traced, at, seconds) for at in range(len(traced)))
        suggestions = tuple(text for m in messages for text in _suggestions(m.text))
        branches = tuple(map(store, goals))
        return Success(branches=branches, assumptions=tuple(assumptions), suggestions=suggestions)

    def _needs_audit(self, attempt: Attempt) -> bool:
        """It is slow, and only steers search away from a `sorry`. The last check always audits."""
        is_advised = attempt.audit and not attempt.suggest and has_hole(self.scope.above)
        return is_advised or attempt.certify

    def _trace(self, tactic: str, seconds: float) -> tuple[list[PrintedGoal] | None, list[Message]]:
        """The goals that are left, and the tactic's own messages."""
        steps = f"{_marker(_WORKED)}\n" + beneath("focus", "\n".join([*self.path, tactic]))
        if self.visits > 1:
            steps = beneath("first", f"{beneath('|', steps)}\n| {_marker(_FAILED)}")
        steps = beneath("focus", steps) + "\n"
        # Failing spares Lean the rest of the proof, unless it has to come here again.
        ending = "  trace_state\n  " + ("fail" if self.visits == 1 else "all_goals sorry")
        command, start = self.site.filled(steps + ending)
        messages, stop = self.scope.elaborate(command, seconds), start + len(steps)
        outcomes = _outcomes([m for m in messages if m.start == stop + 2])
        own = [m for m in messages if start <= m.start < stop and "linter" not in m.text]
        return outcomes[self.visit] if len(outcomes) == self.visits else None, own

    def _axioms(self, tactic: str) -> list[str]:
        tactics = "\n".join([*self.path, tactic])
        return sorted(Audit(self.scope, self.site, tactics, _AUDIT_SECONDS).axioms)

    def _child(self, tactic: str, left: list[PrintedGoal], index: int, seconds: float) -> "Goal":
        printed, names = left[index].named(after_induction=tactic.startswith("induction"))
        later = len(left) - index - 1
        others = ["sorry"] * index + ["rotate_left"] * bool(later) + ["sorry"] * later
        path = (*self.path, tactic, *others, *_renaming(names))
        return replace(self, path=path, printed=printed, renamed=names, seconds=seconds)


Store = Callable[[Goal], Branch]  # keeps a goal under a state's id


def goals_at(
    scope: Scope, site: Site, seconds: float
) -> tuple[list[Goal], str | None, bool] | None:
    """None if Lean does not reach the hole.

    Otherwise a goal for each time that Lean runs it (none if it is data), the name of its
    declaration, and whether other goals wait behind it.
    """
    opening = f"trace_state\n{_DECLARATION}\n"
    steps = f"{opening}focus\n  {_marker(_WORKED)}\n  "
    command, start = site.filled(f"{steps}trace_state\n  all_goals sorry")
    started = time.monotonic()
    messages = [m for m in scope.elaborate(command, seconds) if not m.is_error]
    seconds = time.monotonic() - started
    if not (present := [g for m in messages if m.start == start for g in goals_in(m.text)]):
        return None
    visits = [v[0] for v in _outcomes([m for m in messages if m.start == start + len(steps)]) if v]
    goals = [
        Goal(scope, site, visit, len(visits), _renaming(names), printed, names, seconds)
        for visit, (printed, names) in enumerate(PrintedGoal(v.untagged).named() for v in visits)
    ]
    named = next((m.text for m in messages if start < m.start < start + len(opening)), "")
    return goals, _declaration(named), len(present) > len(visits)


def _marker(label: str) -> str:
    """Adds a second goal. It fails if the first is not a proposition."""
    return f'refine @_root_.And.left _ (_root_.Eq {label} "") (@_root_.And.intro _ _ ?_ ?_)'


def _renaming(names: tuple[str, ...]) -> tuple[str, ...]:
    return (f"rename_i {' '.join(names)}",) if names else ()


def _outcomes(traces: list[Message]) -> list[list[PrintedGoal] | None]:
    """For each time that Lean ran the hole, the goals that were left if the tactic worked."""
    outcomes: list[list[PrintedGoal] | None] = []
    left: list[PrintedGoal] = []
    for goal in (goal for trace in traces for goal in goals_in(trace.text)):
        if _WORKED in goal.target or _FAILED in goal.target:
            outcomes.append(left if _WORKED in goal.target else None)
            left = []
        else:
            left.append(goal)
    return outcomes


def _declaration(trace: str) -> str | None:
    """Lean prints a private name part by part, with its strings in quotes."""
    goals = goals_in(trace)
    term = goals[0].locals[-1].type if goals and goals[0].locals else ""
    plain = re.match(r"\(`((?:«[^»]*»|\S)+),", term)
    parts = re.findall(r'"([^"]+)"', re.split(r"(?:mkNum|\.num) \d", term)[-1])
    name = plain[1] if plain else ".".join(p if NAME.fullmatch(p) else f"«{p}»" for p in parts)
    return "example" if name.endswith("_example") else name or None


def _suggestions(message: str) -> list[str]:
    found = []
    for text in _SUGGESTION.split(message)[1:]:
        first, _, rest = text.rstrip().partition("\n")
        rest = textwrap.dedent(rest)
        found.append(rest if first == "·" else f"{first}\n{textwrap.indent(rest, '  ')}".strip())
    return found
