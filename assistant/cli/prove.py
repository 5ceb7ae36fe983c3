"""`mathesis prove`."""

import contextlib
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import options
from assistant.cli.running import BAD_INPUT, interrupts_deferred
from assistant.cli.terminal import progress_bar, say, say_status
from assistant.prover import (
    DEFAULT_MEMORY_GIB,
    DEFAULT_TIMEOUT,
    Proposer,
    Prover,
    Report,
    Result,
    SrkMode,
)
from lean_bridge.errors import MathesisError
from lean_bridge.projects.import_order import importers_first
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Diagnostic


@options.with_proposer
def prove(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Lean files.")],
    project: options.Project = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    write: Annotated[bool, typer.Option("--write", help="Write the proofs, file by file.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row per hole, no diff.")] = False,
    conditional: Annotated[
        bool, typer.Option("--conditional", help="Also use proofs that rest on a sorry or axiom.")
    ] = False,
    native: Annotated[
        bool, typer.Option("--native", help="Allow bv_decide and native_decide.")
    ] = False,
    search: options.SearchName = None,
    srk: options.SrkName = SrkMode.FULL,
    helpers: Annotated[bool, typer.Option(help="Prove helper lemmas for an induction.")] = True,
    model: options.Weights = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Cores to search on. All by default.")
    ] = None,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    proposer: Proposer | None = None,
) -> None:
    """Work on every sorry, and print the proofs as a diff."""
    files = list({file.resolve(): file for file in files}.values())
    with Prover(
        project,
        timeout=timeout,
        search=search or "auto",
        srk=srk,
        helpers=helpers,
        model=model,
        memory_gib=memory,
        write_conditional=conditional,
        native=native,
        steps=steps,
        seed=seed,
        proposer=proposer,
        notify=say,
        threads=workers,
    ) as prover:
        run = _Run(prover, write, as_json)
        try:
            for file in importers_first(files, project, say) if write else files:
                run.prove(file)
        except KeyboardInterrupt:
            say(f"Interrupted. {run.summary()}".strip())
            raise
    say(run.summary() or "No sorry found.")
    is_done = all(report.all_proved for report in run.reports)
    raise typer.Exit(BAD_INPUT if run.failed else 0 if is_done else 1)


@dataclass
class _Run:
    """Takes files one at a time. What goes wrong with one costs only that one."""

    prover: Prover
    write: bool
    as_json: bool
    reports: list[Report] = field(default_factory=list)
    failed: list[Path] = field(default_factory=list)

    def prove(self, file: Path) -> None:
        with self._failing_alone(file):
            source, events = Source.read(file), list[Result | Diagnostic]()
            try:
                with (
                    progress_bar(source.name, source.text.count("\n") + 1) as bar,
                    contextlib.closing(self.prover.prove(source)) as found,
                ):
                    for event in found:
                        events.append(event)
                        bar.move_to(event.line)
                        self._show(event)
            finally:  # However the search ends, Lean has checked the proofs found so far.
                self._finish(file, source, events)

    def summary(self) -> str:
        counts = Counter(result.status for report in self.reports for result in report.results)
        parts = [", ".join(f"{count} {status}" for status, count in counts.items())]
        if errors := sum(len(report.errors) for report in self.reports):
            parts.append(f"Lean reports {errors} error{'s' * (errors > 1)}")
        if self.failed:
            parts.append(f"failed on {', '.join(map(str, dict.fromkeys(self.failed)))}")
        return "; ".join(filter(None, parts))

    def _show(self, event: Result | Diagnostic) -> None:
        if isinstance(event, Diagnostic):
            say(str(event))
            return
        subject = f"{event.file}:{event.line} {event.name} ({event.seconds:.1f} s)"
        say_status(event.status, subject, _detail(event))
        if self.as_json:
            print(json.dumps(event.to_dict(), ensure_ascii=False), flush=True)

    def _finish(self, file: Path, source: Source, events: list[Result | Diagnostic]) -> None:
        """The file is written first, since nobody may be reading the output any more."""
        with interrupts_deferred():
            self.reports.append(report := Report(source, events))
            if self.write:
                with self._failing_alone(file):
                    report.write()
        if not self.as_json:
            print(report.diff(), end="", flush=True)

    @contextlib.contextmanager
    def _failing_alone(self, file: Path) -> Iterator[None]:
        try:
            yield
        except MathesisError as error:
            self.failed.append(file)
            say(f"error: {error}")


def _detail(result: Result) -> str:
    rests_on = result.assumptions and f"rests on {', '.join(result.assumptions)}"
    counterexample = result.counterexample and f"false: {result.counterexample}"
    return "\n".join(
        line for line in (result.proof, rests_on, counterexample, result.message) if line
    )
