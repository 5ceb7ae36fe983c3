"""Proves a comparison or `False` from the hypotheses and the laws of its atoms, as Polya does.

Identities are proved at once and rewrite everything. Inequalities are only offered, and their
premises are proved when the energy has chosen them.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from assistant.algebra.cone.certificate import Certificate, Fact, Sign
from assistant.algebra.cone.columns import Offer
from assistant.algebra.cone.pursuit import Pursuit
from assistant.algebra.cone.rewriting import Rewriter
from assistant.algebra.polynomial import Polynomial, product, unknowns_of
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import bare
from assistant.srk.analysis import laws
from assistant.srk.analysis.premises import Cite, Effort, Premises
from assistant.srk.analysis.scene import Law, Scene

MAX_ATOMS = 60
MAX_OFFERS = 600
MAX_SQUARED = 6
_ROUNDS = 6  # of identities, whose right sides have new atoms


class Comparison:
    def __init__(self, scene: Scene, denial: Term | None, effort: Effort, prove: Cite) -> None:
        """`denial` is the goal's negation, which has a name but is no hypothesis."""
        self.scene, self._context, self._workspace = scene, scene.context, scene.workspace
        self._effort, self._prove = effort, prove
        self._premises = Premises(scene, effort, prove)
        self.laws: dict[Fact, Law] = {}
        self.pivot: Fact | None = None
        self.denial_name = self._workspace.fresh("h")
        self.recast: list[str] = []  # the step that brings the denial into the ring
        self._claims: set[Term] = set()
        self._proofs: dict[Fact, str | None] = {}
        self._cleared: dict[Fact, tuple[Fact, ...]] = {}
        stated = [Law(denial, self.denial_name)] if denial else []
        stated += [Law(c, self._context.known[c]) for c in scene.hypotheses if c.head != "≠"]
        self._stated = [fact for each in stated if (fact := self._fact(each))]
        self.pivot = self._stated[0] if denial else None
        self._offered: set[Law] = set()
        for stage in laws.POINTS if effort >= Effort.PRODUCTS else ((),):
            count = len(scene.extra) if self._offered else -1
            for add in stage:
                add(scene)
            if len(scene.extra) > count:
                self._add_identities()
        self.equations = [f for f in self.laws if f.sign is Sign.ZERO and self.proof(f)]
        self._pursuit: Pursuit | None = None

    def rewriter(self, *polys: Polynomial) -> Rewriter:
        def rank(unknown: int) -> tuple[int, int, int]:
            atom = self._workspace.atom(unknown)
            return (atom in defined) and len(defined) - defined.index(atom), atom.size, unknown

        defined = self.scene.defined
        unknowns = sorted(unknowns_of([*polys, *(fact.poly for fact in self.laws)]), key=rank)
        return Rewriter(unknowns, self.equations, self._workspace.remaining)

    def refutation(self, rounds: int) -> Certificate | None:
        """Called again with more rounds, it goes on where it stopped."""
        if self._pursuit is None:
            offers = self._offers()
            rewriter = self.rewriter(*(offer.fact.poly for offer in offers))
            self._pursuit = Pursuit(offers, rewriter, self._holds, self._workspace.remaining)
        is_guided = self._workspace.query.is_guided
        found = (self._pursuit.guided if is_guided else self._pursuit.breadth_first)(rounds)
        return found and tuple(replace(term, factors=self._spread(term.factors)) for term in found)

    def useful(self) -> tuple[Fact, ...]:
        """The laws that came nearest to a refutation, or without guidance the first ones."""
        is_guided = self._pursuit and self._workspace.query.is_guided
        facts = self._pursuit.useful() if self._pursuit and is_guided else self.laws
        return tuple(f for f in self._spread(tuple(facts)) if f not in self._stated)

    def proof(self, fact: Fact) -> str | None:
        """Of the fact as it is in the ring."""
        if fact not in self._proofs:
            law = self.laws[fact]
            proof = self.own_proof(law)
            if proof and (cast := self.scene.in_ring(law.claim)) is not law.claim:
                is_cast = law.claim.args[0].type is not self.scene.ring
                reason = f"by exact_mod_cast {proof}" if is_cast else proof
                if fact is self.pivot:
                    self.recast = [f"replace {proof} : {bare(cast)} := {reason}"]
                else:
                    known = self._context.proof_of(cast)
                    proof = known or self._context.record(cast, self._context.have(cast, reason))
            self._proofs[fact] = proof
        return self._proofs[fact]

    def own_proof(self, law: Law) -> str | None:
        return law.proof if law.proof == self.denial_name else self._premises.cite(law)

    def _fact(self, law: Law) -> Fact | None:
        if law.claim in self._claims or not self.scene.fits(law.claim):
            return None
        is_tested = self._effort >= Effort.PRODUCTS
        for premise in law.premises:
            if premise is self.scene.goal:
                return None
            if (is_tested or not premise.free) and self._context.samples_for(premise).refute(
                premise
            ):
                return None
        self._claims.update([] if law.premises else [law.claim])
        claim = self.scene.in_ring(law.claim)
        is_plain = claim.args[0].head == "num" and not claim.args[0].value
        fact = Fact(self._workspace.gap(claim), Sign(claim.head), from_zero=is_plain)
        self.laws[fact] = law
        return fact

    def _add_identities(self) -> None:
        scene, seen = self.scene, self._offered
        for _ in range(_ROUNDS):
            count = len(scene.atoms)
            for law in list(laws.identities(scene, self._effort >= Effort.PRODUCTS)):
                self._workspace.remaining()
                if law in seen or len(scene.atoms) > MAX_ATOMS:
                    continue
                seen.add(law)
                if (fact := self._fact(law)) and self.proof(fact):
                    self._claims.add(law.claim)
                    scene.meet(law.claim)
                    if (left := scene.in_ring(law.claim).args[0]) in scene.atoms:
                        scene.defined += [left] * (left not in scene.defined)
            if len(scene.atoms) == count:
                break

    def _offers(self) -> list[Offer]:
        offers = [Offer(fact, 0.5) for fact in self._stated if fact.sign is not Sign.ZERO]
        count = len(offers)
        for law in laws.estimates(self.scene, self._effort >= Effort.PRODUCTS):
            if len(offers) < MAX_OFFERS and (fact := self._fact(law)):
                unseen = (
                    premise for premise in law.premises if not self._premises.is_checked(premise)
                )
                is_doubtful = not all(self._prove(self._context, p, Effort.EVIDENT) for p in unseen)
                gaps = (self._workspace.gap(p) for p in law.premises if p.is_comparison)
                is_late = law.is_backward or any(gap.degree > 3 and len(gap) > 8 for gap in gaps)
                offers.append(Offer(fact, law.cost, is_doubtful, is_last_resort=is_late))
        if self._effort < Effort.PRODUCTS:
            return offers
        squares = (
            Offer(Fact(b * b, Sign.NONNEGATIVE), base=b) for b in dict.fromkeys(self._bases())
        )
        signs = {self.laws[o.fact].claim: o.fact for o in offers[::-1] if o.fact.strict}
        cleared = [self._without_fractions(offer.fact, signs) for offer in offers[:count]]
        offers[count:count] = [Offer(fact, 1.5) for fact in cleared if fact]
        place = min(len(offers), 60)
        return [*offers[:place], *squares, *offers[place:]]

    def _bases(self) -> Iterator[Polynomial]:
        """Of the squares on offer: the statement's own, and those that vanish at equality."""
        scene, workspace = self.scene, self._workspace
        for term in (t for claim in scene.claims for t in claim.subterms() if t.head == "^"):
            base = term.args[0]
            if term.free and (base.type is scene.ring or base.sort in ("Nat", "Int")):
                yield workspace.poly(base.cast(scene.ring))
        if self.pivot and 1 < len(self.pivot.poly) < 40:
            _, found = workspace.lifter.clear(self.pivot.poly).numerator.factor()
            yield from (factor for factor, power in found if power > 1)
        atoms = [atom for atom in scene.atoms if atom not in scene.defined]
        atoms = sorted(atoms, key=lambda atom: atom not in scene.goal.subterms())[:MAX_SQUARED]
        values = {a: c.value for a in atoms if (c := scene.at_tight(a)) and c.value is not None}
        for atom in atoms:
            yield from (workspace.poly(atom) - c for c in {0, values.get(atom, 1)})
            yield from (workspace.poly(atom) + c for c in (1, -1) if atom.head == "^")
        for a, b in combinations(atoms, 2):
            if a.head == b.head or (values.get(a) and values.get(b)):
                yield workspace.poly(a) * (values.get(b) or 1) - workspace.poly(b) * (
                    values.get(a) or 1
                )

    def _without_fractions(self, fact: Fact, signs: dict[Term, Fact]) -> Fact | None:
        factors = []
        for unknown, power in fact.poly.powers.items():
            if (atom := self._workspace.atom(unknown)).head == "⁻¹":
                options = (signs.get(claim) for claim in (atom.args[0] > 0, atom.args[0] < 0))
                factors += [sign for sign in options if sign and self.proof(sign)][:1] * power
        if not factors or len(factors) > 8:
            return None
        cleared = Fact(product(f.poly for f in (fact, *factors)), fact.sign)
        self._cleared[cleared] = (fact, *factors)
        return cleared

    def _spread(self, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        return tuple(part for fact in facts for part in self._cleared.get(fact, (fact,)))

    def _holds(self, fact: Fact) -> bool:
        return fact not in self.laws or self.proof(fact) is not None

    def identity(self, gap: Polynomial) -> Certificate | None:
        """Multiples of the equations that add up to the polynomial."""
        terms = self.rewriter(gap).combination(gap)
        return None if terms is None else tuple(terms)
