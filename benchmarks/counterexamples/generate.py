"""Writes `broken.jsonl`: model-written statements, each shown false without the model finder.

Each true statement of `arithmetic.txt` is broken in three ways. A broken version is kept if plain
Python finds a falsifying point on a grid, so the set leans towards those that have a simple one.
"""

import json
import math
import random
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
SIZE = 200
POINTS = 400
TOLERANCE = Fraction(1, 10**30)  # square roots are taken to 50 places
RELATION = re.compile(" ([=≠≤≥<>]) ")
SIGNS = {"=": (0,), "≠": (-1, 1), "≤": (-1, 0), "≥": (0, 1), "<": (-1,), ">": (1,)}
TURNS = {"=": "<>", "≠": "=", "≤": "<≥", "≥": ">≤", "<": ">", ">": "<"}
FRACTIONS = "0 1 1 1 2 2 3 4 5 9 21/2 50 1/2 1/2 1/3 2/3 3/2 1/10 9/10 1/100 -1 -2 -5 -1/2 -20"
GRIDS = {"ℕ": [*range(13)], "ℤ": [*range(-6, 7)]}

Tree = tuple[Any, ...]


def sqrt(x: Fraction) -> Fraction:
    return Fraction(math.isqrt(int(max(x, Fraction()) * 10**100)), 10**50)


def mirror(t: Tree) -> Tree:
    return t and (mirror(t[2]), t[1], mirror(t[0]))


def items(t: Tree) -> list[int]:
    return [*items(t[0]), t[1], *items(t[2])] if t else []


NAMES = {"F": Fraction, "sqrt": sqrt, "mirror": mirror, "items": items}
NAMES["size"] = lambda t: len(items(t))


@cache
def python(text: str) -> Any:
    exact = re.sub(r"\d+", r"F(\g<0>)", text).replace("^", "**").replace("√", "sqrt")
    return compile(exact, "statement", "eval")


def holds(text: str, point: dict[str, Any]) -> bool:
    left, symbol, right = RELATION.split(text)
    gap = eval(python(f"{left} - ({right})"), NAMES, point)
    return (gap > TOLERANCE) - (gap < -TOLERANCE) in SIGNS[symbol]


def falsify(domain: str, names: str, facts: list[str], goal: str, place: str) -> str | None:
    rng = random.Random(0)
    grid = [Fraction(value) for value in GRIDS.get(domain) or FRACTIONS.split()]
    placing = compile(place, "placing", "exec")
    for attempt in range(POINTS):
        point = {name: rng.choice(grid) for name in names.split()}
        try:
            if attempt % 4:
                exec(placing, NAMES, point)
            if all(holds(fact, point) for fact in facts) and not holds(goal, point):
                return ", ".join(f"{name} = {point[name]}" for name in names.split())
        except ZeroDivisionError:
            continue
    return None


def breakages(facts: list[str], goal: str) -> Iterator[tuple[str, list[tuple[list[str], str]]]]:
    yield "dropped", [(facts[:i] + facts[i + 1 :], goal) for i in range(len(facts))]
    numerals = list(re.finditer(r"(?<!\^ )\b\d+", goal))
    changed = [
        f"{goal[: m.start()]}{int(m[0]) + step}{goal[m.end() :]}"
        for m in numerals
        for step in (1, -1)
        if int(m[0]) + step > 0
    ]
    yield "constant", [(facts, text) for text in changed]
    left, symbol, right = RELATION.split(goal)
    yield "turned", [(facts, f"{left} {turn} {right}") for turn in TURNS[symbol]]


def lean(domain: str, names: str, facts: list[str], goal: str) -> str:
    binders = "".join(f" (h{i} : {fact})" for i, fact in enumerate(facts))
    return re.sub(r"abs\((.*?)\)", r"|\1|", f"({names} : {domain}){binders} : {goal}")


def table(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()[1:]
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def main() -> None:
    rng = random.Random(0)
    structural, arithmetic, discarded = [], [], 0
    for kind, statement, evidence in table("structural.txt"):
        assert eval(evidence, NAMES), statement
        structural.append({"kind": kind, "statement": statement, "evidence": evidence})
    for domain, names, given, goal, place in table("arithmetic.txt"):
        assert falsify(domain, names, given.split("; "), goal, place) is None, goal
        for how, versions in breakages(given.split("; "), goal):
            for facts, claim in rng.sample(versions, len(versions)):
                if point := falsify(domain, names, facts, claim, place):
                    kind = "real" if domain == "ℝ" else "numbers"
                    text = lean(domain, names, facts, claim)
                    row = {"kind": kind, "how": how, "statement": text, "evidence": point}
                    arithmetic.append(row)
                    break
                discarded += 1
    chosen = sorted(rng.sample(range(len(arithmetic)), SIZE - len(structural)))
    rows = [arithmetic[index] for index in chosen] + structural
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    (HERE / "broken.jsonl").write_text("".join(lines), encoding="utf-8")
    counts = {
        "kept": len(rows),
        "real_with_hypotheses": sum(r["kind"] == "real" and "(h0" in r["statement"] for r in rows),
        "discarded_as_not_shown_false": discarded,
        "left_out_at_random": len(arithmetic) - len(chosen),
    }
    (HERE / "counts.json").write_text(json.dumps(counts, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
