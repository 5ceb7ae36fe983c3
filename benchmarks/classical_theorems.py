"""The classical theorems of geometry and matrices, and their false twins."""

from collections import Counter
from dataclasses import replace

from assistant.batch.job import Job
from benchmarks.common import import_lines, mathlib_arguments, problems_in

FILES = ("Geometry", "BrokenGeometry", "Matrices", "BrokenMatrices")
EXTRA_IMPORTS = """import Mathlib.Analysis.InnerProductSpace.PiL2
import Mathlib.LinearAlgebra.AffineSpace.FiniteDimensional
import Mathlib.LinearAlgebra.UnitaryGroup
"""
SECONDS = 30
WORKERS = 2


def main() -> None:
    arguments = mathlib_arguments(__doc__).parse_args()
    imports = import_lines(arguments.imports) + EXTRA_IMPORTS
    job = Job(project=arguments.project, timeout=SECONDS)
    problems = {name: problems_in(f"classical/{name}.lean", imports) for name in FILES}
    labelled = [replace(p, name=f"{name}.{p.name}") for name in FILES for p in problems[name]]
    counts: dict[str, Counter[str]] = {name: Counter() for name in FILES}
    for row, _ in job.run(labelled, WORKERS):
        notes = filter(None, (row["counterexample"], row["message"]))
        print(f"{row['status']:<9} {row['seconds']:5.1f} s  {row['name']}", *notes, flush=True)
        counts[row["name"].partition(".")[0]][row["status"]] += 1
    for name in FILES:
        print(f"{name}: {dict(counts[name])}")


if __name__ == "__main__":
    main()
