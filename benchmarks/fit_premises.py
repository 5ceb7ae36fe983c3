"""Trains the network that ranks lemmas, and measures its recall. Citations are the labels.

Each theorem is shown what it could see: its module's imports, and the lemmas above it.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from assistant import Prover
from assistant.premises.block import Block
from assistant.premises.cache import imported_blocks
from assistant.premises.citations import citations_in
from assistant.premises.index import PremiseIndex
from assistant.premises.names import name_hash
from assistant.premises.ranking import LemmaRanker
from assistant.premises.retrieval import Above
from assistant.premises.signals import SIGNALS, History, candidates
from benchmarks.common import goal_of
from lean_bridge.projects.modules import Modules
from lean_bridge.protocol import Citing, GoalPatterns
from lean_bridge.workers.state import State

_KEPT_NEGATIVES = 0.12
_UNNAMED, _ALONE = 0.25, 0.1  # Many goals are `example`s, or start a file.


class Example(NamedTuple):
    library: PremiseIndex
    above: Above
    goal: GoalPatterns
    cited: set[str]  # the theorems among them


def loading_order(modules: Modules, name: str, seen: dict[str, None]) -> list[str]:
    for imported in modules.imports(name):
        if imported not in seen:
            loading_order(modules, imported, seen)
            seen[imported] = None
    return list(seen)


def examples(root: State, modules: Modules, names: list[str], most: int) -> Iterator[Example]:
    """Up to `most` from each module."""
    blocks = dict(imported_blocks(root))
    listed = [module.name for module in root.modules()]
    for name in names:
        citations = citations_in(modules.ilean(name))
        lemmas = [premise for premise in root.premises(listed.index(name)) if premise.line]
        lines = {name: place[0] + 1 for name, place in modules.places(name).decls.items()}
        citing = [
            Citing(name=each, line=lines[each], cited=tuple(citations[each]))
            for each in sorted(lines.keys() & citations.keys(), key=lambda each: -lines[each])
        ]
        found = root.signatures(sorted({name for each in citing for name in each.cited}))
        theorems = {signature.name for signature in found if signature.kind == "theorem"}
        proved = [p for p in lemmas if theorems & set(citations.get(p.name, ())) - {p.name}]
        if not proved:
            continue
        order = loading_order(modules, name, {})
        library = PremiseIndex([(each, blocks[each]) for each in order if each in blocks])
        for theorem in random.Random(name).sample(proved, min(most, len(proved))):
            line = min(theorem.line, lines.get(theorem.name, theorem.line))
            block = Block.of([lemma for lemma in lemmas if lemma.line < line], citations)
            state = root.statement_of(theorem.name)
            goal = state.patterns().model_copy(update={"declaration": theorem.name})
            root.free([state])
            above = Above([block], [each for each in citing if each.line < line])
            yield Example(
                library, above, goal, theorems & {*citations[theorem.name]} - {theorem.name}
            )


def table(example: Example, rng: np.random.Generator) -> np.ndarray:
    """The signals of its candidates, with the label last."""
    library, above, goal, cited = example
    if rng.random() < _UNNAMED:
        goal = goal.model_copy(update={"declaration": "_example"})
    if rng.random() < _ALONE:
        above = Above([], [])
    file = PremiseIndex([("", block) for block in above.blocks], library)
    found = candidates(library, file, History(above.citing), goal)
    hashes = np.concatenate([c.comparison.index.traits["name"][c.lemmas] for c in found])
    labels = np.isin(hashes, list(map(name_hash, cited)))
    rows = np.column_stack([np.concatenate([each.signals for each in found]), labels])
    return rows[labels | (rng.random(len(rows)) < _KEPT_NEGATIVES)].astype(np.float16)


def fit(tables: list[Path], out: Path) -> None:
    import torch

    from benchmarks.fitting import fit_perceptron

    rows = np.concatenate([np.load(path) for path in tables]).astype(np.float32)
    print(f"{len(rows)} candidates, {int(rows[:, -1].sum())} of them cited")
    loss = torch.nn.functional.binary_cross_entropy_with_logits
    network = fit_perceptron(SIGNALS, rows[:, :-1], rows[:, -1:], loss, (48, 24, 1), epochs=8)
    network.layers[-1][-1] += np.log(_KEPT_NEGATIVES)
    out.write_bytes(network.pack())


def measure(found: Iterator[Example]) -> None:
    ranks, millis = list[float](), []
    for library, above, goal, cited in found:
        ranker, started = LemmaRanker(library, above), time.perf_counter()
        offered = list(dict.fromkeys(hit.name for hit in ranker(goal).hits))
        millis.append(1000 * (time.perf_counter() - started))
        ranks += (offered.index(name) if name in offered else np.inf for name in cited)
    recalls = {k: f"{fmean(rank < k for rank in ranks):.1%}" for k in (10, 32, 128, np.inf)}
    print(f"{len(ranks)} lemmas cited by {len(millis)} theorems; recall: {recalls}")
    print(f"median {median(millis):.1f} ms a goal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("collect", "fit", "measure"))
    parser.add_argument("inputs", nargs="+", help="modules, or for `fit`, what `collect` wrote")
    parser.add_argument("--project", type=Path)
    parser.add_argument("--each", type=int, default=10**6, help="the most theorems of one module")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    if arguments.task == "fit":
        return fit(list(map(Path, arguments.inputs)), arguments.out)
    text = "".join(f"import {name}\n" for name in arguments.inputs) + "example : True := sorry"
    with Prover(arguments.project, threads=1) as prover, goal_of(prover.pool, text) as root:
        assert root is not None
        modules = Modules(prover.toolchain(), arguments.project)
        found = examples(root, modules, arguments.inputs, arguments.each)
        if arguments.task == "measure":
            return measure(found)
        rng = np.random.default_rng(0)
        return np.save(arguments.out, np.concatenate([table(one, rng) for one in found]))


if __name__ == "__main__":
    main()
