"""LeanDojo's view of a library: its paths, its positions, and `corpus.jsonl`'s rows."""

import json
import re
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from lean_bridge.projects.modules import Module, Modules, Places, user_name
from lean_bridge.text.commands import split_proof
from lean_bridge.text.lexer import comment_spans, spliced
from lean_bridge.text.source import Source

Position = list[int]  # a line and a column, both from 1

_KEYWORD = re.compile(r"(?:@\[.*?\]\s+|[a-z]+\s+)*?(theorem|lemma)\s", re.DOTALL)
_NEXT_COMMAND = re.compile(r"\n[^\s|]")


class Corpus:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._find = cache(modules.find)
        self._definitions: dict[str, dict[str, tuple[Position, Position]]] = {}

    def path(self, module: Module) -> str:
        """Relative to the project, with dependencies and Lean itself among its packages."""
        project, packages = self._modules.project, PurePosixPath(".lake/packages")
        if module.is_leans_own:
            base, root = packages / "lean4", self._modules.toolchain.prefix
        elif project is not None and module.source.is_relative_to(project):
            base, root = PurePosixPath(), project
        else:
            base, root = packages / module.root.name, module.root
        return str(base / module.source.relative_to(root).as_posix())

    def row(self, module: Module) -> dict[str, Any]:
        source, premises = Source.read(module.source), []
        for start, stop, name in sorted(_declarations(source, self._modules.places(module.name))):
            text = source.text[start:stop]
            code = spliced(text, ((*span, "") for span in comment_spans(text))).strip()
            keyword = _KEYWORD.match(code)
            premises.append(
                {
                    "full_name": user_name(name),
                    "code": split_proof(code)[0].rstrip() if keyword else code,
                    "start": position(source, start),
                    "end": position(source, stop),
                    "kind": "lemma" if keyword and keyword[1] == "lemma" else "commanddeclaration",
                }
            )
        imported = map(self._find, self._modules.imports(module.name))
        imports = [self.path(found) for found in imported if found]
        return {"path": self.path(module), "imports": imports, "premises": premises}

    def provenance(self, name: str, origin: str) -> dict[str, Any] | None:
        """None for a constant that has no place in any source."""
        if (module := self._find(origin)) is None:
            return None
        if origin not in self._definitions:
            self._definitions[origin] = self._definitions_in(module)
        if (place := self._definitions[origin].get(name)) is None:
            return None
        start, stop = place
        return {
            "full_name": name,
            "def_path": self.path(module),
            "def_pos": start,
            "def_end_pos": stop,
        }

    def _definitions_in(self, module: Module) -> dict[str, tuple[Position, Position]]:
        source, places = Source.read(module.source), self._modules.places(module.name)
        return {
            user_name(name): (position(source, start), position(source, stop))
            for name, (start, stop) in _names(source, places).items()
        }


def _indices(source: Source, at: tuple[Any, ...]) -> tuple[int, int]:
    return source.index_of_utf16(*at[:2]), source.index_of_utf16(*at[2:4])


def _names(source: Source, places: Places) -> dict[str, tuple[int, int]]:
    """Where each constant's name is written in its declaration."""
    names = {name: _indices(source, at[4:]) for name, at in places.decls.items()}
    for key, reference in places.references.items():
        if reference.definition and (constant := json.loads(key).get("c")):
            names.setdefault(constant["n"], _indices(source, reference.definition))
    return names


def _declarations(source: Source, places: Places) -> list[tuple[int, int, str]]:
    """Lean lists no extent for an alias, or for a declaration that names no other constant."""
    listed = [(*_indices(source, at), name) for name, at in places.decls.items()]
    text, unlisted = source.text, []
    for name, (at, _) in _names(source, places).items():
        if name not in places.decls and not any(start <= at < stop for start, stop, _ in listed):
            following = _NEXT_COMMAND.search(text, at)
            stop = len(text[: following.start() if following else None].rstrip())
            unlisted.append((text.rfind("\n", 0, at) + 1, stop, name))
    return listed + unlisted


def position(source: Source, index: int) -> Position:
    line, column = source.position(index)
    return [line, column + 1]
