"""What to prove by induction: the goal itself, or something stronger that carries itself along."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from itertools import accumulate, product
from operator import add, and_
from typing import NamedTuple

from assistant.algebra.linear import simplest
from assistant.algebra.terms.term import ORDERED_FIELDS, Term
from assistant.srk.analysis.context import Context
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.instances import Rule, calls, signed
from assistant.srk.analysis.laws.sums import INTERVALS

MAX_WINDOW = 4
MAX_SKIPPED = 6  # first cases that are checked one by one
_TRIED = [*range(40), 60, 100, 300]
_SLOPES = [Fraction(c) for c in ("0", "1", "1/2", "2", "1/3", "3/2", "3", "2/3", "1/4", "4")]
_OFFSETS = sorted(
    {Fraction(k, 4) for k in range(-12, 41)} | {Fraction(k, 3) for k in range(12)},
    key=lambda c: (c.denominator, abs(c)),
)


class Claim(NamedTuple):
    n: Term
    body: Term
    start: int
    known_start: int = 0  # what the hypotheses say of `n`


def variables(context: Context, target: Term) -> list[Term]:
    """Those that bound a sum, or are in an exponent, a factorial or an index."""
    is_ruled = any(context.having("∀"))
    places = [
        t.args[0].args[-1]
        for t in target.subterms()
        if t.head in ("∑", "∏") and t.args[0].head in INTERVALS
    ]
    places += [
        c.args[-1]
        for c in calls(context.workspace, target)
        if is_ruled and c.head not in ("∑", "∏")
    ]
    places += [
        t.args[-1]
        for t in target.subterms()
        if t.head in ("^", "Nat.factorial") and t.args[-1].sort == "Nat"
    ]
    found = (x for place in places for x in sorted(place.free, key=lambda x: -x.id))
    return [x for x in dict.fromkeys(found) if x.sort in ("Nat", "Int")][:2]


def claims(context: Context, target: Term, n: Term) -> Iterator[Claim]:
    lows = (c for c in context.comparisons if c.args[1] is n and c.head in "≤<")
    start = max(
        (int(c.args[0].value or 0) + (c.head == "<" and c.args[0].value is not None) for c in lows),
        default=0,
    )
    if n.sort == "Int":
        yield from [Claim(n, target, 0)] * all(n not in claim.free for claim in context.known)
        return
    if any(c.head == "=" and n in c.free for c in context.comparisons):
        return
    if (stronger := next(_with_a_tail(context, target, n, start), None)) is not None:
        yield stronger
        return
    width = _width(context)
    if target.head == "=" and target.args[1].head == "-" and target.args[1].sort == "Nat":
        whole, taken = target.args[1].args
        body = (target.args[0] + taken).equals(whole)
    else:
        body = target
    for invariant in ([], *_invariants(context, target, n, start)):
        window = [reduce(and_, [body, *invariant]).replace({n: n + k}) for k in range(width)]
        yield Claim(n, reduce(lambda b, a: a & b, window[::-1]), start, start)
    if width == 1 and target.head in "≤<" and not calls(context.workspace, target):
        yield Claim(n, body, start + 3, start)


def _width(context: Context) -> int:
    """How many terms a recurrence looks back."""
    workspace, widths = context.workspace, [1]
    for rule in map(Rule.of, context.having("∀")):
        indices = [
            signed(workspace, c.args[-1])
            for c in calls(workspace, rule.conclusion)
            if c.args[-1].sort == "Nat"
        ]
        widths += (int((a - b).value or 0) for a, b in product(indices, indices))
    return min(max(widths), MAX_WINDOW)


def _with_a_tail(context: Context, target: Term, n: Term, start: int) -> Iterator[Claim]:
    """Kummer's test: a bound on a series holds with `a n + b` times the next term to spare."""
    if (
        target.head not in "≤<"
        or not target.is_comparison
        or target.args[0].sort not in ORDERED_FIELDS
    ):
        return
    side, bound = target.args
    series, floats = side.args[0] if side.head == "abs" else side, Floats.of(context.workspace)
    if series.head not in ("∑", "∏") or series.args[0].head not in INTERVALS or bound.free:
        return
    indices, function = series.args
    first = indices.args[0].value if indices.args[1:] else 0
    if indices.args[-1].free != {n} or first is None or n in function.free:
        return
    top = indices.args[-1]
    following = function(top + (indices.head in ("Finset.Icc", "Finset.Ioc")))
    step = _majorant(context, following, n) - (series.head == "∏")
    if calls(context.workspace, step):
        return
    low = max(start, int(first) - (indices.head == "Finset.Icc"), 0)
    steps = [floats.at(step, {n.id: k}) for k in range(low, low + _TRIED[-1] + 2)]
    here = (
        floats.at(side, {n.id: low})
        if low > first or not calls(context.workspace, following)
        else int(series.head == "∏")
    )
    limit = floats.at(bound, {})
    if None in steps[:42] or here is None or limit is None:
        return
    steps = [abs(value or 0) for value in steps]
    grow = add if series.head == "∑" else lambda total, value: total * (1 + value)
    partial = list(accumulate(steps, grow, initial=here))
    ceiling = limit if series.head == "∏" else 1
    for skipped, b, a in product(range(MAX_SKIPPED + 1), _OFFSETS, _SLOPES):

        def tail(k: int, a: Fraction = a, b: Fraction = b) -> float:
            return float((a * (low + k) + b) * steps[k] * ceiling)

        fits = partial[skipped] + tail(skipped) <= limit + 1e-12
        if fits and all(
            steps[k] < 1e-200
            or (0 < steps[k] * ceiling * (1 - 1e-9) <= tail(k) - tail(k + 1) and tail(k) > 0)
            for k in _TRIED[skipped:]
        ):
            line = a * n.cast(step.type) + b if a else step.like(b)
            spare = line.apply("*", step) * (bound if series.head == "∏" else 1)
            yield Claim(n, side + spare <= bound, low + skipped, start)
            return


def _majorant(context: Context, term: Term, n: Term) -> Term:
    """With each unknown function replaced by the bound that a hypothesis gives for it."""
    bounds: dict[Term, Term] = {}
    for rule in map(Rule.of, context.having("∀")):
        if (
            len(rule.variables) == 1
            and rule.conclusion.head in "≤<"
            and rule.conclusion.is_comparison
        ):
            for call in calls(context.workspace, term):
                small, large = rule.conclusion.replace({rule.variables[0]: call.args[-1]}).args
                bounds |= {call: large} if small in (call, abs(call)) else {}
    return term.replace(bounds) if bounds else term


def _invariants(context: Context, target: Term, n: Term, start: int) -> Iterator[list[Term]]:
    """Bounds that a sequence keeps to, from its first terms and the limit that they approach."""
    workspace, floats = context.workspace, Floats.of(context.workspace)
    for rule in map(Rule.of, context.having("∀")):
        used = calls(workspace, rule.conclusion)
        if rule.conclusion.head != "=" or len(rule.variables) != 1 or len(used) != 2:
            continue
        (later, formula), earlier = rule.conclusion.args, used[1]
        if (
            later is not used[0]
            or later.sort not in ORDERED_FIELDS
            or earlier.args[-1].sort != "Nat"
        ):
            continue
        term, first = (earlier.with_args(*earlier.args[:-1], index) for index in (n, n.like(start)))
        known = (c.args[1] for c in context.comparisons if c.head == "=" and c.args[0] is first)
        values = [floats.at(next(known, first), {})]
        for k in range(start, start + 60):
            values.append(floats.at(formula, {earlier.id: values[-1], rule.variables[0].id: k}))
            if values[-1] is None or abs(values[-1]) > 1e12:
                values.pop()
                break
        if None not in values and len(values) > 4:
            low, high = (_bound(term, value, values) for value in (min(values), max(values)))
            bounds = [c for c in (low and low <= term, high and term <= high) if c]
            signs = [term > 0] * (min(values) > 0 and not (low and low.value))
            yield from [signs + bounds] * bool(signs + bounds)
            yield from [[term > 0]] * (min(values) > 0 and bool(bounds))


def _bound(term: Term, value: float, values: list[float]) -> Term | None:
    if value == values[-1] and abs(value - values[-2]) > 1e-9:
        return None
    if (near := simplest(value, 1e-9, 100)) is not None:
        return term.like(near)
    square = simplest(value**2, 1e-9, 100) if value > 0 and term.sort == "Real" else None
    return None if square is None else term.like(square).apply("√")
