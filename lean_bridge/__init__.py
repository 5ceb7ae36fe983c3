"""Real Lean from Python. Only the names in `__all__` are public; every submodule is private."""

from lean_bridge.errors import MathesisError
from lean_bridge.leandojo.dojo import Dojo

__all__ = ["Dojo", "MathesisError"]
