"""Which split a theorem or a module is in. It depends on the name alone, so it never changes."""

import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.projects.modules import is_module_name
from lean_bridge.text.source import BYTE_ORDER_MARK

TRAIN, VALIDATION, TEST, HELD_OUT = "train", "validation", "test", "held_out"
_PERCENT_EACH = 2  # for validation and for test
_MAX_NOVEL_THEOREMS = 4000
_MAX_LIST_BYTES = 2**20


def _percentile(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[-8:]) % 100


def split_of(name: str) -> str:
    band = _percentile(name) // _PERCENT_EACH
    return (VALIDATION, TEST)[band] if band < 2 else TRAIN


def read_hold_out(path: Path) -> list[str]:
    """A module or a prefix a line. `#` starts a comment."""
    names = []
    lines = read_text(path, _MAX_LIST_BYTES).removeprefix(BYTE_ORDER_MARK).splitlines()
    for number, line in enumerate(lines, 1):
        if name := line.partition("#")[0].strip():
            if not is_module_name(name) or name.endswith(".lean"):
                raise MathesisError(f"{path}:{number}: {name[:60]!r} is not a module's name")
            names.append(name)
    return sorted(set(names))


def is_under(module: str, prefixes: Collection[str]) -> bool:
    return any(module == prefix or module.startswith(prefix + ".") for prefix in prefixes)


def novel_premise_splits(users: Mapping[str, Collection[str]], theorems: int) -> dict[str, str]:
    """The theorems outside `train`. Each uses a premise that no theorem in `train` uses.

    `users` gives the theorems that use each premise. The rarest premises are taken first.
    """
    quota = min(_MAX_NOVEL_THEOREMS, theorems * 2 * _PERCENT_EACH // 100)
    splits: dict[str, str] = {}
    for premise in sorted(users, key=lambda name: (len(users[name]), _percentile(name), name)):
        if len(splits) >= quota:
            break
        splits |= {name: (VALIDATION, TEST)[_percentile(name) % 2] for name in users[premise]}
    return splits
