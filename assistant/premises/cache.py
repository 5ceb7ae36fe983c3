"""The per-module cache of premise blocks. A rebuilt module is indexed again, and no other."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from assistant.premises.block import Block
from assistant.premises.citations import citations_in
from assistant.premises.index import PremiseIndex
from lean_bridge.files import cache_directory, write_atomically
from lean_bridge.workers.state import State

_MODULES_PER_NOTICE = 100


def load_library(state: State) -> PremiseIndex:
    """The index of everything that `state` imports."""
    return PremiseIndex(list(imported_blocks(state)))


def imported_blocks(state: State) -> Iterator[tuple[str, Block]]:
    """With their modules' names, in the order in which Lean loads them."""
    worker = state.worker
    directory = cache_directory("premises", worker.executable.parent.name)
    modules = state.modules()
    # A `module` file sees less of each import than another file does.
    view = str(worker.setup.is_module)
    built = 0
    for index, module in enumerate(modules):
        if module.olean is None:
            continue
        path = directory / hashlib.sha256((view + module.olean).encode()).hexdigest()[:32]
        files = [Path(file).stat() for file in (module.olean, module.ilean) if file]
        stamp = f"{[(status.st_size, status.st_mtime_ns) for status in files]}\n".encode()
        stored = path.read_bytes() if path.exists() else b""
        block = Block.from_bytes(stored[len(stamp) :]) if stored.startswith(stamp) else None
        if block is None:
            if built % _MODULES_PER_NOTICE == 0:
                worker.notify(f"Indexing lemmas: module {index + 1} of {len(modules)}")
            built += 1
            premises = state.premises(index)
            cited = citations_in(Path(module.ilean)) if premises and module.ilean else {}
            block = Block.of(premises, cited)
            write_atomically(path, stamp + block.to_bytes(), durable=False)
        yield module.name, block
