"""The fifty everyday goals: Mathesis beside `grind`, `aesop`, `try?` and `exact?`."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from assistant.batch.job import Job
from assistant.batch.problems import Problem
from benchmarks.common import goal_of, import_lines, mathlib_arguments, problems_in
from lean_bridge.protocol import Attempt
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import Progress

RIVALS = ("grind", "aesop", "try?", "exact?")
SECONDS = 10
WORKERS = 2


def rivals_that_prove(pool: Pool, problem: Problem, rivals: Sequence[str] = RIVALS) -> set[str]:
    with goal_of(pool, problem.text) as state:
        assert state is not None, problem.name
        found = set()
        for tactic in rivals:
            state.warm_library_search()
            run = state.run(Attempt(tactic=tactic, millis=SECONDS * 1000, suggest=True))
            if isinstance(run, Progress) and not run.states and not run.assumptions:
                found.add(tactic)
        return found


def main() -> None:
    arguments = mathlib_arguments(__doc__).parse_args()
    imports = import_lines(arguments.imports)
    with_mathlib = problems_in("everyday/WithMathlib.lean", imports)

    proved = 0
    job = Job(project=arguments.project, timeout=SECONDS)
    for row, _ in job.run(problems_in("everyday/Plain.lean", "") + with_mathlib, WORKERS):
        print(f"{row['status']:<9} {row['seconds']:5.1f} s  {row['name']}", flush=True)
        proved += row["status"] == "proved"
    print(f"Mathesis: {proved} of 50")

    pool = Pool(arguments.project, WORKERS)
    with ThreadPoolExecutor(WORKERS) as executor:
        problems = problems_in("everyday/Plain.lean", "import Aesop\n") + with_mathlib
        winners = list(executor.map(partial(rivals_that_prove, pool), problems))
    pool.close()
    for tactic in RIVALS:
        print(f"{tactic}: {sum(tactic in found for found in winners)}")
    print(f"any of the four: {sum(map(bool, winners))}")


if __name__ == "__main__":
    main()
