"""Beam search over the rows of choices that spell actions, for a whole batch at once."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, UNKNOWN, Need, following, needs_of
from assistant.brain.network import MASKED, Choices, Encoding, Network

MAX_CHOICES = 6
_FLOOR = log(3e-3)  # Nothing less likely is worth Lean's time.
_NEEDS = [needs_of(name) for name in OPERATOR_NAMES]


class Beam(NamedTuple):
    score: float  # the logarithm of its chance
    operator: int
    choices: tuple[int, ...]
    needs: tuple[Need, ...]
    row: int = 0  # of the beam that it extends


def decode(
    network: Network, encoding: Encoding, choices: Choices, allowed: Tensor, width: int
) -> list[list[Beam]]:
    """Each goal's likeliest whole actions. `allowed` is [goals, operators]."""
    device, count = allowed.device, len(allowed)
    scores = network.operator_logits(encoding).masked_fill(~allowed, MASKED).log_softmax(1)
    scores, operators = scores.masked_fill(~allowed, MASKED).topk(min(width, len(_NEEDS)))
    done: list[list[Beam]] = [[] for _ in range(count)]
    beams = [
        [Beam(score, operator, (), _NEEDS[operator]) for score, operator in zip(*pair, strict=True)]
        for pair in zip(scores.tolist(), operators.tolist(), strict=True)
    ]
    memory = encoding.goals.unsqueeze(1)
    for step in range(MAX_CHOICES + 1):
        beams = [_still_open(some, ended, width) for some, ended in zip(beams, done, strict=True)]
        if step == MAX_CHOICES or not (rows := max(map(len, beams))):
            break
        columns = np.array([_columns(some, rows) for some in beams], np.float32)
        table = torch.from_numpy(columns).to(device)
        score, (origin, last, needs) = table[..., 0], table[..., 1:].long().unbind(2)
        previous = rows_of(choices.keys, last) if step else network.operators(last)
        memory = network.advance_once(
            rows_of(memory, origin).flatten(0, 1), previous.flatten(0, 1), needs.flatten()
        ).view(count, rows, -1)
        chances = network.pointer_logits(encoding.goals, memory, needs, choices).log_softmax(2)
        chances[..., UNKNOWN] = MASKED
        best, places = (chances + score.unsqueeze(2)).flatten(1).topk(width)
        beams = [
            _extended(*found, chances.shape[2])
            for found in zip(beams, best.tolist(), places.tolist(), strict=True)
        ]
    return [sorted(ended, reverse=True)[:width] for ended in done]


def rows_of(table: Tensor, rows: Tensor) -> Tensor:
    """[goals, n, width] and [goals, k] to [goals, k, width]."""
    return table.gather(1, rows.unsqueeze(2).expand(-1, -1, table.shape[2]))


def _still_open(beams: list[Beam], done: list[Beam], width: int) -> list[Beam]:
    done += (beam for beam in beams if not beam.needs and beam.score > _FLOOR)
    floor = sorted(done)[-width].score if len(done) >= width else _FLOOR
    return [beam for beam in beams if beam.needs and beam.score > floor]


def _columns(beams: Sequence[Beam], rows: int) -> list[tuple[float, int, int, int]]:
    own = [(b.score, b.row, (b.operator, *b.choices)[-1], int(b.needs[0])) for b in beams]
    return own + [(MASKED, 0, 0, 0)] * (rows - len(beams))


def _extended(beams: list[Beam], scores: list[float], places: list[int], size: int) -> list[Beam]:
    extended = []
    for score, place in zip(scores, places, strict=True):
        row, choice = divmod(place, size)
        if score > _FLOOR and not _repeats(beam := beams[row], choice):
            needs = following(beam.needs, choice)
            extended.append(Beam(score, beam.operator, (*beam.choices, choice), needs, row))
    return extended


def _repeats(beam: Beam, choice: int) -> bool:
    return beam.needs[0] is Need.FACTS and choice >= len(SYMBOLS) and choice in beam.choices
