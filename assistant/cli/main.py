"""The `mathesis` command."""

import io
import sys

import typer

from assistant.cli.bench import bench
from assistant.cli.doctor import doctor
from assistant.cli.export import export
from assistant.cli.graph import graph
from assistant.cli.prove import prove
from assistant.cli.runs import compare, report
from assistant.cli.terminal import say
from assistant.cli.verify import verify
from lean_bridge import system
from lean_bridge.errors import MathesisError

BAD_INPUT = 2

app = typer.Typer(
    help="Finds Lean 4 proofs, and has Lean's kernel check them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (prove, bench, report, compare, verify, export, graph, doctor):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Lean is Unicode, and a diff keeps its line ends.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    system.interrupt_on_termination()
    try:
        app(prog_name="mathesis")
    except MathesisError as error:
        say(f"error: {error}")
        sys.exit(BAD_INPUT)


if __name__ == "__main__":
    main()
