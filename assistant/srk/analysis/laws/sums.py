"""Sums and products over any finite set: linearity, last terms, sizes and signs."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

from assistant.algebra.polynomial import Polynomial
from assistant.algebra.terms.term import Term
from assistant.srk.analysis.laws.congruence import rewritten
from assistant.srk.analysis.scene import Law, Scene, law

_NAMES = {"∑": "Finset.sum", "∏": "Finset.prod"}
_SIZES = {"Finset.range": "Finset.card_range", "Finset.univ": "Finset.card_fin"}
INTERVALS = ("Finset.range", "Finset.Icc", "Finset.Ico", "Finset.Ioc")
_SUMMING = {"≤": "sum_nonneg", "<": "sum_pos", "=": "sum_eq_zero"}


def total(indices: Term, i: Term, body: Term) -> Term:
    return body.table.make("∑", (indices, body.table.function(i, body)), body.type)


def everywhere(indices: Term, i: Term, claim: Term) -> Term:
    table = claim.table
    return table.for_all(i, table.claim("→", table.claim("∈", indices, i), claim))


def size(indices: Term) -> Term:
    table = indices.table
    match indices:
        case Term("Finset.range", (n,)):
            return n
        case Term("Finset.univ", _) if indices.type.args[0].head == "Fin":
            return indices.type.args[0].args[0]
        case Term(head, (a, b)) if head in INTERVALS and a.sort == "Nat":
            return (b + 1 if head == "Finset.Icc" else b) - a
    return table.make("Finset.card", (indices,), table.nat)


def summed(
    indices: Term,
    i: Term,
    parts: Sequence[tuple[Term, Term]],
    head: str,
    general: Sequence[Term] = (),
) -> Law:
    """`0 head Σ c * ∑ f`, from the same at each index. `parts` has each `c` with its `f`.

    `general` may have a term and what is known of it. The premise is then about any such number.
    """
    whole = reduce(
        add, (c * total(indices, i, f) if c.value != 1 else total(indices, i, f) for c, f in parts)
    )
    each = reduce(add, (c.apply("*", f) if c.value != 1 else f for c, f in parts))
    scaled = [c for c, _ in parts if c.value != 1]
    is_nested = any(c.height for c in scaled)
    rules = ["Finset.mul_sum" + " _ _ {}" * is_nested] * len(scaled)
    rules += ["← Finset.sum_add_distrib"] * (len(parts) - 1)
    claim, premise = (_compared(head, side) for side in (whole, each))
    premise, slots = everywhere(indices, i, premise), "{}"
    if general:
        c = i.table.variable("c", general[0].type)
        premise = reduce(lambda rest, fact: i.table.claim("→", fact, rest), general[:0:-1], premise)
        premise = i.table.for_all(c, premise.replace({general[0]: c}))
        slots = f"({{}}{' {}' * len(general)})"
    last, counted = f"exact Finset.{_SUMMING[head]} {slots}", [size(indices) > 0] * (head == "<")
    last += f" {_nonempty(indices)}" * len(counted)
    proof = f"by rw [{', '.join(rules)}]; {last}" if rules else f"by {last}"
    return law(claim, proof, *(scaled if is_nested else ()), premise, *general, *counted)


def _nonempty(indices: Term) -> str:
    """Its proof, with a slot for that of `0 < size(indices)`."""
    return f"(Finset.card_pos.1 {_of_card(indices, '{}')})"


def _of_card(indices: Term, proof: str) -> str:
    """Turns a proof about `size(indices)` into one about `Finset.card`."""
    if size(indices).head == "Finset.card":
        return proof
    lemma = _SIZES.get(indices.head, f"Nat.card_{indices.head[7:]}")
    return f"(by rw [{lemma}]; exact {proof})"


def _empty_sum(atom: Term) -> Law:
    indices = atom.args[0]
    is_empty = _of_card(indices, "(Nat.not_lt.2 {})")
    proof = f"by exact Finset.sum_eq_zero fun i hi => absurd (Finset.card_pos.2 ⟨i, hi⟩) {is_empty}"
    return law(atom.equals(0), proof, size(indices) <= 0)


def _compared(head: str, side: Term) -> Term:
    return {"≤": side >= 0, "<": side > 0, "=": side.equals(0)}[head]


def identities(scene: Scene) -> Iterator[Law]:
    sums = scene.having("∑")
    yield from (_empty_sum(a) for a in sums if scene.context.proof_of(size(a.args[0]) <= 0))
    atoms = scene.having("∑", "∏")
    for atom in atoms:
        indices, function = atom.args
        if atom.type is not scene.ring:
            i = function.fresh()
            cast = scene.table.make(
                atom.head,
                (indices, scene.table.function(i, function(i).cast(scene.ring))),
                scene.ring,
            )
            yield law(atom.cast(scene.ring).equals(cast), "by norm_cast")
            continue
        if indices.head in INTERVALS and indices.args[-1].sort == "Nat":
            yield from _last_term(scene, atom, atoms)
        if atom.head == "∑" and indices.head == "Finset.range":
            yield from _geometric(atom)
        if function.args[0] not in function.args[1].free:
            each, count = function.args[1], size(indices)
            value = count.cast(atom.type) * each if atom.head == "∑" else each**count
            yield law(atom.equals(value), "by simp")
        elif atom.head == "∑" and not has_neighbour(atom, atoms):
            yield from _linearity(scene, atom)


def has_neighbour(atom: Term, atoms: list[Term]) -> bool:
    """Whether the same terms are summed elsewhere, as in the step of an induction."""
    return any(
        other is not atom
        and other.args[1] is atom.args[1]
        and other.args[0].head == atom.args[0].head in INTERVALS
        for other in atoms
    )


def _last_term(scene: Scene, atom: Term, atoms: list[Term]) -> Iterator[Law]:
    """Where a shorter sum of the same terms is at hand, or the bound is a small number."""
    (indices, function), top = atom.args, atom.args[0].args[-1]
    tops = (
        other.args[0].args[-1]
        for other in atoms
        if (other.head, other.args[1], other.args[0].head) == (atom.head, function, indices.head)
        and other.args[0].args[:-1] == indices.args[:-1]
    )
    kind, first = indices.head[7:], indices.args[0].value if indices.args[1:] else 0
    is_short = top.value is not None and first is not None and top.value - first <= 6
    if is_short and (top.value or 0) + (kind == "Icc") <= (first or 0):
        yield law(atom.equals(int(atom.head == "∏")), "by simp")
    elif is_short and top.value == first:
        yield law(
            atom.equals(function(top)), f"by rw [Finset.Icc_self, {_NAMES[atom.head]}_singleton]"
        )
    elif is_short or any(0 < ((scene.poly(top) - scene.poly(t)).value or 0) <= 6 for t in tops):
        below = top.args[0] if top.head == "+" and top.args[1].value == 1 else None
        if below is None:
            if scene.poly(top).terms.get((), 0) > 0:
                yield rewritten(atom, top, scene.term(scene.poly(top) - 1, top).apply("+", 1))
            return
        shorter = atom.with_args(indices.with_args(*indices.args[:-1], below), function)
        value = shorter.apply(
            "+" if atom.head == "∑" else "*", function(below if kind in ("range", "Ico") else top)
        )
        if kind == "range":
            yield law(atom.equals(value), f"by exact {_NAMES[atom.head]}_range_succ _ _")
        else:
            within = indices.args[0] <= (top if kind == "Icc" else below)
            yield law(atom.equals(value), f"{_NAMES[atom.head]}_{kind}_succ_top {{}} _", within)


def add_differences(scene: Scene) -> None:
    """Of two sums of the same terms, where any number of terms lie between their ends."""
    atoms = (atom for atom in scene.having("∑") if atom.args[0].head == "Finset.range")
    for short, long in scene.pairs(atom for atom in atoms if atom.type is scene.ring):
        (m,), (n,), function = short.args[0].args, long.args[0].args, long.args[1]
        if short.args[1] is function and (scene.poly(n) - scene.poly(m)).degree and m.free:
            between = scene.table.make("Finset.Ico", (m, n), long.args[0].type)
            claim = long.equals(short + long.with_args(between, function))
            if not scene.context.proof_of(n <= m):
                scene.meet(claim)
                scene.extra.append(law(claim, "(Finset.sum_range_add_sum_Ico _ {}).symm", m <= n))


def _geometric(atom: Term) -> Iterator[Law]:
    (n,), (i, power) = atom.args[0].args, atom.args[1].args
    if power.head == "^" and power.args[1] is i and i not in (ratio := power.args[0]).free:
        yield law((atom * (ratio - 1)).equals(ratio**n - 1), "geom_sum_mul {} {}", ratio, n)


def _linearity(scene: Scene, atom: Term) -> Iterator[Law]:
    indices, function = atom.args
    i = scene.index(function)
    poly = scene.poly(function(i))
    varying = {u for u in poly.unknowns if i in scene.workspace.atom(u).free}
    parts = [
        (scene.term(-c, atom), scene.term(Polynomial([(monomial, 1)]), atom))
        for monomial, c in poly.collect(varying).items()
    ]
    if parts and parts[0][1] is not function(i) and len(parts) <= 8:
        yield summed(indices, i, [(atom.like(1), function(i)), *parts], "=")
        scene.defined += [atom] * (atom not in scene.defined)


def estimates(scene: Scene) -> Iterator[Law]:
    for atom in scene.having("∑", "∏"):
        indices, function = atom.args
        i = scene.index(function)
        weak, strict = (everywhere(indices, i, c) for c in (function(i) >= 0, function(i) > 0))
        yield law(atom >= 0, f"{_NAMES[atom.head]}_nonneg {{}}", weak)
        if atom.head == "∏":
            yield law(atom > 0, "Finset.prod_pos {}", strict)
        else:
            proof = f"by exact Finset.sum_pos {{}} {_nonempty(indices)}"
            yield law(atom > 0, proof, strict, size(indices) > 0)
