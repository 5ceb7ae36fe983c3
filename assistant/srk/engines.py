"""The table of engines. Each line names an `Engine`; see `engine.py`."""

from functools import cache
from pkgutil import resolve_name

from assistant.srk.engine import Engine

ENGINES = {
    "geometry": "assistant.srk.geometry:ENGINE",
    "matrix": "assistant.srk.matrix:ENGINE",
    "ideal": "assistant.srk.ideal:ENGINE",
    "cone": "assistant.srk.cone:ENGINE",
    "analysis": "assistant.srk.analysis:ENGINE",
    "limits": "assistant.srk.limits:ENGINE",
    "induction": "assistant.srk.induction:ENGINE",
    "enumeration": "assistant.srk.enumeration:ENGINE",
    "discrete": "assistant.srk.arithmetic:DISCRETE",
    "symbolic": "assistant.srk.arithmetic:SYMBOLIC",
    "invariants": "assistant.srk.programs:INVARIANTS",
    "inference": "assistant.srk.programs:INFERENCE",
    "models": "assistant.srk.models:ENGINE",
}


@cache
def engine_named(name: str) -> Engine:
    engine: Engine = resolve_name(ENGINES[name])
    return engine
