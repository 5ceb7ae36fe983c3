"""Reads a statement by ε and δ or N as a limit along a filter, so that Mathlib's rules apply."""

from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.srk.analysis.context import Known, parts
from assistant.srk.analysis.instances import Rule
from lean_bridge.text.brackets import argument


def as_tendsto(claim: Term) -> str | None:
    """The statement in Lean. That it means the same is left to be proved."""
    outer = Rule.of(Known("_", claim))
    if (
        len(outer.variables) != 1
        or outer.conclusion.head != "∃"
        or outer.variables[0].sort != "Real"
    ):
        return None
    (tolerance,), function = outer.variables, outer.conclusion.args[0]
    body = function(function.typical)
    inner = Rule.of(Known("_", body.args[1] if body.head == "∧" else body))
    if len(inner.variables) != 1 or not (found := _approach(inner.conclusion, tolerance)):
        return None
    (x,), (value, limit) = inner.variables, found
    guards = [g for b in inner.binders if b is not x for _, g in parts(Known("_", b))]
    distances = [g.args[0].args[0] for g in guards if g.is_comparison and g.args[0].head == "abs"]
    source = "Filter.atTop"
    if distances:
        offset = distances[0]
        centre = argument(bare(offset.args[1])) if offset.head == "-" else "0"
        is_punctured = any(guard.head == "≠" for guard in guards)
        source = f"(nhdsWithin {centre} {{{centre}}}ᶜ)" if is_punctured else f"(nhds {centre})"
    if x in limit.free or tolerance in value.free:
        return None
    shown = bare(x.table.function(x, value))
    return f"Filter.Tendsto ({shown}) {source} (nhds {argument(bare(limit))})"


def _approach(claim: Term, tolerance: Term) -> tuple[Term, Term] | None:
    """What comes within the tolerance, and of what."""
    match claim:
        case Term("≤" | "<", (Term("abs", (gap,)), bound)) if bound is tolerance:
            return (gap.args[0], gap.args[1]) if gap.head == "-" else (gap, gap.like(0))
        case Term("∧", (_, Term("≤" | "<", (value, Term("+", (limit, bound)))))) if (
            bound is tolerance
        ):
            return value, limit
    return None
