"""The brackets in code that has no comments or literals, such as `masked` text."""

import re
from collections.abc import Iterator

OPENING, CLOSING = "([{⟨⦃", ")]}⟩⦄"
_NAME = re.compile(r"[\w.'!?«»]+")


def depths(text: str) -> Iterator[int]:
    """How many brackets each character is in. A bracket is not in itself."""
    depth = 0
    for character in text:
        depth -= character in CLOSING
        yield depth
        depth += character in OPENING


def outside_brackets(text: str) -> str:
    """The text with what is in brackets blanked, so that offsets stay."""
    return "".join(c if d == 0 else "_" for c, d in zip(text, depths(text), strict=True))


def end_of_brackets(text: str, start: int) -> int:
    """Where the brackets around `start` close, or else the end."""
    return next((i for i, depth in enumerate(depths(text[start:]), start) if depth < 0), len(text))


def _top_level(text: str) -> Iterator[tuple[int, str]]:
    return ((index, text[index]) for index, depth in enumerate(depths(text)) if depth == 0)


def is_atomic(text: str) -> bool:
    """Whether the term can be an argument without parentheses."""
    outside = "".join(character for _, character in _top_level(text))
    return bool(_NAME.fullmatch(text)) or outside in ("()", "[]", "{}", "⟨⟩")


def argument(text: str) -> str:
    """The term, in parentheses if it needs them as an argument."""
    return text if is_atomic(text) else f"({text})"


def split_list(tactic: str) -> tuple[str, list[str], str] | None:
    """What comes before a tactic's first bracketed list, the list's items, and what follows."""
    marks = [(index, character) for index, character in _top_level(tactic) if character in "[]"]
    if len(marks) < 2 or not tactic[: marks[0][0]].endswith(" "):
        return None
    start, stop = marks[0][0], marks[1][0]
    inside = tactic[start + 1 : stop]
    commas = [index for index, character in _top_level(inside) if character == ","]
    bounds = zip([-1, *commas], [*commas, len(inside)], strict=True)
    items = [inside[left + 1 : right].strip() for left, right in bounds]
    return tactic[: start - 1], [item for item in items if item], tactic[stop + 1 :]


def join_list(before: str, items: list[str], after: str) -> str:
    return f"{before} [{', '.join(items)}]{after}" if items else before + after
