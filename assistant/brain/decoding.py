"""Beam search over the rows of choices that spell actions, for a whole batch at once."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, UNKNOWN, Need, following, needs_of
from assistant.brain.network import MASKED, Choices, Encoding, Network

MAX_CHOICES = 6
_FLOOR = log(3e-3)  # Nothing less likely is worth Lean's time.
_NEEDS = [needs_of(name) for name in OPERATOR_NAMES]

Floats = NDArray[np.float32]


class Beam(NamedTuple):
    score: float  # the logarithm of its chance
    operator: int
    choices: tuple[int, ...]
    needs: tuple[Need, ...]
    row: int = 0  # of the beam that it extends


def decode(
    network: Network, encoding: Encoding, choices: Choices, allowed: NDArray[np.bool_], width: int
) -> list[list[Beam]]:
    """Each goal's likeliest whole actions. `allowed` is [goals, operators]."""
    put, get = network.backend.put, network.backend.get
    scores = log_softmax(np.where(allowed, get(network.operator_logits(encoding)), MASKED))
    done: list[list[Beam]] = [[] for _ in allowed]
    beams = [
        [Beam(score, operator, (), _NEEDS[operator]) for score, operator in _best(row, width)]
        for row in np.where(allowed, scores, MASKED)
    ]
    memories = encoding.goals[:, None]
    for step in range(MAX_CHOICES + 1):
        beams = [_still_open(some, ended, width) for some, ended in zip(beams, done, strict=True)]
        if step == MAX_CHOICES or not (rows := max(map(len, beams))):
            break
        table = np.array([_columns(some, rows) for some in beams], np.float32)
        origins, last, needs = put(table[..., 1:].astype(np.int64).transpose(2, 0, 1))
        if step:
            memories, previous = network.pick(memories, origins), network.pick(choices.keys, last)
        else:
            previous = network.embedding("operators", last)
        memories = network.advance(memories, previous, needs)
        chances = log_softmax(get(network.pointer_logits(encoding, memories, needs, choices)))
        chances[..., UNKNOWN] = MASKED
        beams = [
            _extended(some, totals, width)
            for some, totals in zip(beams, chances + table[..., :1], strict=True)
        ]
    return [sorted(ended, reverse=True)[:width] for ended in done]


def log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted


def _best(scores: Floats, count: int) -> list[tuple[float, int]]:
    """The highest scores above the floor, with their places."""
    places = np.flatnonzero(scores > _FLOOR)
    places = places[np.argsort(-scores[places], kind="stable")[:count]]
    return list(zip(scores[places].tolist(), places.tolist(), strict=True))


def _still_open(beams: list[Beam], done: list[Beam], width: int) -> list[Beam]:
    done += (beam for beam in beams if not beam.needs and beam.score > _FLOOR)
    floor = sorted(done)[-width].score if len(done) >= width else _FLOOR
    return [beam for beam in beams if beam.needs and beam.score > floor]


def _columns(beams: Sequence[Beam], rows: int) -> list[tuple[float, int, int, int]]:
    own = [(b.score, b.row, (b.operator, *b.choices)[-1], int(b.needs[0])) for b in beams]
    return own + [(MASKED, 0, 0, 0)] * (rows - len(beams))


def _extended(beams: list[Beam], scores: Floats, width: int) -> list[Beam]:
    extended = []
    for score, place in _best(scores.ravel(), width):
        row, choice = divmod(place, scores.shape[1])
        if not _repeats(beam := beams[row], choice):
            needs = following(beam.needs, choice)
            extended.append(Beam(score, beam.operator, (*beam.choices, choice), needs, row))
    return extended


def _repeats(beam: Beam, choice: int) -> bool:
    return beam.needs[0] is Need.FACTS and choice >= len(SYMBOLS) and choice in beam.choices
