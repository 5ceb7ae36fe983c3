"""The Q-learning experiment: the cancellation law from the group axioms."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from textwrap import indent
from typing import NamedTuple

from assistant.training.curves import chart
from assistant.training.reinforcement.environment import ProofEnv, Rewards
from assistant.training.reinforcement.families import Problem
from assistant.training.reinforcement.games import Tactics
from assistant.training.reinforcement.q_learning import QLearner, Tally
from lean_bridge.files import write_atomically

FORMAT_VERSION = 1
MAX_ATTEMPTS = 100
_STATEMENT = """\
theorem cancellation {G : Type} [Mul G] [One G] [Inv G]
    (assoc : ∀ x y z : G, x * (y * z) = x * y * z)
    (inverse : ∀ x : G, x⁻¹ * x = 1) (identity : ∀ x : G, 1 * x = x)
    (a b c : G) (h : a * b = a * c) : b = c := by
"""
GAME = Tactics(
    [Problem(f"{_STATEMENT}  sorry\n", MAX_ATTEMPTS)],
    [
        "replace h := congrArg (a⁻¹ * ·) (show a * _ = _ from h)",
        *(f"rewrite [{axiom}] at h" for axiom in ("assoc", "inverse", "identity")),
    ],
)


class Kind(NamedTuple):
    """Of agent. Without `random_ties` it takes the first of its best actions, and undo is first."""

    undo_cost: int
    random_ties: bool
    by_history: bool

    @property
    def rules(self) -> str:
        undo = f"undo costs {self.undo_cost}" if self.undo_cost else "free undo"
        return undo + " and random ties" * self.random_ties

    @property
    def states(self) -> str:
        return "history" if self.by_history else "graph key"


KINDS = [
    Kind(*rules, by_history)
    for rules in ((0, False), (1000, False), (0, True))
    for by_history in (True, False)
]

Results = Mapping[Kind, list[list[Tally]]]  # for each agent, its episodes


def train(kind: Kind, episodes: int, seeds: Iterable[int]) -> list[list[Tally]]:
    rewards = Rewards(1.0, energy=0.0, step_cost=0.0, error_cost=10.0, undo_cost=kind.undo_cost)
    with contextlib.closing(ProofEnv(GAME, rewards, undo=True)) as env:
        agents = (QLearner(env, kind.by_history, kind.random_ties, seed) for seed in seeds)
        return [[agent.episode() for _ in range(episodes)] for agent in agents]


def write_results(folder: Path, results: Results) -> None:
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for kind, agents in results.items():
        means = (fmean(tally.attempts for tally in same) for same in zip(*agents, strict=True))
        panels.setdefault(f"Attempts: {kind.rules}", {})[kind.states] = list(enumerate(means, 1))
    write_atomically(folder / "attempts.svg", chart(panels, "episode").encode())
    rows = [
        kind._asdict() | {"agents": [[tally._asdict() for tally in agent] for agent in agents]}
        for kind, agents in results.items()
    ]
    text = json.dumps({"version": FORMAT_VERSION, "kinds": rows}, ensure_ascii=False)
    write_atomically(folder / "episodes.json", text.encode())
    tallies = (tally for agents in results.values() for agent in agents for tally in agent)
    if proof := min((tally.proof for tally in tallies if tally.proof), key=len, default=None):
        write_atomically(
            folder / "Cancellation.lean", f"{_STATEMENT}{indent(proof, '  ')}\n".encode()
        )


def summary(results: Results) -> str:
    lines = [
        "| rewards | states | attempts: first | last | in all | errors | undos | proved | rows |",
        "|---" * 9 + "|",
    ]
    for kind, agents in results.items():
        tallies = [tally for agent in agents for tally in agent]
        attempts = sum(tally.attempts for tally in tallies)
        cells = (
            kind.rules,
            kind.states,
            *(f"{fmean(agent[at].attempts for agent in agents):.1f}" for at in (0, -1)),
            f"{attempts / len(agents):.0f}",
            f"{sum(tally.errors for tally in tallies) / len(agents):.0f}",
            f"{sum(tally.undos for tally in tallies) / attempts:.0%}",
            f"{fmean(tally.proof is not None for tally in tallies):.0%}",
            f"{fmean(agent[-1].rows for agent in agents):.1f}",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
