"""`mathesis conjecture`."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.cli import options
from assistant.cli.compose import claims
from assistant.cli.running import new_app
from assistant.cli.terminal import say, say_status
from assistant.prover import DEFAULT_MEMORY_GIB, Prover, Status
from lean_bridge.text.source import Source

if TYPE_CHECKING:
    from assistant.conjecture.conjectures import Row

app = new_app("Propose new statements.")


@app.command()
def lemmas(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Lean file.")],
    project: options.Project = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for the whole run.")] = 60.0,
    as_json: Annotated[bool, typer.Option("--json", help="Print a row per conjecture.")] = False,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, max=200, help="Conjectures from each source.")
    ] = 40,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the proofs for `train clone`.")
    ] = None,
    model: options.Weights = None,
    memory: options.Memory = DEFAULT_MEMORY_GIB,
) -> None:
    """Conjecture lemmas about a file's definitions, and print those that it proves."""
    prover = Prover(project, timeout=timeout, model=model, memory_gib=memory, notify=say)
    source, counts = Source.read(file), Counter[Status]()

    def report(row: "Row") -> None:
        counts[row.status] += 1
        is_proved = row.status is Status.PROVED
        say_status(row.status, row.name, None if is_proved else row.lean)
        if as_json:
            print(json.dumps(row.to_dict(), ensure_ascii=False), flush=True)
        elif is_proved:
            print(f"\n{row.lean}", flush=True)

    from assistant.conjecture.lemmas import conjecture_lemmas

    with prover:
        conjecture_lemmas(prover, source, report, limit, out)
    say(", ".join(f"{count} {status}" for status, count in counts.items()) or "No conjecture.")


app.command()(claims)
