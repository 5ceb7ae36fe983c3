"""`mathesis verify`."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from assistant.batch.claims import AUDIT_SECONDS, objection, read_claims
from assistant.batch.folder import MANIFEST, PROOFS, StoredRun
from assistant.batch.problems import Problem, digest, read_problems
from assistant.cli import options
from assistant.cli.terminal import progress_bar, say, say_status
from assistant.prover import DEFAULT_MEMORY_GIB, Prover
from lean_bridge.errors import MathesisError
from lean_bridge.projects.project import find_project


def verify(
    proofs: Annotated[
        Path, typer.Argument(metavar="PROOFS", help="A run, a folder of NAME.lean, or a table.")
    ],
    problem_file: Annotated[
        Path | None,
        typer.Option("--problems", metavar="PROBLEMS", help="By default, those that a run kept."),
    ] = None,
    project: options.Project = None,
    imports: options.Imports = None,
    split: options.Split = None,
    update_syntax: options.UpdateSyntax = False,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Seconds for each proof.")
    ] = AUDIT_SECONDS,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Proofs at a time.")] = 1,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row per proof.")] = False,
) -> None:
    """Check proofs in plain Lean, against the original statements and the allowed axioms."""
    is_run = (proofs / MANIFEST).exists()
    run = StoredRun.read(proofs) if is_run else None if problem_file else _run_around(proofs)
    if problem_file is not None:
        problems = read_problems(problem_file, imports, split, update_syntax, say)
    elif imports or split or update_syntax:
        raise MathesisError("--imports, --split and --update-syntax go with --problems")
    else:
        problems = _kept_problems(run, proofs)
    stated = {problem.name: problem for problem in problems}
    claims: Sequence[tuple[str, Path | str]]
    if run and is_run:
        claims = [(n, run.proof_file(n)) for n, row in run.rows.items() if row.is_proved]
    elif not (claims := read_claims(proofs, stated)):
        raise MathesisError(f"{proofs} has no proofs in it")
    if project is None and run and (recorded := run.manifest.get("project")):
        project = Path(recorded)
    project = find_project(Path(), project)
    prover = Prover(project, timeout=timeout, workers=workers, memory_gib=memory, notify=say)
    lean = prover.toolchain().version()

    def judge(claim: tuple[str, Path | str]) -> tuple[str, str | None]:
        name, proof = claim
        if name not in stated:
            return name, "no problem has this name"
        return name, objection(proof, stated[name], prover)

    accepted: list[str] = []
    with ThreadPoolExecutor(workers) as pool, prover, progress_bar("Verifying", len(claims)) as bar:
        for done, (name, cause) in enumerate(pool.map(judge, claims), 1):
            accepted += [] if cause else [name]
            bar.move_to(done)
            say_status("rejected" if cause else "verified", f"{name} (Lean {lean})", cause)
            if as_json:
                row = {"name": name, "verified": cause is None, "message": cause, "lean": lean}
                print(json.dumps(row, ensure_ascii=False), flush=True)
    solved = f"{len(set(accepted))} of {len(problems)} problems"
    (say if as_json else print)(f"{len(accepted)} of {len(claims)} proofs verified, for {solved}")
    raise typer.Exit(0 if len(accepted) == len(claims) else 1)


def _run_around(proofs: Path) -> StoredRun | None:
    """The run whose folder of proofs this is, or is in."""
    folder = proofs.resolve() if proofs.is_dir() else proofs.resolve().parent
    is_kept = folder.name == PROOFS and (folder.parent / MANIFEST).exists()
    return StoredRun.read(folder.parent) if is_kept else None


def _kept_problems(run: StoredRun | None, path: Path) -> list[Problem]:
    if not path.exists():
        raise MathesisError(f"{path}: No such file or directory")
    if run is None or not run.problems:
        raise MathesisError(f"{path} does not hold the original statements; give --problems")
    problems = list(run.problems.values())
    if digest(problems) != run.manifest.get("problems"):
        raise MathesisError(f"the statements in {path} have changed since the run; give --problems")
    return problems
