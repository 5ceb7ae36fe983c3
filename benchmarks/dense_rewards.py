"""PPO with dense and with sparse rewards at equal steps, and its success on held-out families.

Run it again to resume, or with more `--steps` to go on. It writes `curves.svg` and `results.json`.
"""

import argparse
import json
import random
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean

import torch

from assistant.brain.weights import Weights, shipped_weights
from assistant.training.curves import chart
from assistant.training.reinforcement.curriculum import examination
from assistant.training.reinforcement.families import HELD_OUT
from assistant.training.reinforcement.plan import Plan, Reward
from assistant.training.reinforcement.policy import Agent
from assistant.training.reinforcement.ppo import Ppo
from assistant.training.reinforcement.rollouts import Chooser, examine, likeliest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--init", type=Path, default=shipped_weights())
    parser.add_argument("--steps", type=int, default=2048)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--checks", type=int, default=10, help="for each family and level")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    start, rng = Weights.read(arguments.init), random.Random(0)
    choosers: dict[str, Chooser] = {
        "random": lambda arrays, _: rng.randrange(len(arrays["tokens"])),
        "cloned": likeliest(Agent(start)),
    }
    panels: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(dict)
    for seed, reward in product(range(arguments.seeds), Reward):
        (folder := arguments.out / f"{reward}-{seed}").mkdir(parents=True, exist_ok=True)
        training, name = Ppo(folder, Plan(reward, seed), start), f"{reward}, seed {seed}"
        for point in training.run(arguments.steps):
            print(name, point.step, f"{point.training['success']:.0%}", flush=True)
        if (step := training.progress.step) != arguments.steps:
            parser.error(f"{folder} has taken {step} steps already")
        choosers[name] = likeliest(training.agent)
        for figure in ("success", "level", "entropy"):
            panels[figure][name] = [(p.step, p.training[figure]) for p in training.progress.history]
    (arguments.out / "curves.svg").write_text(chart(panels), encoding="utf-8")
    if arguments.checks:
        table = _examined(choosers, arguments.checks)
        results = json.dumps({"held_out": table, "training": panels})
        (arguments.out / "results.json").write_text(results, encoding="utf-8")


def _examined(choosers: dict[str, Chooser], count: int) -> dict[str, dict[str, float]]:
    problems, table = examination(HELD_OUT, count), {}
    print("| policy |", " | ".join(["all", *HELD_OUT]), "|\n" + "|---" * (2 + len(HELD_OUT)) + "|")
    for name, proved in zip(choosers, examine(list(choosers.values()), problems), strict=True):
        pairs = list(zip(problems, proved, strict=True))
        families = {f: fmean(won for p, won in pairs if p.family == f) for f in HELD_OUT}
        table[name] = {"all": fmean(proved)} | families
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in table[name].values()), "|")
    return table


if __name__ == "__main__":
    main()
