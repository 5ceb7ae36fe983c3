"""Trains the Brain's model of outcomes on searches for a project's theorems, or for exercises."""

import argparse
from pathlib import Path

import numpy as np

from assistant import Prover, Status
from assistant.perceptron import Floats
from assistant.search.settings import Tree
from assistant.sources.context import Context
from assistant.sources.cues import CUES
from assistant.sources.outcomes import PROVES, SECONDS
from assistant.training.exercises import exercises
from assistant.training.theorems import sample_theorems, search_theorems
from lean_bridge.projects.modules import Modules
from lean_bridge.text.source import Source

_FAIR_TRIAL_SECONDS = 0.25  # Goals that have had less work than this count for less as failures.


def lessons(tree: Tree, context: Context) -> list[Floats]:
    """A row is the cues, whether the action proved its goal, its seconds, and the row's weight."""
    judged = context.outcomes.judged if context.outcomes else {}
    edges = {(n.state, action): edge for n in tree.nodes() for action, edge in n.tried.items()}
    rows = []
    for key in judged.keys() & context.world.seconds.keys():
        edge = edges.get(key)
        is_proof = edge is not None and not edge.open_children
        weight = min(1.0, 0.1 + edge.effort / _FAIR_TRIAL_SECONDS) if edge and edge.is_live else 1.0
        rows.append(np.append(judged[key], (is_proof, context.world.seconds[key], weight)))
    return rows


def collect(arguments: argparse.Namespace) -> None:
    """One file for each module, so that it resumes."""
    rows: list[Floats] = []

    def save(name: str) -> None:
        np.save(arguments.out / name, np.array(rows, np.float16).reshape(-1, len(CUES) + 3))
        rows.clear()

    arguments.out.mkdir(exist_ok=True)
    with Prover(arguments.project, search="puct", timeout=arguments.timeout, threads=1) as plain:
        prover = plain.with_settings(observe=lambda *seen: rows.extend(lessons(*seen)))
        modules = Modules(prover.toolchain(), arguments.project)
        if arguments.imports:
            imports = arguments.imports.read_text(encoding="utf-8")
            problems = exercises(arguments.each, "outcomes", "Mathlib" in imports)
            prover.report(Source("\n".join([imports, *problems]), "Exercises.lean"))
            save("exercises.npy")
        for name in arguments.inputs:
            if not (arguments.out / f"{name}.npy").exists():
                for group in sample_theorems(modules, [name], arguments.each, "outcomes"):
                    results = [
                        result.status for _, result in search_theorems(prover, modules, group)
                    ]
                    print(f"{name}: {results.count(Status.PROVED)} of {len(results)}", flush=True)
                save(f"{name}.npy")


def fit(rows: Floats, out: Path) -> None:
    import torch

    from benchmarks.fitting import fit_perceptron

    def loss(found: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        is_proof, seconds, weight = wanted.T
        chance = torch.nn.functional.binary_cross_entropy_with_logits(
            found[:, PROVES], is_proof, weight
        )
        # This is least at the logarithm of the mean, where a squared error would favour the median.
        cost = seconds * torch.exp(-found[:, SECONDS].clamp(-7)) + found[:, SECONDS]
        return chance + 0.02 * cost.mean()

    print(f"{len(rows)} trials, {int(rows[:, -3].sum())} of them in proofs")
    network = fit_perceptron(CUES, rows[:, :-3], rows[:, -3:], loss, (16, 2), epochs=20, decay=0.5)
    out.write_bytes(network.pack())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("collect", "fit"))
    parser.add_argument("inputs", nargs="*", help="modules, or for `fit`, what `collect` wrote")
    parser.add_argument("--project", type=Path)
    parser.add_argument("--imports", type=Path, help="also search exercises, with these imports")
    parser.add_argument("--each", type=int, default=30, help="the most theorems of one module")
    parser.add_argument("--timeout", type=float, default=3.0)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_intermixed_args()
    if arguments.task == "collect":
        collect(arguments)
    else:
        tables = [np.load(path) for path in arguments.inputs]
        fit(np.concatenate(tables).astype(np.float32), arguments.out)


if __name__ == "__main__":
    main()
