"""The plain-Lean everyday goals: the fallback beside `try?`, `grind` and `exact?` together."""

import os

from assistant import Prover
from benchmarks.common import problems_in
from benchmarks.everyday_goals import SECONDS, rivals_that_prove
from lean_bridge.workers.pool import Pool

RIVALS = ("try?", "grind", "exact?")


def main() -> None:
    problems, pool = problems_in("everyday/Plain.lean", ""), Pool()
    theirs = {problem.name for problem in problems if rivals_that_prove(pool, problem, RIVALS)}
    pool.close()
    print(f"{', '.join(RIVALS)}: {len(theirs)} of {len(problems)}", flush=True)

    os.environ["MATHESIS_WORKER"] = "off"
    ours = set()
    with Prover(timeout=SECONDS) as prover:
        for problem in problems:
            (result,) = prover.prove_text(problem.text).results
            print(f"{result.status:<9} {result.seconds:5.1f} s  {problem.name}", flush=True)
            ours |= {problem.name} if result.status == "proved" else set()
    print(f"the fallback: {len(ours)}; theirs alone: {sorted(theirs - ours)}")


if __name__ == "__main__":
    main()
