"""Retrieval from a generated library as large as all of Mathlib, through the real worker."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from assistant.premises.retrieval import Library, Retriever
from benchmarks.common import problems_in
from lean_bridge.projects.project import set_up
from lean_bridge.projects.toolchain import Toolchain, find_toolchain
from lean_bridge.text.source import Source
from lean_bridge.workers.build import worker_executable
from lean_bridge.workers.document import Document
from lean_bridge.workers.pool import DEFAULT_MEMORY_CAP
from lean_bridge.workers.state import State
from lean_bridge.workers.worker import Worker

MODULES, THEOREMS_EACH = 8000, 50


def generate(toolchain: Toolchain, directory: str) -> dict[str, list[list[str]]]:
    generator = str(Path(__file__).parent / "GenerateLibrary.lean")
    command = ["lean", "--run", generator, directory, str(MODULES), str(THEOREMS_EACH)]
    subprocess.run(command, env=toolchain.environment(), check=True)
    return {olean.stem: [[str(olean)]] for olean in sorted(Path(directory).glob("*.olean"))}


def timed_load(state: State) -> tuple[Library, float]:
    library, started = Library(), time.monotonic()
    library.index(state)
    return library, time.monotonic() - started


def main() -> None:
    toolchain = find_toolchain(None, print)
    executable = worker_executable(toolchain, print)
    with tempfile.TemporaryDirectory() as oleans, tempfile.TemporaryDirectory() as cache:
        os.environ["MATHESIS_CACHE"] = cache
        artifacts = generate(toolchain, oleans)
        header = "".join(f"import {module}\n" for module in artifacts)
        setup, _ = set_up(toolchain, None, header, None)
        lake_json = json.dumps(json.loads(setup.lake_json) | {"importArts": artifacts})
        setup = replace(setup, lake_json=lake_json)
        worker = Worker(setup, executable, DEFAULT_MEMORY_CAP, lambda _: None)
        library, millis = None, []
        for problem in problems_in("everyday/Plain.lean", header):
            document = Document(worker, Source(problem.text, "Goal.lean"), "Goal")
            state = next(c for c in document.commands() if c.holes).holes[0].states[0]
            if library is None:
                print(f"first indexing: {timed_load(state)[1]:.1f} s")
                library, seconds = timed_load(state)
                print(f"{len(library.index(state))} lemmas load from the cache in {seconds:.2f} s")
            started = time.monotonic()
            Retriever(library, state)(state)
            millis.append(1000 * (time.monotonic() - started))
        worker.close()
    print(f"retrieval: median {statistics.median(millis):.1f} ms, slowest {max(millis):.1f} ms")


if __name__ == "__main__":
    main()
