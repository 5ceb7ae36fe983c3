"""Keeps Lake's answers between runs. With Mathlib, asking takes longer than importing."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lean_bridge.errors import MathesisError
from lean_bridge.files import cache_directory, write_atomically

_KEPT = 128  # Each may list all of Mathlib's files.


def remembered(question: object, stamp: int, ask: Callable[[], Any]) -> Any:
    """`ask` gives JSON. It is called unless the question was last answered at this stamp."""
    if (known := recall(question)) and known[0] == stamp:
        return known[1]
    remember(question, [stamp, answer := ask()])
    return answer


def recall(question: object) -> Any:
    with contextlib.suppress(OSError, ValueError):
        return json.loads(_file(question).read_bytes())
    return None


def remember(question: object, answer: Any) -> None:
    file = _file(question)
    with contextlib.suppress(OSError, MathesisError):  # It only saves time.
        write_atomically(file, json.dumps(answer).encode(), durable=False)
        for old in sorted(file.parent.glob("*.json"), key=lambda f: -f.stat().st_mtime)[_KEPT:]:
            old.unlink()


def _file(question: object) -> Path:
    settings = sorted(pair for pair in os.environ.items() if pair[0].startswith(("LAKE", "LEAN")))
    question = question, settings  # They can change what Lake says.
    return (
        cache_directory("lake-1") / f"{hashlib.sha256(ascii(question).encode()).hexdigest()}.json"
    )
