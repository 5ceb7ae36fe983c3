"""How many broken statements the model finder refutes in time, beside `plausible`."""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.srk.engine import Query
from assistant.srk.models.engine import refute
from lean_bridge.pool import Pool
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.source import Source
from lean_bridge.state import State

DATA = Path(__file__).parent / "counterexamples"
SECONDS = 2.0


def plausible_refutes(state: State) -> bool:
    """Its counterexamples count as they are, though no kernel checks them."""
    started = time.monotonic()
    tactic = "plausible (config := { randomSeed := some 0 })"
    result = state.run(Attempt(tactic=tactic, millis=int(1000 * SECONDS), explain=True))
    found = isinstance(result, Failure) and "Found a counter-example" in result.message
    return found and time.monotonic() - started <= SECONDS


def measure(state: State, operators: frozenset[str]) -> dict[str, object]:
    assert state.graph is not None
    started = time.monotonic()
    found = refute(Query(state, state.graph, Vocabulary(state, operators), started + SECONDS))
    seconds = time.monotonic() - started
    return {
        "refuted": found is not None and seconds <= SECONDS,
        "seconds": round(seconds, 3),
        "counterexample": found and found.counterexample,
        "plausible": plausible_refutes(state),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, required=True, help="a built project with Mathlib")
    parser.add_argument("--imports", type=Path, help="import lines in place of `import Mathlib`")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth row")
    options = parser.parse_args()

    lines = (DATA / "broken.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines[:: options.every]]
    imports = options.imports.read_text(encoding="utf-8") if options.imports else "import Mathlib"
    parts = [imports, "import Plausible", "set_option autoImplicit false"]
    parts.append((DATA / "Definitions.lean").read_text(encoding="utf-8"))
    parts += [f"example {row['statement']} := by sorry" for row in rows]

    counts: Counter[tuple[str, str]] = Counter()
    operators: frozenset[str] = frozenset()
    pool = Pool(options.project)
    try:
        with pool.open(Source("\n".join(parts), "Broken.lean")) as document:
            waiting = iter(rows)
            for command in document.commands():
                if command.errors:
                    raise SystemExit(str(command.errors[0]))
                for hole in command.holes:
                    operators = operators or available_operators(hole.states[0])
                    row = next(waiting) | measure(hole.states[0], operators)
                    print(json.dumps(row, ensure_ascii=False), flush=True)
                    for kind in (row["kind"], "all"):
                        counts[kind, "rows"] += 1
                        counts.update(
                            (kind, tool) for tool in ("refuted", "plausible") if row[tool]
                        )
    finally:
        pool.close()
    for kind in sorted({kind for kind, _ in counts}):
        total, ours = counts[kind, "rows"], counts[kind, "refuted"]
        theirs = counts[kind, "plausible"]
        print(f"{kind}: {ours} of {total} ({ours / total:.0%}); plausible {theirs}")


if __name__ == "__main__":
    main()
