"""`mathesis train ppo` and `mathesis train q-table`."""

from pathlib import Path
from typing import Annotated

import typer

from assistant.brain.weights import Weights, shipped_weights
from assistant.cli.terminal import progress_bar, say
from assistant.extras import require_extra
from assistant.training.folder import claimed
from assistant.training.reinforcement.plan import Plan, Reward

_Out = Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")]
_USUAL = Plan()


def ppo(
    out: _Out,
    init: Annotated[
        str, typer.Option(metavar="FILE|shipped", help="The cloned weights.")
    ] = "shipped",
    steps: Annotated[int, typer.Option(metavar="N", min=1, help="Moves in Lean, in all.")] = 4096,
    reward: Annotated[
        Reward, typer.Option(help="With the fall in energy, or for proofs alone.")
    ] = _USUAL.reward,
    rollout: Annotated[
        int, typer.Option(metavar="N", min=8, max=4096, help="Steps between updates.")
    ] = _USUAL.rollout,
    learning_rate: Annotated[float, typer.Option(metavar="X")] = _USUAL.learning_rate,
    entropy: Annotated[
        float, typer.Option(metavar="X", help="The weight of the entropy bonus.")
    ] = _USUAL.entropy,
    pull: Annotated[
        float, typer.Option(metavar="X", help="The weight of the pull towards the cloned policy.")
    ] = _USUAL.pull,
    checks: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="Held-out problems of each kind.")
    ] = 5,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1)] = _USUAL.seed,
    workers: Annotated[
        int, typer.Option(metavar="N", min=1, max=64, help="Lean workers that play.")
    ] = 2,
) -> None:
    """Learn from the SRK's energy which facts to derive. Run it again to resume."""
    require_extra("gym", "this")
    plan = Plan(reward, seed, workers, rollout, learning_rate, entropy, pull)
    start = Weights.read(shipped_weights() if init == "shipped" else Path(init))
    with claimed(out, ".ppo"):
        import torch

        from assistant.training.fitting import WEIGHTS
        from assistant.training.reinforcement.ppo import Ppo

        torch.set_num_threads(1)  # Lean needs the other cores.
        training = Ppo(out, plan, start)
        say(f"{plan.reward} rewards, from step {training.progress.step} to {steps}")
        with progress_bar("Training", steps) as bar:
            for point in training.run(steps):
                bar.move_to(point.step)
                level, success = point.training["level"], point.training["success"]
                say(f"step {point.step}: level {level:.0f}, {success:.0%} proved")
        if checks:
            before, after = training.held_out_success(checks)
            say(f"held-out families: {after:.0%} proved, and {before:.0%} by the cloned weights")
        print(out.absolute() / WEIGHTS)


def q_table(
    out: _Out,
    episodes: Annotated[int, typer.Option(metavar="N", min=1, max=10_000)] = 30,
    agents: Annotated[
        int, typer.Option(metavar="N", min=1, max=1000, help="Of each kind; figures are means.")
    ] = 10,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1)] = 0,
) -> None:
    """Learn the cancellation law of groups by Q-learning, and plot the attempts."""
    require_extra("gym", "this")
    from assistant.training.reinforcement.cancellation import KINDS, summary, train, write_results

    with claimed(out, ".q-table"), progress_bar("Learning", len(KINDS)) as bar:
        results = {}
        for done, kind in enumerate(KINDS, 1):
            results[kind] = train(kind, episodes, range(seed, seed + agents))
            bar.move_to(done)
        write_results(out, results)
    print(summary(results))
