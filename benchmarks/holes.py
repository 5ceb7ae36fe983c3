"""The time of `mathesis prove` on one line, and how time and memory grow with a file's holes."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from lean_bridge.system import private_memory

STATEMENTS = (
    "(a b : Nat) (h : a + {0} < b) : a < b",
    "(xs : List Nat) : (xs ++ [{0}]).length = xs.length + 1",
    "(p q : Nat → Prop) (h : ∀ n, p n → q n) (k : p {0}) : q {0} ∨ p 0",
    "(a : Nat) : ∃ b, a < b ∧ b ≤ a + {0} + 1",
)


def prove(file: Path) -> tuple[float, int]:
    """Wall-clock seconds, and the most private memory that the worker held at any result."""
    started, peak = time.monotonic(), 0
    command = [sys.executable, "-m", "assistant.cli.main", "prove", str(file), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        workers: list[psutil.Process] = []
        for _ in process.stdout:
            workers = workers or psutil.Process(process.pid).children()
            peak = max([peak, *(private_memory(worker.pid) for worker in workers)])
    assert process.returncode == 0
    return time.monotonic() - started, peak


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "Holes.lean")
        for holes, runs in ((1, 7), (100, 3), (1000, 1)):
            lines = (f"theorem t{i} {STATEMENTS[i % 4].format(i)} := sorry\n" for i in range(holes))
            file.write_text("".join(lines), encoding="utf-8")
            seconds, peaks = zip(*(prove(file) for _ in range(runs)), strict=True)
            print(f"{holes} holes: {statistics.median(seconds):.2f} s, {max(peaks) >> 20} MiB")


if __name__ == "__main__":
    main()
