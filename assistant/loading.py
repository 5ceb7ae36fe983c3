"""Imports what only some goals need, such as SciPy, at its first use."""

import threading
from functools import cache
from pkgutil import resolve_name
from typing import Any

_one_at_a_time = threading.RLock()  # Two threads that import one package can get half of it.


@cache
def load(name: str) -> Any:
    """`module`, or `module:attribute`."""
    with _one_at_a_time:
        return resolve_name(name)
