"""What is known of each function. A law is a claim with its premises, and the lemma behind it.

A law of one atom is a function from the atom. A law that relates several is one from the `Scene`.
"""

from collections.abc import Iterator

from assistant.algebra.terms.term import Term
from assistant.srk.analysis.laws import (
    congruence,
    convexity,
    derivatives,
    distances,
    enclosures,
    integers,
    logarithms,
    means,
    monotonicity,
    order,
    powers,
    sums,
    tangents,
    termwise,
    trigonometry,
)
from assistant.srk.analysis.scene import Law, Laws, Scene

_OF_ONE_ATOM = (
    *(order.laws, distances.laws, integers.laws),
    *(powers.laws, logarithms.laws, trigonometry.laws),
)
# These add atoms that the goal does not have, but that a proof may pass through.
# The second group waits for the identities of the first.
POINTS = (
    (
        *(sums.add_differences, means.add_points, termwise.add_points),
        *(logarithms.add_points, monotonicity.add_points),
    ),
    (tangents.add_tangents, distances.add_triangles),
)
_IDENTITIES: tuple[Laws, ...] = (
    *(congruence.common_factors, sums.identities, powers.identities),
    *(logarithms.identities, trigonometry.identities),
)
_CHEAP_IDENTITIES = (
    *(derivatives.identities, integers.exact_quotients),
    *(congruence.equal_arguments, distances.equal_points),
)
_ESTIMATES: tuple[Laws, ...] = (
    *(enclosures.laws, sums.estimates, termwise.laws, convexity.laws),
    *(monotonicity.laws, convexity.tangents),
)


def identities(scene: Scene, are_many: bool) -> Iterator[Law]:
    yield from (law for law in scene.extra if law.claim.head == "=")
    for atom in list(scene.atoms):
        for law in _of_atom(scene, atom):
            if law.claim.head == "=":
                yield law
            elif atom.head in ("cast", "^") and scene.fits(law.claim):
                scene.meet(law.claim)
    for source in (*_IDENTITIES * are_many, *_CHEAP_IDENTITIES):
        yield from source(scene)


def estimates(scene: Scene, are_many: bool) -> Iterator[Law]:
    for atom in list(scene.atoms):
        yield from (law for law in _of_atom(scene, atom) if law.claim.head != "=")
    yield from (law for law in scene.extra if law.claim.head != "=")
    for source in _ESTIMATES if are_many else _ESTIMATES[:2]:
        yield from source(scene)


def case_splits(scene: Scene) -> Iterator[tuple[Term, Term]]:
    """Each atom that is defined by cases and has no value yet, with the test between them."""
    for atom in scene.atoms:
        match atom.args[0] if atom.head == "cast" else atom:
            case Term("abs", (a,)) if atom not in scene.defined:
                yield atom, a >= 0
            case Term("min" | "max" | "-", (a, b)) if atom not in scene.defined:
                yield atom, b <= a
            case Term("ite", (test, _, _)) if test.is_comparison and atom not in scene.defined:
                yield atom, test
            case Term("√", (a,)) if not scene.context.proof_of((atom**2).equals(a)):
                yield atom, a >= 0
            case Term("⁻¹", (a,)) if not any(map(scene.context.proof_of, (a > 0, a < 0))):
                is_nonzero = scene.context.proof_of((a * atom).equals(1))
                yield atom, a >= 0 if is_nonzero else a.equals(0)


def _of_atom(scene: Scene, atom: Term) -> list[Law]:
    memo = scene.workspace.memo
    if ("laws", atom) not in memo:
        terms = (atom, atom.args[0]) if atom.head == "cast" else (atom,)
        memo["laws", atom] = [law for term in terms for laws in _OF_ONE_ATOM for law in laws(term)]
    found: list[Law] = memo["laws", atom]
    return found
