"""The optional parts of an install, and what to say when one is missing."""

from importlib.util import find_spec

from lean_bridge.errors import MathesisError

MODULES = {
    "cluster": ("distributed",),
    "compose": ("torch", "transformers", "peft"),
    "gym": ("torch", "gymnasium"),
    "proposer": ("torch", "transformers"),
    "train": ("sympy", "torch"),
}


def require_extra(extra: str, purpose: str) -> None:
    """Imports nothing, so that a command can ask before it reads its input."""
    if not all(map(find_spec, MODULES[extra])):
        raise MathesisError(f'{purpose} needs: pip install ".[{extra}]" in the checkout')
