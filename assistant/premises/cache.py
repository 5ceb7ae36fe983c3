"""The per-module cache of premise blocks. A rebuilt module is indexed again, and no other."""

import hashlib
from pathlib import Path

from assistant.premises.block import Block
from assistant.premises.index import PremiseIndex
from assistant.premises.origin import is_own
from lean_bridge.files import cache_directory, write_atomically
from lean_bridge.workers.state import State

OWN_MODULE_BONUS = 2.0
_MODULES_PER_NOTICE = 100


def load_library(state: State) -> PremiseIndex:
    """The index of everything that `state` imports."""
    worker = state.worker
    directory = cache_directory("premises", worker.executable.parent.name)
    modules = state.modules()
    # A `module` file sees less of each import than another file does.
    view = str(worker.setup.is_module)
    blocks, nearness = [Block.of([])], [0.0]
    built = 0
    for index, (name, olean) in enumerate(modules):
        if olean is None:
            continue
        path = directory / hashlib.sha256((view + olean).encode()).hexdigest()[:32]
        status = Path(olean).stat()
        stamp = f"{status.st_size} {status.st_mtime_ns}\n".encode()
        stored = path.read_bytes() if path.exists() else b""
        block = Block.from_bytes(stored[len(stamp) :]) if stored.startswith(stamp) else None
        if block is None:
            if built % _MODULES_PER_NOTICE == 0:
                worker.notify(f"Indexing lemmas: module {index + 1} of {len(modules)}")
            built += 1
            block = Block.of(state.premises(index))
            write_atomically(path, stamp + block.to_bytes(), durable=False)
        blocks.append(block)
        nearness.append(OWN_MODULE_BONUS * is_own(name))
    return PremiseIndex(blocks, nearness)
