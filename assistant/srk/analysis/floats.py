"""Evaluates terms in floating point."""

import contextlib
import math
import operator
from collections.abc import Callable, Iterable

from assistant.algebra.evaluator import Evaluator
from assistant.algebra.sorts import INTEGERS, Sort
from assistant.algebra.terms.calculus import deriv, slope
from assistant.algebra.terms.term import ORDERED, Term
from assistant.algebra.values import Code, Operation, Point, Value
from assistant.errors import DeclinedError
from assistant.srk.analysis.workspace import Workspace
from lean_bridge.hypergraph.graph import EntityId, Form


def _log(x: float) -> float:
    return math.log(abs(x) or 1)


def _power(base: float, exponent: float) -> float:
    if base < 0 and exponent != int(exponent):
        return float(abs(base) ** exponent * math.cos(math.pi * exponent))
    return float(base) ** exponent if base or not exponent else 0.0


_FUNCTIONS: dict[str, Operation] = {
    "Real.pi": lambda: math.pi,
    "Real.tan": lambda x: math.tan(x) * (abs(math.cos(x)) > 1e-12),
    "Real.logb": lambda base, x: _log(base) and _log(x) / _log(base),
    "Real.arcsin": lambda x: math.asin(min(max(x, -1), 1)),
    "Real.arccos": lambda x: math.acos(min(max(x, -1), 1)),
    "Real.sinh": math.sinh,
    "Real.cosh": math.cosh,
}
_CONNECTIVES: dict[str, Callable[[list[bool | None]], bool]] = {
    "∧": all,
    "∨": any,
    "¬": lambda truths: not truths[0],
    "→": lambda truths: not truths[0] or bool(truths[1]),
    "↔": lambda truths: truths[0] == truths[1],
}


class Floats(Evaluator):
    """A number that the tables cannot compute is an unknown of its own."""

    def __init__(self, workspace: Workspace) -> None:
        self._rows = workspace.table.rows
        chosen = {field.id: Sort("Real") for field in workspace.table.fields}
        super().__init__(workspace.table.graph, chosen=chosen, floating=True)
        self._opaque: set[EntityId] = set()

    @staticmethod
    def of(workspace: Workspace) -> "Floats":
        found: Floats = workspace.memo.get(Floats) or Floats(workspace)
        return workspace.memo.setdefault(Floats, found) and found

    def translate(self, term: EntityId) -> Code:
        row = self._rows[term]
        try:
            is_data = row.head == "var" and row.sort not in ORDERED
            if is_data or self.graph[term].form is Form.CALL:
                raise DeclinedError("a variable is no number")
            is_slope = row.head == "deriv" and [a.sort for a in row.args[1:]] == ["Real"]
            if is_slope and row.sort == "Real" and not self.graph.free_bound[term]:
                return self._formally(slope(*row.args))
            return super().translate(term)
        except (DeclinedError, ValueError) as error:
            if self.graph.free_bound[term] or row.sort not in ORDERED:
                raise DeclinedError("a term cannot be evaluated") from error
            self._opaque.add(term)
            return operator.itemgetter(term)

    def _formally(self, value: Term) -> Code:
        if any(unknown.head != "var" for unknown in self.unknowns([value])):
            raise DeclinedError("a derivative cannot be evaluated")
        return self.compile(value.id)

    def meaning(self, term: EntityId) -> Operation | None:
        row = self._rows[term]
        if row.head == "^" and row.sort not in INTEGERS and row.sort in ORDERED:
            return _power
        return _FUNCTIONS.get(self.graph.head(term)) or super().meaning(term)

    def is_opaque(self, term: Term) -> bool:
        with contextlib.suppress(DeclinedError):
            self.compile(term.id)
        return term.id in self._opaque

    def unknowns(self, terms: Iterable[Term]) -> list[Term]:
        found, stack = dict[Term, None](), list(terms)
        for term in stack:
            with contextlib.suppress(DeclinedError):
                self.compile(term.id)
        while stack:
            term = stack.pop()
            if term.id in self._opaque or (term.head == "var" and term.sort in ORDERED):
                found[term] = None
            else:
                stack += term.args
        return list(found)

    def at(self, term: Term, point: Point) -> Value:
        """None if there is no telling."""
        try:
            return self.compile(term.id)(point)
        except (ArithmeticError, KeyError, DeclinedError, ValueError, TypeError):
            return None

    def slack(self, claim: Term, point: Point) -> float | None:
        """A comparison's right side less its left, as a share of their size."""
        left, right = (self.at(side, point) for side in claim.args)
        try:
            return float((right - left) / (abs(left) + abs(right) + 1e-4))
        except (TypeError, ArithmeticError):
            return None

    def holds(self, claim: Term, point: Point, noise: float = 1e-9) -> bool | None:
        """Sides that are within the noise are taken to be equal."""
        if claim.head == "HasDerivAt":
            claim = deriv(claim.args[0], claim.args[2]).equals(claim.args[1])
        if not claim.is_comparison:
            truths = [self.holds(part, point, noise) for part in claim.args if part.sort == "Prop"]
            if claim.head in _CONNECTIVES and None not in truths:
                return _CONNECTIVES[claim.head](truths)
            return None if truths else self.at(claim, point)
        if (slack := self.slack(claim, point)) is None:
            return None
        sign = 0 if abs(slack) < noise else slack
        return {"=": sign == 0, "≠": sign != 0, "≤": sign >= 0, "<": sign > 0}[claim.head]
