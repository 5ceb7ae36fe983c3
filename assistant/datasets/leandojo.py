"""Writes a dataset's theorems in the layout of LeanDojo Benchmark 4."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from itertools import chain, repeat
from pathlib import Path

from assistant.datasets.folder import MANIFEST, DatasetFolder, Manifest, is_manifest
from assistant.datasets.schema import FORMAT_VERSION, PLACE, Row
from assistant.datasets.splits import HELD_OUT, TEST, TRAIN, VALIDATION, novel_premise_splits
from assistant.jobs.folder import Folder, Layout, starts_with
from lean_bridge.leandojo.corpus import Corpus, position
from lean_bridge.projects.modules import Module, Modules
from lean_bridge.text.source import Source

LEANDOJO_VERSION = "4.20.0"
_LEAN_URL = "https://github.com/leanprover/lean4"
_SPLIT_FILES = {
    (strategy, split): f"{strategy}/{stem}.json"
    for strategy in ("random", "novel_premises")
    for split, stem in ((TRAIN, "train"), (VALIDATION, "val"), (TEST, "test"))
}
_STEP_COLUMNS = ["theorem", "kind", *PLACE, "premises"]
_STEP_COLUMNS += [f"{goals}.list.element.text" for goals in ("goals_before", "goals_after")]
_FILES = {
    **dict.fromkeys([*_SPLIT_FILES.values(), "held_out.json"], starts_with(rb'\[(]\n|{"url": )')),
    "corpus.jsonl": starts_with(rb'{"path": '),
    "metadata.json": starts_with(rb'.*"mathesis_format": '),
}
_LAYOUT = Layout("leandojo", "parquet", _FILES | {f"parquet/{MANIFEST}": is_manifest})


@contextmanager
def open_benchmark(path: Path, hold_out: list[str] | None) -> Iterator[Folder]:
    """The dataset that it is made from goes in its subfolder `parquet`."""
    with _LAYOUT.open(path) as out:
        out.require_writable(*_FILES)
        earlier = DatasetFolder(path / "parquet").manifest()
        # They may have theorems that are now held out, and the job may die before it replaces them.
        if earlier and hold_out not in (None, earlier.hold_out):
            for name in _SPLIT_FILES.values():
                out.remove(name)
        yield out


class Benchmark:
    def __init__(self, dataset: Path, manifest: Manifest, modules: Modules) -> None:
        self._folder, self._modules = DatasetFolder(dataset), modules
        self._corpus = Corpus(modules)
        self._repository = {"url": _LEAN_URL, "commit": modules.toolchain.githash}
        if manifest.project is not None:
            url, commit = manifest.project["url"], manifest.project["commit"]
            self._repository = {"url": url or str(modules.project), "commit": commit or ""}
        self._records = [
            (record, module)
            for name, record in self._folder.records().items()
            if name not in manifest.failed and (module := modules.find(name))
        ]

    def write(self, out: Folder) -> None:
        novel = self._novel_splits()
        with ExitStack() as stack:
            lists = {k: stack.enter_context(_json_list(out, n)) for k, n in _SPLIT_FILES.items()}
            held_out = stack.enter_context(_json_list(out, "held_out.json"))
            for split, theorem in self._theorems():
                if split == HELD_OUT:
                    held_out(theorem)
                else:
                    lists["random", split](theorem)
                    lists["novel_premises", novel.get(_key(theorem), TRAIN)](theorem)
        self._write_corpus(out)
        metadata = {
            "dataset_name": "Mathesis export in the layout of LeanDojo Benchmark 4",
            "creation_time": str(datetime.now()),
            "from_repo": self._repository,
            "leandojo_version": LEANDOJO_VERSION,
            "mathesis_format": FORMAT_VERSION,
        }
        out.write("metadata.json", json.dumps(metadata).encode())

    def _write_corpus(self, out: Folder) -> None:
        licences = {}
        with out.writing("corpus.jsonl") as corpus:
            names = self._modules.closure(module.name for _, module in self._records)
            for module in filter(None, map(self._modules.find, names)):
                corpus.write(json.dumps(self._corpus.row(module)).encode() + b"\n")
                if module.is_leans_own:
                    licences["licenses/lean4"] = self._modules.toolchain.prefix / "LICENSE"
                else:
                    licences[f"licenses/{module.root.name}"] = module.root / "LICENSE"
        for name, licence in licences.items():
            if licence.is_file() and out.may_write(name):
                out.write(name, licence.read_bytes())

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
            source, steps = Source.read(module.source), defaultdict(list)
            for step in self._folder.read("steps", record, _STEP_COLUMNS):
                if step["kind"] != "term":
                    steps[step["theorem"]].append(step)
            columns = ["name", "kind", "written", "theorem_split", *PLACE]
            for row in self._folder.read("declarations", record, columns):
                if row["kind"] == "theorem" and row["written"]:
                    theorem = self._theorem(module, source, row, steps[row["name"]])
                    yield row["theorem_split"], theorem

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


@contextmanager
def _json_list(out: Folder, name: str) -> Iterator[Callable[[Row], object]]:
    """Gives a function that appends. The list may have gigabytes, so it is written as it grows."""
    with out.writing(name) as stream:
        stream.write(b"[")
        separators = chain([""], repeat(",\n"))
        yield lambda row: stream.write((next(separators) + json.dumps(row)).encode())
        stream.write(b"]\n")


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
