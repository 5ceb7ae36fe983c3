"""Writes a dataset's theorems in the layout of LeanDojo Benchmark 4."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from assistant.datasets.folder import DatasetFolder, Manifest, Record
from assistant.datasets.schema import FORMAT_VERSION, Row
from assistant.datasets.splits import HELD_OUT, TEST, TRAIN, VALIDATION, novel_premise_splits
from lean_bridge.files import make_folder, replacing, write_atomically
from lean_bridge.leandojo.corpus import Corpus
from lean_bridge.modules import Module, Modules
from lean_bridge.repository import Checkout, checkout_of
from lean_bridge.source import Source

LEANDOJO_VERSION = "4.20.0"
_LEAN_URL = "https://github.com/leanprover/lean4"
_FILES = {TRAIN: "train.json", VALIDATION: "val.json", TEST: "test.json"}
_PLACE = ["line", "column", "end_line", "end_column"]
_STEP_COLUMNS = ["theorem", "kind", *_PLACE, "premises"]
_STEP_COLUMNS += [f"{goals}.list.element.text" for goals in ("goals_before", "goals_after")]


class _JsonList:
    """A list that is written as it grows."""

    def __init__(self, stack: ExitStack, path: Path) -> None:
        make_folder(path.parent)
        self._stream: BinaryIO = stack.enter_context(replacing(path))
        self._stream.write(b"[")
        self._separator = b""
        stack.callback(self._stream.write, b"]\n")

    def append(self, row: Row) -> None:
        self._stream.write(self._separator + json.dumps(row).encode())
        self._separator = b",\n"


class Benchmark:
    def __init__(self, folder: DatasetFolder, manifest: Manifest, modules: Modules) -> None:
        self._folder, self._manifest, self._modules = folder, manifest, modules
        self._corpus = Corpus(modules)
        self._records = [
            (record, module)
            for name, record in folder.records().items()
            if name not in manifest.failed and (module := modules.find(name))
        ]

    def write(self, out: Path) -> None:
        novel = self._novel_splits()
        with ExitStack() as stack:
            lists = {
                (strategy, split): _JsonList(stack, out / strategy / file)
                for strategy in ("random", "novel_premises")
                for split, file in _FILES.items()
            }
            held_out = _JsonList(stack, out / "held_out.json")
            for split, theorem in self._theorems():
                if split == HELD_OUT:
                    held_out.append(theorem)
                else:
                    lists["random", split].append(theorem)
                    lists["novel_premises", novel.get(_key(theorem), TRAIN)].append(theorem)
        self._write_corpus(out)
        project = self._manifest.project or self._lean_checkout()._asdict()
        metadata = {
            "dataset_name": "Mathesis export in the layout of LeanDojo Benchmark 4",
            "creation_time": str(datetime.now()),
            "from_repo": {"url": project["url"], "commit": project["commit"]},
            "leandojo_version": LEANDOJO_VERSION,
            "mathesis_format": FORMAT_VERSION,
        }
        write_atomically(out / "metadata.json", json.dumps(metadata).encode())

    def _write_corpus(self, out: Path) -> None:
        roots = set()
        with replacing(out / "corpus.jsonl") as corpus:
            for name in self._modules.closure(module.name for _, module in self._records):
                if module := self._modules.find(name):
                    corpus.write(json.dumps(self._corpus.row(module)).encode() + b"\n")
                    roots.add(
                        self._modules.toolchain.prefix if module.is_leans_own else module.root
                    )
        make_folder(out / "licenses")
        for root in roots:
            if (licence := root / "LICENSE").is_file():
                name = "lean4" if root == self._modules.toolchain.prefix else root.name
                write_atomically(out / "licenses" / name, licence.read_bytes())

    def _novel_splits(self) -> dict[str, str]:
        users, count = defaultdict[str, set[str]](set), 0
        for split, theorem in self._theorems():
            if split != HELD_OUT:
                count += 1
                for tactic in theorem["traced_tactics"]:
                    for premise in tactic["annotated_tactic"][1]:
                        users[premise["full_name"]].add(_key(theorem))
        return novel_premise_splits(users, count)

    def _theorems(self) -> Iterator[tuple[str, Row]]:
        """Each with its split by theorem."""
        for record, module in self._records:
            source, steps = Source.read(module.source), self._steps_by_theorem(record)
            columns = ["name", "kind", "written", "theorem_split", *_PLACE]
            for row in self._folder.read("declarations", record, columns):
                if row["kind"] == "theorem" and row["written"]:
                    theorem = self._theorem(module, source, row, steps[row["name"]])
                    yield row["theorem_split"], theorem

    def _steps_by_theorem(self, record: Record) -> dict[str, list[Row]]:
        steps = defaultdict(list)
        for step in self._folder.read("steps", record, _STEP_COLUMNS):
            if step["kind"] != "term":
                steps[step["theorem"]].append(step)
        return steps

    def _theorem(self, module: Module, source: Source, row: Row, steps: list[Row]) -> Row:
        checkout = self._lean_checkout() if module.is_leans_own else checkout_of(module.root)
        premises = {_span(source, p): p for step in steps for p in step["premises"]}
        tactics = [
            {
                "tactic": source.text[slice(*_span(source, step))],
                "annotated_tactic": self._annotated(source, _span(source, step), premises),
                "state_before": _state(step["goals_before"]),
                "state_after": _state(step["goals_after"]),
            }
            for step in steps
        ]
        return {
            "url": checkout.url or str(module.root),
            "commit": checkout.commit or "",
            "file_path": self._corpus.path(module),
            "full_name": row["name"],
            "start": [row["line"], row["column"] + 1],
            "end": [row["end_line"], row["end_column"] + 1],
            "traced_tactics": tactics,
        }

    def _annotated(
        self, source: Source, span: tuple[int, int], premises: dict[tuple[int, int], Row]
    ) -> tuple[str, list[Row]]:
        pieces, provenances, copied = [], [], span[0]
        for (start, stop), premise in sorted(premises.items()):
            if start < copied or stop > span[1]:
                continue
            if provenance := self._corpus.provenance(premise["name"], premise["module"]):
                pieces += [source.text[copied:start], f"<a>{source.text[start:stop]}</a>"]
                provenances.append(provenance)
                copied = stop
        return "".join([*pieces, source.text[copied : span[1]]]), provenances

    def _lean_checkout(self) -> Checkout:
        return Checkout(_LEAN_URL, self._modules.toolchain.githash)


def _key(theorem: Row) -> str:
    return f"{theorem['file_path']} {theorem['full_name']}"


def _span(source: Source, row: Row) -> tuple[int, int]:
    start = source.index_of(row["line"], row["column"])
    return start, source.index_of(row["end_line"], row["end_column"])


def _state(goals: list[Row]) -> str:
    return "\n\n".join(goal["text"] for goal in goals) or "no goals"
