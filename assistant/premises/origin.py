"""Tells the user's own modules from the libraries beneath them."""

_LIBRARIES = frozenset(
    [
        "Init",
        "Std",
        "Lean",
        "Lake",
        "Mathlib",
        "Batteries",
        "Aesop",
        "Qq",
        "Plausible",
        "ProofWidgets",
        "ImportGraph",
        "LeanSearchClient",
    ]
)

_LOGIC = {"Init.Prelude", "Init.Core", "Init.SimpLemmas", "Init.PropLemmas", "Init.Classical"}


def is_logic(module: str) -> bool:
    """People cite its lemmas often, but every closing tactic knows them."""
    return module in _LOGIC


def is_own(module: str) -> bool:
    """The open file's module is the empty string."""
    return module.partition(".")[0] not in _LIBRARIES
