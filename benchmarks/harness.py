"""`mathesis bench` on easy problems: its gain from a second worker, its own cost and its memory."""

import argparse
import contextlib
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from benchmarks.common import MATHESIS, read_rows
from lean_bridge.system import private_memory

SHAPES = (
    "(a b : Nat) (h : a + {0} ≤ b) : a < b + 1",
    "(x y : Int) (h : x - y = {0}) : 2 * x = 2 * y + 2 * {0}",
    "(xs : List Nat) : (xs ++ [{0}]).length = xs.length + 1",
    "(p q : Nat → Prop) (h : p {0} ∧ q 0) : q 0 ∨ p 1",
)


def run(count: int, workers: int) -> float:
    """Gives problems a second."""
    with tempfile.TemporaryDirectory() as scratch:
        problems, out = Path(scratch, "easy.jsonl"), Path(scratch, "run")
        statements = (f"theorem easy {SHAPES[n % len(SHAPES)].format(n)}" for n in range(count))
        rows = ({"name": f"easy_{n}", "formal_statement": s} for n, s in enumerate(statements))
        problems.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        command = [*MATHESIS, "bench", str(problems), "--out", str(out), "--workers", str(workers)]
        memory: dict[str, list[int]] = defaultdict(list)
        started = time.monotonic()
        with subprocess.Popen(command, cwd=scratch, stderr=subprocess.PIPE) as process:
            assert process.stderr is not None
            for done, _ in enumerate(process.stderr, 1):
                if done in (count // 10, count // 2, count * 19 // 20):
                    sample(process.pid, memory)
        seconds = time.monotonic() - started
        results = read_rows(out / "results.jsonl")
    proved = sum(row["status"] == "proved" for row in results)
    outside = 1 - sum(row["wall_seconds"] for row in results) / (workers * seconds)
    print(f"{workers} workers: {proved} of {count} proved in {seconds:.1f} s")
    print(f"  {outside:.1%} of the workers' time is outside problems")
    print(f"  MiB after 10%, 50% and 95% of them: {dict(memory)}")
    return count / seconds


def sample(pid: int, memory: dict[str, list[int]]) -> None:
    with contextlib.suppress(psutil.Error):
        workers = psutil.Process(pid).children()
        leans = [lean for worker in workers for lean in worker.children()]
        memory["harness"].append(private_memory(pid) >> 20)
        for kind, processes in (("Python workers", workers), ("Lean workers", leans)):
            memory[kind].append(sum(private_memory(p.pid) for p in processes) >> 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", type=int, default=1_000, help="problems for the comparison")
    parser.add_argument("--long", type=int, default=10_000, help="problems for the memory")
    arguments = parser.parse_args()
    alone = run(arguments.short, 1)
    print(f"two workers are {run(arguments.short, 2) / alone:.2f} times as fast as one")
    if arguments.long:
        run(arguments.long, 2)


if __name__ == "__main__":
    main()
