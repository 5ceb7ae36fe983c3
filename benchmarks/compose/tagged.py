"""The Mathlib files that have a `@[stacks]` tag, read from source as a declarations table.

Nothing is elaborated. So a statement lacks its section's variables, and its dependencies are the
declarations of these files that its text names.
"""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from assistant.datasets.folder import MANIFEST, DatasetFolder, Manifest
from assistant.datasets.schema import Row
from assistant.datasets.splits import TRAIN, is_under
from lean_bridge.files import write_atomically
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.lexer import masked

_TAG = re.compile(r"\bstacks\s+([0-9A-Z]{4})\b")
_MODIFIERS = r"(?:@\[.*\] *)?(?:(?:protected|noncomputable|private|public|scoped|nonrec) )*"
_OTHER_KIND = re.compile(
    rf"^({_MODIFIERS})(?:def|abbrev|class(?: inductive| abbrev)?|structure|inductive|instance)"
    r"(?: \(priority := [^)]*\))?\s+(\w)?",
    re.M,
)
_HEAD = re.compile(r"\b(?:theorem|lemma)\s+[^\s(\[{⦃:]+")
_DOCSTRING = re.compile(r"/--(.*?)-/", re.S)
_IDENTIFIER = re.compile(r"[^\W\d][\w'.]*")


def tagged_library(mathlib: Path, held_out: list[str], out: Path) -> dict[str, list[str]]:
    """Writes the table, and gives the declarations of each tag."""
    file = out / "tags.json"
    if not (out / MANIFEST).exists():
        modules = {}
        for path in sorted((mathlib / "Mathlib").rglob("*.lean")):
            module = ".".join(path.relative_to(mathlib).with_suffix("").parts)
            text = path.read_text(encoding="utf-8")
            if "stacks " in text and _TAG.search(masked(text)) and not is_under(module, held_out):
                modules[module] = list(_rows(module, text))
        if not modules:
            raise SystemExit(f"{mathlib} has no Mathlib/ with a @[stacks] tag")
        names = {row["name"] for rows in modules.values() for row in rows}
        tags: dict[str, list[str]] = {}
        folder = DatasetFolder(out)
        for module, rows in modules.items():
            for row in rows:
                row["dependencies"] = _named(row["name"], row.pop("words"), names)
                for tag in row.pop("tags"):
                    tags.setdefault(tag, []).append(row["name"])
            folder.write(module, "", TRAIN, {"steps": [], "constants": [], "declarations": rows})
        write_atomically(file, json.dumps(tags).encode())
        folder.write_manifest(Manifest(toolchain={}, project=None, hold_out=held_out))
    return dict(json.loads(file.read_bytes()))


def _rows(module: str, text: str) -> Iterator[Row]:
    numbers = count()

    def as_theorem(found: re.Match[str]) -> str:  # `commands` names only theorems.
        return f"{found[1]}theorem " + (found[2] or f"inst{next(numbers)} ")

    for command in commands(_OTHER_KIND.sub(as_theorem, text)):
        code = masked(command.text)
        if command.name and (head := _HEAD.search(code)):
            above = code[: head.start()]
            docstrings = _DOCSTRING.findall(command.text[: head.start()])
            yield {
                "module": module,
                "name": command.name,
                "private": "private" in above,
                "written": True,
                "statement": " ".join(split_proof(code[head.end() :])[0].split()),
                "docstring": docstrings[0].strip() if docstrings else None,
                "words": _IDENTIFIER.findall(code, head.end()),
                "tags": _TAG.findall(above),
            }


def _named(name: str, words: list[str], names: set[str]) -> list[str]:
    parts = name.split(".")
    scopes = ["".join(f"{part}." for part in parts[:size]) for size in reversed(range(len(parts)))]
    found = (next((s + word for s in scopes if s + word in names), name) for word in words)
    return sorted(set(found) - {name})
