"""Derivatives of real functions, by the rules for sums, products and compositions.

Each value is written as its lemma gives it, but for factors of 1, so `ring` shows them the same.
"""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from assistant.algebra.terms.calculus import deriv, value_at
from assistant.algebra.terms.term import Term
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context
from assistant.srk.analysis.instances import Rule
from assistant.srk.analysis.scene import Law, Scene
from lean_bridge.text.brackets import argument

_CLAIMS = ("HasDerivAt", "DifferentiableAt", "DifferentiableWithinAt")
# By the relation, and whether the variable is on its left.
_OPEN_SETS = {("<", True): "eventually_lt_nhds", ("<", False): "eventually_gt_nhds"}
_OPEN_SETS |= {("≠", True): "eventually_ne_nhds"}
_EQUALS = "deriv.trans (by ring)"
_SMOOTH = {"sin": "cos", "cos": "sin", "exp": "exp"}


class _Slope(NamedTuple):
    """A proof of `HasDerivAt`, with parts as a `Law` has them."""

    value: Term
    proof: str
    parts: tuple[Term, ...]

    def dot(self, rule: str) -> str:
        return f"{argument(self.proof)}.{rule}"

    def then(self, value: Term, rule: str, *operands: "_Slope | Term") -> "_Slope":
        words, parts = [self.dot(rule)], self.parts
        for operand in operands:
            if isinstance(operand, _Slope):
                words, parts = [*words, argument(operand.proof)], (*parts, *operand.parts)
            elif operand.head == "num":  # Lean knows its type by now.
                words.append(operand.label)
            else:
                words, parts = [*words, "{}"], (*parts, operand)
        return _Slope(value, " ".join(words), parts)


def identities(scene: Scene) -> Iterator[Law]:
    for atom in scene.having("deriv"):
        with contextlib.suppress(DeclinedError):
            slope = _slope(scene.context, atom.args[0], atom.args[-1])
            if slope.value is not atom:
                yield Law(atom.equals(slope.value), slope.dot(_EQUALS), slope.parts)


def is_about_a_slope(claim: Term) -> bool:
    is_value = claim.head == "=" and claim.is_comparison and claim.args[0].head == "deriv"
    return is_value or claim.head in _CLAIMS


def law_for(context: Context, claim: Term) -> Law:
    """Declines a value of `deriv` that needs more than `ring`, since comparisons prove those."""
    subject = claim.args[0] if claim.head == "=" else claim
    slope = _slope(context, _function_of(subject), subject.args[-1])
    if claim.head.startswith("Differentiable"):
        rule = "differentiableAt" + ".differentiableWithinAt" * ("Within" in claim.head)
    elif not context.workspace.gap(same := slope.value.equals(claim.args[1])):
        rule = _EQUALS if claim.head == "=" else "congr_deriv (by ring)"
    elif claim.head == "=":
        raise DeclinedError("the derivative is written in another way")
    else:
        proof = slope.dot("congr_deriv (.trans (by ring) {})")
        return Law(claim, f"by exact {proof}", (*slope.parts, same))
    return Law(claim, f"by exact {slope.dot(rule)}", slope.parts)


def _function_of(claim: Term) -> Term:
    return claim.args[claim.head.startswith("Differentiable")]


def _slope(context: Context, function: Term, point: Term) -> _Slope:
    if point.sort != "Real" or function.type.args != (point.type, point.type):
        raise DeclinedError("the function is not real")
    x = point.table.variable("x", point.type)
    return _Rules(context, x, point).of(value_at(function, x))


def _times(a: Term, b: Term) -> Term:
    return b if a.value == 1 else a * b


class _Rules:
    def __init__(self, context: Context, x: Term, point: Term) -> None:
        self._context, self._x, self._point = context, x, point

    def of(self, term: Term) -> _Slope:
        x, point = self._x, self._point
        self._context.workspace.remaining()
        if x not in term.free:
            return _Slope(x.like(0), "hasDerivAt_const {} {}", (point, term))
        match term:
            case _ if term is x:
                return _Slope(x.like(1), "hasDerivAt_id' {}", (point,))
            case Term("^", (base, exponent)):
                return self._power(base, exponent)
            case Term("+" | "-" | "*" | "/" as head, (a, b)):
                return self._arithmetic(head, a, b)
            case Term("call", (function, inner)) if x not in function.free:
                return self._chain(term, self._of_unknown(function, self._at(inner)), inner)
            case Term("deriv", (function, inner)) if x not in function.free:
                outer = x.table.make("deriv", (function,), function.type)
                return self._chain(term, self._of_unknown(outer, self._at(inner)), inner)
            case Term("Real.tan", (inner,)):
                cos = self._at(inner).apply("Real.cos")
                outer_slope = _Slope(1 / cos**2, "Real.hasDerivAt_tan {}", (~cos.equals(0),))
                return self._chain(term, outer_slope, inner)
            case Term(head, (inner,)) if inner.type is x.type:
                return self._elementary(head.removeprefix("Real."), self.of(inner), self._at(inner))
        raise DeclinedError("a function has no known derivative")

    def _at(self, term: Term) -> Term:
        return term.replace({self._x: self._point})

    def _arithmetic(self, head: str, a: Term, b: Term) -> _Slope:
        name, x = {"+": "add", "-": "sub", "*": "mul", "/": "div"}[head], self._x
        if x not in b.free:
            f = self.of(a)
            scaled = {"*": _times(f.value, b), "/": f.value / b}
            return f.then(scaled.get(head, f.value), f"{name}_const", b)
        g = self.of(b)
        if x not in a.free and head != "/":
            return g.then({"+": g.value, "-": -g.value, "*": a * g.value}[head], f"const_{name}", a)
        f, u, v = self.of(a), self._at(a), self._at(b)
        if head == "/":
            top = -_times(u, g.value) if f.value.value == 0 else _times(f.value, v) - u * g.value
            return f.then(top / v**2, "fun_div", g, ~v.equals(0))
        value = _times(f.value, v) + u * g.value if head == "*" else f.value.apply(head, g.value)
        return f.then(value, f"fun_{name}", g)

    def _power(self, base: Term, n: Term) -> _Slope:
        x, u = self._x, self._at(base)
        if n.sort == "Nat" and x not in n.free:
            lower = u ** (n - 1 if n.value is None else max(0, int(n.value) - 1))
            outer = x.table.make("cast", (n,), x.type) if n.value is None else x.like(n.value)
            if base is x:
                return _Slope(outer * lower, "hasDerivAt_pow {} {}", (n, u))
            return (f := self.of(base)).then(outer * lower * f.value, "fun_pow", n)
        if n.type is not x.type:
            raise DeclinedError("the exponent is neither natural nor real")
        f, g, p = self.of(base), self.of(n), self._at(n)
        by_base = _times(f.value, p) * u ** (p - 1)
        by_exponent = _times(g.value, u**p) * u.apply("Real.log")
        if x not in n.free:
            return f.then(by_base, "rpow_const", ~u.equals(0) | (p >= 1))
        if x not in base.free:
            return g.then(by_exponent, "const_rpow", u > 0)
        return f.then(by_base + by_exponent, "rpow", g, u > 0)

    def _elementary(self, name: str, f: _Slope, u: Term) -> _Slope:
        nonzero = ~u.equals(0)
        match name:
            case "neg":
                return f.then(-f.value, "fun_neg")
            case "⁻¹":
                return f.then(-f.value / u**2, "fun_inv", nonzero)
            case "log":
                return f.then(f.value / u, "log", nonzero)
            case "√":
                return f.then(f.value / (2 * u.apply("√")), "sqrt", nonzero)
            case "arctan":
                return f.then(1 / (1 + u**2) * f.value, "arctan")
        if name not in _SMOOTH:
            raise DeclinedError("a function has no known derivative")
        outer = u.apply(f"Real.{_SMOOTH[name]}")
        return f.then((-outer if name == "cos" else outer) * f.value, name)

    def _chain(self, term: Term, outer: _Slope, inner: Term) -> _Slope:
        """The `show` keeps `∘` out of the values that later rules give."""
        if inner is self._x:
            return outer
        f = self.of(inner)
        value, proof, parts = outer.then(outer.value * f.value, "comp_of_eq", self._point, f)
        proof = f"show HasDerivAt {{}} _ _ from {proof} (by ring)"
        return _Slope(value, proof, (term.table.function(self._x, term), *parts))

    def _of_unknown(self, function: Term, point: Term) -> _Slope:
        """From a hypothesis that gives its derivative or its values, or as a derivative itself."""
        context, y = self._context, point.table.variable("x", point.type)
        for known in context.having(*_CLAIMS[:2], "∀"):
            rule = Rule.of(known)
            if [v.type for v in rule.variables] not in ([], [point.type]):
                continue
            at, near = (dict.fromkeys(rule.variables, each) for each in (point, y))
            claim = rule.conclusion.replace(at)
            if claim.head in _CLAIMS[:2] and _function_of(claim) is function:
                if not context.workspace.gap(claim.args[-1].equals(point)):
                    parts = (known.claim, *(binder.replace(at) for binder in rule.binders))
                    given = _Slope(claim.args[1], " ".join(["{}"] * len(parts)), parts)
                    is_stated = claim.head == "HasDerivAt"
                    return given if is_stated else given.then(deriv(function, point), "hasDerivAt")
            elif claim.head == "=" and rule.variables:
                left, body = rule.conclusion.replace(near).args
                guards = [b.replace(near) for b in rule.binders if b not in rule.variables]
                if left is value_at(function, y) and function not in body.free and len(guards) < 2:
                    return self._through(left.equals(body), y, point, guards)
        if function.head != "deriv":
            raise DeclinedError("nothing is known of a function's derivative")
        first = _slope(context, function.args[0], y)
        is_local = any(part.sort == "Prop" and y in part.free for part in first.parts)
        guards = _neighbourhood(context, y, point) if is_local else []
        return self._through(value_at(function, y).equals(first.value), y, point, guards)

    def _through(self, equation: Term, y: Term, point: Term, guards: list[Term]) -> _Slope:
        """The derivative of the left side, where the equation holds for each `y` near the point."""
        table, right = y.table, _Rules(self._context, y, point).of(equation.args[1])
        near = _Slope(y, "Filter.Eventually.of_forall {}", (table.for_all(y, equation),))
        for guard in guards:
            lemma = _OPEN_SETS.get((guard.head, guard.args[:1] == (y,)))
            if lemma is None or [y in side.free for side in guard.args if side is not y] != [False]:
                raise DeclinedError("the equation is not known to hold near the point")
            premise = table.for_all(y, table.claim("→", guard, equation))
            near = _Slope(y, f"({lemma} {{}}).mono {{}}", (guard.replace({y: point}), premise))
        return right.then(right.value, "congr_of_eventuallyEq", near)


def _neighbourhood(context: Context, y: Term, point: Term) -> list[Term]:
    """A strict bound that the point is known to meet, as a claim about `y`."""
    if point.value:
        return [y > 0 if point.value > 0 else y < 0]
    bounds = (c for c in context.comparisons if (c.head, c.args[0] is point) in _OPEN_SETS)
    return [bound.replace({point: y}) for bound in bounds if point in bound.args][:1]
