"""Samples as arrays, and the shards in which a run keeps them so that it makes them only once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from assistant.actions.action import Lemma
from assistant.brain.grammar import MAX_TOKENS, OPERATOR_NAMES, SYMBOL_NAMES, SYMBOLS
from assistant.brain.lemmas import with_every_trait
from assistant.brain.observation import Observation, observe
from assistant.jobs.folder import Folder
from assistant.jobs.processes import Lost
from assistant.jobs.progress import Progress
from assistant.jobs.workers import Workers
from assistant.tensor_files import FORMAT_VERSION
from assistant.training.samples import Sample, SampleSource
from lean_bridge.errors import MathesisError

_SOURCES_WORTH_A_PROCESS = 8


class Labels(NamedTuple):
    """Each is empty where the sample does not say."""

    operator: NDArray[np.int16]  # [1]
    tokens: NDArray[np.int16]  # [tokens, 2]: a need, and the choice for it
    premises: NDArray[np.int16]  # [premises]: choices
    value: NDArray[np.float16]  # [1]


class Example(NamedTuple):
    observation: Observation
    labels: Labels


_COLUMNS = (*Observation._fields, *Labels._fields)


def example_of(sample: Sample, operators: Sequence[str] = OPERATOR_NAMES) -> Example:
    observation, table = observe(sample.shown)
    operator, tokens = table.spell(sample.action) if sample.action else ("", [])
    numbers = [operators.index(operator)] if operator in operators else []
    used = set(map(Lemma, sample.premises))
    premises = [i for i, o in enumerate(table.operands) if i >= len(SYMBOLS) and o in used]
    labels = Labels(
        np.array(numbers, np.int16),
        np.array(tokens[:MAX_TOKENS] if numbers else [], np.int16).reshape(-1, 2),
        np.array(premises, np.int16),
        np.array([] if sample.value is None else [sample.value], np.float16),
    )
    return Example(observation, labels)


class Shard(NamedTuple):
    path: Path
    size: int

    def read(self) -> list[Example]:
        arrays, cut = load_file(self.path), len(Observation._fields)
        arrays["traits"] = with_every_trait(arrays["traits"])
        columns = [np.split(arrays[name], arrays[f"{name}.ends"][:-1]) for name in _COLUMNS]
        rows = zip(*columns, strict=True)
        return [Example(Observation(*row[:cut]), Labels(*row[cut:])) for row in rows]


@dataclass(frozen=True)
class ShardCache:
    folder: Folder
    operators: tuple[str, ...] = OPERATOR_NAMES

    def shards(
        self, sources: Sequence[SampleSource], workers: int, progress: Progress
    ) -> list[Shard]:
        """One for each source that has a sample."""
        missing = [source for source in dict.fromkeys(sources) if self._find(source) is None]
        if len(missing) > _SOURCES_WORTH_A_PROCESS:
            with Workers(workers).map(self.make, missing, "Reading", progress) as ended:
                for source, made in ended:
                    if isinstance(made, Lost):
                        raise MathesisError(f"cannot read the data of {source.name}: {made.cause}")
        shards = (self._find(source) or self.make(source) for source in sources)
        return [shard for shard in shards if shard.size]

    def make(self, source: SampleSource, _notify: object = None) -> Shard:
        try:
            examples = [example_of(sample, self.operators) for sample in source.samples()]
        except (OSError, ValueError, LookupError, TypeError, EOFError, MathesisError) as error:
            raise MathesisError(f"cannot read the data of {source.name}: {error}") from error
        arrays, rows = {}, ((*example.observation, *example.labels) for example in examples)
        for name, column in zip(_COLUMNS, zip(*rows, strict=True), strict=False):
            arrays[name] = np.concatenate(column)
            arrays[f"{name}.ends"] = np.cumsum(list(map(len, column)))
        data = save(arrays, {"size": str(len(examples))})
        return Shard(self.folder.write(self._name(source), data), len(examples))

    def _find(self, source: SampleSource) -> Shard | None:
        try:
            with safe_open(path := self.folder.path / self._name(source), "numpy") as file:
                return Shard(path, int(file.metadata()["size"]))
        except (SafetensorError, OSError):
            return None

    def _name(self, source: SampleSource) -> str:
        tables = f"{FORMAT_VERSION} {self.operators} {list(SYMBOL_NAMES)}"
        key = hashlib.sha256(f"{source.name} {source.stamp} {tables}".encode()).hexdigest()
        return f"{key[:24]}.safetensors"
