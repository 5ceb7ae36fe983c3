"""Runs a problem file with search and with the portfolio, and verifies search's proofs."""

import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.common import MATHESIS, mathlib_arguments, read_rows, run_bench


def summarise(name: str, results: Path) -> None:
    rows = read_rows(results)
    search = sum(row["search_seconds"] for row in rows)
    engines = sum(row["srk_seconds"] for row in rows) / search
    overhead = 1 - sum(row["tactic_seconds"] for row in rows) / search
    counts = dict(Counter(row["status"] for row in rows))
    print(f"{name}: {counts}")
    for row in rows:
        if row["status"] == "refuted":
            print(f"  {row['name']}: {row['counterexample']}")
    print(f"of {search:.0f} s of search, {overhead:.1%} outside tactics, {engines:.1%} in the SRK")


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--timeout", default="30")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--search", nargs="+", default=["auto", "portfolio"])
    parser.add_argument("--srk", default="full")
    arguments, others = parser.parse_known_args()
    for search in arguments.search:
        out = arguments.out / search
        options = ("--search", search, "--srk", arguments.srk, *others)
        run_bench(arguments.problems, out, arguments.imports, arguments, *options)
        summarise(search, out / "results.jsonl")
        if search != "portfolio" and arguments.srk == "full":
            verify = [*MATHESIS, "verify", out, "--workers", str(arguments.workers)]
            subprocess.run(verify, check=True)


if __name__ == "__main__":
    main()
