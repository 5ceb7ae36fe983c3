"""How well and how fast the Brain guesses the steps and premises of one split of an export."""

import argparse
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median

import psutil

from assistant.brain.choice import LocalBrain
from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, UNKNOWN
from assistant.brain.observation import observe
from assistant.brain.ranker import DEFINITION, Ranking
from assistant.datasets.folder import DatasetFolder
from assistant.datasets.splits import HELD_OUT, TRAIN
from assistant.sources.brain import BEAM_WIDTH
from assistant.training.samples import Sample, module_samples
from assistant.training.shards import example_of
from assistant.training.sources import open_dataset

_MODULES_FOR_FREQUENCIES = 15
Spelling = tuple[str, tuple[int, ...]]


def samples_in(folder: DatasetFolder, split: str, modules: int | None = None) -> list[Sample]:
    records = [record for record in folder.records().values() if record.split == split]
    some = records[:: max(1, len(records) // modules) if modules else 1]
    return [sample for record in some for sample in module_samples(folder, record, opening=True)]


def spelling(sample: Sample) -> Spelling:
    labels = example_of(sample).labels
    return OPERATOR_NAMES[labels.operator[0]], tuple(labels.tokens[:, 1].tolist())


def report_actions(pairs: list[tuple[Sample, Ranking]], seen: list[Spelling]) -> None:
    """An action is right if its operator and all its operands but new names are."""
    plain = (s for s in seen if all(UNKNOWN < choice < len(SYMBOLS) for choice in s[1]))
    commonest = [action for action, _ in Counter(plain).most_common(5)]
    operators = [name for name, _ in Counter(name for name, _ in seen).most_common(5)]
    rows = []
    for sample, ranking in pairs:
        table = observe(sample.shown)[1]
        spelt = (table.spell(action) for action, _ in ranking.actions)
        rows.append((spelling(sample), [(o, tuple(c for _, c in tokens)) for o, tokens in spelt]))
    for k in (1, 5):
        ours = fmean(right in guesses[:k] for right, guesses in rows)
        usual = fmean(right in commonest[:k] for right, _ in rows)
        print(f"top-{k} action: Brain {ours:.1%}, frequency {usual:.1%} of {len(rows)}")
    print(f"commonest operator: {fmean(right[0] == operators[0] for right, _ in rows):.1%}")


def report_premises(pairs: list[tuple[Sample, Ranking]]) -> None:
    """Both rank the same offered lemmas. Every constant that a step names is in the denominator."""
    rows = []
    for sample, ranking in pairs:
        offered = dict.fromkeys(
            m.signature.name for m in sample.shown.premises if m.use != DEFINITION
        )
        ranked = [name for name, _ in ranking.premises if name in offered]
        rows.append((set(sample.premises), (list(offered), ranked)))
    for k in (10, 32, 128):
        symbolic, brain = (
            fmean(len(used & set(lists[at][:k])) / len(used) for used, lists in rows)
            for at in (0, 1)
        )
        print(f"recall@{k}: Brain {brain:.1%}, symbolic {symbolic:.1%} over {len(rows)} steps")


def report_speed(brain: LocalBrain, samples: list[Sample]) -> None:
    inputs = [sample.shown for sample in samples[:: max(1, len(samples) // 256)]][:256]
    brain.rank(inputs, BEAM_WIDTH)
    for size in (1, 8, 64):
        seconds = []
        for start in range(0, len(inputs), size):
            started = time.perf_counter()
            brain.rank(inputs[start : start + size], BEAM_WIDTH)
            seconds.append(time.perf_counter() - started)
        rate = len(inputs) / sum(seconds)
        print(f"batches of {size}: median {median(seconds) * 1000:.1f} ms, {rate:.0f} a second")
    print(f"resident memory, the data included: {psutil.Process().memory_info().rss >> 20} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", default=HELD_OUT)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    folder, brain = open_dataset(arguments.dataset), LocalBrain(arguments.model, arguments.device)
    seen = [spelling(x) for x in samples_in(folder, TRAIN, _MODULES_FOR_FREQUENCIES) if x.action]
    samples = samples_in(folder, arguments.split)
    if not (seen and samples):
        parser.error(f"the export needs steps in both `{TRAIN}` and `{arguments.split}`")
    batches = ([x.shown for x in samples[at : at + 32]] for at in range(0, len(samples), 32))
    rankings = (ranking for batch in batches for ranking in brain.rank(batch, BEAM_WIDTH))
    pairs = list(zip(samples, rankings, strict=True))
    report_actions([pair for pair in pairs if pair[0].action], seen)
    report_premises([pair for pair in pairs if pair[0].premises])
    report_speed(brain, samples)


if __name__ == "__main__":
    main()
