"""The atoms of one comparison, with every instance of a law that might bear on it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from assistant.algebra.linear import simplest
from assistant.algebra.polynomial import Polynomial
from assistant.algebra.terms.calculus import factors
from assistant.algebra.terms.term import ORDERED, Term
from assistant.algebra.values import Point
from assistant.srk.analysis.context import Context
from assistant.srk.analysis.floats import Floats

MAX_PEERS = 8


class Law(NamedTuple):
    """`proof` has a `{}` for each part. A part that is a claim is a premise, and stands for its
    proof. `{lemma}` is the name of the general fact that `lemma` states and proves."""

    claim: Term
    proof: str
    parts: tuple[Term, ...] = ()
    lemma: str = ""

    @property
    def premises(self) -> list[Term]:
        return [part for part in self.parts if part.sort == "Prop"]

    @property
    def cost(self) -> float:
        """Roughly, the lines that it adds to a proof."""
        is_enclosure = not self.claim.free and all(side.value != 0 for side in self.claim.args)
        return 1 + len(self.premises) + 3 * bool(self.lemma) + 4 * (is_enclosure or self.is_hard)

    @property
    def is_backward(self) -> bool:
        """Whether it trades a claim for another that is no simpler."""
        is_tangent = self.proof == "{}" and self.is_hard
        is_curved = any(
            term.head in ("/", "√") and term.args[-1].free for term in self.claim.subterms()
        )
        return self.proof.endswith(".1 {}") or (is_tangent and not is_curved)

    @property
    def is_hard(self) -> bool:
        """Whether a premise is a problem of its own, and no side condition."""
        is_sign = self.claim.args[0].value == 0 or self.claim.args[1].value == 0
        is_summed = any(p.head == "∀" for p in self.parts) and self.claim.args[1].head not in "∑∏"
        return (
            is_summed
            or self.proof.startswith("Finset.sum_le")
            or (self.proof == "{}" and not is_sign)
        )


def law(claim: Term, proof: str, *parts: Term, lemma: str = "") -> Law:
    return Law(claim, proof, parts, lemma)


def conjecture(claim: Term) -> Law:
    """A claim that is worth knowing, if it can be proved."""
    return Law(claim, "{}", (claim,))


class Scene:
    def __init__(self, context: Context, goal: Term, ring: Term, is_thorough: bool) -> None:
        """`goal` is a comparison or `False`."""
        self.context, self.workspace, self.table = context, context.workspace, context.table
        self.goal, self.ring, self.is_thorough = goal, ring, is_thorough
        claims = [c for c in linked(context.comparisons, goal) if self.fits(c)]
        sizes = Counter(part for claim in (goal, *claims) for part in _sizes(claim))
        self.hypotheses = [c for c in claims if not _is_spent(c, sizes) or self._is_a_factor(c)]
        self.atoms: dict[Term, None] = {}
        self.defined: list[Term] = []  # those that an identity rewrites to others
        self.extra: list[Law] = []  # those that were found along with new atoms
        self.powers: list[Term] = []  # to compare others with. One that is a number is no atom.
        self.is_outermost = is_thorough and not self.workspace.pending
        self.poly, self.floats = self.workspace.poly, Floats.of(self.workspace)
        for claim in self.claims:
            self.meet(claim)

    @property
    def claims(self) -> list[Term]:
        return [c for c in (self.goal, *self.hypotheses) if c.is_comparison and self.fits(c)]

    def _is_a_factor(self, bound: Term) -> bool:
        """Whether what `|a| ≤ b` bounds divides something whose size the goal is about."""
        part = self.workspace.poly(bound.args[0].args[0])
        wholes = (self.workspace.poly(t.args[0]) for t in self.goal.subterms() if t.head == "abs")
        return bool(part.degree) and any(not w.divide(part, max(part.unknowns))[1] for w in wholes)

    def fits(self, claim: Term) -> bool:
        """Whether a comparison can be cast into the ring."""
        side = claim.args[0]
        return side.type is self.ring or side.sort in ("Nat", "Int")

    def in_ring(self, claim: Term) -> Term:
        """Between integers, `a < b` is `a + 1 ≤ b`."""
        if not claim.is_comparison:
            return claim
        a, b = (side.cast(self.ring) for side in claim.args)
        if claim.head == "<" and claim.args[0].sort in ("Nat", "Int"):
            return (a + 1 if a.value is None else a.like(a.value + 1)) <= b
        return claim if claim.args[0].type is self.ring else claim.with_args(a, b)

    def meet(self, term: Term) -> None:
        """Notes the atoms of a number or a comparison, and those of the ring that are in them."""
        term = self.in_ring(term) if term.is_comparison else term.cast(self.ring)
        for atom in self.workspace.atoms(term):
            if atom not in self.atoms and atom.type is self.ring:
                is_known = not self.floats.is_opaque(atom)
                for inner in atom.args if is_known and atom.head not in ("∑", "∏", "cast") else ():
                    if inner.type is self.ring:
                        self.meet(inner)
                self.atoms[atom] = None

    def having(self, *heads: str) -> list[Term]:
        """A cast is looked through."""
        inner = (atom.args[0] if atom.head == "cast" else atom for atom in self.atoms)
        return [term for term in dict.fromkeys(inner) if term.head in heads]

    def pairs(self, terms: Iterable[Term]) -> Iterator[tuple[Term, Term]]:
        some = list(terms)[:MAX_PEERS]
        return ((a, b) for a in some for b in some if a is not b)

    def term(self, poly: Polynomial, like: Term) -> Term:
        return self.workspace.term(poly, like.type)

    def index(self, function: Term) -> Term:
        """One variable for all the sums over a type."""
        key = "index", function.args[0].type
        found: Term = self.workspace.memo.setdefault(key, function.fresh())
        return found

    @cached_property
    def tight(self) -> Point | None:
        """The case of equality, or the nearest thing to it."""
        is_open = self.is_thorough and self.goal.is_comparison and self.goal.free
        return self.context.samples.tightest(self.goal) if is_open else None

    def at_tight(self, term: Term) -> Term | None:
        """A simple number at or near the term's value in the case of equality."""
        if term.sort not in ORDERED or not term.free or not self.tight:
            return None
        if (value := self.floats.at(term, self.tight)) is None or abs(value) > 1e6:
            return None
        pi = self.context.table.constant("Real.pi", of=self.context.table.real)
        share = simplest(value / math.pi, 1e-4, 12) if pi in self.atoms else None
        if share and share.denominator <= 12 and term.sort == "Real":
            return share.numerator * pi / share.denominator
        near = simplest(value, 1e-4 * abs(value) + 1e-5, 60)
        return term.like(Fraction(value).limit_denominator(8) if near is None else near)


Laws = Callable[[Scene], Iterable[Law]]


def _sizes(claim: Term) -> set[Term]:
    """What it takes the absolute value of, factor by factor, with differences either way round."""
    found = {f for t in claim.subterms() if t.head == "abs" for f, _ in factors(t.args[0])}
    return found | {term.with_args(*term.args[::-1]) for term in found if term.head == "-"}


def _is_spent(claim: Term, sizes: Counter[Term]) -> bool:
    """`|a| ≤ b` is also known as two inequalities, which are enough unless `|a|` is met again."""
    is_bound = claim.head in ("≤", "<") and claim.args[0].head == "abs"
    return is_bound and sizes[claim.args[0].args[0]] <= 1


def linked(claims: list[Term], goal: Term) -> list[Term]:
    """Those that a chain of shared unknowns joins to the goal. They all are, to `False`."""
    if not goal.is_comparison:
        return claims

    def keys(claim: Term) -> set[Term]:
        closed = (t for t in claim.subterms() if not t.free and t.value is None)
        return {*claim.free, *(t for t in closed if t.sort in ORDERED)}

    reached, found = keys(goal), {claim: keys(claim) for claim in claims}
    while more := [c for c, own in found.items() if own & reached and not own <= reached]:
        reached = reached.union(*(found[claim] for claim in more))
    return [claim for claim in claims if found[claim] & reached]
