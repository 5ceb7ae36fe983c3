"""Whether what PPO learns acts in `prove`: held-out families, searched with each of some models."""

import argparse
from collections import Counter

from assistant import Prover
from assistant.training.reinforcement.curriculum import evaluation_problems
from assistant.training.reinforcement.families import HELD_OUT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="files of weights, or `none`")
    parser.add_argument("--checks", type=int, default=10, help="for each family and level")
    parser.add_argument("--steps", type=int, default=40, help="of search")
    arguments = parser.parse_args()
    problems = evaluation_problems(HELD_OUT, arguments.checks)
    for model in arguments.models:
        with Prover(model=model, steps=arguments.steps, search="puct") as prover:
            proved = Counter(
                problem.family
                for problem in problems
                if prover.prove_text(problem.text).results[0].status == "proved"
            )
        print(f"{model}: {proved.total()} of {len(problems)}", dict(proved), flush=True)


if __name__ == "__main__":
    main()
