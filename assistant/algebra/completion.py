"""Whether a polynomial lies in a two-sided ideal, by Buchberger's completion.

Each rule rewrites its largest word to smaller ones. Where two such words overlap, the two ways to
rewrite give a new rule. That need never end, so overlaps are taken shortest first, under caps.
Every polynomial carries its derivation, which at the end is the certificate.
"""

import heapq
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from assistant.algebra.polynomial import Poll
from assistant.algebra.words import Word, Words, collect
from assistant.errors import DeclinedError

MAX_RULES = 200
MAX_WORD = 12

Certificate = dict[tuple[Word, int, Word], Fraction]  # Σ coefficient · left · generator · right


class Derived(NamedTuple):
    value: Words
    certificate: Certificate

    def less(self, scale: Fraction, left: Word, other: "Derived", right: Word) -> "Derived":
        terms = ((left + w + right, -scale * c) for w, c in other.value.items())
        steps = (
            ((left + u, g, v + right), -scale * c) for (u, g, v), c in other.certificate.items()
        )
        value = Words(collect([*self.value.items(), *terms]))
        return Derived(value, collect([*self.certificate.items(), *steps]))


_NOTHING = Derived(Words(), {})
_ONE = Fraction(1)


def express(
    targets: Sequence[Words], generators: Sequence[Words], poll: Poll = lambda: None
) -> list[tuple[Words, Certificate]]:
    """Each target as a remainder plus a certificate's sum. It stops once one remainder is zero."""
    rules: dict[Word, Derived] = {}
    ticket = count()
    pending = [(0, next(ticket), Derived(g, {((), i, ()): _ONE})) for i, g in enumerate(generators)]
    rests = wanted = [Derived(target, {}) for target in targets]
    try:
        while pending and all(rest.value for rest in rests) and len(rules) < MAX_RULES:
            new = _reduced(heapq.heappop(pending)[2], rules, poll)
            if new.value and (lead := max(new.value, key=_order)):
                for old in [old for old in rules if lead in _factors(old)]:
                    heapq.heappush(pending, (len(old), next(ticket), rules.pop(old)))
                rules[lead] = _NOTHING.less(-1 / new.value[lead], (), new, ())
                for length, clash in _overlaps(lead, rules):
                    heapq.heappush(pending, (length, next(ticket), clash))
                rests = [_reduced(target, rules, poll) for target in wanted]
    except DeclinedError:
        if not rules:
            raise
    return [(rest.value, {step: -c for step, c in rest.certificate.items()}) for rest in rests]


def _order(word: Word) -> tuple[int, Word]:
    return len(word), word


def _factors(word: Word) -> dict[Word, int]:
    """Each run of letters, with a place where it starts."""
    return {word[i:j]: i for i in range(len(word)) for j in range(i + 1, len(word) + 1)}


def _reduced(derived: Derived, rules: dict[Word, Derived], poll: Poll) -> Derived:
    irreducible: set[Word] = set()
    while open_words := derived.value.keys() - irreducible:
        poll()
        word = max(open_words, key=_order)
        factors = _factors(word)
        if usable := factors.keys() & rules.keys():
            lead = min(usable, key=lambda w: (len(rules[w].certificate), w))
            left, right = word[: factors[lead]], word[factors[lead] + len(lead) :]
            derived = derived.less(derived.value[word], left, rules[lead], right)
        else:
            irreducible.add(word)
    return derived


def _overlaps(lead: Word, rules: dict[Word, Derived]) -> Iterator[tuple[int, Derived]]:
    for other in rules:
        for a, b in dict.fromkeys([(lead, other), (other, lead)]):
            for shared in range(1, min(len(a), len(b))):
                if a[-shared:] == b[:shared] and (length := len(a + b) - shared) <= MAX_WORD:
                    first = _NOTHING.less(-_ONE, (), rules[a], b[shared:])
                    yield length, first.less(_ONE, a[:-shared], rules[b], ())
