"""What the benchmark scripts share."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from assistant.batch.problems import Problem
from lean_bridge.text.source import Source
from lean_bridge.workers.pool import Pool
from lean_bridge.workers.state import State

MATHESIS = (sys.executable, "-m", "assistant.cli.main")


def mathlib_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--project", type=Path, required=True, help="a built project with Mathlib")
    parser.add_argument("--imports", type=Path, help="stands in for `import Mathlib`")
    return parser


def run_bench(
    problems: Path, out: Path, imports: Path | None, arguments: argparse.Namespace, *options: str
) -> None:
    """`arguments` gives the project, the timeout and the workers."""
    command = [*MATHESIS, "bench", problems, "--out", out, "--project", arguments.project]
    command += ["--timeout", arguments.timeout, "--workers", str(arguments.workers), *options]
    command += ["--imports", imports] if imports else []
    subprocess.run([*map(str, command)], check=True)


def import_lines(imports: Path | None) -> str:
    return imports.read_text(encoding="utf-8") if imports else "import Mathlib\n"


def problems_in(name: str, imports: str) -> list[Problem]:
    """Each theorem of one of our Lean files, alone with what the file declares before them all."""
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    definitions, *theorems = re.split(r"\n(?=theorem )", text.removeprefix("import Mathlib\n"))
    return [Problem(t.split()[1], f"{imports}{definitions}\n{t}") for t in theorems]


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def partial_share(rows: list[dict[str, Any]]) -> str:
    """A row has a partial proof only if that closes a case."""
    unproved = [row for row in rows if row["status"] == "unproved"]
    return f"partial proofs: {sum(bool(row['partial']) for row in unproved)} of {len(unproved)}"


@contextmanager
def goal_of(pool: Pool, text: str) -> Iterator[State | None]:
    """The goal at the text's first hole, or None if Lean finds an error on the way."""
    with pool.open(Source(text, "Problem.lean")) as document:
        command = next(c for c in document.commands() if c.holes or c.errors)
        yield None if command.errors else command.holes[0].states[0]
