"""What the benchmark scripts share."""

import argparse
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lean_bridge.pool import Pool
from lean_bridge.source import Source
from lean_bridge.state import State


def mathlib_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--project", type=Path, required=True, help="a built project with Mathlib")
    parser.add_argument("--imports", type=Path, help="stands in for `import Mathlib`")
    return parser


def read_rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@contextmanager
def goal_of(pool: Pool, text: str) -> Iterator[State | None]:
    """The goal at the text's first hole, or None if Lean finds an error on the way."""
    with pool.open(Source(text, "Problem.lean")) as document:
        command = next(c for c in document.commands() if c.holes or c.errors)
        yield None if command.errors else command.holes[0].states[0]
