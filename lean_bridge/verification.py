"""Checks someone's file against the problem that it claims to solve.

Plain `lean` compiles the file. Then the worker, which has read only the problem, judges what came
out: see `Mathesis/Source/Judge.lean`.
"""

import contextlib
import json
import subprocess
import tempfile
import time
from pathlib import Path

from lean_bridge import system
from lean_bridge.document import Document
from lean_bridge.errors import RequestError, WorkerLostError
from lean_bridge.protocol import Verdict
from lean_bridge.source import Source
from lean_bridge.worker import Worker

_POLL_SECONDS = 0.5


def objection_to(claim: Source, problem: Document, seconds: float, memory_cap: int) -> str | None:
    """None if the claim stands. It gets the problem's imports, whichever it names."""
    if "module" in problem.source.header.lines:
        return "a problem that is a `module` cannot be verified"
    try:
        for command in problem.commands():
            if command.errors:
                return f"the problem does not elaborate: {command.errors[0].message}"
        with tempfile.TemporaryDirectory() as scratch:
            file, olean = Path(scratch, "Claim.lean"), Path(scratch, "Claim.olean")
            blank = "\n" * claim.text.count("\n", 0, claim.header.body_start)  # Lines keep numbers.
            imports = " ".join(problem.source.header.lines)
            file.write_bytes(f"{imports}{blank} {claim.text[claim.header.body_start :]}".encode())
            if fault := _compile(problem.worker, file, olean, seconds, memory_cap):
                return fault
            verdict: Verdict = problem.worker.ask("judge", {"olean": str(olean)}, Verdict, seconds)
    except (RequestError, WorkerLostError) as error:
        return str(error)
    if verdict.assumptions:
        return f"it rests on {', '.join(verdict.assumptions)}"
    return verdict.objection


def _compile(
    worker: Worker, file: Path, olean: Path, seconds: float, memory_cap: int
) -> str | None:
    setup, options = worker.setup, file.with_suffix(".json")
    options.write_bytes(setup.lake_json.encode())
    command = [setup.toolchain.program("lean"), "--json", "--setup", options, "-o", olean, file]
    process = system.spawn(list(map(str, command)), file.parent, setup.toolchain.environment())
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline and worker.alive:  # Ctrl-C closes the worker.
            worker.check_cancelled()
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=_POLL_SECONDS)
                return _first_error(output, errors) if process.returncode else None
            if system.private_memory(process.pid) > memory_cap:
                return f"Lean used more than {memory_cap >> 20} MiB"
        return f"Lean did not finish in {seconds:g} s"
    finally:
        system.kill_group(process)


def _first_error(output: bytes, errors: bytes) -> str:
    for line in output.splitlines():
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if (message := json.loads(line))["severity"] == "error":
                return f"Lean refuses line {message['pos']['line']}: {message['data']}"
    return f"Lean failed. {errors.decode(errors='replace')}".strip()
