"""Real Lean from Python. Only the names in `__all__` are public; every submodule is private."""

from lean_bridge.errors import MathesisError

__all__ = ["MathesisError"]
