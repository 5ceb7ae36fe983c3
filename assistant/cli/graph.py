"""`mathesis graph`."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.cli import options
from assistant.cli.terminal import say
from assistant.picture.svg import as_html, as_svg
from assistant.prover import Prover, graph_of
from lean_bridge.errors import MathesisError
from lean_bridge.files import is_signed, require_own, signed, write_atomically
from lean_bridge.text.source import Source
from lean_bridge.workers.document import Document, Hole


def graph(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Lean file with a sorry.")],
    line: Annotated[int, typer.Option(metavar="N", help="Draw the first sorry from here on.")] = 1,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .svg or .html file. Else SVG is printed.")
    ] = None,
    project: options.Project = None,
) -> None:
    """Draw the hypergraph of the goal at a sorry."""
    if out is not None:
        if out.suffix.lower() not in (".svg", ".html"):
            raise MathesisError(f"{out}: the picture's name must end in .svg or .html")
        require_own(out, is_signed)
    source = Source.read(file)
    with Prover(project, notify=say) as prover, prover.open(source) as opened:
        hole = _first_goal(opened.document, line)
        printed = hole.states[0].printed()
    picture = as_svg(graph_of(hole.states[0])) + "\n"
    if out is None:
        print(signed(picture), end="")
        return
    if out.suffix.lower() == ".html":
        picture = as_html(hole.declaration, printed, picture)
    require_own(out, is_signed)  # It may have been saved while Lean was importing.
    write_atomically(out, signed(picture).encode())


def _first_goal(document: Document, line: int) -> Hole:
    source = document.source
    for command in document.commands():
        for hole in command.holes:
            if source.position(hole.start)[0] < line:
                continue
            if hole.kind == "goal":
                return hole
            if hole.kind == "broken" and command.errors:
                raise MathesisError(str(command.errors[0]))
    raise MathesisError(f"{source.name} has no sorry with a goal at or after line {line}")
