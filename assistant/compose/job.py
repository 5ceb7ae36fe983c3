"""What `mathesis train compose` does. Bad input is refused before torch is imported."""

from pathlib import Path

from assistant.brain.backends import find_device
from assistant.compose.examples import split
from assistant.compose.settings import ComposeSettings
from assistant.compose.sources import DataPaths
from assistant.compose.stored import LAYOUT, WEIGHTS, RunHeader
from assistant.extras import require_extra
from assistant.jobs.progress import SILENT, Progress
from lean_bridge.errors import MathesisError


def train_compose(
    paths: DataPaths, settings: ComposeSettings, out: Path, device: str, progress: Progress = SILENT
) -> Path:
    require_extra("compose", "COMPOSE")
    LAYOUT.require_usable(out)
    library, corpus = paths.read_library(settings.variant), paths.read_corpus(progress.say)
    examples = split(corpus, settings.future, settings.seed)
    progress.say(
        f"{len(corpus.papers)} papers, {len(corpus.results)} results and {len(library)} "
        f"declarations; the latest {len(examples.pool)} results are held out"
    )
    if len(examples.past) < 2:
        raise MathesisError(
            "there is too little to learn from: fewer than two of the results that are not "
            "held out cite an earlier paper or section"
        )
    from assistant.compose.model import Model
    from assistant.compose.training import train

    device = find_device(device)
    with LAYOUT.open(out) as folder:
        folder.require_writable(WEIGHTS)
        model = Model(settings, corpus, library, device, progress)
        train(folder, model, examples, progress)
        arrays = {name: tensor.cpu().numpy() for name, tensor in model.trained.state_dict().items()}
        header = RunHeader(
            settings=settings, sources=paths.absolute(), fingerprints=model.fingerprints
        )
        return folder.write(WEIGHTS, header.pack(arrays))
