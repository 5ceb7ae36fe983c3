"""Searches for proofs of a library's theorems, each in the environment from just before it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from assistant.prover.filling import OpenFile
from assistant.prover.prover import Prover
from assistant.prover.results import Result
from lean_bridge.errors import MathesisError
from lean_bridge.projects.modules import Modules
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.lexer import masked
from lean_bridge.text.source import Edit, Source
from lean_bridge.workers.document import Command

_HOLE = ":= by sorry"
_BY_RFL = re.compile(r":=\s*(by\s+)?(exact\s+)?\(?(\w*\.)?rfl\)?\s*")


class Theorem(NamedTuple):
    module: str
    name: str
    start: int  # of its proof, with the `:=`
    stop: int


def by_hash(modules: Modules, names: Iterable[str], salt: str = "") -> list[Theorem]:
    """Those of the named modules, the least hash first. None is proved by `rfl`."""
    written = (theorem for name in names for theorem in _theorems_in(modules, name))
    return sorted(written, key=lambda each: hashlib.sha256((salt + each.name).encode()).digest())


def by_module(theorems: Iterable[Theorem]) -> list[list[Theorem]]:
    """Each module's are in its order."""
    ordered = sorted(theorems, key=lambda theorem: (theorem.module, theorem.start))
    return [list(group) for _, group in groupby(ordered, lambda theorem: theorem.module)]


def sample_theorems(
    modules: Modules, names: Iterable[str], count: int, salt: str = ""
) -> list[list[Theorem]]:
    return by_module(by_hash(modules, names, salt)[:count])


def search_theorems(
    prover: Prover, modules: Modules, theorems: list[Theorem]
) -> Iterator[tuple[Theorem, Result]]:
    for file, command, owners in blanked(prover, modules, theorems):
        yield from zip(owners, file.prove(command), strict=True)


def blanked(
    prover: Prover, modules: Modules, theorems: list[Theorem]
) -> Iterator[tuple[OpenFile, Command, list[Theorem]]]:
    """Each command with a hole for some of the theorems, which are of one module, in its order.

    Later ones see each with its author's proof again.
    """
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
                owners = {edit.stop: theorems[restorations.index(edit)] for edit in own}
                holes = tuple(hole for hole in command.holes if hole.stop in owners)
                yield file, replace(command, holes=holes), [owners[hole.stop] for hole in holes]
                if own[-1] is restorations[-1]:
                    return
                document.check(own, document.command_seconds)
                document.accept(own)


def _theorems_in(modules: Modules, name: str) -> Iterator[Theorem]:
    for command in commands(_source(modules, name).text):
        text = command.text.rstrip()
        proof, stop = split_proof(text)[1], command.start + len(text)
        if command.name and proof and not _BY_RFL.fullmatch(masked(proof)):
            yield Theorem(name, command.name, stop - len(proof), stop)


def _source(modules: Modules, name: str) -> Source:
    if (module := modules.find(name)) is None:
        raise MathesisError(f"{name} is no module here; give the --project that it came from")
    return Source.read(module.source)
