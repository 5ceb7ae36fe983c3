"""Writes a dataset's theorems in the layout of LeanDojo Benchmark 4."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from assistant.datasets.folder import DatasetFolder, Manifest, Record
from assistant.datasets.schema import FORMAT_VERSION, Row
from assistant.datasets.splits import HELD_OUT, TEST, TRAIN, VALIDATION, novel_premise_splits
from lean_bridge.errors import MathesisError
from lean_bridge.files import make_folder, replacing, require_own, write_atomically
from lean_bridge.leandojo.corpus import Corpus, position
from lean_bridge.projects.modules import Module, Modules
from lean_bridge.text.source import Source

LEANDOJO_VERSION = "4.20.0"
_LEAN_URL = "https://github.com/leanprover/lean4"
_FILES = {TRAIN: "train.json", VALIDATION: "val.json", TEST: "test.json"}
_STRATEGIES = ("random", "novel_premises")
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


def require_own_layout(out: Path) -> None:
    """Raises if a file that the layout would replace is not from an earlier export."""
    require_own(out / "metadata.json", lambda data: b'"mathesis_format": ' in data)
    lists = [out / strategy / file for strategy in _STRATEGIES for file in _FILES.values()]
    openings = dict.fromkeys([*lists, out / "held_out.json"], (b"[]\n", b'[{"url": '))
    for path, opening in [*openings.items(), (out / "corpus.jsonl", (b'{"path": ',))]:
        if path.is_file():
            with path.open("rb") as stream:  # It may have gigabytes.
                start = stream.read(16)
            if start and not start.startswith(opening):
                raise MathesisError(f"{path} is not from an export; move it or give another --out")


def withdraw_splits(out: Path) -> None:
    """They may have theorems that are now held out, and the job may die before it replaces them."""
    for strategy in _STRATEGIES:
        for file in _FILES.values():
            (out / strategy / file).unlink(missing_ok=True)


class Benchmark:
    def __init__(self, folder: DatasetFolder, manifest: Manifest, modules: Modules) -> None:
        self._folder, self._manifest, self._modules = folder, manifest, modules
        self._corpus = Corpus(modules)
        self._repository = {"url": _LEAN_URL, "commit": modules.toolchain.githash}
        if manifest.project is not None:
            url, commit = manifest.project["url"], manifest.project["commit"]
            self._repository = {"url": url or str(modules.project), "commit": commit or ""}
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
                for strategy in _STRATEGIES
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
        metadata = {
            "dataset_name": "Mathesis export in the layout of LeanDojo Benchmark 4",
            "creation_time": str(datetime.now()),
            "from_repo": self._repository,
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
                if not (out / "licenses" / name).exists():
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
            **self._repository,
            "file_path": self._corpus.path(module),
            "full_name": row["name"],
            "start": position(source, _keyword(source, row)),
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


def _key(theorem: Row) -> str:
    return f"{theorem['file_path']} {theorem['full_name']}"


def _span(source: Source, row: Row) -> tuple[int, int]:
    start = source.index_of(row["line"], row["column"])
    return start, source.index_of(row["end_line"], row["end_column"])


def _keyword(source: Source, row: Row) -> int:
    """LeanDojo starts a `theorem` at that word, and a `lemma` at its docstring or attributes."""
    start, stop = _span(source, row)
    name = re.escape(row["name"].rpartition(".")[2])
    found = re.compile(rf"\btheorem\s+\S*{name}").search(source.text, start, stop)
    return found.start() if found else start


def _state(goals: list[Row]) -> str:
    return "\n\n".join(goal["text"] for goal in goals) or "no goals"
