"""Chooses which of the C files that Lake has left are compiled as native tactics.

They are those of the tactics that search runs, the modules that extend those tactics, and whatever
they call. That is far less than what they import, which is mostly theorems.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

_MATHLIB = (
    "Abel Bound CancelDenoms FieldSimp GCongr IntervalCases Linarith LinearCombination NormNum "
    "Positivity Push Ring Simproc Tauto Zify"
)
_TACTICS = ("Aesop", *(f"Mathlib/Tactic/{name}" for name in _MATHLIB.split()))
_EXTENDED = re.compile(rb"Mathlib_Meta_(?:Positivity|NormNum)_")

# A file declares all that it defines and all that it uses before its first function's body.
_DECLARED = re.compile(rb"^(LEAN_EXPORT )?(?:extern )?(?:const )?\w+\*? (\w+)[(;= ]", re.MULTILINE)
_FIRST_BODY = b"\n_start:"
_INITIALIZER = re.compile(
    rb"^(LEAN_EXPORT )?lean_object\* ((?:runtime_|meta_)?initialize_\w+)\(", re.MULTILINE
)


@dataclass(frozen=True)
class _Module:
    defines: list[bytes]
    uses: list[bytes]

    @classmethod
    def read(cls, file: Path) -> "_Module":
        text = file.read_bytes()
        found = _DECLARED.findall(text.partition(_FIRST_BODY)[0])
        found = [(own, name) for own, name in found if not re.match(rb"\w{0,8}initialize_", name)]
        return cls([name for own, name in found if own], [name for own, name in found if not own])


def c_folders(built: Iterable[Path]) -> list[Path]:
    """`built` has the folders of `.olean` files."""
    return [folder.parents[1] / "ir" for folder in built if len(folder.parents) > 1]


def tactic_files(folders: Sequence[Path]) -> list[Path]:
    named = [folder / name for folder in folders for name in _TACTICS]
    own = filter(Path.is_file, (path.with_suffix(".c") for path in named))
    return sorted([*own, *(file for path in named for file in path.rglob("*.c"))])


def files_to_compile(folders: Sequence[Path], poll: Callable[[], None]) -> list[Path]:
    modules: dict[Path, _Module] = {}
    pending = tactic_files(folders)
    for folder in folders:
        for file in sorted(folder.rglob("*.c")):
            poll()
            module = modules[file] = _Module.read(file)
            if file.is_relative_to(folder / "Mathlib") and any(map(_EXTENDED.search, module.uses)):
                pending.append(file)
    homes = {name: file for file, module in modules.items() for name in module.defines}
    chosen: set[Path] = set()
    while pending:
        if (file := pending.pop()) not in chosen:
            chosen.add(file)
            pending += {homes[name] for name in modules[file].uses if name in homes}
    return sorted(chosen)


def missing_initializers(files: Iterable[Path]) -> bytes:
    """C for the imports that are not compiled. Lean has initialised them by the time they are due.

    These functions are not exported, or Lean would take those modules for compiled too.
    """
    found = [entry for file in files for entry in _INITIALIZER.findall(file.read_bytes())]
    missing = {name for _, name in found} - {name for own, name in found if own}
    stub = b"lean_object* %s(uint8_t builtin) { return lean_io_result_mk_ok(lean_box(0)); }\n"
    return b"#include <lean/lean.h>\n" + b"".join(stub % name for name in sorted(missing))
