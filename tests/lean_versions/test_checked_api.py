"""Our Lean code uses only what `checked.tsv` lists. `docs/lean-versions.md` explains the list."""

import csv
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from filelock import FileLock

from lean_bridge.workers.build import DOJO, TRACER, WORKER, build_folder, worker_executable

HERE = Path(__file__).parent
WORKSPACE = HERE.parents[1] / "lake-workspace"
REFERENCE, OLDEST, NEWEST = "4.33", "4.24.0", "4.34.0-rc1"
COMPAT = "Mathesis.Compat"


def constants_used(toolchain, compiled):
    """Each of Lean's constants and fields, with the modules that use it."""
    users = defaultdict(set)
    for path in compiled.rglob("*.ilean"):
        index = json.loads(path.read_bytes())
        for constant in filter(None, (json.loads(key).get("c") for key in index["references"])):
            if constant["m"].partition(".")[0] in ("Init", "Std", "Lean"):
                users[constant["n"]].add(index["module"])
    command = [toolchain.program("lean"), HERE / "Unwritten.lean"]
    printed = subprocess.check_output(command, cwd=compiled, encoding="utf-8")
    for module, name in map(str.split, printed.splitlines()):
        users[name].add(module)
    return users


@pytest.fixture(scope="module")
def users(toolchain):
    if not toolchain.version().startswith(REFERENCE + "."):
        pytest.skip(f"the list has the names of Lean {REFERENCE}")
    for target in (WORKER, TRACER, DOJO):
        worker_executable(toolchain, print, target)
    folder = build_folder(toolchain)
    with FileLock(folder.with_name("build.lock")):
        command = [toolchain.program("lake"), "build", "+Mathesis.Tactic"]
        subprocess.run(command, cwd=folder, env=toolchain.environment(), check=True)
    return constants_used(toolchain, folder / ".lake" / "build" / "lib" / "lean")


@pytest.fixture(scope="module")
def rows():
    with (HERE / "checked.tsv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", restval=""))


def marks(row):
    return {mark for column, mark in row.items() if column not in ("name", "note")}


def test_everything_that_is_used_is_on_the_list(users, rows):
    unchecked = {name: sorted(users[name]) for name in users.keys() - {r["name"] for r in rows}}
    assert not unchecked, f"check these as docs/lean-versions.md says, and add them: {unchecked}"


def test_the_list_has_only_what_is_used(users, rows):
    """This also notices an alternative that has stopped elaborating, and so fallen to the next."""
    assert [row["name"] for row in rows if row["name"] not in users] == []


def test_each_entry_says_how_it_was_checked(rows):
    for row in rows:
        assert marks(row) <= set("=~!?") and "?" not in (row[OLDEST], row[NEWEST]), row
        assert row["note"] or marks(row) <= set("=?"), row


def test_only_the_compatibility_file_uses_what_a_release_lacks_or_moves(users, rows):
    unsteady = {row["name"] for row in rows if "!" in marks(row)}
    unsteady |= {name for name in users if name.startswith("Lean.Core.Context.")}
    assert {name: users[name] for name in unsteady if users.get(name, set()) - {COMPAT}} == {}


def test_no_name_is_a_word_that_a_later_release_reserves():
    """On Lean 4.35, `def f (given : Nat)` does not parse."""
    reserved = r"\b(?:given|requires|ensures|throws|erased|invariant|decreasing|assert|recall)\b"
    prose = r'(?s:/-.*?-/)|--.*|"(?:\\.|[^"\\])*"'
    sources = sorted(WORKSPACE.glob("Mathesis/**/*.lean"))
    code = {path: re.sub(prose, "", path.read_text(encoding="utf-8")) for path in sources}
    assert code and {p.name: w for p in code if (w := re.findall(reserved, code[p]))} == {}
