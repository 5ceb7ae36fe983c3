"""Neighbouring steps that one step can do. Each is a guess until Lean has read it."""

import re
from collections.abc import Iterator, Sequence

from lean_bridge.text.brackets import argument
from lean_bridge.text.lexer import occurrences, word

_TERM = r"(?:exact|apply) (.+)"
# Two steps with `⏎` between them, and what they may become.
_PAIRS: tuple[tuple[str, tuple[str, ...]], ...] = (
    (r"(rw|simp only|simp_rw) \[(.*)\]((?: at .*)?)⏎\1 \[(.*)\]\3", (r"\1 [\2, \4]\3",)),
    (r"rw \[(.*)\]((?: at .*)?)⏎rwa \[(.*)\]\2", (r"rwa [\1, \3]\2",)),
    (r"(?:rw|simp only) \[(.*)\]⏎(simpa?(?: only)?) \[(.*)", (r"\2 [\1, \3",)),
    (r"(?:rw|simp only) \[(.*)\]⏎(simp|norm_num)", (r"\2 [\1]",)),
    (r"unfold ([\w.']+)⏎(simp(?: only)?|rw) \[(.*)", (r"\2 [\1, \3",)),
    (r"(\w+(?: \[.*\])?) at (.*)⏎\1 at (.*)", (r"\1 at \2 \3", r"\1 at *")),
    (r"(\w+(?: \[.*\])?) at (.*)⏎\1", (r"\1 at \2 ⊢", r"\1 at *")),
    (r"intro (.+)⏎intro (.+)", (r"intro \1 \2",)),
    (r"r?intro (.+)⏎r?intro (.+)", (r"rintro \1 \2",)),
    (r"(?:use|exists) (.+)⏎(use|exists) (.+)", (r"\2 \1, \3",)),
    (r"use (.+)⏎exact (.+)", (r"use \1, \2",)),
    (r"(?:use|exists) (.+)⏎exact ⟨(.+)⟩", (r"exact ⟨\1, \2⟩",)),
    (r"rw (\[.*\](?: at \S+)?)⏎(?:(?:exact|apply) \S+|assumption)", (r"rwa \1",)),
    (r"rw \[(?:← ?)?([\w.']+)\]⏎exact (.+)", (r"exact \1 ▸ \2",)),
    (r"simp\b(.*) at (\S+)⏎(?:exact \2|assumption)", (r"simpa\1 using \2",)),
    (rf"simp\b(.*)⏎{_TERM}", (r"simpa\1 using \2",)),
    (r"simp\b(.*)⏎assumption", (r"simpa\1",)),
    (rf"r?intro ([^|]+)⏎{_TERM}", (r"exact fun \1 => \2",)),
    (r"symm⏎exact ([\w.']+)", (r"exact \1.symm",)),
    (rf"show .*⏎{_TERM}", (r"exact \1",)),
    (r"have (\S+) :.*?= (.+)⏎(?:rcases|cases) \1 with (.+)", (r"obtain \3 := \2",)),
    (r"have (\S+) (:.+?) := (.+)⏎rcases \1 with (.+)", (r"obtain \4 \2 := \3",)),
    (r"have (?:\S+ )?(?::.*?)?:= (.+)⏎(n?linarith)", (r"\2 [\1]",)),
    (r"have (?:\S+ )?(?::.*?)?:= (.+)⏎(n?linarith) \[(.*)", (r"\2 [\1, \3",)),
)
_INTRO = re.compile(r"r?intro (.+)")
_UNPACKING = re.compile(r"rcases ([^\s,]+) with (.+)|obtain (.+) := (\S+)")
_BULLET = re.compile(r"\A[·.] ")


def merged(steps: Sequence[str]) -> Iterator[tuple[int, str]]:
    """How many of the first steps may give way to what. Each is written as if at the margin."""
    if len(steps) < 2:
        return
    first, second = (" ".join(step.split()) for step in steps[:2])
    if all(_is_simple(step) for step in steps[:2]):
        for pattern, forms in _PAIRS:
            if found := re.fullmatch(pattern, f"{first}⏎{second}"):
                yield from ((2, found.expand(form)) for form in forms)
        yield from ((2, new) for new in _applied(first, second))
        yield from ((2, new) for new in _unpacked(first, second))


def inlined(steps: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A `have` goes to the one place that names it."""
    found = re.fullmatch(r"have(?: ([^\s:]+))?( :.*?)? := (.+)", steps[0], re.S)
    if found is None or "\n" in (proof := re.sub(r"\A(by)?\s*\n\s*", r"\1 ", found[3]).strip()):
        return
    name = found[1] or "this"
    users = [at for at, step in enumerate(steps) if at and occurrences(name, step)]
    is_last_use = len(users) == 1 or (users and steps[users[0]].startswith("have"))
    if is_last_use and occurrences(name, steps[users[0]]) == 1:
        *between, user = steps[1 : users[0] + 1]
        before, after = re.split(word(re.escape(name)), user)
        is_alone = re.search(r"(?:[,⟨\[(↦]|:=|=>|exact|apply|using) *\Z", before) and re.match(
            r"[,⟩\])]|\Z", after
        )
        term = proof if is_alone else argument(proof)
        if not before.endswith(" at "):
            yield users[0] + 1, "\n".join([*between, before + term + after])


def _is_simple(step: str) -> bool:
    """Whether its line breaks mean nothing."""
    return "\n" not in step or not re.search(r"\b(?:by|calc|with)\b|^[·.] ", step)


def _applied(first: str, second: str) -> Iterator[str]:
    head = {"left": "Or.inl", "right": "Or.inr"}.get(first)
    if (function := re.fullmatch(r"apply (.+)", first)) and "<;>" not in first:
        head = function[1]
    if head and (found := re.fullmatch(_TERM, second)):
        for tactic in ("exact", "apply"):
            yield from (f"{tactic} {head} {gap}{argument(found[1])}" for gap in ("", "_ "))


def _unpacked(first: str, second: str) -> Iterator[str]:
    if (intro := _INTRO.fullmatch(first)) and (cases := _UNPACKING.fullmatch(second)):
        name, pattern = cases[1] or cases[4], cases[2] or cases[3]
        if occurrences(name, intro[1]) == 1:
            for new in dict.fromkeys([pattern, argument(pattern)]):
                yield "rintro " + re.sub(word(re.escape(name)), lambda _, n=new: n, intro[1])


def branched(steps: Sequence[str], goals: int) -> Iterator[tuple[int, str]]:
    """The first step leaves that many goals, and a step of one line closes each."""
    own = steps[: goals + 1]
    if goals < 2 or len(own) <= goals or any("\n" in step for step in own):
        return
    first, *bodies = (_BULLET.sub("", step) for step in own)
    for body in dict.fromkeys(bodies):
        if not body.startswith(("exact ", "apply ")) or len(set(bodies)) == 1:
            yield len(own), f"{first} <;> {f'({body})' if '; ' in body else body}"
    terms = [found[1] for body in bodies if (found := re.fullmatch(_TERM, body))]
    if len(terms) == goals and first == "constructor":
        yield len(own), f"exact ⟨{', '.join(terms)}⟩"
    elif len(terms) == goals and first.startswith("apply "):
        yield len(own), " ".join(["exact", first.removeprefix("apply "), *map(argument, terms)])
