"""Makes searches with different seeds differ."""

import random
from collections.abc import Sequence
from dataclasses import replace

from assistant.search.proposal import A, Deferred, Policy, Proposal, S

_SPREAD = 1.0  # of the logarithm of a weight


def with_noise(policy: Policy[S, A], seed: int) -> Policy[S, A]:
    rng = random.Random(seed)

    def shaken(choice: Proposal[A] | Deferred[A]) -> Proposal[A] | Deferred[A]:
        factor = rng.lognormvariate(0, _SPREAD)
        if isinstance(choice, Deferred):
            return replace(choice, weight=choice.weight * factor)
        return replace(choice, weight=choice.weight * factor, follow=choice.follow * factor)

    def noisy(state: S, is_root: bool) -> Sequence[Proposal[A] | Deferred[A]]:
        return [shaken(choice) for choice in policy(state, is_root)]

    return noisy if seed else policy
