"""Logarithms turn products into sums, and so are taken of both sides or undone where that helps."""

from collections.abc import Iterator
from functools import reduce
from math import lcm
from operator import mul

from flint import fmpz

from assistant.algebra.terms.calculus import factors
from assistant.algebra.terms.term import Term
from assistant.srk.analysis.instances import calls
from assistant.srk.analysis.laws.congruence import rewritten
from assistant.srk.analysis.scene import Law, Scene, law
from assistant.srk.analysis.workspace import Workspace

MAX_EXPONENT = 30
_LOG = "Real.log"


def laws(atom: Term) -> Iterator[Law]:
    if atom.head == "Real.logb" and len(atom.args) == 2:
        base, a = (arg.apply(_LOG) for arg in atom.args)
        yield law(atom.equals(a.apply("/", base)), "by exact Real.log_div_log.symm")
    if atom.head != _LOG or not atom.args:
        return
    (a,), log = atom.args, atom.with_args
    yield law(atom <= a - 1, "Real.log_le_sub_one_of_pos {}", a > 0)
    yield law(atom > 0, "Real.log_pos {}", a > 1)
    yield law(atom >= 0, "Real.log_nonneg {}", a >= 1)
    yield law(atom < 0, "Real.log_neg {} {}", a > 0, a < 1)
    match a:
        case _ if a.value in (0, 1):
            yield law(atom.equals(0), "by norm_num")
        case Term("*" | "/" as head, (x, y)):
            lemma, split = ("mul", log(x) + log(y)) if head == "*" else ("div", log(x) - log(y))
            yield law(atom.equals(split), f"Real.log_{lemma} {{}} {{}}", ~x.equals(0), ~y.equals(0))
        case Term("⁻¹", (x,)):
            yield law(atom.equals(-log(x)), "Real.log_inv {}", x)
        case Term("neg" | "abs" as head, (x,)):
            yield law(
                atom.equals(log(x)), f"Real.log_{'abs' if head == 'abs' else 'neg_eq_log'} {{}}", x
            )
        case Term("^", (x, n)) if n.sort == "Nat":
            times = a.table.make("cast", (n,), a.type)
            yield law(atom.equals(times * log(x)), "Real.log_pow {} {}", x, n)
        case Term("^", (x, p)) if p.sort == "Real":
            yield law(atom.equals(p * log(x)), "Real.log_rpow {} {}", x > 0, p)
        case Term("√", (x,)):
            yield law(atom.equals(log(x) / 2), "Real.log_sqrt {}", x >= 0)
        case Term("Real.exp", (x,)):
            yield law(atom.equals(x), "Real.log_exp {}", x)
        case Term("∏", (indices, function)):
            i, table = function.fresh(), a.table
            total = table.make("∑", (indices, table.function(i, log(function(i)))), a.type)
            premise = table.claim("→", table.claim("∈", indices, i), ~function(i).equals(0))
            yield law(atom.equals(total), "Real.log_prod {}", table.for_all(i, premise))


def identities(scene: Scene) -> Iterator[Law]:
    logs = scene.having(_LOG)
    for atom in logs if len(logs) > 1 else ():
        (a,) = atom.args
        if len(list(factors(a))) == 1 and a.head != "^" and (split := _factored(scene, a)):
            yield rewritten(atom, a, split)
    for claim in scene.hypotheses:
        if claim.head == "=" and is_exponential(scene.workspace, claim):
            sides = (side.apply(_LOG) for side in claim.args)
            yield law(claim.with_args(*sides), "congrArg Real.log {}", claim)
        elif claim.head == "=" and logs and (products := _exponentiated(scene, claim)):
            yield _by_logarithms(claim.with_args(*products))
    if scene.goal.head == "=" and any(
        side.apply(_LOG) in logs for side in scene.goal.args if side.free
    ):
        yield _by_logarithms(scene.goal)


def _by_logarithms(equation: Term) -> Law:
    a, b = equation.args
    same = a.apply(_LOG).equals(b.apply(_LOG))
    proof = "Real.log_injOn_pos (Set.mem_Ioi.2 {}) (Set.mem_Ioi.2 {}) {}"
    return law(equation, proof, a > 0, b > 0, same)


def add_points(scene: Scene) -> None:
    if scene.ring.head != "Real":
        return
    for claim in scene.claims:
        if claim.args[0].type is scene.ring and is_exponential(scene.workspace, claim):
            for side in claim.args:
                scene.meet(side.apply(_LOG))
    if not scene.having(_LOG):
        return
    if len(logs := scene.having(_LOG)) == 1 and not scene.context.is_sampled and logs[0].free:
        scene.meet(logs[0].args[0].apply("√"))  # It grows more slowly than any power.
    for atom in (*scene.having("√", "Real.exp"), scene.table.number(1, scene.ring)):
        if atom.free or (atom.value and scene.goal.free):
            scene.meet(atom.apply(_LOG))
    for claim in scene.claims:
        for side in _exponentiated(scene, claim):
            scene.meet(side.apply(_LOG))


def is_exponential(workspace: Workspace, claim: Term) -> bool:
    """Whether it compares two products, one with a variable exponent or with many factors."""
    found = [factor for side in claim.args for factor, _ in factors(side)]
    powers = [f for f in found if f.head == "^" and f.args[1].sort == "Real"]
    is_closed = not claim.free and bool(powers)
    is_long = any(_is_long_product(workspace, factor) for factor in found) or any(
        power.args[1].free for power in powers
    )
    is_real = claim.args[0].sort == "Real" and all(f.value != 0 for f in found)
    return is_real and (is_long or (is_closed and claim.head == "="))


def _is_long_product(workspace: Workspace, term: Term) -> bool:
    """Of unknown terms. One that ends at `n + 1` is likelier to be the step of an induction."""
    is_stepped = term.head == "∏" and any(bound.head == "+" for bound in term.args[0].args)
    return (
        term.head == "∏"
        and not is_stepped
        and bool(calls(workspace, term.args[1](term.args[1].typical)))
    )


def _exponentiated(scene: Scene, claim: Term) -> list[Term]:
    """For `Σ k log a + t`, the two products whose logarithms differ by a multiple of it."""
    gap, atom = scene.workspace.gap(scene.in_ring(claim)), scene.workspace.atom
    logs = [
        (atom(m[0]), c) for m, c in gap.terms.items() if len(m) == 1 and atom(m[0]).head == _LOG
    ]
    rest = gap - sum((scene.poly(log) * c for log, c in logs), gap - gap)
    scale = lcm(*(c.denominator for _, c in logs))
    parts = [(log.args[0], int(c * scale)) for log, c in logs]
    for other in scene.having("Real.exp"):
        parts += [
            (other, sign) for sign in (1, -1) if rest * scale == scene.poly(other.args[0]) * sign
        ]
    if len(parts) < 2 or max(abs(k) for _, k in parts) > MAX_EXPONENT:
        return []
    sides = ([a ** abs(k) for a, k in parts if (k > 0) == upper] for upper in (True, False))
    return [reduce(mul, side) if side else parts[0][0].like(1) for side in sides]


def _factored(scene: Scene, a: Term) -> Term | None:
    if a.value is not None and a.value.denominator != 1:
        return a.like(a.value)
    if a.value is not None:
        primes = fmpz(int(a.value)).factor() if 1 < a.value < 10**12 else []
        parts = [a.like(int(prime)) ** int(power) for prime, power in primes]
    else:
        scale, found = scene.poly(a).factor()
        parts = [scene.term(factor, a) ** power for factor, power in found]
        parts = (
            [a.like(scale)] * (scale != 1) + parts if scale > 0 and scale.denominator == 1 else []
        )
    return reduce(mul, parts) if len(parts) > 1 or (parts and parts[0].head == "^") else None
