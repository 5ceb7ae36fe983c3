"""`mathesis export`."""

import contextlib
import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli import options, terminal
from assistant.cli.terminal import say, say_status
from assistant.jobs.workers import Workers
from assistant.prover.prover import DEFAULT_MEMORY_GIB
from lean_bridge.errors import MathesisError
from lean_bridge.files import exclusive_folder
from lean_bridge.projects.project import find_project

if TYPE_CHECKING:
    from assistant.datasets.export import Export

_NAMED_UNBUILT = 5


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
    from assistant.datasets.folder import MANIFEST, DatasetFolder, require_empty
    from assistant.datasets.leandojo import Benchmark, require_own_layout, withdraw_splits
    from assistant.datasets.splits import read_hold_out

    if not 0 < memory < math.inf:
        raise MathesisError("--memory must be a positive number")
    crew = Workers(workers, scheduler)
    out = out.absolute() if scheduler else out
    held = None if hold_out is None else read_hold_out(hold_out)
    job = Export(find_project(Path(), project), names, say)
    for name in held or ():
        if not job.modules.exists(name):
            say(f"warning: {hold_out} names {name}, which is no module here")
    folder = DatasetFolder(out / "parquet" if layout is Format.LEANDOJO else out)
    if not (folder.path / MANIFEST).exists():
        require_empty(out, but_for=folder.path)
    if layout is Format.LEANDOJO:
        require_own_layout(out)
    with exclusive_folder(folder.path):
        earlier = folder.manifest()
        if layout is Format.LEANDOJO and earlier and held not in (None, earlier.hold_out):
            withdraw_splits(out)
        job.begin(folder, held, int(memory * 2**30))
        _run(job, crew)
        if layout is Format.LEANDOJO:
            say("Writing LeanDojo's layout")
            Benchmark(folder, job.manifest, job.modules).write(out)
    counts, failed = job.manifest.counts, len(job.manifest.failed)
    summary = f"{counts['modules']} modules, {counts['steps']} steps, {counts['labelled']} labelled"
    print(summary + (f"; {failed} failed" if failed else ""))
    raise typer.Exit(1 if failed else 0)


def _run(job: "Export", workers: Workers) -> None:
    from assistant.datasets.export import NOT_BUILT

    unbuilt = [name for name, cause in job.manifest.failed.items() if cause == NOT_BUILT]
    for name, cause in job.manifest.failed.items():
        if name not in unbuilt[_NAMED_UNBUILT:]:
            say_status("error", name, cause)
    if len(unbuilt) > _NAMED_UNBUILT:
        say(f"{len(unbuilt) - _NAMED_UNBUILT} more are not built; manifest.json lists them")
    say(f"Modules to export: {len(job.tasks)}")
    with contextlib.closing(job.run(workers, terminal)) as ended:
        for name, failure in ended:
            say_status("error" if failure else "exported", name, failure)
