"""`mathesis train compose` and `mathesis conjecture claims`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from assistant.cli import terminal
from assistant.cli.options import Devices
from assistant.compose.settings import ComposeSettings, Variant
from assistant.extras import require_extra
from lean_bridge.errors import MathesisError

_USUAL = ComposeSettings()
_CLAIMS_AT_ONCE = 16
_COLDEST, _HOTTEST = 0.01, 10.0


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


Out = Annotated[Path, _option("DIR", "The run's folder.")]
Formal = Annotated[Path | None, _option("DIR", "An export, for its declarations.")]
Order = Annotated[Path | None, _option("FILE", "LaTeX labels, one a line, oldest first.")]
Device = Annotated[Devices, typer.Option(help="Where the models run.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1)]


def compose(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="Papers as JSON lines, or a folder of LaTeX.")
    ],
    out: Out,
    formal: Formal = None,
    order: Order = None,
    encoder: Annotated[str, _option("MODEL", "Embeds the texts.")] = _USUAL.encoder,
    decoder: Annotated[str, _option("MODEL", "Writes the claims.")] = _USUAL.decoder,
    variant: Annotated[Variant, typer.Option(help="Which graphs it reads.")] = _USUAL.variant,
    threshold: Annotated[float, _option("X", "An alignment's least cosine.")] = _USUAL.threshold,
    future: Annotated[float, _option("X", "The latest share, held out.")] = _USUAL.future,
    examples: Annotated[int | None, _option("N", "Train on a sample of this size.")] = None,
    tokens: Annotated[int, _option("N", "Each text is cut to this.")] = _USUAL.tokens,
    width: Annotated[int, _option("N", "Of the graphs' network.")] = _USUAL.width,
    layers: Annotated[int | None, _option("N", "Adapt only the decoder's top layers.")] = None,
    rank: Annotated[int, _option("N", "LoRA's rank.")] = _USUAL.rank,
    graph_epochs: Annotated[int, _option("N", "Of the first stage.")] = _USUAL.graph_epochs,
    epochs: Annotated[int, _option("N", "Of the second stage.")] = _USUAL.epochs,
    batch_size: Annotated[int, typer.Option(metavar="N")] = _USUAL.batch_size,
    learning_rate: Annotated[float, typer.Option(metavar="X")] = _USUAL.learning_rate,
    margin_share: Annotated[
        float, _option("X", "The share of a batch that has the margin loss.")
    ] = _USUAL.margin_share,
    seed: Seed = _USUAL.seed,
    device: Device = Devices.AUTO,
) -> None:
    """Learn to write the results that follow from papers. Run it again to resume."""
    given = {
        name: value for name, value in locals().items() if name in ComposeSettings.model_fields
    }
    from assistant.compose.job import train_compose
    from assistant.compose.sources import DataPaths

    given |= {"encoder": _model_name(encoder), "decoder": _model_name(decoder)}
    try:
        settings = ComposeSettings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        option = str(first["loc"][0]).replace("_", "-")
        raise MathesisError(f"--{option}: {first['msg']}") from error
    paths = DataPaths(corpus=corpus, order=order, formal=formal)
    print(train_compose(paths, settings, out, device, terminal))


def claims(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="What `train compose` has written.")],
    anchors: Annotated[
        list[str], typer.Argument(metavar="ANCHOR...", help="Ids or labels of papers or results.")
    ],
    corpus: Annotated[Path | None, _option("PATH", "Another corpus than the run's.")] = None,
    formal: Formal = None,
    count: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="For each anchor.")] = 1,
    temperature: Annotated[float, _option("X", "0 gives the likeliest claim.")] = 0.7,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a claim.")] = False,
    device: Device = Devices.AUTO,
) -> None:
    """Write informal claims that could follow from a paper or a result. They are not verified."""
    from assistant.compose.examples import CorpusView
    from assistant.compose.sources import DataPaths
    from assistant.compose.stored import read_run

    if temperature and not _COLDEST <= temperature <= _HOTTEST:
        raise MathesisError(f"--temperature must be 0, or from {_COLDEST} to {_HOTTEST:g}")
    require_extra("compose", "COMPOSE")
    header, arrays = read_run(run)
    sources = DataPaths(
        corpus=corpus or header.sources.corpus, formal=formal or header.sources.formal
    )
    for option, path in (("corpus", sources.corpus), ("formal", sources.formal)):
        if path and not path.exists():
            raise MathesisError(f"{path} does not exist; say where it is with --{option}")
    view, library = (
        CorpusView(sources.read_corpus(terminal.say)),
        sources.read_library(header.settings.variant),
    )
    named = [(view.corpus.find(anchor), view) for anchor in anchors]
    from assistant.brain.backends import find_device
    from assistant.compose.composer import load_run, write_claims
    from assistant.compose.model import Model

    model = Model(header.settings, view.corpus, library, find_device(device), terminal)
    load_run(model, header, arrays)
    pending = [graphs for graphs in model.index.around(named) for _ in range(count)]
    for start in range(0, len(pending), _CLAIMS_AT_ONCE):
        with terminal.progress_bar("Writing", len(pending)) as bar:
            bar.move_to(start)
            chosen = pending[start : start + _CLAIMS_AT_ONCE]
            written = write_claims(model, chosen, temperature, seed + start)
        for claim in written:
            print(claim.model_dump_json() if as_json else claim.render() + "\n", flush=True)


def _model_name(name: str) -> str:
    """A folder is stored so that it is found from anywhere."""
    return str(Path(name).absolute()) if Path(name).is_dir() else name
