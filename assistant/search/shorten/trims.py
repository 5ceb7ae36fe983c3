"""Changes to a proof's text that make it shorter. Each is a guess until Lean has read it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.search.shorten.merges import branched, inlined, merged
from lean_bridge.text.brackets import is_parenthesised, outside_brackets
from lean_bridge.text.editing import (
    at_margin,
    is_named,
    list_items,
    removed,
    replaced,
    without_item,
    words,
)
from lean_bridge.text.lexer import NAME, masked
from lean_bridge.workers.reading import Node

Guess = tuple[float, str]  # how likely Lean is to accept it, and the new text

LIKELY, EVEN, UNLIKELY = 0.8, 0.4, 0.08
_BLOCKS, _ONLY = ("block", "group"), re.compile(r"(?:simp|simp_all|norm_num) only\b")
_RELATION = re.compile(r" [=≤<≥>⊆⊂∣↔] ")
_NEVER_SPARE = re.compile(
    r"[·.] |(?:case|next|exact|apply|refine|calc|induction|constructor|left|right|use)\b"
)
_OFTEN_SPARE = re.compile(r"(?:dsimp|show|change|unfold|clear|beta_reduce|have|let)\b")
_ONE_REWRITE = re.compile(r"rw \[([^,←]+)\]")
# Lemmas about a hypothesis, each with the name that it has after a dot.
_FIELDS = {"le_of_lt": "le", "le_of_eq": "le", "ne_of_lt": "ne", "ne_of_gt": "ne'"}
_FIELDS |= {"lt_of_le_of_lt": "trans_lt", "lt_of_lt_of_le": "trans_le", "le_antisymm": "antisymm"}
_FIELDS |= {f"{relation}_trans": "trans" for relation in ("le", "lt", "dvd", "subset")}
_OF_A_NAME = re.compile(
    rf"(?<![\w.'@])(?:({'|'.join(_FIELDS)})|(?:Eq|Ne|Iff|And|Or|Subset)\.(\w+))"
    rf" ({NAME.pattern}(?:\.\d)*)"
)
_REFLEXIVE = re.compile(r"(?<![\w.'@])(le|dvd|subset)_refl [\w']+")


def trims(text: str, proof: Node) -> Iterator[Guess]:
    code = masked(text)
    yield from _with_dots(text, code, proof)
    # What a full `simp` leaves changes with the library, so one that others follow keeps `only`.
    followed = {s.start for node in proof.walk() if node.kind in _BLOCKS for s in node.parts[:-1]}
    for node in proof.walk():
        if node.kind in _BLOCKS:
            yield from _in_block(text, node.parts)
        elif node.kind == "term":
            yield from _in_term(text, code, node)
        else:
            kept = _ONLY.match(code, node.start) if node.start in followed else None
            guesses = _in_step(text, code, node)
            yield from (g for g in guesses if not kept or g[1].startswith(kept[0], node.start))
        if node.syntax.startswith("calc"):
            yield from _in_calc(text, code, node)


def _with_dots(text: str, code: str, proof: Node) -> Iterator[Guess]:
    """`(le_of_lt h)` is `h.le`, and `(le_refl _)` is `le_rfl`."""
    dotted = _OF_A_NAME.finditer(code, proof.start, proof.stop)
    changes = [(found, f"{found[3]}.{found[2] or _FIELDS[found[1]]}") for found in dotted]
    changes += ((f, f"{f[1]}_rfl") for f in _REFLEXIVE.finditer(code, proof.start, proof.stop))
    for found, new in changes:
        start, stop = found.span()
        is_bracketed = code[start - 1] + code[stop : stop + 1] == "()"
        yield LIKELY, replaced(text, start - is_bracketed, stop + is_bracketed, new)


def _in_block(text: str, steps: tuple[Node, ...]) -> Iterator[Guess]:
    own = [at_margin(text, step.start, step.stop) for step in steps]
    for at, step in enumerate(steps):
        if len(steps) > 1 and not (_NEVER_SPARE.match(own[at]) or is_named(own[at], own[at + 1 :])):
            chance = EVEN if _OFTEN_SPARE.match(own[at]) else UNLIKELY
            yield chance, removed(text, step.start, step.stop)
        goals = (steps[at + 1].goals or 0) - (step.goals or 1) + 1 if at + 1 < len(steps) else 0
        for count, new in (*merged(own[at:]), *inlined(own[at:]), *branched(own[at:], goals)):
            yield EVEN, replaced(text, step.start, steps[at + count - 1].stop, new)


def _in_step(text: str, code: str, step: Node) -> Iterator[Guess]:
    start, stop = step.start, step.stop
    own = outside_brackets(code[start:stop])
    typed = re.match(r"(?:have|obtain|let)\b[^:]*?( : .*?)\s*:=\s*(by\b)?", own, re.S)
    if typed and not typed[2]:
        yield LIKELY, replaced(text, start + typed.start(1), start + typed.end(1), "")
    if found := re.fullmatch(r"exact (?:by (.+)|\(by (.+)\))", text[start:stop]):
        yield LIKELY, replaced(text, start, stop, found[1] or found[2])
    if found := re.match(r"exact ([\w.']+) ", own):
        yield UNLIKELY, replaced(text, start, stop, f"apply {found[1]}")
    if found := re.match(r"(?:simp|simpa|simp_all|norm_num)( only)\b", own):
        yield UNLIKELY, replaced(text, start + found.start(1), start + found.end(1), "")
    if found := _ONE_REWRITE.fullmatch(text[start:stop]):
        yield UNLIKELY, replaced(text, start, stop, f"apply {found[1]}")
    if own.startswith("apply "):
        yield from _with_fewer_arguments(text, start + len("apply "), stop)
    if not any(part.kind in ("block", "group", "operand") for part in step.parts):
        yield from _in_lists(text, code, step)


def _in_lists(text: str, code: str, step: Node) -> Iterator[Guess]:
    is_optional = code.startswith(
        ("simp", "norm_num", "linarith", "nlinarith", "grind"), step.start
    )
    for items in list_items(text, step.start, step.stop):
        if is_optional:
            opening = code[: code.rindex("[", 0, items[0][0])].rstrip().removesuffix(" only")
            yield UNLIKELY, replaced(text, len(opening), code.index("]", items[-1][1]) + 1, "")
        for at, (start, stop) in enumerate(items):
            if len(items) > 1:
                yield UNLIKELY * (1 + is_optional), without_item(text, items, at)
            yield from _with_fewer_arguments(text, stop - len(text[start:stop].lstrip("← ")), stop)


def _with_fewer_arguments(text: str, start: int, stop: int) -> Iterator[Guess]:
    spans = words(text, start, stop)
    if len(spans) > 1 and NAME.fullmatch(text[slice(*spans[0])]):
        for _, end in dict.fromkeys([spans[0], spans[-2]]):
            yield 2 * UNLIKELY, replaced(text, end, stop, "")


def _in_term(text: str, code: str, term: Node) -> Iterator[Guess]:
    start, stop = term.start, term.stop
    if term.syntax.startswith("byTactic"):
        steps = term.parts[0].parts if term.parts else ()
        if len(steps) == 1:
            yield from _as_term(text, term, steps[0])
    elif is_parenthesised(code[start:stop]):
        if code[:start].rstrip().endswith((":=", "=>", "↦", ",", "⟨", "exact")):
            yield LIKELY, text[:start] + text[start + 1 : stop - 1] + text[stop:]
    elif term.syntax == "app":
        spans = words(text, start, stop)
        proofs = {(part.start, part.stop) for part in term.parts}
        if len(spans) > 2 and not proofs & {*spans[1:]}:
            yield EVEN, replaced(text, spans[1][0], stop, "..")
        for span in spans[1:]:
            if span not in proofs and is_parenthesised(code[slice(*span)]):
                yield EVEN, replaced(text, *span, "_")
    elif found := re.match(r"show .*? from\s+", outside_brackets(code[start:stop]), re.S):
        yield EVEN, replaced(text, start, start + found.end(), "")


def _as_term(text: str, term: Node, step: Node) -> Iterator[Guess]:
    """`by exact e` is `e`. It stays on the line of the step."""
    own = at_margin(text, step.start, step.stop)
    if found := _ONE_REWRITE.fullmatch(own):
        yield EVEN, replaced(text, term.start, term.stop, f"{found[1]} ..")
    if found := re.fullmatch(r"(?:exact|apply)\s+(.*)|(rfl|trivial|calc\b.*)", own, re.S):
        head, gap = text[: term.start], text[term.start + len("by") : step.start].lstrip(" ")
        head = (head.rstrip(" ") if gap.startswith("\n") else head) + gap
        span = len(head), len(head) + step.stop - step.start
        for rest in ("", " _", " ..")[: 3 if own.startswith("apply") else 1]:
            yield LIKELY, replaced(head + text[step.start :], *span, (found[1] or found[2]) + rest)


def _in_calc(text: str, code: str, calc: Node) -> Iterator[Guess]:
    """Lean knows the two ends, and a link may be one that its neighbour's proof can do as well."""
    own = " " * calc.start + outside_brackets(code[calc.start : calc.stop])
    proofs = [part for part in calc.parts if code[: part.start].rstrip().endswith(":=")]
    if not proofs or not code.startswith("calc", calc.start):
        return
    ends = [calc.start + len("calc"), *(proof.stop for proof in proofs[:-1])]
    starts = [len(code) - len(code[end:].lstrip()) for end in ends]
    if first := _RELATION.search(own, starts[0], proofs[0].start):
        yield LIKELY, replaced(text, starts[0], first.start(), "_")
    if last := _RELATION.search(own, starts[-1], proofs[-1].start):
        stop = len(code[: code.rindex(":=", 0, proofs[-1].start)].rstrip())
        yield LIKELY, replaced(text, last.end(), stop, "_")
    for (start, proof), (following, after) in pairwise(zip(starts, proofs, strict=True)):
        relation = _RELATION.search(own, start, proof.start)
        is_commented = text[proof.stop : following].strip()
        if relation is None or code[following] != "_" or is_commented:
            continue
        one, other = (text[each.start : each.stop] for each in (proof, after))
        pair = re.fullmatch(r"by rw \[(.*)\]⏎by rw \[(.*)\]", f"{one}⏎{other}")
        choices = {f"by rw [{pair[1]}, {pair[2]}]": LIKELY} if pair else {}
        choices |= {each: UNLIKELY for each in (one, other) if re.match(r"by\s+(?!rw)", each)}
        for new, chance in choices.items():
            joined = text[: after.start] + new + text[after.stop :]
            yield chance, replaced(joined, relation.start(), following + 1, "")
