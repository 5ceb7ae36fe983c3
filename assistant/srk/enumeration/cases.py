"""Has Lean's kernel try every point of a box, or else splits on the values of one variable."""

import math
from functools import reduce
from operator import and_, or_

from assistant.algebra.partial import PartialEvaluator
from assistant.algebra.printing import bullet
from assistant.algebra.sorts import INTEGERS
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.errors import DeclinedError
from assistant.srk.analysis.binders import Run
from assistant.srk.analysis.context import Context, Known, Steps
from assistant.srk.analysis.premises import Effort
from assistant.srk.analysis.prover import prove
from assistant.srk.analysis.workspace import mention
from assistant.srk.enumeration.bounds import Box, bounded, by_growth, is_range
from assistant.srk.enumeration.consequences import with_consequences
from assistant.srk.enumeration.decisions import MAX_WORK, cost, is_decidable
from assistant.srk.enumeration.witnesses import by_witness
from assistant.srk.steps import by_evaluation
from lean_bridge.text.brackets import argument

MAX_VARIABLES = 4
MAX_SPLIT, MAX_OPEN = 128, 12


class Enumerator:
    def __init__(self) -> None:
        self.leaves_goals, self.is_lossless = False, False

    def settle(self, context: Context, claim: Term) -> Steps:
        run = Run(context)
        claim = run.intros(claim)
        run.obtain_all()
        context = run.context
        if not claim.free and claim is not claim.table.false and is_decidable(claim, []):
            return run.around(["decide +kernel"])
        is_mixed = not claim.free or any(part.head in ("∀", "∃") for part in claim.args)
        if claim.head == "↔" or (claim.head == "∧" and is_mixed):
            ways = (claim.table.claim("→", *claim.args[::way]) for way in (1, -1))
            first, second = (
                self.settle(context, c) for c in (ways if claim.head == "↔" else claim.args)
            )
            if self.leaves_goals:
                raise DeclinedError("a part of the goal is left open")
            return run.around(["constructor", *bullet(first), *bullet(second)])
        if claim.head == "∃":
            return run.around(by_witness(context, claim))
        for proof, denied in context.having("¬"):
            if denied.args[0].head == "∃" and claim.is_comparison and denied.free:
                name = context.workspace.fresh("h")
                steps = by_witness(context, denied.args[0])
                return run.around([f"by_contra {name}", f"refine {argument(proof)} ?_", *steps])
        is_whole = not run.around([])
        if not is_whole and context.workspace.query.has_mathlib:
            is_real = any(x.sort not in INTEGERS for x in claim.free) or not claim.free
            with context.workspace.within(2.0 if is_real else 0.3):
                if found := prove(context, claim, Effort.FULL if is_real else Effort.LINEAR):
                    return run.around(found)
        return run.around(self._enumerate(context, claim))

    def _enumerate(self, outer: Context, claim: Term) -> Steps:
        run, has_mathlib = Run(outer), outer.workspace.query.has_mathlib
        for proof, equation in outer.having("="):
            x, value = equation.args
            if x.head == "var" and x.sort in INTEGERS and value.args and x not in value.free:
                run.step(f"obtain rfl := {proof}")
                known = run.context.known.items()
                run.context.known = {
                    c.replace({x: value}): p for c, p in known if c is not equation
                }
                claim = claim.replace({x: value})
                break
        variables = _unknowns(run.context, claim)
        if (
            claim.is_comparison
            and claim.head in "≤<"
            and claim.args[0].sort in INTEGERS
            and has_mathlib
        ):
            name = outer.workspace.fresh("h")
            run.step(f"by_contra! {name}", Known(name, ~claim))
            claim = claim.table.false
        derived = with_consequences(run.context) if has_mathlib else run.context.child()
        context, box = bounded(
            derived, variables, lambda inner, box: Enumerator()._evaluate(inner, box, claim)
        )
        steps = self._evaluate(context, box, claim) or self._split(context, box, claim)
        while context is not run.context and context.parent:
            steps, context = context.close(steps), context.parent
        return run.around(steps)

    def _evaluate(self, context: Context, box: Box, claim: Term) -> Steps | None:
        """One bounded statement. Each hypothesis is tested as early as it can be."""
        if any(math.isinf(r.size) for r in box.values()):
            return None
        exact, order = PartialEvaluator(context.table.graph), sorted(box, key=lambda x: box[x].size)
        facts = [c for c in context.known if c.free and is_decidable(c, order) and not is_range(c)]
        points: list[dict[int, int]] = [{}]
        premises, given, work = "", [], 0.0
        for place, x in enumerate(order):
            low, high = box[x]
            is_interval = context.workspace.query.has_mathlib and (x.sort == "Int" or low > 20)
            if (work := work + len(points) * (box[x].size if is_interval else high + 1)) > MAX_WORK:
                return None
            if not (is_interval or x.sort == "Nat"):
                return None
            points = [p | {x.id: v} for p in points for v in range(int(low), int(high) + 1)]
            names = mention(
                *(context.named(c) for c in context.comparisons if is_range(c) and x in c.free)
            )
            if is_interval:
                premises += (
                    f"∀ {x.label} ∈ Finset.Icc ({low} : {bare(x.type)}) {argument(str(high))}, "
                )
                given.append(f"{x.label} (Finset.mem_Icc.2 (by omega)){names}")
            else:
                premises += (
                    f"∀ {x.label} ≤ ({max(high, 0)} : Nat), " + f"{low} ≤ {x.label} → " * bool(low)
                )
                given.append(f"{x.label}{' (by omega)' * (1 + bool(low))}{names}")
            for fact in sorted(
                (c for c in facts if x in c.free <= set(order[: place + 1])),
                key=lambda c: cost(c, box),
            ):
                context.workspace.remaining()
                kept = [point for point in points if exact.at(fact.id, point)]
                if len(kept) < len(points):
                    work, points = work + len(points) * cost(fact, box), kept
                    premises += f"{argument(bare(fact))} → "
                    given.append(argument(context.known[fact]))
        if work + len(points) * cost(claim, box) > MAX_WORK:
            return None
        if not points or (
            is_decidable(claim, order) and all(exact.at(claim.id, p) for p in points)
        ):
            ending = argument(bare(claim)) if points else "False"
            proof = f"{by_evaluation(premises + ending)} {' '.join(given)}"
            return [
                f"exact {proof}" if points or claim.head == "False" else f"exact ({proof}).elim"
            ]
        if len(points) > MAX_OPEN // 2 or (
            all(r.size == 1 for r in box.values()) and _are_stated(context, box)
        ):
            return None
        rows = (
            reduce(lambda b, a: and_(a, b), [x.equals(p[x.id]) for x in order][::-1])
            for p in points
        )
        listed = by_evaluation(premises + bare(reduce(lambda b, a: or_(a, b), list(rows)[::-1])))
        pattern = "rfl" if len(order) == 1 else f"⟨{', '.join('rfl' for _ in order)}⟩"
        self.leaves_goals = self.is_lossless = True
        return [f"obtain {' | '.join(pattern for _ in points)} := {listed} {' '.join(given)}"]

    def _split(self, context: Context, box: Box, claim: Term) -> Steps:
        narrow = sorted(
            (x for x in box if 1 <= box[x].size <= MAX_SPLIT), key=lambda x: box[x].size
        )
        if not narrow or _are_stated(context, {narrow[0]: box[narrow[0]]}):
            self.leaves_goals = True
            return by_growth(context, box)
        x, (low, high) = narrow[0], box[narrow[0]]
        names = mention(
            *(context.named(c) for c in context.comparisons if is_range(c) and x in c.free)
        )
        split = f"interval_cases {x.label}"
        if not context.workspace.query.has_mathlib or low == high:
            values = range(int(low), int(high) + 1)
            cases = " ∨ ".join(f"{x.label} = {value}" for value in values)
            split = f"obtain {' | '.join('rfl' for _ in values)} : {cases} := (by omega)"
        if box[x].size <= MAX_OPEN:
            self.leaves_goals = True
            return [split + names]
        return [f"{split} <;> first | omega | grind{names}"]


def _unknowns(context: Context, claim: Term) -> list[Term]:
    """The integer variables, those of the goal first. One that an equation defines is left out."""
    free = (x for c in (claim, *context.known) for x in sorted(c.free, key=lambda x: x.id))
    found = [x for x in dict.fromkeys(free) if x.sort in INTEGERS]
    if not 0 < len(found) <= MAX_VARIABLES:
        raise DeclinedError("there are too many integers, or none")
    return found


def _are_stated(context: Context, box: Box) -> bool:
    return all(r.size == 1 and x.equals(int(r.low)) in context.known for x, r in box.items())
