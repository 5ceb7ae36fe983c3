"""Search speed on a set of goals, one goal at a time, beside the rows of an earlier run."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from assistant import Prover
from assistant.batch.problems import read_problems
from benchmarks.common import import_lines, mathlib_arguments, partial_share, read_rows
from benchmarks.course import DONE, staged
from lean_bridge.system import private_memory
from lean_bridge.text.source import Source

Row = dict[str, Any]


def key_of(row: Row) -> str:
    """A row of `bench`, or one about a problem, is known by its name."""
    is_in_a_file = row.get("file", "").endswith(".lean")
    return (
        f"{Path(row['file']).name}:{row['line']}:{row['column']}" if is_in_a_file else row["name"]
    )


def sources(goals: Path, imports: Path | None) -> list[Source]:
    if not goals.is_dir():
        return [Source(p.text, p.name) for p in read_problems(goals, imports, None, False, print)]
    with tempfile.TemporaryDirectory() as scratch:
        files = staged(goals, import_lines(imports), Path(scratch))
        return [Source(file.read_text(encoding="utf-8"), file.name) for file in sorted(files)]


def searched(prover: Prover, source: Source, is_wanted: Callable[[Row], bool]) -> Iterator[Row]:
    def place(start: int) -> Row:
        line, column = source.position(start)
        return {"name": source.name, "file": source.name, "line": line, "column": column}

    with prover.open(source) as file:
        for command in file.document.commands():
            holes = tuple(hole for hole in command.holes if is_wanted(place(hole.start)))
            results = file.prove(replace(command, holes=holes))
            for hole, result in zip(holes, results, strict=True):
                memory = private_memory(psutil.Process().pid) >> 20
                yield result.to_dict() | place(hole.start) | {"mib": memory}


def rate(rows: list[Row]) -> float:
    return float(sum(row["steps"] for row in rows) / sum(row["search_seconds"] for row in rows))


def summarise(rows: list[Row], baseline: dict[str, Row]) -> None:
    seconds = sum(row["search_seconds"] for row in rows)
    print(dict(Counter(row["status"] for row in rows)))
    print(partial_share(rows))
    print(f"no tactic running: {1 - sum(row['tactic_seconds'] for row in rows) / seconds:.1%}")
    print(f"most private memory after a goal: {max(row['mib'] for row in rows)} MiB")
    pairs = [(row, baseline[key_of(row)]) for row in rows if key_of(row) in baseline]
    if both := [pair for pair in pairs if all(row["status"] == "unproved" for row in pair)]:
        new, old = (rate(list(side)) for side in zip(*both, strict=True))
        print(f"steps a second on {len(both)} unproved goals: {new:.1f}, against {old:.1f}")
    if earlier := [row for row, old in pairs if old["status"] in DONE]:
        lost = [key_of(row) for row in earlier if row["status"] not in DONE]
        print(f"{len(earlier) - len(lost)} of the baseline's {len(earlier)} proved; not {lost}")


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("goals", type=Path, help="a file of problems, or a course's folder")
    parser.add_argument("--out", type=Path, required=True, help="a new file for the rows")
    parser.add_argument("--baseline", type=Path, help="rows of `bench` or of `prove --json`")
    parser.add_argument("--only", help="the goals that have this status in the baseline")
    parser.add_argument("--every", type=int, default=1, help="only every Nth of those")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--srk", default="full")
    parser.add_argument("--timeout", type=float, default=10)
    arguments = parser.parse_args()
    baseline = {
        key_of(row): row for row in (arguments.baseline and read_rows(arguments.baseline)) or ()
    }
    chosen = sorted(key for key, row in baseline.items() if row["status"] == arguments.only)
    chosen = chosen[:: arguments.every]

    def is_wanted(place: Row) -> bool:
        return arguments.only is None or key_of(place) in chosen

    options = {name: getattr(arguments, name) for name in ("timeout", "threads", "srk")}
    prover = Prover(arguments.project, **options)
    with prover, arguments.out.open("x", encoding="utf-8") as out:
        for source in sources(arguments.goals, arguments.imports):
            if arguments.only is None or any(key.split(":")[0] == source.name for key in chosen):
                for row in searched(prover, source, is_wanted):
                    print(json.dumps(row), file=out, flush=True)
    summarise(read_rows(arguments.out), baseline)


if __name__ == "__main__":
    main()
