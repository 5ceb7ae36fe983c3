"""Searches for proofs of a library's theorems, each in the environment from just before it."""

import contextlib
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from assistant.datasets.folder import DatasetFolder, Record
from assistant.datasets.schema import Row
from assistant.prover.prover import Prover
from assistant.prover.results import Result
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.text.commands import split_proof
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Edit, Source

_HOLE = ":= by sorry"
_BY_RFL = re.compile(r":=\s*(by\s+)?(exact\s+)?\(?(\w*\.)?rfl\)?\s*")
_PLACE = ("line", "column", "end_line", "end_column")


class Theorem(NamedTuple):
    module: str
    name: str
    start: int  # of its proof, with the `:=`
    stop: int


def sample_theorems(
    folder: DatasetFolder, records: Iterable[Record], modules: Modules, count: int, salt: str = ""
) -> list[list[Theorem]]:
    """Those with the least hashes, by module. None is generated, or proved by `rfl`."""
    columns = ["module", "name", "kind", "written", *_PLACE]
    rows = [row for record in records for row in folder.read("declarations", record, columns)]
    rows.sort(key=lambda row: hashlib.sha256((salt + row["name"]).encode()).digest())
    source_of = cache(lambda module: _source(modules, module))
    chosen: list[Theorem] = []
    for row in rows:
        if len(chosen) < count and row["kind"] == "theorem" and row["written"]:
            source = source_of(row["module"])
            start, stop = _extent(source, row)
            proof = split_proof(source.text[start:stop])[1]
            if proof and not _BY_RFL.fullmatch(masked(proof)):
                chosen.append(Theorem(row["module"], row["name"], stop - len(proof), stop))
    chosen.sort(key=lambda theorem: theorem.start)
    names = dict.fromkeys(theorem.module for theorem in chosen)
    return [[theorem for theorem in chosen if theorem.module == name] for name in sorted(names)]


def search_theorems(prover: Prover, modules: Modules, theorems: list[Theorem]) -> Iterator[Result]:
    """They are of one module, in its order. Later ones see each with its author's proof again."""
    original = _source(modules, theorems[0].module)
    text, restorations = original.text, list[Edit]()
    for theorem in theorems:
        start = theorem.start + len(text) - len(original.text)
        proof = original.text[theorem.start : theorem.stop]
        text = text[:start] + _HOLE + text[start + len(proof) :]
        restorations.append(Edit(start, start + len(_HOLE), proof))
    with prover.open(Source(text, original.name, original.path)) as file:
        document = file.document
        for command in document.commands():
            ends = {hole.stop for hole in command.holes}
            if own := [edit for edit in restorations if edit.stop in ends]:
                yield from file.prove(command)
                if own[-1] is restorations[-1]:
                    return
                document.check(own, document.command_seconds)
                document.accept(own)


def _extent(source: Source, row: Row) -> tuple[int, int]:
    line, column, end_line, end_column = (row[name] for name in _PLACE)
    with contextlib.suppress(IndexError):
        start, stop = source.index_of(line, column), source.index_of(end_line, end_column)
        ends_in_place = source.position(stop) == (end_line, end_column)
        is_cut = source.text[stop : stop + 1].strip()
        if (
            ends_in_place
            and not is_cut
            and row["name"].rpartition(".")[2] in source.text[start:stop]
        ):
            return start, stop
    raise MathesisError(f"{row['module']} has changed since it was exported; export it again")


def _source(modules: Modules, name: str) -> Source:
    if (module := modules.find(name)) is None:
        raise MathesisError(f"{name} is no module here; give the --project that it came from")
    return Source.read(module.source)
