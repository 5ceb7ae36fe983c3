"""What the Brain learns from: a goal, and what was right there. A dataset's steps give these."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from assistant.actions.action import Action, lemmas_in
from assistant.actions.operand_json import operands_from_json
from assistant.actions.operators import OPERATORS
from assistant.brain.ranker import BrainInput, PremiseMatch, definition_matches
from assistant.datasets.folder import DatasetFolder, Record
from assistant.datasets.schema import Row
from lean_bridge.hypergraph.graph import Hypergraph
from lean_bridge.protocol import Signature

_CHANCE_PER_ACTION = 0.7  # that search finds one more action of a person's proof
_TEXTS = ("goals_after.list.element.text", "subgoals.list.element.text")
_COLUMNS = ["theorem", "goals_before", *_TEXTS, "premises", "offered", "label"]


@dataclass(frozen=True)
class Sample:
    shown: BrainInput
    action: Action | None = None
    premises: tuple[str, ...] = ()
    value: float | None = None


@dataclass(frozen=True)
class SampleSource:
    """`stamp` changes when the samples do."""

    name: str
    stamp: str
    samples: Callable[[], Iterable[Sample]]


def module_samples(
    folder: DatasetFolder, record: Record, opening: bool = False
) -> Iterator[Sample]:
    """One for each action of each step, or with `opening`, for each step's first."""
    signatures = {
        row["name"]: Signature(**row)._replace(regions=tuple(map(tuple, row["regions"])))
        for row in folder.read("constants", record, list(Signature._fields))
    }

    def brain_input(graph_json: str, offered: list[Row]) -> BrainInput:
        graph = Hypergraph.from_json(graph_json)
        matches = [
            PremiseMatch(signatures.get(name) or Signature(name), use, place, score)
            for name, use, place, score in map(dict.values, offered)
        ]
        return BrainInput(graph, (*matches, *definition_matches(graph, signatures)))

    steps = list(folder.read("steps", record, _COLUMNS))
    for step, length in zip(steps, _proof_lengths(steps), strict=True):
        if (graph := step["goals_before"][0]["graph"]) is None:
            continue
        first, *rest = step["label"] or [None]
        named = tuple(dict.fromkeys(premise["name"] for premise in step["premises"]))
        value = _CHANCE_PER_ACTION ** (length - 1)
        yield Sample(brain_input(graph, step["offered"]), first and _action(first), named, value)
        for done, row in enumerate(() if opening else rest, 1):
            action, value = _action(row), _CHANCE_PER_ACTION ** max(0, length - done - 1)
            used = lemmas_in(action.operands) if action else ()
            yield Sample(brain_input(row["graph"], row["offered"]), action, used, value)


def _action(row: Row) -> Action | None:
    """None for an operator of a later release."""
    operands = operands_from_json(json.loads(row["operands"]))
    return Action(row["operator"], operands) if row["operator"] in OPERATORS else None


def _proof_lengths(steps: list[Row]) -> list[int]:
    """The actions from each step to the end of its goal's proof."""
    takers = {(s["theorem"], s["goals_before"][0]["text"]): at for at, s in enumerate(steps)}

    @cache
    def length(at: int) -> int:
        step = steps[at]
        made = step["goals_after"][
            : max(0, len(step["goals_after"]) - len(step["goals_before"]) + 1)
        ]
        later = {takers.get((step["theorem"], g["text"]), -1) for g in made + step["subgoals"]}
        return len(step["label"] or "1") + sum(length(i) for i in later if i > at)

    return [length(at) for at in reversed(range(len(steps)))][::-1]
