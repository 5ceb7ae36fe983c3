"""An equation between integers that follows from equations about their casts into a field."""

from collections.abc import Iterator

import sympy

from assistant.algebra.expression import Op, carrier, relation, view
from assistant.srk.arithmetic.algebra import Algebra, Expression, lean_text
from assistant.srk.arithmetic.problem import FIELD_NAMES, Problem
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId, Form


def descend_to_integers(problem: Problem) -> Iterator[Witness]:
    for domain in ("Rat", "Real"):
        algebra = Algebra(problem, domain)
        equations = [equation for _, equation in algebra.equations]
        atoms = ((symbol, algebra.atom(symbol)) for symbol in algebra.symbols(*equations))
        casts = {
            s: inner for s, atom in atoms if (inner := _cast_variable(problem, atom)) is not None
        }
        if len({carrier(problem.graph, variable) for variable in casts.values()}) == 1:
            problem.query.remaining()
            found = (e for e in algebra.basis(equations, *casts) if e.free_symbols <= casts.keys())
            if steps := _Descent(problem, FIELD_NAMES[domain], casts).steps(list(found)):
                yield Witness(steps, closes=False, weight=0.8, lossless=True)


def _cast_variable(problem: Problem, atom: EntityId) -> EntityId | None:
    op, inner = view(problem.graph, atom)
    is_bare = op is Op.CAST and problem.graph[inner[0]].form is Form.VARIABLE
    return inner[0] if is_bare and problem.is_integer(inner[0]) else None


class _Descent:
    def __init__(self, problem: Problem, field: str, casts: dict[Expression, EntityId]) -> None:
        self._problem = problem
        self._field = field
        self._casts = casts
        self._namer = problem.namer()

    def steps(self, equations: list[Expression]) -> tuple[str, ...]:
        problem, steps = self._problem, []
        relations = (relation(problem.graph, fact) for _, fact in problem.facts)
        stated = [
            set(problem.variables(found.left, found.right))
            for found in relations
            if found and found.symbol == "=" and problem.is_integer(found.left)
        ]
        for equation in equations:
            kept, reasons = sympy.Integer(1), ""
            for factor, _ in sympy.factor_list(equation)[1]:
                reason = self._why_nonzero(factor)
                kept, reasons = kept * (1 if reason else factor), reasons + reason
            variables = {self._casts[symbol] for symbol in kept.free_symbols}
            if variables and variables not in stated:
                whole, cast = (self._equation(kept, lifted) for lifted in (False, True))
                name = self._namer("h")
                proof = f"{reasons}exact_mod_cast (by grind : {cast})"
                steps.append(f"have {name} : {whole} := by {proof}")
        return tuple(steps)

    def _equation(self, zero: Expression, is_cast: bool) -> str:
        """With no subtraction, which would mean something else on ℕ."""

        def name(symbol: Expression) -> str:
            label = self._problem.graph[self._casts[symbol]].label
            return f"({label} : {self._field})" if is_cast else label

        terms = sympy.Add.make_args(sympy.expand(zero))
        left = sympy.Add(*(term for term in terms if term.as_coeff_Mul()[0] > 0))
        return f"{lean_text(left, name)} = {lean_text(sympy.expand(left - zero), name)}"

    def _why_nonzero(self, factor: Expression) -> str:
        """A step that casts a hypothesis `a ≠ b` or `a < b`, if the factor is their difference."""
        symbols = {variable: symbol for symbol, variable in self._casts.items()}
        for proof, fact in self._problem.facts:
            found = relation(self._problem.graph, fact)
            if found and found.symbol in "≠<" and {found.left, found.right} <= symbols.keys():
                gap = symbols[found.left] - symbols[found.right]
                if factor in (gap, -gap):
                    left, right = (self._problem.graph[side].label for side in found[1:])
                    claim = f"({left} : {self._field}) {found.symbol} {right}"
                    return f"have {self._namer('h')} : {claim} := mod_cast {proof}; "
        return ""
