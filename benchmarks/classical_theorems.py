"""The classical theorems of geometry and matrices, and their false twins."""

from collections import Counter

from assistant import Prover
from assistant.batch.run import attempt_all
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
    with Prover(arguments.project, timeout=SECONDS, workers=WORKERS) as prover:
        for name in FILES:
            counts: Counter[str] = Counter()
            for row, _ in attempt_all(
                prover, problems_in(f"classical/{name}.lean", imports), WORKERS
            ):
                notes = filter(None, (row["counterexample"], row["message"]))
                print(
                    f"{row['status']:<9} {row['seconds']:5.1f} s  {row['name']}", *notes, flush=True
                )
                counts[row["status"]] += 1
            print(f"{name}: {dict(counts)}")


if __name__ == "__main__":
    main()
