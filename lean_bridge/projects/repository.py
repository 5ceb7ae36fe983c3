"""Which git repository, and which commit of it, a folder is a checkout of."""

import re
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lean_bridge import system


class Checkout(NamedTuple):
    """Each is None outside a repository."""

    url: str | None
    commit: str | None


@cache
def checkout_of(folder: Path) -> Checkout:
    url = _ask_git(folder, "remote", "get-url", "origin")
    without_secrets = url and re.sub(r"(?<=://)[^/]*@", "", url)
    return Checkout(without_secrets, head_of(folder))


def head_of(folder: Path) -> str | None:
    return _ask_git(folder, "rev-parse", "--verify", "HEAD")


def _ask_git(folder: Path, *arguments: str) -> str | None:
    if shutil.which("git") is None:
        return None
    result = system.run(["git", *arguments], folder)
    return result.stdout.strip() if result.returncode == 0 else None
