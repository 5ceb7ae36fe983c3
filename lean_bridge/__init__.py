"""Real Lean from Python. Only the names in `__all__` are public; every submodule is private."""

from lean_bridge.errors import MathesisError
from lean_bridge.leandojo.dojo import Dojo
from lean_bridge.leandojo.local_repo import LocalRepo

__all__ = ["Dojo", "LocalRepo", "MathesisError"]
