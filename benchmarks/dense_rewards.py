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
from assistant.cli import terminal
from assistant.jobs.chart import chart
from assistant.training.layouts import PPO
from assistant.training.reinforcement.curriculum import evaluation_problems
from assistant.training.reinforcement.families import HELD_OUT
from assistant.training.reinforcement.policy import Agent
from assistant.training.reinforcement.ppo import Ppo
from assistant.training.reinforcement.rollouts import Chooser, evaluate, likeliest
from assistant.training.reinforcement.settings import PpoSettings, Reward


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
        name = f"{reward}, seed {seed}"
        with PPO.open(arguments.out / f"{reward}-{seed}") as folder:
            training = Ppo(folder, PpoSettings(reward, seed), start, terminal)
            training.run(arguments.steps)
        if (step := training.trainer.state.step) != arguments.steps:
            parser.error(f"{folder.path} has taken {step} steps already")
        choosers[name] = likeliest(training.agent)
        for figure in ("success", "level", "entropy"):
            panels[figure][name] = [
                (p.step, p.training[figure]) for p in training.trainer.state.history
            ]
    (arguments.out / "curves.svg").write_text(chart(panels), encoding="utf-8")
    if arguments.checks:
        table = _evaluated(choosers, arguments.checks)
        results = json.dumps({"held_out": table, "training": panels})
        (arguments.out / "results.json").write_text(results, encoding="utf-8")


def _evaluated(choosers: dict[str, Chooser], count: int) -> dict[str, dict[str, float]]:
    problems, table = evaluation_problems(HELD_OUT, count), {}
    print("| policy |", " | ".join(["all", *HELD_OUT]), "|\n" + "|---" * (2 + len(HELD_OUT)) + "|")
    for name, proved in zip(choosers, evaluate(list(choosers.values()), problems), strict=True):
        pairs = list(zip(problems, proved, strict=True))
        families = {f: fmean(won for p, won in pairs if p.family == f) for f in HELD_OUT}
        table[name] = {"all": fmean(proved)} | families
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in table[name].values()), "|")
    return table


if __name__ == "__main__":
    main()
