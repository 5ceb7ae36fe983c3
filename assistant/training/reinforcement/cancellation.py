"""The Q-learning experiment: the cancellation law from the group axioms."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from textwrap import dedent, indent
from typing import NamedTuple

from assistant.jobs.chart import chart, is_chart
from assistant.jobs.folder import Folder, Layout, starts_with
from assistant.jobs.progress import SILENT, Progress
from assistant.training.reinforcement.environment import ProofEnv, Rewards
from assistant.training.reinforcement.families import Problem
from assistant.training.reinforcement.games import Tactics
from assistant.training.reinforcement.q_learning import EpisodeStats, QLearner

FORMAT_VERSION = 1
MAX_ATTEMPTS = 100
_CHART, _EPISODES, _PROOF = "attempts.svg", "episodes.json", "Cancellation.lean"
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


class AgentKind(NamedTuple):
    """Without `random_ties` it takes the first of its best actions, and undo is first."""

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
    AgentKind(*rules, by_history)
    for rules in ((0, False), (1000, False), (0, True))
    for by_history in (True, False)
]

Results = Mapping[AgentKind, list[list[EpisodeStats]]]  # for each agent, its episodes


def _is_learnt_proof(file: Path) -> bool:
    """Whether it is, unedited, one of the proofs in the episodes beside it."""
    proof = dedent(file.read_text("utf-8", "replace").removeprefix(_STATEMENT)).removesuffix("\n")
    entry, episodes = f'"proof": {json.dumps(proof, ensure_ascii=False)}', file.with_name(_EPISODES)
    return episodes.is_file() and entry.encode() in episodes.read_bytes()


_IS_EPISODES = starts_with(rb'\{"version": 1, "kinds": ')
_LAYOUT = Layout(
    "q-table", ".q-table", {_CHART: is_chart, _EPISODES: _IS_EPISODES, _PROOF: _is_learnt_proof}
)


def experiment(out: Path, episodes: int, seeds: range, progress: Progress = SILENT) -> Results:
    with _LAYOUT.open(out) as folder, progress.progress_bar("Learning", len(KINDS)) as bar:
        folder.require_writable(*_LAYOUT.files)
        results = {}
        for done, kind in enumerate(KINDS, 1):
            results[kind] = _train(kind, episodes, seeds)
            bar.move_to(done)
        _write(folder, results)
    return results


def _train(kind: AgentKind, episodes: int, seeds: range) -> list[list[EpisodeStats]]:
    rewards = Rewards(1.0, energy=0.0, step_cost=0.0, error_cost=10.0, undo_cost=kind.undo_cost)
    with contextlib.closing(ProofEnv(GAME, rewards, undo=True)) as env:
        agents = (QLearner(env, kind.by_history, kind.random_ties, seed) for seed in seeds)
        return [[agent.episode() for _ in range(episodes)] for agent in agents]


def _write(folder: Folder, results: Results) -> None:
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for kind, agents in results.items():
        means = (fmean(stats.attempts for stats in same) for same in zip(*agents, strict=True))
        panels.setdefault(f"Attempts: {kind.rules}", {})[kind.states] = list(enumerate(means, 1))
    folder.write(_CHART, chart(panels, "episode").encode())
    rows = [
        kind._asdict() | {"agents": [[stats._asdict() for stats in agent] for agent in agents]}
        for kind, agents in results.items()
    ]
    text = json.dumps({"version": FORMAT_VERSION, "kinds": rows}, ensure_ascii=False)
    folder.write(_EPISODES, text.encode())
    episodes = (stats for agents in results.values() for agent in agents for stats in agent)
    if proof := min((stats.proof for stats in episodes if stats.proof), key=len, default=None):
        folder.write(_PROOF, f"{_STATEMENT}{indent(proof, '  ')}\n".encode())


def summary(results: Results) -> str:
    lines = [
        "| rewards | states | attempts: first | last | in all | errors | undos | proved | rows |",
        "|---" * 9 + "|",
    ]
    for kind, agents in results.items():
        episodes = [stats for agent in agents for stats in agent]
        attempts = sum(stats.attempts for stats in episodes)
        cells = (
            kind.rules,
            kind.states,
            *(f"{fmean(agent[at].attempts for agent in agents):.1f}" for at in (0, -1)),
            f"{attempts / len(agents):.0f}",
            f"{sum(stats.errors for stats in episodes) / len(agents):.0f}",
            f"{sum(stats.undos for stats in episodes) / attempts:.0%}",
            f"{fmean(stats.proof is not None for stats in episodes):.0%}",
            f"{fmean(agent[-1].rows for agent in agents):.1f}",
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
