"""How far a count of proofs can be trusted."""

from math import comb, sqrt

_Z = 1.96


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval for a rate."""
    if trials == 0:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0.0, (centre - spread) / (trials + _Z**2)), (centre + spread) / (trials + _Z**2)


def rate(successes: int, trials: int) -> str:
    low, high = wilson_interval(successes, trials)
    return f"{successes / max(1, trials):.1%} ({low:.1%} to {high:.1%})"


def sign_test(won: int, lost: int) -> float:
    """The chance of a split at least this uneven between equally strong provers (exact McNemar)."""
    tail = sum(comb(won + lost, fewer) for fewer in range(min(won, lost) + 1))
    return min(1.0, 2 * tail / (1 << won + lost))
