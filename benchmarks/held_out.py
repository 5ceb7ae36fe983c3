"""Searches for proofs of an export's held-out theorems, each from the environment before it."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from assistant import Prover
from assistant.batch.folder import Row
from assistant.datasets.splits import HELD_OUT
from assistant.jobs.processes import Lost
from assistant.jobs.workers import Workers
from assistant.training.sources import open_dataset
from assistant.training.theorems import Theorem, sample_theorems, search_theorems
from benchmarks.common import mathlib_arguments, read_rows
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import Notify, find_toolchain

_THEOREMS_PER_TASK = 60


@dataclass(frozen=True)
class Searcher:
    project: Path
    model: str | None
    timeout: float

    def __call__(self, theorems: list[Theorem], notify: Notify) -> list[Row]:
        modules = Modules(find_toolchain(self.project, notify), self.project)
        timeout, model = self.timeout, self.model
        with Prover(self.project, search="puct", timeout=timeout, model=model, threads=1) as prover:
            return [found.to_dict() for found in search_theorems(prover, modules, theorems)]


def main() -> None:
    from benchmarks.held_out import Searcher  # so that a worker can import it by this name

    parser = mathlib_arguments(__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a JSONL file; it is resumed")
    parser.add_argument("--model")
    parser.add_argument("--split", default=HELD_OUT)
    parser.add_argument("--theorems", type=int, default=300)
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    project, folder = arguments.project.resolve(), open_dataset(arguments.dataset)
    records = [record for record in folder.records().values() if record.split == arguments.split]
    modules = Modules(find_toolchain(project, print), project)
    arguments.out.touch()
    done = {row["name"] for row in read_rows(arguments.out)}
    tasks = []
    for group in sample_theorems(folder, records, modules, arguments.theorems):
        left = [theorem for theorem in group if theorem.name not in done]
        tasks += [
            left[at : at + _THEOREMS_PER_TASK] for at in range(0, len(left), _THEOREMS_PER_TASK)
        ]
    searcher = Searcher(project, arguments.model, arguments.timeout)
    with Workers(arguments.workers).map(searcher, sorted(tasks, key=len, reverse=True)) as ended:
        for task, rows in ended:
            if isinstance(rows, Lost):
                print(f"{task[0].module}: {rows.cause}", flush=True)
                continue
            with arguments.out.open("a", encoding="utf-8") as out:
                out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    counts = Counter(row["status"] for row in read_rows(arguments.out))
    print(f"{dict(counts)} of {arguments.theorems}")


if __name__ == "__main__":
    main()
