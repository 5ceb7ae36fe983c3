"""Breaks one line, chosen at random, of each proof in `Proofs.lean`, and prints `broken.jsonl`."""

import contextlib
import json
import random
import re
from collections.abc import Iterator

from benchmarks.common import problems_in
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool

_STEP = re.compile(r"(\s*(?:· |\| [^=]*=> |.*:= by )?)(\S.*)")
_USED_NAME = re.compile(r"(?<=[ \[⟨(])[A-Za-z][\w.]*")
_WRONG_TACTICS = ("rfl", "simp", "omega", "assumption", "decide", "constructor")


def breakages(line: str, rng: random.Random) -> Iterator[tuple[str, str]]:
    step = _STEP.fullmatch(line)
    assert step is not None
    opening, tactic = step.groups()
    if names := list(_USED_NAME.finditer(tactic)):
        end = rng.choice(names).end()
        yield "wrong name", f"{opening}{tactic[:end]}_of{tactic[end:]}"
    if not re.search(r"(\bby|\bwith|=>)$", tactic):  # Only these are whole steps.
        yield "wrong tactic", opening + rng.choice(_WRONG_TACTICS)
        if opening.isspace():
            yield "step left out", ""


def is_refused(pool: Pool, text: str) -> bool:
    with pool.open(Source(text, "Broken.lean")) as document:
        return any(command.errors for command in document.commands())


def main() -> None:
    rng = random.Random(0)
    with contextlib.closing(Pool()) as pool:
        for problem in problems_in("repair/Proofs.lean", ""):
            start = problem.text.index(":= by\n", problem.text.index("theorem ")) + len(":= by\n")
            statement, lines = problem.text[:start], problem.text[start:].rstrip().split("\n")
            proof = "\n".join(lines)
            assert not is_refused(pool, statement + proof)
            while not is_refused(pool, statement + proof):
                number = rng.randrange(len(lines))
                kind, line = rng.choice([*breakages(lines[number], rng)] or [("", lines[number])])
                proof = "\n".join(filter(None, [*lines[:number], line, *lines[number + 1 :]]))
            row = {"name": problem.name, "kind": kind, "line": number + 1, "proof": proof}
            print(json.dumps(row, ensure_ascii=False))


if __name__ == "__main__":
    main()
