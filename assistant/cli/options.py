"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from assistant.proposer.settings import Mode, Proposer
from assistant.search.strategies import STRATEGIES
from assistant.srk.kernel import SrkMode
from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.text.source import BYTE_ORDER_MARK, MAX_FILE_BYTES


class Devices(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


Device = Annotated[Devices, typer.Option(help="Where the Brain runs.")]
Project = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A built Lake project. By default, the nearest one above."),
]
Timeout = Annotated[float, typer.Option(metavar="S", help="Seconds for each goal.")]
SearchName = Annotated[
    str | None,
    typer.Option(
        "--search", metavar="NAME", help=f"One of {', '.join(STRATEGIES)}; auto by default."
    ),
]
SrkName = Annotated[
    SrkMode,
    typer.Option("--srk", help="Certificates and counterexamples, with or without guidance."),
]
Weights = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="FILE|URL|none", help="Other weights, a ranking server, or rules alone."
    ),
]
Memory = Annotated[
    float, typer.Option("--memory", metavar="GIB", help="Restart a Lean worker that outgrows this.")
]
Steps = Annotated[
    int | None, typer.Option(metavar="N", help="Search for this many steps, whatever the time.")
]
Seed = Annotated[int, typer.Option(metavar="N", help="Any but 0 adds noise to search's priors.")]
Imports = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Replaces the problems' import lines.")
]
Split = Annotated[str | None, typer.Option(metavar="NAME", help="Take only this split.")]
UpdateSyntax = Annotated[
    bool, typer.Option("--update-syntax", help="Rewrite the old `∑ x in s` as `∑ x ∈ s`.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
]

_PANEL = "Language model"
ProposerName = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL|URL",
        help="A Hugging Face model or folder, or an OpenAI-compatible endpoint.",
        rich_help_panel=_PANEL,
    ),
]
ProposerModel = Annotated[
    str | None, typer.Option(metavar="NAME", help="The endpoint's model.", rich_help_panel=_PANEL)
]
ProposerMode = Annotated[
    Mode | None, typer.Option(help="Next steps (the default) or proofs.", rich_help_panel=_PANEL)
]
ProposerTemplate = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A prompt with {goal} or {source}.", rich_help_panel=_PANEL),
]
ProposerSamples = Annotated[
    int | None, typer.Option(metavar="N", help="Replies to a prompt (4).", rich_help_panel=_PANEL)
]


def proposer_from(
    source: str | None,
    model: str | None,
    mode: Mode | None,
    template: Path | None,
    samples: int | None,
) -> Proposer | None:
    text = template and read_text(template, MAX_FILE_BYTES)
    text = text and text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")
    given: dict[str, Any] = {"model": model, "mode": mode, "template": text, "samples": samples}
    given = {name: value for name, value in given.items() if value is not None}
    if source is None and given:
        raise MathesisError(f"--proposer-{next(iter(given))} needs --proposer")
    return None if source is None else Proposer(source, **given)
