"""Goal → graph → JSON → goal, rebuilt in a second worker and compared by definitional equality."""

import hashlib
from collections import Counter
from pathlib import Path

from assistant.batch.problems import read_problems
from benchmarks.common import goal_of, import_lines, mathlib_arguments
from lean_bridge import MathesisError
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import State


def outcome(first: State, second: State) -> str:
    """The two states hold the same goal in different workers."""
    if first.graph is None:
        return str(first.graph_error).partition(":")[0]
    try:
        rebuilt = second.restore(Hypergraph.from_json(first.graph.to_json()))
        return "equal" if rebuilt.equals(second) else "different"
    except MathesisError as error:
        return str(error).partition(":")[0][:60]


def sample_theorems(anchor: State, count: int) -> list[str]:
    names = [
        premise.name
        for index, module in enumerate(anchor.modules())
        if module.name.startswith("Mathlib.")
        for premise in anchor.premises(index)
    ]
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())[:count]


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--theorems", type=int, default=2000)
    arguments = parser.parse_args()
    one, other = Pool(arguments.project), Pool(arguments.project)

    outcomes: Counter[str] = Counter()
    problems = read_problems(arguments.problems, arguments.imports)
    for problem in problems:
        with goal_of(one, problem.text) as first, goal_of(other, problem.text) as second:
            outcomes[outcome(first, second) if first and second else "does not elaborate"] += 1
    print(f"{arguments.problems.name}: {dict(outcomes)}")

    text = import_lines(arguments.imports) + "example : True := sorry"
    with goal_of(one, text) as first, goal_of(other, text) as second:
        assert first and second
        outcomes = Counter(
            outcome(first.statement_of(name), second.statement_of(name))
            for name in sample_theorems(first, arguments.theorems)
        )
    print(f"Mathlib theorems: {dict(outcomes)}")
    one.close()
    other.close()


if __name__ == "__main__":
    main()
