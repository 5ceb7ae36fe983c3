"""How long the ideal and cone engines take over the certificates of a `mathesis bench` run."""

import contextlib
import statistics
import time
from pathlib import Path

from assistant.actions.vocabulary import Vocabulary, available_operators
from assistant.batch.problems import read_problems
from assistant.budget import Budget
from assistant.errors import DeclinedError
from assistant.srk.cone import engine as cone
from assistant.srk.engine import Query
from assistant.srk.ideal import engine as ideal
from benchmarks.common import goal_of, mathlib_arguments, read_rows
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import State

SECONDS = 15  # what search allows the cone engine at a timeout of 30 s


def certificate_seconds(state: State, operators: frozenset[str]) -> float | None:
    """None if neither engine has a certificate for the goal as it is stated."""
    for engine in (ideal.read, cone.read) if state.graph else ():
        assert state.graph is not None
        started = time.monotonic()
        with contextlib.suppress(DeclinedError):
            query = Query(state, state.graph, Vocabulary(state, operators), Budget(SECONDS))
            if engine(query).witnesses:
                return time.monotonic() - started
    return None


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("results", type=Path, help="the run's results.jsonl")
    arguments = parser.parse_args()
    rows = read_rows(arguments.results)
    names = {row["name"] for row in rows if "linear_combination" in (row["proof"] or "")}
    pool, operators, times = Pool(arguments.project), frozenset[str](), []
    for problem in read_problems(arguments.problems, arguments.imports):
        if problem.name in names:
            with goal_of(pool, problem.text) as state:
                assert state is not None
                operators = operators or available_operators(state)
                if (seconds := certificate_seconds(state, operators)) is not None:
                    times.append(1000 * seconds)
    pool.close()
    median = statistics.median(times)
    print(f"{len(times)} certificates: median {median:.0f} ms, slowest {max(times):.0f} ms")


if __name__ == "__main__":
    main()
