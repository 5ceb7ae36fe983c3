"""Breaks a tactic that is too long for its line, without changing what it means."""

import re
from itertools import pairwise, takewhile

from lean_bridge.text.brackets import depths, is_parenthesised, outside_brackets

MAX_WIDTH = 100
LEADER = re.compile(r"(?: |· |\. )*")

# After these, a `;` belongs to the inner block.
_TAKES_THE_REST = re.compile(r"(^| )(first|try|repeat|all_goals|any_goals|by|with|=>|·)( |$)")
_CASE = re.compile(r"\| [\w @]+ =>")
_LOCATION = re.compile(r" at( [\w'⊢]+)+")  # Lean ends it at a line that starts left of its `at`.
_SHORTEST_LINE = 40


def wrapped(line: str) -> list[str]:
    """`line` comes with its indentation and bullets."""
    if len(line) <= MAX_WIDTH:
        return [line]
    indent = len(line) - len(line.lstrip(" "))
    margin, tactic = line[:indent], line[indent:]
    if tactic.startswith("· ") or (tactic.startswith("| ") and not _CASE.match(tactic)):
        first, *rest = wrapped(f"{margin}  {tactic[2:]}")
        return [f"{margin}{tactic[:2]}{first[indent + 2 :]}", *rest]
    if is_parenthesised(tactic) and not tactic.startswith("(fun "):
        return wrapped(margin + tactic[1:-1])
    pieces = _by_structure(tactic)
    if pieces is None:
        has_lines_below = tactic.endswith(":= by") or tactic.startswith("calc ")
        return _at_spaces(line, indent + (4 if has_lines_below else 2))
    return [part for piece in pieces for part in wrapped(margin + piece)]


def _by_structure(tactic: str) -> list[str] | None:
    outside = outside_brackets(tactic)
    if (end := outside.find("; ")) > 0 and not _TAKES_THE_REST.search(outside[:end]):
        return [tactic[:end], tactic[end + 2 :]]
    if block := re.match(r"(\| .*? =>|(have|obtain|suffices) .*? by|all_goals) ", outside):
        return [tactic[: block.end() - 1], "  " + tactic[block.end() :]]
    if cases := re.match(r"(induction|cases) [^;|]* with \| ", outside):
        starts = [bar.start() for bar in re.finditer(r" \| [\w @]+ =>", outside[cases.end() - 3 :])]
        cuts = [-1, *(start + cases.end() - 3 for start in starts), len(tactic)]
        return [tactic[a + 1 : b] for a, b in pairwise(cuts)] if starts else None
    if outside.startswith(("first | ", "solve | ")):
        bars = [bar.start() for bar in re.finditer(r" \| ", outside)]
        return [tactic[a + 1 : b] for a, b in pairwise([-1, *bars, len(tactic)])]
    if (chain := outside.find(" <;> first | ")) > 0:
        return [tactic[: chain + 4], "  " + tactic[chain + 5 :]]
    return None


def _at_spaces(line: str, indent: int) -> list[str]:
    """Breaks in the fewest brackets. A `by` minds its columns, so it breaks only at its start."""
    lines = []
    while len(line) > MAX_WIDTH and (cut := _best_space(line, indent)) is not None:
        lines.append(line[:cut])
        if (end := _by_blocks(line).get(cut)) is not None:
            stop = (line + " ").index(" ", end)  # The closing brackets stay with the block.
            lines += wrapped(" " * (indent + 2) + line[cut + 1 : stop])
            if not line[(cut := stop) :]:
                return lines
        line = " " * indent + line[cut + 1 :]
    return [*lines, line]


def _best_space(line: str, indent: int) -> int | None:
    depth, blocks = list(depths(line[: MAX_WIDTH + 1])), _by_blocks(line)
    closed = [*blocks.items(), *(location.span() for location in _LOCATION.finditer(line))]
    spaces = (
        i
        for i in range(indent + 1, len(line))
        if line[i] == " " != line[i - 1] and not any(a < i < b for a, b in closed)
    )
    if (first := next(spaces, None)) is None or first > MAX_WIDTH:
        return first

    def fault(i: int) -> tuple[int, ...]:
        starts_proof = line.endswith(":=", 0, i) and not depth[i]
        is_after_sign = line[i - 1] in "+-,∧"
        return i < _SHORTEST_LINE, not starts_proof, i in blocks, depth[i], not is_after_sign, -i

    return min([first, *takewhile(lambda i: i <= MAX_WIDTH, spaces)], key=fault)


def _by_blocks(line: str) -> dict[int, int]:
    """From the space after each outermost `by` to the end of its tactics."""
    blocks: dict[int, int] = {}
    depth = list(depths(line)) if "by " in line else []
    for by in re.finditer(r"(?<![\w.'])by ", line):
        if by.start() >= max(blocks.values(), default=0):
            level, after = depth[by.start()], range(by.end(), len(line))
            ends = (i for i in after if depth[i] < level or (line[i] == "," and depth[i] == level))
            blocks[by.end() - 1] = next(ends, len(line))
    return blocks
