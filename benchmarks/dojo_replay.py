"""Replays the authors' tactics of sampled theorems from an export through `Dojo` and the REPL."""

import hashlib
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lean_dojo
import pyarrow.dataset

from assistant.datasets.schema import Row
from benchmarks.common import mathlib_arguments
from benchmarks.community_repl import time_script
from lean_bridge import Dojo
from lean_bridge.projects.modules import Modules
from lean_bridge.projects.toolchain import find_toolchain
from lean_bridge.text.source import Source

WORKERS = 2


class Replay(NamedTuple):
    outcome: str
    steps: int
    seconds: float  # in `run_tac`


def _hash(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()


def sample(dataset: Path, count: int, modules: int | None) -> list[Row]:
    """By the hashes of their names, from all modules or from some chosen in that way too."""
    columns = ["module", "name", "kind", "script", "line"]
    rows = pyarrow.dataset.dataset(dataset / "declarations").to_table(columns).to_pylist()
    theorems = [row for row in rows if row["kind"] == "theorem" and row["script"]]
    chosen = set(sorted({row["module"] for row in theorems}, key=_hash)[:modules])
    within = (row for row in theorems if row["module"] in chosen)
    return sorted(within, key=lambda row: _hash(row["name"]))[:count]


def replay_all(modules: Modules, rows: list[Row]) -> list[Replay]:
    """A module's theorems go to one thread, one after another, as a script would take them."""
    names = dict.fromkeys(row["module"] for row in rows)
    groups = ([row for row in rows if row["module"] == name] for name in names)
    with ThreadPoolExecutor(WORKERS) as executor:
        done = executor.map(lambda some: [(r, replay(modules, r)) for r in some], groups)
        found = {(row["module"], row["name"]): result for some in done for row, result in some}
    return [found[row["module"], row["name"]] for row in rows]


def replay(modules: Modules, row: Row) -> Replay:
    module = modules.find(row["module"])
    assert module is not None
    steps, seconds = 0, 0.0
    try:
        with Dojo(lean_dojo.Theorem(modules.project, module.source, row["name"])) as (dojo, state):
            started = time.monotonic()
            while steps < len(row["script"]) and isinstance(state, lean_dojo.TacticState):
                state, steps = dojo.run_tac(state, row["script"][steps]), steps + 1
            seconds = time.monotonic() - started
    except (lean_dojo.DojoInitError, lean_dojo.DojoCrashError) as error:
        state = error
    if not isinstance(state, lean_dojo.ProofFinished):
        print(f"{row['module']} {row['name']}: {state!r}"[:300], flush=True)
    return Replay(type(state).__name__, steps, seconds)


def repl_seconds(modules: Modules, repl: Path, row: Row) -> float | None:
    module = modules.find(row["module"])
    assert module is not None
    source = Source.read(module.source)
    opening = re.compile(r":=\s*by\s+" + re.escape(row["script"][0].partition("\n")[0]))
    found = opening.search(source.text, source.index_of(row["line"], 0))
    text = found and source.text[: found.start()] + ":= by sorry"
    return time_script(modules, repl, text, row["script"]) if text else None


def compare(replays: list[Replay], theirs: list[float | None]) -> None:
    """On the proofs that both finish."""
    both = [
        (ours.steps, ours.seconds, seconds)
        for ours, seconds in zip(replays, theirs, strict=False)
        if seconds and ours.outcome == "ProofFinished"
    ]
    steps, dojo, repl = map(sum, zip(*both, strict=True))
    print(f"{len(both)} of {len(theirs)} proofs, {steps} tactics")
    print(f"a second: Dojo {steps / dojo:.0f}, the REPL {steps / repl:.0f}")


def main() -> None:
    parser = mathlib_arguments(__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--theorems", type=int, default=500)
    parser.add_argument("--modules", type=int, help="take them from only this many")
    parser.add_argument("--repl", type=Path, help="leanprover-community/repl's executable")
    parser.add_argument("--compared", type=int, default=100, help="theorems for the REPL too")
    arguments = parser.parse_args()
    project = arguments.project.resolve()
    modules = Modules(find_toolchain(project, print), project)
    rows, started = (
        sample(arguments.dataset, arguments.theorems, arguments.modules),
        time.monotonic(),
    )
    replays = replay_all(modules, rows)
    print(
        dict(Counter(found.outcome for found in replays)), f"in {time.monotonic() - started:.0f} s"
    )
    rate = sum(found.steps for found in replays) / sum(found.seconds for found in replays)
    print(f"{rate:.0f} tactics a second, start-up aside")
    if arguments.repl:
        with ThreadPoolExecutor(WORKERS) as executor:
            in_repl = partial(repl_seconds, modules, arguments.repl.resolve())
            started = time.monotonic()
            compare(replays, list(executor.map(in_repl, rows[: arguments.compared])))
            print(f"the REPL took {time.monotonic() - started:.0f} s in all")


if __name__ == "__main__":
    main()
