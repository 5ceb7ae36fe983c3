"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.search.guidance import Srk
from assistant.solver import Search

Project = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A built Lake project. By default, the nearest one above."),
]
Timeout = Annotated[float, typer.Option(metavar="S", help="Seconds of search for each goal.")]
SearchName = Annotated[
    Search, typer.Option("--search", help="Tree search, or each standard closer once.")
]
SrkMode = Annotated[
    Srk, typer.Option("--srk", help="Certificates and counterexamples, with or without guidance.")
]
Memory = Annotated[
    float, typer.Option("--memory", metavar="GIB", help="Restart a Lean worker that outgrows this.")
]
