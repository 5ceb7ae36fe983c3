"""The one training loop. It resumes from its folder's checkpoint, and leaves curves there.

`Trainer.run` repeats any update, such as a rollout of PPO. `Trainer.fit` is `run` for supervised
learning, with a batch a step, a schedule for the learning rate, and validation.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, TypeVar

import torch
from torch import Tensor

from assistant.jobs.chart import chart
from assistant.jobs.folder import Folder
from assistant.jobs.progress import Progress
from assistant.training import checkpoint
from assistant.training.checkpoint import Figures, Point
from assistant.training.layouts import CHECKPOINT, CURVES
from lean_bridge.errors import MathesisError

Batch = TypeVar("Batch")
Losses = dict[str, Tensor]

POINTS = 20  # of a curve
_CHECKPOINT_SECONDS, _CURVES_SECONDS = 60.0, 5.0  # Drawing takes longer than a small step.


@dataclass
class Trainer:
    folder: Folder
    settings: dict[str, Any]  # which a resumed run must keep; `seed` is one
    model: Mapping[str, Tensor]  # its own tensors, by name
    optimiser: Any  # A group with `clipped` false is left out when the gradient is clipped.
    progress: Progress
    loss_weights: Mapping[str, float] = field(default_factory=dict)  # 1 for any that it lacks
    largest_gradient: float = 1.0
    outputs: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)  # more files to save
    shown: Sequence[str] = ()  # the figures to plot and report; by default, every loss

    def __post_init__(self) -> None:
        self.folder.require_writable(CHECKPOINT, CURVES, *self.outputs)
        self.state = checkpoint.restore(self.folder, self.settings, self.model, self.optimiser)

    def run(
        self,
        update: Callable[[], tuple[int, Figures]],
        steps: int,
        points: int,
        validate: Callable[[], Figures] = dict,
    ) -> None:
        """Until `steps` are taken in all. An update says how many it took."""
        state = self.state
        saved = drawn = time.monotonic()
        self.progress.say(f"{self.folder.path.name}: from step {state.step} to {steps}")
        with self.progress.progress_bar("Training", steps) as bar:
            while state.step < steps:
                started = time.monotonic()
                torch.manual_seed(self.settings["seed"] << 32 | state.step)  # as before a kill
                taken, figures = update()
                state.step += taken
                state.unreported.append(figures)
                if is_point := state.step * points // steps > len(state.history):
                    seen, state.unreported = means(state.unreported), []
                    state.history += [Point(step=state.step, training=seen, validation=validate())]
                state.seconds += time.monotonic() - started
                if is_point or time.monotonic() - saved > _CHECKPOINT_SECONDS:
                    self._save()
                    saved = time.monotonic()
                if is_point:
                    self._report(state.history[-1])
                if is_point and time.monotonic() - drawn > _CURVES_SECONDS:
                    self._draw()
                    drawn = time.monotonic()
                bar.move_to(state.step)
        if state.history:  # Even a run that was over writes its files, in case one is gone.
            self._save()
            self._draw()

    def fit(
        self,
        objective: Callable[[Batch], Losses],
        set_training: Callable[[bool], object],
        batches: Iterator[Batch],
        validation: Sequence[Batch],
        steps: int,
        warm_up: float,
        points: int = POINTS,
    ) -> None:
        """`batches` are those after `state.step`. Rates rise for a share `warm_up`, then fall."""
        peaks = [(group, group["lr"]) for group in self.optimiser.param_groups]

        def update() -> tuple[int, Figures]:
            ramp = min((self.state.step + 1) / (warm_up * steps + 1), 1 - self.state.step / steps)
            for group, peak in peaks:
                group["lr"] = peak * ramp
            set_training(True)
            return 1, self.descend(objective(next(batches)))

        def validate() -> Figures:
            torch.manual_seed(self.settings["seed"])
            set_training(False)
            with torch.no_grad():
                return means([_figures(objective(batch)) for batch in validation])

        self.run(update, steps, points, validate)

    def descend(self, losses: Losses) -> Figures:
        """One step of the optimiser."""
        self.optimiser.zero_grad()
        weighted = [self.loss_weights.get(name, 1.0) * loss for name, loss in losses.items()]
        torch.stack(weighted).sum().backward()
        groups = (group for group in self.optimiser.param_groups if group.get("clipped", True))
        clipped = [parameter for group in groups for parameter in group["params"]]
        if not torch.nn.utils.clip_grad_norm_(clipped, self.largest_gradient).isfinite():
            raise MathesisError("training diverged; give a lower --learning-rate and another --out")
        self.optimiser.step()
        return _figures(losses)

    def _save(self) -> None:
        for name, contents in self.outputs.items():
            self.folder.write(name, contents())
        checkpoint.save(self.folder, self.state, self.model, self.optimiser)

    def _draw(self) -> None:
        history = self.state.history
        panels = {
            name if self.shown else f"{name} loss": {
                part: [(point.step, getattr(point, part)[name]) for point in history]
                for part in ("training", "validation")
                if all(getattr(point, part) for point in history)
            }
            for name in self.shown or history[0].training
        }
        self.folder.write(CURVES, chart(panels).encode())

    def _report(self, point: Point) -> None:
        seen = ", ".join(f"{n} {point.training[n]:.3f}" for n in self.shown or point.training)
        held_out = ", ".join(f"{value:.3f}" for value in point.validation.values())
        self.progress.say(f"step {point.step}: {seen}" + (held_out and f"; validation {held_out}"))


def means(rows: Sequence[Figures]) -> Figures:
    return {name: fmean(row[name] for row in rows) for name in rows[0]} if rows else {}


def _figures(losses: Losses) -> Figures:
    return {name: loss.item() for name, loss in losses.items()}
