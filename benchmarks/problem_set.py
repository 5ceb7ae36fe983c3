"""Runs a problem file with search and with the portfolio, and compiles the proofs in plain Lean."""

import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.common import mathlib_arguments, read_rows
from lean_bridge.toolchain import find_toolchain

STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


def compile_fault(lean: Path, search_path: str, proof: Path) -> str | None:
    """Uses nothing of Mathesis but the file."""
    text = proof.read_text(encoding="utf-8") + f"\n#print axioms {proof.stem}\n"
    run = subprocess.run(
        [lean, "--stdin", "-DmaxSynthPendingDepth=3"],
        input=text,
        env=os.environ | {"LEAN_PATH": search_path},
        capture_output=True,
        encoding="utf-8",
    )
    listed = re.search(r"depends on axioms: \[(.*?)\]", run.stdout, re.DOTALL)
    axioms = set(re.split(r",\s*", listed[1])) if listed else set()
    return f"{proof.name}: {run.stdout}" if run.returncode or axioms - STANDARD_AXIOMS else None


def compile_all(project: Path, proofs: list[Path], workers: int) -> None:
    toolchain = find_toolchain(project, print)
    ask = [str(toolchain.program("lake")), "env", "printenv", "LEAN_PATH"]
    search_path = subprocess.check_output(ask, cwd=project, text=True).strip()
    with ThreadPoolExecutor(workers) as executor:
        check = partial(compile_fault, toolchain.program("lean"), search_path)
        faults = list(filter(None, executor.map(check, proofs)))
    print(*faults, f"plain Lean accepts {len(proofs) - len(faults)} of {len(proofs)}", sep="\n")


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
    parser.add_argument("--search", nargs="+", default=["puct", "portfolio"])
    parser.add_argument("--srk", default="full")
    arguments = parser.parse_args()
    for search in arguments.search:
        out = arguments.out / search
        command = [sys.executable, "-m", "assistant.cli.main", "bench", arguments.problems]
        command += ["--out", out, "--project", arguments.project, "--search", search]
        command += ["--timeout", arguments.timeout, "--workers", str(arguments.workers)]
        command += ["--srk", arguments.srk]
        command += ["--imports", arguments.imports] if arguments.imports else []
        subprocess.run(command, check=True)
        summarise(search, out / "results.jsonl")
        if search != "portfolio":
            compile_all(arguments.project, sorted(out.glob("proofs/*.lean")), arguments.workers)


if __name__ == "__main__":
    main()
