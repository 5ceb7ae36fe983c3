"""`mathesis bench`."""

import contextlib
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from assistant.batch.folder import LAYOUT, PAGE, RunWriter, StoredRun
from assistant.batch.job import Job
from assistant.batch.page import is_page, write_page
from assistant.batch.problems import digest, read_problems
from assistant.brain.choice import NO_MODEL, is_url
from assistant.cli import options, terminal
from assistant.cli.terminal import say, say_status
from assistant.prover import DEFAULT_MEMORY_GIB, Proposer, SrkMode, Status
from lean_bridge.errors import MathesisError
from lean_bridge.files import require_own
from lean_bridge.projects.project import find_project


@options.with_proposer
def bench(
    problem_file: Annotated[
        Path, typer.Argument(metavar="PROBLEMS", help="JSONL, JSON, Parquet, Lean, or a folder.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")],
    project: options.Project = None,
    imports: options.Imports = None,
    split: options.Split = None,
    update_syntax: options.UpdateSyntax = False,
    timeout: options.Timeout = 30.0,
    steps: options.Steps = None,
    attempts: Annotated[int, typer.Option(metavar="K", min=1, help="Searches a problem.")] = 1,
    seed: options.Seed = 0,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Problems at a time.")] = 1,
    threads: Annotated[int, typer.Option(metavar="N", min=1, help="Cores for a problem.")] = 1,
    scheduler: options.Scheduler = None,
    search: options.SearchName = None,
    srk: options.SrkName = SrkMode.FULL,
    model: options.Weights = None,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
    proposer: Proposer | None = None,
) -> None:
    """Prove a set of problems. Run it again to resume."""
    problems = read_problems(problem_file, imports, split, update_syntax, say)
    if model not in (None, NO_MODEL) and not is_url(model):  # Every worker must find the file.
        model = str(Path(str(model)).absolute())
    job = Job(
        attempts,
        say,
        project=find_project(Path(), project),
        timeout=timeout,
        search=search or "auto",
        srk=srk,
        model=model,
        memory_gib=memory,
        steps=steps,
        seed=seed,
        threads=threads,
        proposer=proposer,
    )
    require_own(out / PAGE, is_page)
    with LAYOUT.open(out) as folder:
        hashes = {"problems": digest(problems), "imported_sources": job.imported_sources(problems)}
        run = RunWriter(folder, hashes | job.manifest, problems)
        pending = [problem for problem in problems if problem.name not in run.statuses]
        with contextlib.closing(job.run(pending, workers, scheduler, terminal)) as finished:
            for row, proof in finished:
                run.record(row, proof)
                cause = row["message"] if row["status"] == Status.ERROR else None
                say_status(row["status"], f"{row['name']} ({row['seconds']:.1f} s)", cause)
        if job.imported_sources(problems) != hashes["imported_sources"]:
            raise MathesisError("an imported file changed during the run; give another --out")
        write_page(StoredRun.read(out), out / PAGE)
    say(f"The report is {out / PAGE}")
    counts = Counter(run.statuses.values())
    others = "".join(f", {counts[s]} {s}" for s in Status if s is not Status.PROVED and counts[s])
    print(f"{counts[Status.PROVED]} of {len(problems)} proved{others}")
