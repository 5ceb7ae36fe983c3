"""Finitely many terms of a sequence have a bound, which makes an eventual bound a total one."""

from assistant.algebra.printing import operand
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.srk.analysis.binders import Run
from assistant.srk.analysis.context import Known
from assistant.srk.analysis.instances import Rule, calls
from assistant.srk.analysis.laws.sums import total
from assistant.srk.limits.quantifiers import guards


def bound_the_first_terms(run: Run, claim: Term) -> list[Term]:
    """Gives what is known of the terms at the thresholds, as claims that mention them."""
    workspace, found = run.context.workspace, []
    for known in run.context.having("∀"):
        rule = Rule.of(known)
        starts = [
            side
            for guard, side in guards(known.claim)
            if side is guard.args[0] and side.sort == "Nat" and side.free
        ]
        for call in (
            calls(workspace, rule.conclusion) if starts and rule.conclusion.head != "∃" else ()
        ):
            n, start = call.args[-1], starts[0]
            if n in rule.variables and n.sort == "Nat":
                if len(rule.variables) > 1:
                    found.append(abs(call.replace({n: start + 1})) >= 0)
                if (
                    claim.head == "∃"
                    and claim.args[0].args[0].type is call.type
                    and not _is_eventual(claim)
                ):
                    _bound(run, n, abs(call), start)
                break
    return found


def _is_eventual(claim: Term) -> bool:
    while claim.head in ("∃", "∧"):
        claim = claim.args[0](claim.args[0].fresh()) if claim.head == "∃" else claim.args[1]
    return any(guards(claim))


def _bound(run: Run, n: Term, size: Term, last: Term) -> None:
    table = n.table
    bound = table.variable("B", size.type)
    claim = table.for_all(n, table.claim("→", n <= last, size <= bound))
    statement = table.claim("∃", table.function(bound, claim))
    first = table.make("Finset.range", (last + 1,), table.constant("Finset", n.type))
    function = operand(bare(table.function(n, size)))
    proof = (
        f"⟨{bare(total(first, n, size))}, fun _ h => Finset.single_le_sum (f := {function[1:-1]})"
        " (fun _ _ => abs_nonneg _) (Finset.mem_range_succ_iff.2 h)⟩"
    )
    run.obtain(Known(run.context.have(statement, proof), statement))
