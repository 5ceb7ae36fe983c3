"""One attempt at a problem. Search fills its holes, but its status is that of the whole theorem.

It is `proved` if `verify` accepts the finished file, and `refuted` if its own statement is false.
A sketch that leads to neither says nothing of the theorem, so the statement is then tried alone.
"""

import contextlib
import re
from dataclasses import replace

from assistant.batch.claims import AUDIT_SECONDS, objection
from assistant.batch.file_names import derived_stem
from assistant.batch.problems import Problem, around_theorem
from assistant.prover.prover import Prover
from assistant.prover.report import Report
from assistant.prover.results import Result, Status
from lean_bridge.errors import WorkerLostError
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Diagnostic
from lean_bridge.workers.verification import RestsOn

_QUOTED_CHARACTERS = 30
_FILLED = (Status.PROVED, Status.CONDITIONAL)
_ONLY_A_HOLE = re.compile(r":=(?:[\s(·]|by\b|exact\b)*(?:sorry|admit)[\s)]*")


def attempt(problem: Problem, prover: Prover, searched: list[Result]) -> tuple[Result, str]:
    """The problem's result, and its text with the proofs found. `searched` gets each hole's."""

    def search(text: str) -> tuple[Result, str]:
        source = Source(text, f"{derived_stem(problem.name)}.lean")
        holes, tried = _results(prover, source), replace(problem, text=source.text)
        searched.extend(holes)
        filled = Report(source, holes).text
        if failed := [hole for hole in holes if hole.status not in _FILLED]:
            return _failure(failed, tried), filled
        cause = objection(filled, problem, prover.with_settings(timeout=AUDIT_SECONDS))
        return _audited(holes, tried, cause), filled

    result, text = search(problem.text)
    above, statement, proof, below = around_theorem(problem)
    is_settled = result.status in (Status.PROVED, Status.REFUTED, Status.ERROR)
    if is_settled or _ONLY_A_HOLE.fullmatch(masked(proof)):
        return result, text
    alone, text = search(f"{above}{statement}:= by\n  sorry\n{below}")
    if alone.status in (result.status, Status.UNPROVED, Status.ERROR):
        return result, text
    note = "this result does not use the partial proof that the problem came with"
    return replace(alone, message="\n".join(filter(None, [note, alone.message]))), text


def _results(prover: Prover, source: Source) -> list[Result]:
    results = []
    try:
        with contextlib.closing(prover.prove(source)) as events:
            for event in events:
                if isinstance(event, Diagnostic):
                    line = source.text.split("\n")[event.line - 1]
                    place = line[event.column :][:_QUOTED_CHARACTERS]
                    return [error(f"{event.message}\n(at {place!r})")]
                results.append(event)
    except WorkerLostError as lost:
        return [error(str(lost))]
    return results or [error("the problem has no hole to fill")]


def _audited(holes: list[Result], problem: Problem, cause: str | None) -> Result:
    """Each hole is filled, and `cause` is what `verify` says of the whole."""
    last = holes[-1]
    if cause is None:
        return replace(last, status=Status.PROVED, assumptions=())
    # A `sorry` that is left in a sketch is no assumption: a part of the proof is missing.
    if isinstance(cause, RestsOn) and (
        "sorry" not in cause.assumptions or _is_whole_proof(last, problem)
    ):
        named = [name for hole in holes for name in hole.assumptions]
        found = [name for name in cause.assumptions if name != "sorry" or not named]
        assumptions = tuple(dict.fromkeys(named + found))
        return replace(last, status=Status.CONDITIONAL, assumptions=assumptions)
    message = f"each hole was filled, but the whole proof is refused: {cause}"
    return replace(last, status=Status.UNPROVED, proof=None, assumptions=(), message=message)


def error(message: str) -> Result:
    return Result(name="", status=Status.ERROR, file="", line=0, column=0, message=message)


def _failure(failed: list[Result], problem: Problem) -> Result:
    """What the holes that are left say of the problem."""
    refuted = [result for result in failed if result.status is Status.REFUTED]
    if decisive := next((result for result in refuted if _is_whole_proof(result, problem)), None):
        return decisive
    result = [*refuted, *failed][0]
    if result.status is Status.REFUTED:
        values = f" ({result.counterexample})" if result.counterexample else ""
        message = f"a goal in `{result.name}`, which is not the problem's statement, is false"
        return replace(
            result, status=Status.UNPROVED, counterexample=None, message=message + values
        )
    if result.message or _is_whole_proof(result, problem):
        return result
    return replace(result, message=f"search found no proof of a goal in `{result.name}`")


def _is_whole_proof(hole: Result, problem: Problem) -> bool:
    """A hole that is only whole for its own declaration may be a lemma's, or one under `where`."""
    above, statement, proof, _ = around_theorem(problem)
    start = Source(problem.text, problem.name).index_of(hole.line, hole.column)
    offset = start - len(above + statement)
    return 0 <= offset < len(proof) and bool(_ONLY_A_HOLE.fullmatch(masked(proof)))
