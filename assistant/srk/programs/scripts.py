"""Writes an invariant into a proof, once: for `mvcgen`, or as a lemma that is proved by induction."""

import re
from collections.abc import Iterator, Sequence

from assistant.actions.goal import Goal
from assistant.algebra.printing import indented, notation, operand
from assistant.srk.engine import Witness
from assistant.srk.programs import WP_RULE
from assistant.srk.programs.tactics import with_definitions
from lean_bridge.protocol import Observation
from lean_bridge.text.lexer import occurrences

_OPEN_WEIGHT = 3.0


def loop_proofs(
    seen: Observation, goal: Goal, conjuncts: Sequence[str], measure: str | None, weight: float
) -> Iterator[Witness]:
    name, (result, post) = goal.namer(), seen.post
    h, cursor = name("h"), name("cursor")
    variables = [variable.name for variable in seen.state[: -1 if seen.consumed else None]]
    invariant = " ∧ ".join(operand(c, 36 * (len(conjuncts) > 1)) for c in conjuncts) or "True"
    if seen.consumed:
        invariant = re.sub(
            rf"(?<![\w.']){seen.consumed[1]}(?![\w'])", f"{cursor}.prefix", invariant
        )
    if seen.kind == "while":
        if measure is None:
            return
        cases = f"\n    | .inl {_tuple(variables, invariant)} => {invariant}"
        cases += f"\n    | .inr {_tuple(variables, seen.claim)} => {seen.claim}"
        terms = [f"fun {_tuple(variables, measure)} => ⟨{measure}⟩"]
        terms.append(f"⇓{result} => ⌜match {result} with{cases}⌝")
    elif seen.returns:
        cases = f"\n    | none => {invariant}"
        cases += f"\n    | some {result} => {cursor}.suffix = [] ∧ {operand(post, 35)}"
        body = f"match {variables[0]} with{cases}"
        terms = [f"⇓{_tuple([cursor, *variables], body)} => ⌜{body}⌝"]
    else:
        if seen.breaks:
            ended = notation("And", f"{cursor}.suffix = []", seen.claim)
            invariant = f"({invariant}) ∨ {ended}"
        terms = [f"⇓{_tuple([cursor, *variables], invariant)} => ⌜{invariant}⌝"]
    steps = [*_reverting(seen), f"generalize {h} : {seen.subject} = {result}"]
    if "String" in goal.types and (function := goal.constant(seen.function)):
        if any(use.startswith("String.instForIn") for use in function.uses):
            steps.append(f"simp only [{function.spelling}, String.forIn_eq_forIn_toList] at {h}")
    steps += [] if goal.vocabulary.root.parses(["exact ⇓_ => ⌜True⌝"])[0] else ["open Std.Do in"]
    steps += ["set_option mvcgen.warning false in", f"apply {WP_RULE} {h}"]
    steps += ["mvcgen invariants", *(f"| inv{n} => {term}" for n, term in enumerate(terms, 1))]
    # It tells `grind` that the element in hand is in the list.
    hints = ["List.mem_append_cons_self"] if seen.consumed and "∈" in post else []
    closer = with_definitions("grind", goal, hints, without=[seen.function])
    yield Witness((*steps, f"with {closer}"), weight=weight)
    yield Witness(tuple(steps), closes=False, weight=_OPEN_WEIGHT * weight)


def lemma_proofs(
    seen: Observation, goal: Goal, conjuncts: Sequence[str], claim: str, weight: float
) -> Iterator[Witness]:
    name = goal.namer()
    for variable in seen.state:
        name(variable.name)
    key, binders = name("key"), [f"({variable.name} : {variable.type})" for variable in seen.state]
    whole, ghost, rest = seen.consumed or ("", "", "")
    has_ghost = bool(ghost) and any(occurrences(ghost, text) for text in conjuncts)
    if has_ghost:
        (type_,) = (variable.type for variable in seen.state if variable.name == rest)
        binders.insert(0, f"({ghost} : {type_})")
        conjuncts = [notation("Eq", f"{ghost} ++ {rest}", whole), *conjuncts]
    binders += (f"({name('h')} : {conjunct})" for conjunct in conjuncts)
    statement = f"have {key} {' '.join(binders)} : {claim} :="
    grind = with_definitions("grind", goal, ["List.append_cons"] * has_ghost)
    if seen.kind == "call":
        proof = [
            f"fun_induction {seen.application}{f' generalizing {ghost}' * has_ghost} <;> {grind}"
        ]
    elif has_ghost:
        x, ih, grind = name("x"), name("ih"), with_definitions("grind", goal)
        proof = [f"induction {rest} generalizing {ghost} {seen.state[0].name} with"]
        proof.append(f"| nil => {grind}")
        proof.append(f"| cons {x} {rest} {ih} => apply {ih} ({ghost} ++ [{x}]) <;> {grind}")
    else:
        proof = [f"induction {rest} generalizing {seen.state[0].name} <;> {grind}"]
    use = with_definitions("grind", goal, without=[seen.function])
    if claim == seen.claim:
        use = f"apply {key}{' []' * has_ghost} <;> {use}"
    else:
        use = f"first | rw [{key}]; {use} | rw [{key}] | {use}"
    opening = _reverting(seen) if claim == seen.claim else []
    yield Witness((*opening, f"{statement} by", *indented(proof), use), weight=weight)
    yield Witness((*opening, f"{statement} ?_"), closes=False, weight=_OPEN_WEIGHT * weight)


def _reverting(seen: Observation) -> list[str]:
    return [f"revert {' '.join(seen.reverted)}"] if seen.reverted else []


def _used(name: str, text: str) -> str:
    return name if re.search(rf"(?<![\w.']){re.escape(name)}(?![\w'])", text) else "_"


def _tuple(names: Sequence[str], text: str) -> str:
    """A pattern that binds those of the names that the text has, since a linter minds the others."""
    parts = [_used(name, text) for name in names]
    return "_" if set(parts) <= {"_"} else parts[0] if len(parts) == 1 else f"⟨{', '.join(parts)}⟩"
