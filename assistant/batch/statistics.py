"""How far a count of proofs can be trusted."""


def rate(successes: int, trials: int) -> str:
    """With its 95% Wilson interval."""
    from scipy.stats import binomtest

    low, high = binomtest(successes, trials).proportion_ci(method="wilson") if trials else (0, 1)
    return f"{successes / max(1, trials):.1%} ({low:.1%} to {high:.1%})"


def sign_test(won: int, lost: int) -> float:
    """The chance of a split at least this uneven between equally strong provers (exact McNemar)."""
    from scipy.stats import binomtest

    return float(binomtest(won, won + lost).pvalue) if won + lost else 1.0
