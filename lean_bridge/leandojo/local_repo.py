"""What stands in for LeanDojo's `LeanGitRepo`, which asks GitHub about every project."""

import os
from dataclasses import dataclass
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.projects.repository import checkout_of


@dataclass(frozen=True, init=False)
class LocalRepo:
    """A built Lake project. `commit` is empty outside a git repository."""

    url: str
    commit: str
    name: str

    def __init__(self, path: str | os.PathLike[str]) -> None:
        folder = Path(path).resolve()
        if not folder.is_dir():
            raise MathesisError(f"{path} is not a folder on this machine")
        object.__setattr__(self, "url", str(folder))
        object.__setattr__(self, "commit", checkout_of(folder).commit or "")
        object.__setattr__(self, "name", folder.name)
