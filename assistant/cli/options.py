"""The options that several commands share."""

import functools
from collections.abc import Callable
from enum import StrEnum
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from assistant.prover import STRATEGIES, Mode, Proposer, SrkMode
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

_model_option = functools.partial(typer.Option, rich_help_panel="Language model")


def with_proposer(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the five `--proposer` flags, which reach it as one `proposer`."""
    own, flags = dict(signature(command).parameters), signature(_proposer).parameters
    del own["proposer"]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        proposer = _proposer(**{name: given.pop(name) for name in flags})
        command(proposer=proposer, **given)

    run.__annotations__ = command.__annotations__ | _proposer.__annotations__
    run.__signature__ = Signature([*own.values(), *flags.values()])  # type: ignore[attr-defined]
    return run


def _proposer(
    proposer: Annotated[
        str | None,
        _model_option(
            metavar="MODEL|URL",
            help="A Hugging Face model or folder, or an OpenAI-compatible endpoint.",
        ),
    ] = None,
    proposer_model: Annotated[
        str | None, _model_option(metavar="NAME", help="The endpoint's model.")
    ] = None,
    proposer_mode: Annotated[
        Mode | None, _model_option(help="Next steps (the default) or proofs.")
    ] = None,
    proposer_template: Annotated[
        Path | None, _model_option(metavar="FILE", help="A prompt with {goal} or {source}.")
    ] = None,
    proposer_samples: Annotated[
        int | None, _model_option(metavar="N", help="Replies to a prompt (4).")
    ] = None,
) -> Proposer | None:
    text = proposer_template and read_text(proposer_template, MAX_FILE_BYTES)
    text = text and text.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")
    given: dict[str, Any] = {"model": proposer_model, "mode": proposer_mode}
    given |= {"template": text, "samples": proposer_samples}
    given = {name: value for name, value in given.items() if value is not None}
    if proposer is None and given:
        raise MathesisError(f"--proposer-{next(iter(given))} needs --proposer")
    return None if proposer is None else Proposer(proposer, **given)
