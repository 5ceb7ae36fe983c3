"""`mathesis prove`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import options
from assistant.cli.terminal import progress_bar, say, say_status
from assistant.prover import DEFAULT_MEMORY_GIB, DEFAULT_TIMEOUT, Prover
from assistant.report import Report
from assistant.results import Result
from assistant.search.guidance import Srk
from assistant.solver import Search
from lean_bridge.document import Diagnostic
from lean_bridge.source import Source


def prove(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Lean files.")],
    project: options.Project = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    write: Annotated[bool, typer.Option("--write", help="Apply the diff.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row per hole, no diff.")] = False,
    conditional: Annotated[
        bool, typer.Option("--conditional", help="Also use proofs that rest on a sorry or axiom.")
    ] = False,
    search: options.SearchName = None,
    srk: options.SrkMode = Srk.FULL,
    helpers: Annotated[bool, typer.Option(help="Prove helper lemmas for an induction.")] = True,
    model: options.Weights = None,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
    steps: options.Steps = None,
    seed: options.Seed = 0,
    proposer: options.ProposerName = None,
    proposer_model: options.ProposerModel = None,
    proposer_mode: options.ProposerMode = None,
    proposer_template: options.ProposerTemplate = None,
    proposer_samples: options.ProposerSamples = None,
) -> None:
    """Work on every sorry, and print the proofs as a diff."""
    sources = [Source.read(file) for file in {file.resolve(): file for file in files}.values()]
    reports = []
    with Prover(
        project,
        timeout=timeout,
        search=search or Search.AUTO,
        srk=srk,
        helpers=helpers,
        model=model,
        memory_gib=memory,
        write_conditional=conditional,
        steps=steps,
        seed=seed,
        proposer=options.proposer_from(
            proposer, proposer_model, proposer_mode, proposer_template, proposer_samples
        ),
        notify=say,
    ) as prover:
        for source in sources:
            reports.append(_prove_one(prover, source, as_json))
            if not as_json:
                print(reports[-1].diff(), end="", flush=True)
    # Writing waits until now: a bad file leaves all untouched, and no import goes out of date.
    if write:
        for report in [report for report in reports if report._check_writable()]:
            report.write()
    counts = Counter(result.status for report in reports for result in report.results)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) or "No sorry found.")
    raise typer.Exit(0 if all(report.all_proved for report in reports) else 1)


def _prove_one(prover: Prover, source: Source, as_json: bool) -> Report:
    events = []
    with progress_bar(source.name, source.text.count("\n") + 1) as bar:
        for event in prover._events(source):
            events.append(event)
            bar.move_to(event.line)
            if isinstance(event, Diagnostic):
                say(str(event))
                continue
            subject = f"{event.file}:{event.line} {event.name} ({event.seconds:.1f} s)"
            say_status(event.status, subject, _detail(event))
            if as_json:
                print(json.dumps(event.to_dict(), ensure_ascii=False), flush=True)
    return Report(source, events)


def _detail(result: Result) -> str:
    rests_on = result.assumptions and f"rests on {', '.join(result.assumptions)}"
    counterexample = result.counterexample and f"false: {result.counterexample}"
    return "\n".join(
        line for line in (result.proof, rests_on, counterexample, result.message) if line
    )
