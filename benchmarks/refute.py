"""How many broken statements the model finder refutes in time, beside `plausible`."""

import contextlib
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.budget import Budget
from assistant.srk.engine import Query
from assistant.srk.models.refutation import refute
from benchmarks.common import goal_of, import_lines, mathlib_arguments, read_rows
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.protocol import Attempt, Failure
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import State

DATA = Path(__file__).parent / "counterexamples"
SECONDS = 2.0
COLUMNS = ("rows", "unelaborated", "refuted", "plausible")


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
    found = None
    with contextlib.suppress(RequestError, WorkerLostError):
        found = refute(Query(state, state.graph, Vocabulary(state, operators), Budget(SECONDS)))
    seconds = time.monotonic() - started
    return {
        "refuted": found is not None and seconds <= SECONDS,
        "seconds": round(seconds, 3),
        "counterexample": found and found.counterexample,
        "plausible": plausible_refutes(state),
    }


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth row")
    arguments = parser.parse_args()
    opening = f"{import_lines(arguments.imports)}import Plausible\nset_option autoImplicit false\n"
    opening += (DATA / "Definitions.lean").read_text(encoding="utf-8")

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    operators: frozenset[str] = frozenset()
    with contextlib.closing(Pool(arguments.project)) as pool:
        for row in read_rows(DATA / "broken.jsonl")[:: arguments.every]:
            with goal_of(pool, f"{opening}\nexample {row['statement']} := by sorry") as state:
                if state is not None:
                    operators = operators or available_operators(state)
                    row |= measure(state, operators)
            row |= {"rows": True, "unelaborated": state is None}
            print(json.dumps(row, ensure_ascii=False), flush=True)
            for kind in (row["kind"], "all"):
                counts[kind].update(column for column in COLUMNS if row.get(column))
    for kind, found in sorted(counts.items()):
        print(f"{kind}: {dict(found)}")


if __name__ == "__main__":
    main()
