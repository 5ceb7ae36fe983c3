"""`mathesis train`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assistant.brain.weights import Shape, Weights, shipped_weights
from assistant.cli import options
from assistant.cli.compose import compose
from assistant.cli.reinforcement import ppo, q_table
from assistant.cli.running import new_app
from assistant.cli.terminal import say
from assistant.extras import require_extra
from assistant.prover.prover import check_timeout
from assistant.training.recipe import Recipe
from lean_bridge.errors import MathesisError
from lean_bridge.projects.project import find_project
from lean_bridge.text.source import Source

if TYPE_CHECKING:
    from assistant.training.run import Run

app = new_app("Train the Brain.")
app.command()(compose)
app.command()(ppo)
app.command()(q_table)

_SHIPPED = "shipped"
_NEW_RATE, _TUNING_RATE, _BATCH_SIZE = 0.003, 0.001, 64


class Size(StrEnum):
    TINY = "tiny"
    SMALL = "small"
    LARGE = "large"


_SHAPES = {
    Size.TINY: Shape(width=32, layers=1),
    Size.SMALL: Shape(),
    Size.LARGE: Shape(width=192, layers=6),
}

Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")]
Init = Annotated[str | None, typer.Option(metavar="FILE|shipped", help="Start from these weights.")]
Rate = Annotated[float | None, typer.Option(metavar="X", help="0.003, or 0.001 from weights.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1)]
Workers = Annotated[int, typer.Option(metavar="N", min=1, help="Processes that read or search.")]


@app.command()
def clone(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Exports, or `train expert`'s runs.")
    ],
    out: Out,
    init: Init = None,
    size: Annotated[Size | None, typer.Option(help="Of a new network (small).")] = None,
    epochs: Annotated[int, typer.Option(metavar="N", min=1, max=10_000)] = 3,
    batch_size: Annotated[int, typer.Option(metavar="N", min=1, max=4096)] = _BATCH_SIZE,
    learning_rate: Rate = None,
    seed: Seed = 0,
    workers: Workers = 2,
    device: options.Device = options.Devices.AUTO,
) -> None:
    """Learn people's proof steps. Run it again to resume."""
    from assistant.training.sources import sources_in

    require_extra("train", "training")
    if init and size:
        raise MathesisError("--init brings its own size; give no --size")
    start = Weights.read(_path_of(init)) if init else _SHAPES[size or Size.SMALL]
    usual = _TUNING_RATE if init else _NEW_RATE
    recipe = Recipe(epochs, batch_size, usual if learning_rate is None else learning_rate, seed)
    training, validation = sources_in(data)
    run = _run(out, recipe, device, workers)
    with run.claimed():
        print(run.clone(training, validation, start))


@app.command()
def expert(
    dataset: Annotated[Path, typer.Argument(metavar="DATASET", help="An export.")],
    out: Out,
    project: options.Project = None,
    imports: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The exercises' import lines.")
    ] = None,
    init: Init = _SHIPPED,
    rounds: Annotated[int, typer.Option(metavar="N", min=1, max=1000)] = 1,
    theorems: Annotated[int, typer.Option(metavar="N", min=0, help="For each round.")] = 200,
    exercises: Annotated[int, typer.Option(metavar="N", min=0, help="For each round.")] = 200,
    timeout: options.Timeout = 3.0,
    replay: Annotated[
        int, typer.Option(metavar="N", min=0, help="Modules of the dataset to learn again.")
    ] = 100,
    learning_rate: Rate = None,
    seed: Seed = 0,
    workers: Workers = 2,
    device: options.Device = options.Devices.AUTO,
) -> None:
    """Search for proofs, and learn from what is found. Run it again to resume."""
    from assistant.training.expert import Round
    from assistant.training.sources import open_dataset

    require_extra("train", "training")
    check_timeout(timeout)
    folder, project = open_dataset(dataset), find_project(Path(), project)
    weights = _path_of(init or _SHIPPED).absolute()
    first = Weights.read(weights).digest
    header = Source.read(imports).header.text if imports else ""
    recipe = Recipe(1, _BATCH_SIZE, _TUNING_RATE if learning_rate is None else learning_rate, seed)
    run = _run(out, recipe, device, workers)
    names = [f"{seed}.{number}" for number in range(rounds)]
    with run.claimed():
        sizes = {"timeout": timeout, "theorems": theorems, "exercises": exercises}
        run.keep_to({"init": first, "seed": seed, "imports": header, **sizes})
        for done, name in enumerate(names, 1):
            searches = Round(run.folder, name, project, str(weights), timeout)
            tasks = searches.theorem_tasks(folder, theorems, say)
            run.search(searches, done, searches.exercise_tasks(header, exercises) + tasks)
            weights = run.learn(names[:done], dataset, replay, Weights.read(weights))
    print(weights)


def _path_of(init: str) -> Path:
    return shipped_weights() if init == _SHIPPED else Path(init)


def _run(out: Path, recipe: Recipe, device: str, workers: int) -> "Run":
    """torch is imported only now, so that bad input is refused quickly."""
    from assistant.brain.devices import find_device
    from assistant.training.run import Run

    return Run(out.absolute(), recipe, find_device(device), workers)
