"""Blanks the proofs of a project's theorems, each in turn, and searches from just before each."""

import json
from collections import Counter
from pathlib import Path

from assistant import Prover
from assistant.training.theorems import sample_theorems, search_theorems
from benchmarks.common import mathlib_arguments, read_rows
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import find_toolchain


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("modules", nargs="+", help="names of modules")
    parser.add_argument("--out", type=Path, required=True, help="a JSONL file; it is resumed")
    parser.add_argument("--theorems", type=int, default=300)
    parser.add_argument("--salt", default="afresh", help="another one draws other theorems")
    parser.add_argument("--baseline", type=Path, help="the rows of an earlier run")
    parser.add_argument("--only", help="the theorems that have this status in the baseline")
    parser.add_argument("--model")
    parser.add_argument("--timeout", type=float, default=10.0)
    arguments = parser.parse_args()
    project, out = arguments.project.resolve(), arguments.out
    modules = Modules(find_toolchain(project, print), project)
    out.touch()
    earlier = read_rows(arguments.baseline) if arguments.only else []
    passed = read_rows(out) + [row for row in earlier if row["status"] != arguments.only]
    done = {(row["module"], row["theorem"]) for row in passed}
    with Prover(project, timeout=arguments.timeout, model=arguments.model, threads=1) as prover:
        for group in sample_theorems(
            modules, arguments.modules, arguments.theorems, arguments.salt
        ):
            if left := [theorem for theorem in group if (theorem.module, theorem.name) not in done]:
                for theorem, result in search_theorems(prover, modules, left):
                    row = result.to_dict() | {"module": theorem.module, "theorem": theorem.name}
                    with out.open("a", encoding="utf-8") as file:
                        print(json.dumps(row, ensure_ascii=False), file=file)
    print(dict(Counter(row["status"] for row in read_rows(out))))


if __name__ == "__main__":
    main()
