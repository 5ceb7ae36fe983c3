"""One table of what each part of search proves. Run it again to resume."""

import argparse
import json
from pathlib import Path

from assistant.batch.folder import StoredRun
from assistant.batch.statistics import sign_test
from benchmarks.common import import_lines, mathlib_arguments, problems_in, run_bench
from lean_bridge.files import make_folder, write_atomically

EVERYDAY, DEFAULT = "everyday", "default"
TREE = ("--search", "puct")


def methods(weights: list[str]) -> dict[str, tuple[str, ...]]:
    """`bench`'s options for each row."""
    others = {name: (*TREE, "--model", file) for name, file in (w.split("=", 1) for w in weights)}
    return {
        "portfolio": ("--search", "portfolio"),
        "rules": (*TREE, "--srk", "off", "--model", "none"),
        "srk": (*TREE, "--model", "none"),
        "brain": TREE,
        **others,
        "evolution": ("--search", "evolution"),
        DEFAULT: ("--search", "auto"),
    }


def write_everyday(path: Path, imports: Path | None) -> None:
    problems = problems_in("everyday/Plain.lean", "")
    problems += problems_in("everyday/WithMathlib.lean", import_lines(imports))
    rows = (json.dumps({"name": p.name, "formal_statement": p.text}) + "\n" for p in problems)
    write_atomically(path, "".join(rows).encode())


def proved(run: StoredRun) -> set[str]:
    return {name for name, row in run.rows.items() if row.is_proved}


def print_table(runs: dict[str, dict[str, StoredRun]]) -> None:
    """`runs` is by problem set, then by method."""
    print("| proved (of those, by a crossover) | " + " | ".join(runs) + " |")
    print("|---" * (len(runs) + 1) + "|")
    for method in next(iter(runs.values())):
        cells = []
        for run in (column[method] for column in runs.values()):
            crossed = sum(row.is_proved and row.crossover for row in run.rows.values())
            may_cross = run.manifest["search"] in ("evolution", "auto")
            cells.append(f"{len(proved(run))} of {len(run.rows)}" + f" ({crossed})" * may_cross)
        print(f"| {method} | {' | '.join(cells)} |")
    for name, column in runs.items():
        if DEFAULT in column and (rivals := [method for method in column if method != DEFAULT]):
            best = max(rivals, key=lambda method: len(proved(column[method])))
            ours, theirs = proved(column[DEFAULT]), proved(column[best])
            won, lost = len(ours - theirs), len(theirs - ours)
            chance = sign_test(won, lost)
            print(f"{name}: against {best}, the default wins {won}, loses {lost}; p = {chance:.2g}")
        if {"evolution", "brain"} <= column.keys():
            alone = sorted(proved(column["evolution"]) - proved(column["brain"]))
            print(f"{name}: by evolution and not by tree search: {', '.join(alone) or 'none'}")


def named_file(text: str) -> str:
    name, _, file = text.partition("=")
    if not name.isalnum() or name in methods([]) or not Path(file).is_file():
        raise argparse.ArgumentTypeError("give a new name for the row, `=`, and a file of weights")
    return text


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("problems", type=Path, nargs="*")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--timeout", default="10")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--weights", type=named_file, nargs="+", default=[], metavar="NAME=FILE")
    parser.add_argument("--rows", nargs="+", metavar="NAME", help="only these; all by default")
    parser.add_argument("--no-everyday", action="store_true")
    arguments = parser.parse_args()
    rows = methods(arguments.weights)
    if unknown := set(arguments.rows or ()) - rows.keys():
        parser.error(f"no row is named {unknown.pop()}; choose among {', '.join(rows)}")
    sets = {path.stem: (path, arguments.imports) for path in arguments.problems}
    if not arguments.no_everyday:
        sets[EVERYDAY] = (arguments.out / f"{EVERYDAY}.jsonl", None)
    if not sets or len(sets) < len(arguments.problems) + (not arguments.no_everyday):
        parser.error("give at least one set of problems, each with a name of its own")
    make_folder(arguments.out)
    if not arguments.no_everyday:
        write_everyday(sets[EVERYDAY][0], arguments.imports)
    runs: dict[str, dict[str, StoredRun]] = {name: {} for name in sets}
    for name, (problems, imports) in sets.items():
        for method in arguments.rows or rows:
            out = arguments.out / name / method
            run_bench(problems, out, imports, arguments, *rows[method])
            runs[name][method] = StoredRun.read(out)
    print_table(runs)


if __name__ == "__main__":
    main()
