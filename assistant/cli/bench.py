"""`mathesis bench`."""

import contextlib
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from assistant.batch.folder import Row, RunFolder
from assistant.batch.problems import read_problems
from assistant.batch.run import attempt_all, digest
from assistant.cli import options
from assistant.cli.terminal import progress_bar, say, say_status
from assistant.prover import DEFAULT_MEMORY_GIB, Prover
from assistant.results import Status
from assistant.search.guidance import Srk
from assistant.solver import Search
from lean_bridge.project import find_project


def bench(
    problem_file: Annotated[Path, typer.Argument(metavar="PROBLEMS", help="A JSONL file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    project: options.Project = None,
    imports: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Replaces the problems' import lines.")
    ] = None,
    timeout: options.Timeout = 30.0,
    workers: Annotated[int, typer.Option(metavar="N", help="Problems at a time.")] = 1,
    search: options.SearchName = Search.PUCT,
    srk: options.SrkMode = Srk.FULL,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
) -> None:
    """Prove a file of problems. Run it again to resume."""
    problems = read_problems(problem_file, imports)
    project = find_project(Path(), project)
    settings: Row = {"problems": digest(problems), "timeout": timeout, "search": search, "srk": srk}
    settings["project"] = project and str(project)
    with (
        Prover(
            project,
            timeout=timeout,
            search=search,
            srk=srk,
            workers=workers,
            memory_gib=memory,
            notify=say,
        ) as prover,
        RunFolder.open(out, settings) as folder,
        progress_bar(problem_file.name, len(problems)) as bar,
    ):
        pending = [problem for problem in problems if problem.name not in folder.rows]
        bar.move_to(len(folder.rows))
        with contextlib.closing(attempt_all(prover, pending, workers)) as finished:
            for row, proof_file in finished:
                folder.record(row, proof_file)
                bar.move_to(len(folder.rows))
                say_status(row["status"], f"{row['name']} ({row['seconds']:.1f} s)")
    counts = Counter(row["status"] for row in folder.rows.values())
    others = "".join(f", {counts[s]} {s}" for s in Status if s is not Status.PROVED and counts[s])
    print(f"{counts[Status.PROVED]} of {len(problems)} proved{others}")
