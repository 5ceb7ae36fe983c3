"""COMPOSE on the Stacks Project, beside its baselines. Run it again to resume.

Stacks gives out its tags in order, so the results with the latest tags are the future.
"""

import argparse
import json
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from assistant.brain.backends import find_device
from assistant.cli import terminal
from assistant.cli.terminal import progress_bar, say
from assistant.compose.alignment import Aligner
from assistant.compose.composer import load_run, write_claims
from assistant.compose.corpus import DEFINITION
from assistant.compose.embedder import Embedder
from assistant.compose.examples import split
from assistant.compose.job import train_compose
from assistant.compose.model import Model
from assistant.compose.settings import ComposeSettings, Variant
from assistant.compose.sources import DataPaths
from assistant.compose.stored import WEIGHTS, read_run
from assistant.datasets.splits import read_hold_out
from benchmarks.compose import scores
from benchmarks.compose.tagged import tagged_library
from lean_bridge.files import write_atomically

STAGES = ("alignment", "nearest", *Variant)
_CHEAP = {"tokens": 64, "layers": 6, "rank": 16, "margin_share": 0.25, "graph_epochs": 3}
_THRESHOLDS = (0.84, 0.86, 0.88, 0.9, 0.92)
_CLAIMS_AT_ONCE = 50


class Study:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.folder: Path = arguments.out / f"{arguments.examples}-examples"
        self.device = find_device(arguments.device)
        hidden = read_hold_out(arguments.hold_out) if arguments.hold_out else []
        self.tags = tagged_library(arguments.mathlib, hidden, formal := arguments.out / "library")
        self.order: Path = arguments.stacks / "tags" / "tags"
        self.sources = DataPaths(corpus=arguments.stacks, order=self.order, formal=formal)
        self.corpus = self.sources.read_corpus(say)
        claims = sum(result.kind != DEFINITION for result in self.corpus.results.values())
        size = {"future": arguments.pool / claims, "examples": arguments.examples}
        self.settings = ComposeSettings.model_validate(_CHEAP | size)
        self.split = split(self.corpus, self.settings.future, self.settings.seed)
        self.held_out = self.split.future[: arguments.held_out]

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.settings.encoder, self.settings.tokens, self.device, terminal)

    def alignment(self) -> dict[str, Any]:
        library = self.sources.read_library(Variant.FULL)
        lines = self.order.read_text(encoding="utf-8").splitlines()
        labels = dict(line.split(",") for line in lines if not line.startswith("#"))
        results = {
            tag: self.corpus.results[labels[tag]].text
            for tag, names in self.tags.items()
            if labels.get(tag) in self.corpus.results and library.keys() & names
        }
        aligner = Aligner(list(library), self.embedder.formal([d.text for d in library.values()]))
        found = aligner.nearest(self.embedder.informal(list(results.values())), 10)
        ranked = dict(zip(results, found, strict=True))
        return {"declarations": len(library)} | scores.alignment(ranked, self.tags, _THRESHOLDS)

    def nearest(self) -> dict[str, Any]:
        """The anchor as its own query; and the target of the nearest anchor in training."""
        past = self.split.past[: self.settings.examples]
        known = self.embedder.informal([self.corpus[each.anchor].text for each in past])
        anchors = [self.corpus[each.anchor].text for each in self.held_out]
        nearest = (self.embedder.informal(anchors) @ known.T).argmax(1)
        copied = [past[at].target.text for at in nearest]
        return {"anchor": self._scored(anchors), "training example": self._scored(copied)}

    def generated(self, variant: Variant) -> dict[str, Any]:
        run, settings = self.folder / variant, self.settings.model_copy(update={"variant": variant})
        if not (run / WEIGHTS).exists():
            train_compose(self.sources, settings, run, self.device, terminal)
        header, arrays = read_run(run)
        if header.settings != settings:
            raise SystemExit(f"{run} was trained with other settings; give another --out")
        file = run / "claims.json"
        written = json.loads(file.read_bytes()) if file.exists() else {}
        if pending := [each for each in self.held_out if each.target.id not in written]:
            library = self.sources.read_library(variant)
            model = Model(settings, self.corpus, library, self.device, terminal)
            load_run(model, header, arrays)
            around = model.index.around([(each.anchor, each.view) for each in pending])
            pairs = sorted(
                zip((each.target.id for each in pending), around, strict=True),
                key=lambda pair: len(model.prompt(pair[1])),
            )
            with progress_bar("Writing", len(pairs)) as bar:
                for start in range(0, len(pairs), _CLAIMS_AT_ONCE):
                    names, chosen = zip(*pairs[start : start + _CLAIMS_AT_ONCE], strict=True)
                    claims = (each.claim for each in write_claims(model, chosen, 0, 0))
                    written.update(zip(names, claims, strict=True))
                    write_atomically(file, json.dumps(written, indent=0).encode())
                    bar.move_to(start + len(names))
        return self._scored([written[each.target.id] for each in self.held_out])

    def _scored(self, texts: list[str]) -> dict[str, Any]:
        pool = self.split.pool
        found = scores.retrieval(texts, self.held_out, pool, self.corpus, self.embedder)
        trained_on = len(self.split.past[: self.settings.examples])
        return {"examples": trained_on, "held out": len(texts), "pool": len(pool)} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stacks", type=Path, required=True, help="the Stacks Project's source")
    parser.add_argument("--mathlib", type=Path, required=True, help="Mathlib's source, unbuilt")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--hold-out", type=Path, help="modules to leave out of the library")
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--examples", type=int, default=1000, help="to train on")
    parser.add_argument("--held-out", type=int, default=500)
    parser.add_argument("--pool", type=int, default=2000)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    study = Study(arguments)
    say(f"{len(study.split.past)} past and {len(study.split.future)} future results have an anchor")
    for stage in arguments.stages:
        started = time.process_time()
        untrained = {"alignment": study.alignment, "nearest": study.nearest}.get(stage)
        found = untrained() if untrained else study.generated(Variant(stage))
        seconds = round(time.process_time() - started)
        print(json.dumps({"stage": stage} | found | {"CPU seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
