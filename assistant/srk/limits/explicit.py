"""Limits of explicit functions, by the rules for sums, products and compositions.

A part whose form is indeterminate has its limit guessed from its values, and is left as a goal.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from assistant.algebra.linear import simplest
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.errors import DeclinedError
from assistant.srk.analysis.context import Context, Steps
from assistant.srk.analysis.floats import Floats
from assistant.srk.analysis.premises import Effort
from assistant.srk.analysis.prover import fact
from assistant.srk.limits.continuity import continuity, proved
from lean_bridge.text.brackets import argument

TOP, BOTTOM = "Filter.atTop", "Filter.atBot"
_SMOOTH = {"Real.exp": "Real.continuous_exp", "Real.sin": "Real.continuous_sin"}
_SMOOTH |= {"Real.cos": "Real.continuous_cos", "√": "Real.continuous_sqrt", "abs": "continuous_abs"}
_FINITE = {"+": "add", "-": "sub", "*": "mul", "min": "min", "max": "max", "neg": "neg"}
# By the function and where its argument goes: where its value goes, and why.
_AT_INFINITY: dict[tuple[str, str], tuple[str | int, str]] = {
    ("Real.exp", TOP): (TOP, "Real.tendsto_exp_atTop"),
    ("Real.exp", BOTTOM): (0, "Real.tendsto_exp_atBot"),
    ("Real.log", TOP): (TOP, "Real.tendsto_log_atTop"),
    ("√", TOP): (TOP, "Real.tendsto_sqrt_atTop"),
    ("abs", TOP): (TOP, "Filter.tendsto_abs_atTop_atTop"),
    ("⁻¹", TOP): (0, "tendsto_inv_atTop_zero"),
    ("neg", TOP): (BOTTOM, "Filter.tendsto_neg_atTop_atBot"),
    ("neg", BOTTOM): (TOP, "Filter.tendsto_neg_atBot_atTop"),
}


class _Limit(NamedTuple):
    value: Term | str  # a number, or a filter
    proof: str


def by_rules(context: Context, claim: Term) -> Steps:
    if not claim.args or claim.args[0].head != "fun":
        raise DeclinedError("the function is not explicit")
    if claim.head.startswith("Continuous"):
        return continuity(context, claim)
    if claim.head != "Filter.Tendsto":
        raise DeclinedError("the goal is no limit")
    function, source, target = claim.args
    rules = _Rules(context, function.fresh(), source)
    if (found := rules.by_parts(function(rules.x))) is None:
        raise DeclinedError("the limit's form is indeterminate")
    if found.value == target.head or found.value in target.args:
        return [f"exact {found.proof}"]
    if isinstance(found.value, str) or target.head != "nhds":
        raise DeclinedError("the limit is another")
    same = proved(context, found.value.equals(target.args[0]))
    return [f"exact {argument(found.proof)}.mono_right (congrArg nhds {same}).le"]


class _Rules:
    def __init__(self, context: Context, x: Term, source: Term) -> None:
        self.x, self._context, self._source = x, context, source
        self._filter = source.head if not source.args else bare(source)

    def by_parts(self, term: Term) -> _Limit | None:
        x, source = self.x, self._source
        if x not in term.free:
            return self._state(term, term, "tendsto_const_nhds")
        for proof, known in self._context.having("Filter.Tendsto"):
            if known.args[0](x) is term and known.args[1] is source:
                target = known.args[2]
                return _Limit(target.args[0] if target.head == "nhds" else target.head, proof)
        if term is x and source.head in ("nhds", "nhdsWithin"):
            within = ".mono_left nhdsWithin_le_nhds" * (source.head != "nhds")
            return self._state(term, source.args[0], f"Filter.tendsto_id{within}")
        if term is x or (term.head == "cast" and term.args == (x,) and x.sort == "Nat"):
            lemma = "Filter.tendsto_id" if term is x else "tendsto_natCast_atTop_atTop"
            return self._state(term, source.head, lemma) if source.head in (TOP, BOTTOM) else None
        if (
            term.head == "^"
            and term.args[1] is x
            and x.sort == "Nat"
            and x not in term.args[0].free
        ):
            return self._geometric(term, term.args[0])
        if term.head == "/" and (found := self._outgrown(term, *term.args)):
            return found
        operands = term.args[:1] if term.head == "^" and x not in term.args[1].free else term.args
        if term.head in ("call", "cast") or any(part.type is not term.type for part in operands):
            return None
        limits = [self.by_parts(part) or self._guessed(part) for part in operands]
        parts = [limit for limit in limits if limit]
        return self._combined(term, parts) if len(parts) == len(limits) else None

    def _combined(self, term: Term, limits: list[_Limit]) -> _Limit | None:
        values = [limit.value for limit in limits if isinstance(limit.value, Term)]
        first, *rest = (argument(limit.proof) for limit in limits)
        if len(values) < len(limits):
            return self._infinite(term, limits)
        value = term.with_args(*values, *term.args[len(values) :])
        if term.head in _FINITE:
            return self._state(term, value, " ".join([f"{first}.{_FINITE[term.head]}", *rest]))
        if term.head in _SMOOTH:
            return self._state(term, value, f"({_SMOOTH[term.head]}.tendsto _).comp {first}")
        if term.head == "^" and term.args[1].sort == "Nat":
            return self._state(term, value, f"{first}.pow _")
        if nonzero := self._holds(~values[0 if term.head == "^" else -1].equals(0)):
            rules = {
                "/": "div",
                "⁻¹": "inv₀",
                "Real.log": "log",
                "^": "rpow" if rest else "rpow_const",
            }
            if term.head in rules:
                last = f"(.inl {nonzero})" if term.head == "^" else nonzero
                return self._state(
                    term, value, " ".join([f"{first}.{rules[term.head]}", *rest, last])
                )
        return None

    def _infinite(self, term: Term, limits: list[_Limit]) -> _Limit | None:
        proofs = [argument(limit.proof) for limit in limits]
        (a, *others), head = [limit.value for limit in limits], term.head
        if isinstance(a, str) and (head, a) in _AT_INFINITY:
            value, lemma = _AT_INFINITY[head, a]
            return self._state(
                term,
                value if isinstance(value, str) else term.like(value),
                f"{lemma}.comp {proofs[0]}",
            )
        if head == "^" and a == TOP and term.args[1].value and not others:
            is_real, lemma = term.args[1].sort == "Real", "Filter.tendsto_pow_atTop"
            lemma = "tendsto_rpow_atTop" if is_real else lemma
            return (
                self._state(term, TOP, f"({lemma} (by norm_num)).comp {proofs[0]}")
                if term.args[1].value > 0
                else None
            )
        kinds = [value if isinstance(value, str) else "number" for value in (a, *others)]
        number = next((v for v in (a, *others) if isinstance(v, Term)), None)
        sign = self._holds(number > 0) if number and head in "*/" else None
        rules: dict[tuple[str, ...], tuple[Term | str, str | None]] = {
            ("+", TOP, TOP): (TOP, "atTop_add_atTop"),
            ("+", TOP, "number"): (TOP, "atTop_add"),
            ("+", "number", TOP): (TOP, "add_atTop"),
            ("*", TOP, TOP): (TOP, "atTop_mul_atTop₀"),
            ("*", TOP, "number"): (TOP, sign and f"atTop_mul_pos {sign}"),
            ("*", "number", TOP): (TOP, sign and f"pos_mul_atTop {sign}"),
            ("/", "number", TOP): (term.like(0), "div_atTop"),
        }
        value_, rule = rules.get((head, *kinds), (TOP, None))
        return self._state(term, value_, f"{proofs[0]}.{rule} {proofs[1]}") if rule else None

    def _geometric(self, term: Term, ratio: Term) -> _Limit | None:
        if proof := self._holds(ratio > 1):
            return self._state(term, TOP, f"tendsto_pow_atTop_atTop_of_one_lt {proof}")
        if proof := self._holds(abs(ratio) < 1):
            return self._state(
                term, term.like(0), f"tendsto_pow_atTop_nhds_zero_of_abs_lt_one {proof}"
            )
        return None

    def _outgrown(self, term: Term, top: Term, bottom: Term) -> _Limit | None:
        """A power of the index, over a geometric sequence."""
        base, k = top.args if top.head == "^" else (top, self.x.like(1))
        is_power = (
            base.head == "cast" and base.args == (self.x,) and k.head == "num" and k.sort == "Nat"
        )
        if (
            is_power
            and bottom.head == "^"
            and bottom.args[1] is self.x
            and (proof := self._holds(bottom.args[0] > 1))
        ):
            lemma = f"tendsto_pow_const_div_const_pow_of_one_lt {k.label} {proof}"
            return self._state(
                term, term.like(0), lemma if top is not base else f"by simpa using {lemma}"
            )
        return None

    def _guessed(self, term: Term) -> _Limit | None:
        floats, source = Floats.of(self._context.workspace), self._source
        if source.args:
            centre = floats.at(source.args[0], {})
            side = -1 if source.args[1:] and source.args[1].head == "Set.Iio" else 1
            points = [
                None if centre is None else centre + side * step for step in (1e-4, 1e-6, 3e-6)
            ]
        else:
            points = [far * (1 if source.head == TOP else -1) for far in (10**4, 10**6, 300_001)]
        near, nearer, other = (floats.at(term, {self.x.id: point}) for point in points)
        if None in (near, nearer, other) or not math.isfinite(nearer):
            return None
        if abs(nearer) > 1.3 * abs(near) > 5:
            return self._state(term, TOP if nearer > 0 else BOTTOM, "?_")
        value = simplest(nearer, min(2 * abs(near - nearer), 0.01) + 1e-9, 100)
        is_settled = (
            value is not None
            and max(abs(nearer - value), abs(other - value))
            <= min(abs(near - value) / 2, 0.01) + 1e-9
        )
        return self._state(term, term.like(value or Fraction()), "?_") if is_settled else None

    def _holds(self, claim: Term) -> str | None:
        proof = fact(self._context, claim, Effort.PRODUCTS)
        return proof and (
            self._context.have(claim, proof) if proof.startswith("by ") else argument(proof)
        )

    def _state(self, term: Term, value: Term | str, proof: str) -> _Limit:
        target = value if isinstance(value, str) else f"(nhds {argument(bare(value))})"
        function = bare(term.table.function(self.x, term))
        name = self._context.workspace.fresh("h")
        statement = f"Filter.Tendsto ({function}) {argument(self._filter)} {target}"
        return _Limit(value, self._context.step(name, f"have {name} : {statement} := {proof}"))
