"""How many of thirty standard lemmas `conjecture lemmas` states and proves from definitions alone.

A lemma counts if a proved row is the same statement but for its variables' names, the order of its
sides or hypotheses, and the types that its type variables take. The file with all proved rows
appended must compile in plain Lean.
"""

import argparse
import contextlib
import json
import math
import subprocess
from pathlib import Path
from typing import Any

from assistant.budget import Budget
from assistant.laws.environment import Environment
from assistant.laws.logic.matching import is_variant
from assistant.laws.logic.terms import NAT, Law, type_variables
from assistant.laws.theory import Theory
from assistant.sources.context import Imports
from benchmarks.common import MATHESIS, goal_of
from lean_bridge.workers.pool import Pool

FOLDER = Path(__file__).parent / "conjectures"


def rows_for(file: Path, options: list[str]) -> list[dict[str, Any]]:
    command = [*MATHESIS, "conjecture", "lemmas", str(file), "--json", *options]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
    return [json.loads(line) for line in run.stdout.splitlines()]


def found_in(pool: Pool, text: str, names: list[str], statements: list[str]) -> list[bool]:
    wanted = "".join(f"\naxiom wanted{at} : {statement}" for at, statement in enumerate(statements))
    with goal_of(pool, f"{text}{wanted}\nexample : True := by sorry") as state:
        assert state is not None, "the file does not compile with its lemmas"
        theory = Theory(Environment(state, Imports().vocabulary(state), Budget(math.inf)))

        def law_of(name: str) -> Law:
            graph = theory.environment.statement(name)
            assert graph is not None, name
            law = theory.reader(graph).theorem()
            return law.at({sort.name: NAT for sort in type_variables(law)})

        proved = list(map(law_of, names))
        standard = (law_of(f"wanted{at}") for at in range(len(statements)))
        return [any(is_variant(law, other) for other in proved) for law in standard]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["Lists", "Trees", "Arithmetic"])
    parser.add_argument("--timeout", default="60")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for each file's rows")
    arguments = parser.parse_args()
    lines = (FOLDER / "standard.txt").read_text(encoding="utf-8").splitlines()
    outcomes: list[bool] = []
    with contextlib.closing(Pool()) as pool:
        for name in arguments.files:
            file = FOLDER / f"{name}.lean"
            rows = rows_for(file, ["--timeout", arguments.timeout])
            if arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{name}.json").write_text(json.dumps(rows), encoding="utf-8")
            proved = [row for row in rows if row["status"] == "proved"]
            text = "\n\n".join([file.read_text(encoding="utf-8"), *(r["lean"] for r in proved)])
            lean = [str(pool.toolchain().program("lean")), "--stdin", "-DwarningAsError=true"]
            subprocess.run(
                lean, input=text.encode(), env=pool.toolchain().environment(), check=True
            )
            statements = [line.partition(": ")[2] for line in lines if line.startswith(name)]
            found = found_in(pool, text, [row["name"] for row in proved], statements)
            print(f"{name}: {sum(found)} of {len(found)}; {len(proved)} of {len(rows)} rows proved")
            for statement, is_found in zip(statements, found, strict=True):
                print("" if is_found else f"  missed: {statement}\n", end="", flush=True)
            outcomes += found
    print(f"rediscovered and proved: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main()
