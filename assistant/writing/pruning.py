"""Smaller versions of a step's text. Each is only a guess until Lean has run it."""

import re
from collections.abc import Callable, Iterator

from lean_bridge.text.brackets import depths, end_of_brackets, join_list, split_list
from lean_bridge.text.lexer import occurrences

_OPTIONAL_ARGUMENTS = re.compile(r"simp|norm_num|n?linarith|grind")
_ONE_GOAL = re.compile(
    r"\b(field_simp|subst_vars|norm_num|push_cast|ring_nf|simp_all(?: \[[^\]]*\])?|ext [\w ]+) <;> "
)
_FACT = re.compile(r"have (\S+) ")
_BINDERS = re.compile(r"(?<=\bfun )[\w' ]+(?= (?:=>|↦))")


def without_linter_warnings(tactic: str, works: Callable[[str], bool]) -> str:
    """Drops the alternatives and `<;>` that a linter is sure to complain of."""
    return _shrunk(tactic, works, _fewer_alternatives, _plain_sequences)


def pruned(tactic: str, works: Callable[[str], bool]) -> str:
    return _shrunk(tactic, works, _fewer_arguments, _fewer_facts)


def without_unused_names(tactic: str, whole: str) -> str:
    """Blanks each variable of a `fun` that `whole`, which includes `tactic`, names only there."""

    def blanked(name: str) -> str:
        return name if occurrences(name, whole) > 1 else "_"

    return _BINDERS.sub(lambda binders: " ".join(map(blanked, binders[0].split())), tactic)


def _shrunk(
    tactic: str, works: Callable[[str], bool], *ways: Callable[[str], Iterator[str]]
) -> str:
    for smaller in ways:
        failed = 0
        while (guess := next(iter(list(smaller(tactic))[failed:]), None)) is not None:
            if works(guess):
                tactic = guess
            else:
                failed += 1
    return tactic


def _fewer_alternatives(tactic: str) -> Iterator[str]:
    depth = list(depths(tactic))
    for first in re.finditer(r"\bfirst \| ", tactic):
        start, level = first.start(), depth[first.start()]
        stop = min(end_of_brackets(tactic, start), f"{tactic}\n".index("\n", start))
        bars = [i for i in range(start, stop) if tactic.startswith(" | ", i) and depth[i] == level]
        options = [tactic[a + 3 : b] for a, b in zip(bars, [*bars[1:], stop], strict=True)]
        for dropped in reversed(range(len(options) if len(options) > 1 else 0)):
            kept = options[:dropped] + options[dropped + 1 :]
            choice = kept[0] if len(kept) == 1 else " | ".join(["first", *kept])
            yield tactic[:start] + choice + tactic[stop:]


def _fewer_arguments(tactic: str) -> Iterator[str]:
    lines = tactic.split("\n")
    for number, line in enumerate(lines):
        # A lemma's own proof is left alone, unless it is an induction with the user's definitions.
        parts = split_list(line) if line[:1] != " " or "induction " in line else None
        if parts and _OPTIONAL_ARGUMENTS.search(parts[0]):
            before, items, after = parts
            choices = [items[:i] + items[i + 1 :] for i in reversed(range(len(items)))]
            for kept in [[], *choices] if len(items) > 1 else choices:
                shorter = join_list(before, kept, after)
                yield "\n".join([*lines[:number], shorter, *lines[number + 1 :]])


def _plain_sequences(tactic: str) -> Iterator[str]:
    """`<;>` after a tactic that leaves one goal draws a warning."""
    for chain in _ONE_GOAL.finditer(tactic):
        yield f"{tactic[: chain.start()]}{chain[1]}; {tactic[chain.end() :]}"

    if tactic.startswith("apply ") and tactic.endswith(" <;> assumption"):
        yield tactic.removesuffix(" <;> assumption") + "; assumption"


def _fewer_facts(tactic: str) -> Iterator[str]:
    lines = tactic.split("\n")
    for number in reversed(range(len(lines) if len(lines) > 1 else 0)):
        if lines[number].startswith(("clear ", "set_option ")):
            yield "\n".join(lines[:number] + lines[number + 1 :])
        elif fact := _FACT.match(lines[number]):
            place = re.compile(rf"( at [^;|()]*?)(?<= ){re.escape(fact[1])}( |$)")
            later = [place.sub(r"\1", line).rstrip() for line in lines[number + 1 :]]
            yield "\n".join(lines[:number] + [line for line in later if not line.endswith(" at")])
