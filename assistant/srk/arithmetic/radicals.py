"""The values of roots, real powers, logarithms and floors whose arguments the equations fix."""

from collections.abc import Iterator

import sympy

from assistant.algebra.expression import Op, constant, relation, view
from assistant.srk.arithmetic.algebra import Algebra, Expression, square_of_surd, surds
from assistant.srk.arithmetic.problem import Problem, is_special
from assistant.srk.engine import Witness
from lean_bridge.hypergraph.graph import EntityId

MAX_SPECIAL_TERMS = 12
MAX_SURDS = 2  # in one argument
MAX_NUMBER = 10**12
MAX_EXPONENT = 12
_PASSES = 3


def evaluate_radicals(problem: Problem) -> Iterator[Witness]:
    special = sorted(e for e in problem.subterms if is_special(problem.graph, e))
    if len(special) > MAX_SPECIAL_TERMS or not problem.knows("Real.sq_sqrt", "Real.sqrt_eq_cases"):
        return
    valuation = _Valuation(problem)
    for _ in range(_PASSES):
        count = len(valuation.values)
        for entity in special:
            problem.query.remaining()
            valuation.visit(entity)
        if count == len(valuation.values):
            break
    if valuation.names:
        yield Witness((*valuation.steps, "grind"), weight=0.6)
        rewrite = f"norm_num [{', '.join(valuation.names)}]"
        yield Witness((*valuation.steps, rewrite), closes=False, weight=0.3)
        yield Witness(tuple(valuation.steps), closes=False, weight=0.3)


def _simple(value: Expression) -> Expression | None:
    """The number as a short sum of rational multiples of square roots, if it is one."""
    if value.free_symbols or len(surds(value)) > MAX_SURDS:
        return None
    value = sympy.expand(value)
    for root, coefficient in value.as_coefficients_dict().items():
        is_surd = root == 1 or (root.is_Pow and root.exp == sympy.S.Half and root.base.is_Integer)
        if not (
            is_surd and coefficient.is_Rational and abs(coefficient.p) * coefficient.q < MAX_NUMBER
        ):
            return None
    return value


def _root(value: Expression, degree: int) -> Expression | None:
    if value < 0 or (degree > 2 and not value.is_Rational):
        return None
    return _simple(sympy.sqrtdenest(sympy.root(value, degree)))


class _Valuation:
    def __init__(self, problem: Problem) -> None:
        self.values: dict[EntityId, Expression] = {}
        self.steps: list[str] = []
        self.names: list[str] = []  # of the values that no hypothesis states yet
        self._problem = problem
        self._algebra = Algebra(problem, "Real")
        self._namer = problem.namer()
        self._squared: set[int] = set()
        self._basis: list[Expression] | None = None
        known = (relation(problem.graph, fact) for _, fact in problem.facts)
        self._stated = {r.left: r.right for r in known if r and r.symbol == "="}

    def _substituted(self, expression: Expression, rational: bool) -> Expression:
        known = {}
        for symbol in self._algebra.symbols(expression):
            value = self._of_atom(self._algebra.atom(symbol))
            if value is not None and (value.is_Rational or not rational):
                known[symbol] = value
        return sympy.expand(expression.xreplace(known)) if known else expression

    def _of_atom(self, atom: EntityId) -> Expression | None:
        op, inner = view(self._problem.graph, atom)
        if op is Op.DIV and not self._problem.variables(atom):
            top, bottom = (
                _simple(self._substituted(self._algebra.expression(e), False)) for e in inner
            )
            return _simple(sympy.radsimp(top / bottom)) if top is not None and bottom else None
        return self.values.get(atom)

    def _value(self, entity: EntityId) -> Expression | None:
        algebra = self._algebra
        expression = algebra.expression(entity)
        if (direct := _simple(self._substituted(expression, rational=False))) is not None:
            return direct
        if self._basis is None:
            self._basis = algebra.basis([self._substituted(e, True) for _, e in algebra.equations])
        if not self._basis or self._basis == [1]:
            return None
        expression = self._substituted(expression, rational=True)
        symbols = algebra.symbols(expression, *self._basis)
        rest = sympy.reduced(expression, self._basis, *symbols, order="grevlex", domain="QQ")[1]
        return _simple(self._substituted(rest, rational=False))

    def visit(self, entity: EntityId) -> None:
        graph = self._problem.graph
        if entity in self.values:
            return
        inner = [self._value(operand) for operand in graph.arguments(entity)]
        if any(value is None for value in inner):
            return
        match graph.head(entity):
            case "Real.sqrt":
                self._square_root(entity, *inner)
            case "Real.logb":
                self._logarithm(entity, *inner)
            case "HPow.hPow":
                self._power(entity, *inner)
            case head:
                self._rounding(entity, head, *inner)

    def _record(self, entity: EntityId, value: Expression, proof: str, *used: Expression) -> None:
        self.values[entity], self._basis = value, None
        stated = self._stated.get(entity)
        if (
            stated is not None
            and self._substituted(self._algebra.expression(stated), False) == value
        ):
            return
        for radicand in sorted(set(surds(value, *used, *self.values.values())) - self._squared):
            self._squared.add(radicand)
            self.steps.append(square_of_surd(self._namer("h"), radicand))
        claim = f"{self._problem.query.spell(entity)} = {self._algebra.text(value)}"
        self.names.append(self._namer("h"))
        self.steps.append(f"have {self.names[-1]} : {claim} := {proof}")

    def _comparison(self, value: Expression) -> str:
        hints = ", ".join(f"Real.sqrt_nonneg {radicand}" for radicand in surds(value))
        return f"nlinarith [{hints}]" if hints else "linarith"

    def _not_negative(self, value: Expression) -> str:
        is_evident = all(c >= 0 for c in value.as_coefficients_dict().values())
        return "by positivity" if is_evident else f"by {self._comparison(value)}"

    def _square_root(self, entity: EntityId, radicand: Expression) -> None:
        graph = self._problem.graph
        if (root := _root(radicand, 2)) is None:
            return
        if surds(root) == [graph.numeral(graph.arguments(entity)[0])]:
            self.values[entity] = root
        else:
            proof = f"Real.sqrt_eq_cases.mpr (.inl ⟨by grind, {self._not_negative(root)}⟩)"
            self._record(entity, root, proof, radicand)

    def _power(self, entity: EntityId, base: Expression, exponent: Expression) -> None:
        if not (exponent.is_Rational and 0 <= exponent.p <= MAX_EXPONENT >= exponent.q):
            return
        root = _root(base, exponent.q)
        if root is None or (value := _simple(root**exponent.p)) is None:
            return
        if self._problem.knows("Real.rpow_natCast_mul", "Real.rpow_natCast"):
            e = self._problem.argument(self._problem.graph.arguments(entity)[1])
            sign = f"(x := {self._algebra.text(root)}) ({self._not_negative(root)})"
            whole = f"(({exponent.q} : ℕ) : ℝ) * {e} = ({exponent.p} : ℕ)"
            proof = (
                f"by have := Real.rpow_natCast_mul {sign} {exponent.q} {e}; "
                f"rw [show {whole} by grind, Real.rpow_natCast] at this; "
                f"exact (congrArg (fun b : ℝ => b ^ ({e} : ℝ)) (by grind)).trans "
                "(this.symm.trans (by grind))"
            )
            self._record(entity, value, proof, base, root)

    def _logarithm(self, entity: EntityId, base: Expression, number: Expression) -> None:
        graph = self._problem.graph
        if not (base.is_Rational and number.is_Rational and min(base, number) > 0 and base != 1):
            return
        value = sympy.Rational(float(sympy.log(number) / sympy.log(base))).limit_denominator(
            MAX_EXPONENT
        )
        if abs(value.p) > MAX_EXPONENT**2 or base**value.p != number**value.q:
            return
        if self._problem.knows("Real.logb_eq_iff_rpow_eq"):
            is_literal = all(constant(graph, e) is not None for e in graph.arguments(entity))
            by = "(by norm_num)" if is_literal else "(by grind)"
            b, y, x = map(self._algebra.text, (base, value, number))
            power = f"(show ({b} : ℝ) ^ ({y} : ℝ) = {x} by norm_num)"
            last = by if is_literal else f"(by have := {power}; grind)"
            self._record(entity, value, f"(Real.logb_eq_iff_rpow_eq {by} {by} {by}).mpr {last}")

    def _rounding(self, entity: EntityId, head: str, number: Expression) -> None:
        if self._problem.knows(f"{head}_eq_iff"):
            value = sympy.floor(number) if head == "Int.floor" else sympy.ceiling(number)
            check = f"by constructor <;> push_cast <;> {self._comparison(number)}"
            self._record(entity, value, f"{head}_eq_iff.mpr ({check})", number)
