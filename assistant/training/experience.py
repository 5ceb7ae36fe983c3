"""Samples from a finished search, and the files that keep them."""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from assistant.actions.action import Action, lemmas_in
from assistant.actions.operand_json import operand_json, operands_from_json
from assistant.actions.operators import OPERATORS
from assistant.brain.ranker import BrainInput
from assistant.search.settings import Tree
from assistant.sources.context import Context
from assistant.training.samples import Sample, SampleSource
from lean_bridge.errors import MathesisError
from lean_bridge.files import require_own, write_atomically

EXPERIENCE = "experience"
FORMAT_VERSION = 1
_FAILED_AFTER_SECONDS = 0.1  # Less work than this says nothing of a goal.
_FAILURES_PER_SEARCH = 6


class _Entry(BaseModel):
    """These fields, and those of `_File`, are the format's keys."""

    scene: BrainInput
    operator: str | None
    operands: list[Any]
    value: float | None


class _Version(BaseModel):
    version: int = FORMAT_VERSION


class _File(_Version):
    searches: int
    proofs: int
    lessons: list[_Entry]


def search_samples(tree: Tree, context: Context) -> list[Sample]:
    """Each proved goal teaches its step, and those that took most work in vain teach the value.

    A value is learnt from the graph alone, since search asks for it before any energy is known.
    """
    nodes, samples = [node for node in tree.nodes() if node.state.graph], []
    for node in nodes:
        if node.proof:
            shown = replace(context.brain_input(node.state), operators=None)
            samples.append(Sample(shown, node.proof.action))
            samples.append(Sample(BrainInput(shown.graph), value=1.0))
    failed = [n for n in nodes if not n.proof and (n.dead or n.effort > _FAILED_AFTER_SECONDS)]
    failed.sort(key=lambda node: -node.effort)
    graphs = (node.state.graphs[0] for node in failed[:_FAILURES_PER_SEARCH])
    return samples + [Sample(BrainInput(graph), value=0.0) for graph in graphs]


def write_experience(path: Path, samples: Iterable[Sample], searches: int, proofs: int) -> None:
    entries = [
        _Entry.model_construct(
            scene=sample.shown,
            operator=sample.action.name if sample.action else None,
            operands=operand_json(sample.action.operands if sample.action else (), str),
            value=sample.value,
        )
        for sample in samples
    ]
    text = _File(searches=searches, proofs=proofs, lessons=entries).model_dump_json(by_alias=True)
    require_own(path, is_experience)
    write_atomically(path, gzip.compress(text.encode(), 3, mtime=0))


def is_experience(data: bytes) -> bool:
    try:
        return {"version", "searches", "lessons"} <= set(json.loads(gzip.decompress(data)))
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return False


def experience_sources(run: Path) -> list[SampleSource]:
    return [
        SampleSource(path.name, hashlib.sha256(path.read_bytes()).hexdigest(), partial(_read, path))
        for path in sorted((run / EXPERIENCE).glob("*.json.gz"))
    ]


def _read(path: Path) -> Iterator[Sample]:
    text = gzip.decompress(path.read_bytes())
    if _Version.model_validate_json(text).version != FORMAT_VERSION:
        raise MathesisError("it is in a format that this release does not know")
    for entry in _File.model_validate_json(text).lessons:
        operands = operands_from_json(entry.operands)
        action = Action(entry.operator, operands) if entry.operator in OPERATORS else None
        yield Sample(entry.scene, action, lemmas_in(operands), entry.value)
