"""Samples as arrays, and the shards in which a run keeps them so that it makes them only once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from assistant.actions.action import Lemma
from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS
from assistant.brain.observation import Observation, observe
from assistant.brain.weights import FORMAT_VERSION
from assistant.training.samples import Sample
from lean_bridge.errors import MathesisError
from lean_bridge.files import write_atomically
from lean_bridge.projects.toolchain import Notify

MAX_TOKENS = 12
_TABLES = f"{FORMAT_VERSION} {OPERATOR_NAMES} {[symbol.name for symbol in SYMBOLS]}"


class Answer(NamedTuple):
    """Each is empty where the sample is silent."""

    operator: NDArray[np.int16]  # [1]
    tokens: NDArray[np.int16]  # [tokens, 2]: a need, and the choice for it
    premises: NDArray[np.int16]  # [premises]: choices
    value: NDArray[np.float16]  # [1]


class Example(NamedTuple):
    observation: Observation
    answer: Answer


@dataclass(frozen=True)
class Source:
    """`stamp` changes when the samples do."""

    name: str
    stamp: str
    samples: Callable[[], Iterable[Sample]]


class Shard(NamedTuple):
    path: Path
    size: int

    def read(self) -> list[Example]:
        arrays = load_file(self.path)
        fields = (*Observation._fields, *Answer._fields)
        columns = [np.split(arrays[name], arrays[f"{name}.ends"][:-1]) for name in fields]
        cut = len(Observation._fields)
        rows = zip(*columns, strict=True)
        return [Example(Observation(*row[:cut]), Answer(*row[cut:])) for row in rows]


def example_of(sample: Sample) -> Example:
    observation, menu = observe(sample.shown)
    operator, tokens = menu.spell(sample.action) if sample.action else (None, [])
    used = set(map(Lemma, sample.premises))
    premises = [i for i, o in enumerate(menu.operands) if i >= len(SYMBOLS) and o in used]
    answer = Answer(
        np.array([OPERATOR_NAMES.index(operator)] if operator else [], np.int16),
        np.array(tokens[:MAX_TOKENS], np.int16).reshape(-1, 2),
        np.array(premises, np.int16),
        np.array([] if sample.value is None else [sample.value], np.float16),
    )
    return Example(observation, answer)


@dataclass(frozen=True)
class Shelf:
    """A folder of shards. Calling it makes one, so that workers can."""

    folder: Path

    def find(self, source: Source) -> Shard | None:
        try:
            with safe_open(path := self._path(source), "numpy") as file:
                return Shard(path, int(file.metadata()["size"]))
        except (SafetensorError, OSError):
            return None

    def __call__(self, source: Source, _: Notify = print) -> Shard:
        try:
            examples = list(map(example_of, source.samples()))
        except (OSError, ValueError, LookupError, TypeError, EOFError, MathesisError) as error:
            raise MathesisError(f"cannot read the data of {source.name}: {error}") from error
        write_atomically(path := self._path(source), _serialised(examples), durable=False)
        return Shard(path, len(examples))

    def _path(self, source: Source) -> Path:
        key = hashlib.sha256(f"{source.name} {source.stamp} {_TABLES}".encode()).hexdigest()
        return self.folder / f"{key[:24]}.safetensors"


def _serialised(examples: Sequence[Example]) -> bytes:
    arrays = {}
    rows = ((*example.observation, *example.answer) for example in examples)
    names = (*Observation._fields, *Answer._fields)
    for name, column in zip(names, zip(*rows, strict=True), strict=False):
        arrays[name] = np.concatenate(column)
        arrays[f"{name}.ends"] = np.cumsum(list(map(len, column)))
    return save(arrays, {"size": str(len(examples))})
