"""Members of a set of integers or pairs that a condition defines, and its least or greatest."""

import math
from functools import reduce

from assistant.algebra.printing import indented
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context, Known, Steps
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.instances import Rule
from assistant.srk.analysis.prover import prove
from assistant.srk.analysis.workspace import mention
from assistant.srk.enumeration.bounds import Box, bounded
from assistant.srk.enumeration.consequences import with_consequences
from assistant.srk.enumeration.decisions import MAX_WORK, cost, is_decidable

_SCAN = 2000
_FEW = 1000  # points, below which no tighter bound is worth proving
_BUILDERS = ("setOf", "Set.ofPred")
_BOUNDS = {"IsLeast": "mem_lowerBounds", "IsGreatest": "mem_upperBounds"}
_MEMBERS = {
    "Set": dict.fromkeys(_BUILDERS, "mem_setOf")
    | {"SDiff.sdiff": "mem_sdiff", "Insert.insert": "mem_insert_iff"}
    | {"Singleton.singleton": "mem_singleton_iff"},
    "Finset": {"Insert.insert": "mem_insert", "Singleton.singleton": "mem_singleton"},
}

Found = tuple[Steps, bool, bool]  # whether they close the goal, and whether they lose nothing


def unfoldings(context: Context, claim: Term) -> Steps:
    """Those that write `IsLeast`, `IsGreatest` or an equation between sets with quantifiers."""
    is_equation = claim.head == "=" and claim.args[0].sort in ("Set", "Finset")
    if not (is_equation or claim.head in _BOUNDS) or not context.workspace.query.has_mathlib:
        return []
    kind, heads = claim.args[0].sort, {term.head for term in claim.subterms()}
    lemmas = [] if is_equation else [claim.head, _BOUNDS[claim.head]]
    lemmas += (f"{kind}.{name}" for head, name in _MEMBERS[kind].items() if head in heads)
    lemmas += (
        rule.proof
        for rule in _definitions(context)
        if rule.conclusion.args[0].args[0] in claim.free
    )
    if is_equation and not (heads.intersection(_BUILDERS) or claim.free):
        return []
    x, y = map(context.workspace.fresh, "xy")
    item = f"⟨{x}, {y}⟩" if claim.args[0].type.args[0].head == "Prod" else x
    lemmas += ["Prod.mk.injEq"] * (is_equation and item != x)
    return [*[f"ext {item}"] * is_equation, f"simp only [{', '.join(lemmas)}]"]


def extreme_members(context: Context, _: Term) -> Found:
    """A variable that a hypothesis calls the least of a set has the value that a scan finds."""
    floats = Floats.of(context.workspace)
    for proof, claim in context.having("IsLeast", "IsGreatest"):
        members, x = claim.args
        if x.head == "var" and x.sort == "Nat" and (test := _test(context, members, x)):
            found = [k for k in range(_SCAN) if floats.holds(test, {x.id: k})]
            if found and (claim.head == "IsLeast" or found[-1] < _SCAN // 2):
                value = found[0 if claim.head == "IsLeast" else -1]
                name = context.have(claim.with_args(members, x.like(value)), "?_")
                return [f"obtain rfl := {proof}.unique {name}"], False, True
    raise DeclinedError("no hypothesis names an extreme member")


def _definitions(context: Context) -> list[Rule]:
    rules = map(Rule.of, context.having("∀"))
    return [
        r
        for r in rules
        if r.conclusion.head == "↔"
        and r.conclusion.args[0].head == "∈"
        and r.binders == r.variables
    ]


def _test(context: Context, members: Term, x: Term) -> Term | None:
    if members.head in _BUILDERS:
        return members.args[0](x)
    if members.head == "SDiff.sdiff" and members.args[1].head == "Singleton.singleton":
        test = _test(context, members.args[0], x)
        return test and test & ~x.equals(members.args[1].args[0])
    for rule in _definitions(context):
        if rule.conclusion.args[0].args == (members, *rule.variables):
            return rule.conclusion.args[1].replace({rule.variables[0]: x})
    return None


def listed_sets(context: Context, target: Term) -> Found:
    """Replaces a set by the points of a box that pass its test, which the kernel can count."""
    for rule in _definitions(context):
        (members, item), test = rule.conclusion.args[0].args, rule.conclusion.args[1]
        if members in target.free and members.sort == "Finset" and target.head != "∈":
            places = ("p.1 p.2", "p")[item in rule.variables]
            return _listed(context, target, members, item, test, f"({rule.proof} {places})")
    for term in target.subterms():
        if term.head == "Set.ncard" and term.args[0].head in _BUILDERS:
            (function,) = term.args[0].args
            item = function.fresh()
            return _listed(context, target, term.args[0], item, function(item), "Iff.rfl")
    raise DeclinedError("the goal is about no set that a condition defines")


def _listed(
    context: Context, target: Term, members: Term, item: Term, test: Term, iff: str
) -> Found:
    table, fresh = context.table, context.workspace.fresh
    p, parts = table.variable("p", item.type), item.args or [item]
    if item.sort == "Prod" and item.head == "var":
        parts = [
            table.make(f"Prod.{side}", (item,), of)
            for side, of in zip(("fst", "snd"), item.type.args, strict=True)
        ]
    if any(part.sort not in INTEGERS for part in parts):
        raise DeclinedError("the members are no integers")
    xs = [table.variable(fresh("x"), part.type) for part in parts]
    test, given = test.replace(dict(zip(parts, xs, strict=True))), fresh("h")
    definitions = {
        r.conclusion.args[0].args[0]: r
        for r in map(Rule.of, context.having("∀"))
        if r.conclusion.head in "=↔" and r.conclusion.args[0].head == "call"
    }
    if test.free - set(xs) and (
        laws := [r.proof for f, r in definitions.items() if f in test.free]
    ):
        return [f"simp only [{', '.join(laws)}] at {iff.strip('(').split()[0]}"], False, True
    outer = context.child(Known(given, test))
    few = _FEW * is_decidable(test, xs)
    inner, box = bounded(with_consequences(outer), xs, lambda _, box: _points(box) <= few)
    if not _points(box) * (1 + cost(test, box)) <= 2.2 * MAX_WORK:
        raise DeclinedError("the set is not within a small box")
    within = reduce(Term.__and__, ((x >= int(r.low)) & (x <= int(r.high)) for x, r in box.items()))
    steps = [
        "omega"
        + mention(
            *(inner.named(c) for c in inner.comparisons if set(c.args) & set(xs) and c.size <= 5)
        )
    ]
    while inner is not context and inner.parent:
        steps, inner = inner.close(steps), inner.parent
    bound, name = fresh("bound"), fresh("h")
    binders = " ".join(f"({x.label} : {bare(x.type)})" for x in xs)
    lines = [
        f"have {bound} {binders} ({given} : {bare(test)}) : {bare(within)} := by",
        *indented(steps),
    ]
    region = " ×ˢ ".join(
        f"Finset.Icc ({r.low} : {bare(x.type)}) ({r.high})".replace(
            f"({r.high})", str(r.high) if r.high >= 0 else f"({r.high})"
        )
        for x, r in box.items()
    )
    if is_decidable(test, xs):
        sides = (
            [
                table.make(f"Prod.{s}", (p,), x.type)
                for s, x in zip(("fst", "snd"), xs, strict=False)
            ]
            if xs[1:]
            else [p]
        )
        on_pairs = test.replace(dict(zip(xs, sides, strict=True)))
        filtered = f"({region}).filter {bare(table.function(p, on_pairs))}"
        inside = f"Finset.mem_Icc.2 ({bound} _ h)"
        if xs[1:]:
            inside = f"Finset.mem_product.2 (({bound} _ _ h).imp Finset.mem_Icc.2 Finset.mem_Icc.2)"
        ways = f"⟨fun h => Finset.mem_filter.2 ⟨{inside}, h⟩, fun h => (Finset.mem_filter.1 h).2⟩"
    else:
        filtered, ways = region, _whole_interval(context, lines, box, test, bound)
    kind = members.sort
    same = (
        f"{kind}.ext fun p => {ways}"
        if iff == "Iff.rfl"
        else f"{kind}.ext fun p => {iff}.trans {ways}"
    )
    shown = (
        bare(members)
        if members.head == "var"
        else f"{{p | {bare(members.args[0](p))}}}".replace("{p |", f"{{p : {bare(p.type)} |")
    )
    lines.append(f"have {name} : {shown} = {'↑' * (kind == 'Set')}({filtered}) := {same}")
    lines.append(f"rewrite [{name}{', Set.ncard_coe_finset' * (kind == 'Set')}]")
    is_closed = target.free <= {members} and all(
        t.sort != "Real" for t in target.subterms() if not t.height
    )
    return lines + ["decide +kernel"] * is_closed, is_closed, not is_closed


def _points(box: Box) -> float:
    return math.prod(r.size for r in box.values())


def _whole_interval(context: Context, lines: Steps, box: Box, test: Term, bound: str) -> str:
    """For a test that the kernel cannot evaluate."""
    (x, (low, high)), *others = box.items()
    name, given = context.workspace.fresh("h"), context.workspace.fresh("h")
    within = (x >= int(low)) & (x <= int(high))
    child = context.child(Known(given, within))
    if others or (steps := prove(child, test)) is None:
        raise DeclinedError("the test cannot be evaluated")
    lines += [
        f"have {name} ({x.label} : {bare(x.type)}) ({given} : {bare(within)}) : {bare(test)} := by"
    ]
    lines += indented(child.close(steps))
    return f"(Iff.trans ⟨{bound} p, {name} p⟩ Finset.mem_Icc.symm)"
