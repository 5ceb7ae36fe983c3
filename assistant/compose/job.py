"""What `mathesis train compose` does. Bad input is refused before torch is imported."""

from pathlib import Path

from assistant.cli.terminal import say
from assistant.compose.examples import split
from assistant.compose.settings import Settings
from assistant.compose.sources import Sources
from assistant.compose.stored import STAGES
from assistant.extras import require_extra
from assistant.training.folder import claimed, require_usable
from lean_bridge.errors import MathesisError


def train_compose(sources: Sources, settings: Settings, out: Path, device: str) -> Path:
    require_extra("compose", "COMPOSE")
    require_usable(out, STAGES[1])
    library, corpus = sources.read_library(settings.variant), sources.read_corpus(say)
    examples = split(corpus, settings.future, settings.seed)
    say(
        f"{len(corpus.papers)} papers, {len(corpus.results)} results and {len(library)} "
        f"declarations; the latest {len(examples.pool)} results are held out"
    )
    if len(examples.past) < 2:
        raise MathesisError(
            "there is too little to learn from: fewer than two of the results that are not "
            "held out cite an earlier paper or section"
        )
    from assistant.brain.devices import find_device
    from assistant.compose.training import train

    device = find_device(device)
    with claimed(out, STAGES[1]):
        return train(out, sources, corpus, library, examples, settings, device)
