"""`mathesis export`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import options, terminal
from assistant.jobs.workers import Workers
from assistant.prover import DEFAULT_MEMORY_GIB
from lean_bridge.errors import MathesisError
from lean_bridge.projects.project import find_project


class Format(StrEnum):
    PARQUET = "parquet"
    LEANDOJO = "leandojo"


def export(
    names: Annotated[list[str], typer.Argument(metavar="MODULE...", help="Modules or prefixes.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The dataset's folder.")],
    project: options.Project = None,
    layout: Annotated[Format, typer.Option("--format", help="The layout.")] = Format.PARQUET,
    hold_out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Modules to keep apart, one a line.")
    ] = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Modules at a time.")] = 2,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
    scheduler: options.Scheduler = None,
) -> None:
    """Export the proof steps of built modules. Run it again to resume."""
    from assistant.datasets.export import Export
    from assistant.datasets.leandojo import Benchmark, open_benchmark
    from assistant.datasets.splits import read_hold_out

    if not 0 < memory < math.inf:
        raise MathesisError("--memory must be a positive number")
    processes, memory_cap = Workers(workers, scheduler), int(memory * 2**30)
    out = out.absolute() if scheduler else out
    held = None if hold_out is None else read_hold_out(hold_out)
    job = Export(find_project(Path(), project), names, terminal)
    for name in held or ():
        if not job.modules.exists(name):
            terminal.say(f"warning: {hold_out} names {name}, which is no module here")
    if layout is Format.PARQUET:
        manifest = job.run(out, held, memory_cap, processes)
    else:
        with open_benchmark(out, held) as folder:
            manifest = job.run(out / "parquet", held, memory_cap, processes)
            terminal.say("Writing LeanDojo's layout")
            Benchmark(out / "parquet", manifest, job.modules).write(folder)
    counts, failed = manifest.counts, len(manifest.failed)
    summary = f"{counts['modules']} modules, {counts['steps']} steps, {counts['labelled']} labelled"
    print(summary + (f"; {failed} failed" if failed else ""))
    raise typer.Exit(1 if failed else 0)
