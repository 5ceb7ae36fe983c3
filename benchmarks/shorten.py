"""How many of its proofs' tokens `shorten` takes from each file, and at what cost to Lean.

Each shortened file is written to `--out`, and plain Lean compiles it beside the original.
A run that is stopped goes on from the files that it has done.
"""

import json
import os
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from assistant import Prover
from assistant.prover.report import Report
from assistant.prover.shorten.job import shorten
from benchmarks.common import import_lines, mathlib_arguments, read_rows
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.lexer import tokens
from lean_bridge.text.source import Source


def proof_tokens(text: str) -> int:
    """All that follows the `:=` of each theorem and example."""
    proofs = (split_proof(each.text)[1] for each in commands(text) if each.name is not None)
    return sum(len(tokens(proof.removeprefix(":="))) for proof in proofs)


def compiled(prover: Prover, project: Path, text: str) -> dict[str, float]:
    toolchain, before = prover.toolchain(), os.times().children_user
    command = [str(toolchain.program("lake")), "env", "lean", "--stdin", "--json"]
    run = subprocess.run(
        command, input=text.encode(), cwd=project, env=toolchain.environment(), capture_output=True
    )
    kinds = [json.loads(line)["severity"] for line in run.stdout.splitlines()]
    seconds = os.times().children_user - before
    return {"errors": kinds.count("error"), "warnings": kinds.count("warning"), "cpu": seconds}


def measure(prover: Prover, project: Path, source: Source, out: Path) -> dict[str, Any]:
    with prover.open(source, compiled=False) as file:
        report = Report(source, shorten(file))
    (out / source.name).write_text(report.text, encoding="utf-8")
    old, new = (
        compiled(prover, project, text) | {"tokens": proof_tokens(text)}
        for text in (source.text, report.text)
    )
    return {"file": source.name, "old": old, "new": new, "s": [r.seconds for r in report.results]}


def summary(rows: list[dict[str, Any]]) -> str:
    totals = {
        key: [sum(row[side][key] for row in rows) for side in ("old", "new")]
        for key in rows[0]["old"]
    }
    old, new = totals["tokens"]
    changes = ", ".join(f"{key} {a:.0f} → {b:.0f}" for key, (a, b) in totals.items())
    seconds = [each for row in rows for each in row["s"]] or [0]
    return f"{1 - new / max(1, old):.1%} fewer; {changes}; median {median(seconds):.1f} s a row"


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a folder")
    parser.add_argument("--timeout", type=float, default=10)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    (rows := arguments.out / "rows.jsonl").touch()
    done = {row["file"] for row in read_rows(rows)}
    header = f"{import_lines(arguments.imports)}\nset_option autoImplicit false\n"
    with Prover(arguments.project, timeout=arguments.timeout, threads=1) as prover:
        for path in (path for path in arguments.files if path.name not in done):
            text = path.read_text(encoding="utf-8").replace("import Mathlib\n", header, 1)
            row = measure(prover, arguments.project, Source(text, path.name), arguments.out)
            with rows.open("a", encoding="utf-8") as stream:
                print(json.dumps(row), file=stream)
            print(f"{path.name}: {summary([row])}", flush=True)
    print(f"in all: {summary(read_rows(rows))}")


if __name__ == "__main__":
    main()
