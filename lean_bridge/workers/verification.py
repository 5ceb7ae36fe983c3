"""Checks someone's file against the problem that it claims to solve.

Plain `lean` compiles the file. Then the worker, which has read only the problem, judges what came
out: see `Mathesis/Source/Judge.lean`. Without the worker, `fallback/judge.py` does both.
"""

import contextlib
import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from lean_bridge import system
from lean_bridge.errors import MathesisError, RequestError, WorkerLostError
from lean_bridge.files import write_atomically
from lean_bridge.protocol import Verdict
from lean_bridge.text.metaprograms import kernel_objection
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Document
from lean_bridge.workers.worker import Worker

_POLL_SECONDS = 0.5


class RestsOn(str):
    """The objection to a proof that is right but for what it assumes."""

    assumptions: tuple[str, ...]

    def __new__(cls, assumptions: tuple[str, ...]) -> Self:
        objection = super().__new__(cls, f"it rests on {', '.join(assumptions)}")
        objection.assumptions = assumptions
        return objection


def objection_to(claim: Source, problem: Document, seconds: float, memory_cap: int) -> str | None:
    """None if the claim stands. It gets the problem's imports, whichever it names."""
    try:
        for command in problem.commands():
            if command.errors:
                return f"the problem does not elaborate: {command.errors[0].message}"
        verdict = _judge(claim, problem, seconds, memory_cap)
    except (RequestError, WorkerLostError) as error:
        return str(error)
    if verdict.assumptions:
        return RestsOn(verdict.assumptions)
    version = problem.worker.setup.toolchain.version()
    return verdict.objection or kernel_objection(claim.text, problem.source.text, version)


def _judge(claim: Source, problem: Document, seconds: float, memory_cap: int) -> Verdict:
    blank = "\n" * claim.text.count("\n", 0, claim.header.body_start)  # Lines keep numbers.
    body = claim.text[claim.header.body_start :]
    if problem.worker.is_fallback:
        return _ask(problem.worker, {"claim": blank + body, "seconds": seconds}, seconds)
    with tempfile.TemporaryDirectory() as scratch:
        file, olean = Path(scratch, "Claim.lean"), Path(scratch, "Claim.olean")
        imports = " ".join(problem.source.header.lines)
        write_atomically(file, f"{imports}{blank} {body}".encode(), durable=False)
        if fault := _compile(problem.worker, file, olean, seconds, memory_cap):
            return Verdict(objection=fault)
        return _ask(problem.worker, {"olean": str(olean)}, seconds)


def _ask(worker: Worker, fields: dict[str, object], seconds: float) -> Verdict:
    verdict: Verdict = worker.ask("judge", fields, Verdict, seconds)
    return verdict


def _compile(
    worker: Worker, file: Path, olean: Path, seconds: float, memory_cap: int
) -> str | None:
    """Why Lean refuses the file, if it does. A full disk is no fault of the proof's, and raises."""
    setup, options = worker.setup, file.with_suffix(".json")
    write_atomically(options, setup.lake_json.encode(), durable=False)
    command = [setup.toolchain.program("lean"), "--json", "--setup", options, "--root", file.parent]
    command += ["-o", olean, file]
    process = system.spawn(list(map(str, command)), setup.project, setup.environment())
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline and worker.alive:  # Ctrl-C closes the worker.
            worker.check_cancelled()
            with contextlib.suppress(subprocess.TimeoutExpired):
                output, errors = process.communicate(timeout=_POLL_SECONDS)
                if process.returncode == 0:
                    return None
                return _first_error(output) or _failure(process.returncode, errors, olean)
            if system.private_memory(process.pid) > memory_cap:
                return f"Lean used more than {memory_cap >> 20} MiB"
        return f"Lean did not finish in {seconds:g} s"
    finally:
        system.kill_group(process)


def _first_error(output: bytes) -> str | None:
    for line in output.splitlines():
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if (message := json.loads(line))["severity"] == "error":
                return f"Lean refuses line {message['pos']['line']}: {message['data']}"
    return None


def _failure(status: int, errors: bytes, olean: Path) -> str:
    said = errors.decode(errors="replace").strip()
    if olean.name in said or status == -getattr(signal, "SIGXFSZ", 0):
        raise MathesisError(f"Lean cannot write {olean}: {said or 'File too large'}")
    return f"Lean failed. {said}".strip()
