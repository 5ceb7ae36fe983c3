"""What is known at one place in a proof, and the `have`s that belong there."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from assistant.algebra.printing import indented
from assistant.algebra.terms.calculus import deriv
from assistant.algebra.terms.term import ORDERED, Term, distance
from assistant.algebra.terms.text import bare
from assistant.errors import DeclinedError
from assistant.srk.analysis.samples import Samples
from assistant.srk.analysis.workspace import PLACEHOLDER, Workspace
from assistant.srk.engine import Query
from lean_bridge.text.brackets import argument

Steps = list[str]
_WORDS = {"≤": "le", "<": "lt"}
_DENIALS = {"≤": "not_le", "<": "not_lt", "≠": "not_ne_iff", "=": ""}


class Known(NamedTuple):
    proof: str
    claim: Term


class Context:
    def __init__(self, workspace: Workspace, parent: "Context | None" = None) -> None:
        self.workspace, self.table, self.parent = workspace, workspace.table, parent
        self.known: dict[Term, str] = dict(parent.known) if parent else {}
        self.failed: dict[Term, int] = {}  # the most effort that a claim has withstood
        self.is_sampled: bool = parent.is_sampled if parent else True
        self.is_new = False  # whether it may have calls that no `∀`-hypothesis was used at
        self.splits: int = parent.splits if parent else 0
        self.doubts: list[Term] = list(parent.doubts) if parent else []  # guards worth a case split
        self._proved: dict[Term, str] = {}
        self._haves: dict[str, Steps] = {}

    @classmethod
    def of(cls, query: Query) -> tuple["Context", Term]:
        """With the target. A hypothesis that cannot be read is left out."""
        context, graph = cls(Workspace(query)), query.graph
        read = context.table.read
        for local in graph.context:
            try:
                if graph.is_proof(local.entity) and graph[local.entity].roles != "c":
                    context.assume(graph[local.entity].label, read(graph.type_of(local.entity)))
                elif local.value is not None and read(local.entity).sort in ORDERED:
                    claim = read(local.entity).equals(read(local.value))
                    context.assume(context.have(claim, "rfl"), claim)
            except DeclinedError:
                query.remaining()
        return context, read(graph.target)

    def child(self, *facts: Known) -> "Context":
        child = Context(self.workspace, self)
        for fact in facts:
            child.assume(*fact)
        return child

    def assume(self, proof: str, claim: Term) -> None:
        for part in parts(Known(proof, claim)):
            self.known.setdefault(part.claim, part.proof)

    def having(self, *heads: str) -> list[Known]:
        return [Known(proof, claim) for claim, proof in self.known.items() if claim.head in heads]

    @property
    def comparisons(self) -> list[Term]:
        return [claim for claim in self.known if claim.is_comparison]

    @cached_property
    def samples(self) -> Samples:
        """To be read only once all has been assumed."""
        inherited = vars(self.parent).get("samples") if self.parent else None
        return Samples(self.workspace, self.comparisons if self.is_sampled else None, inherited)

    def samples_for(self, claim: Term) -> Samples:
        """A claim with no variable needs no points."""
        return self.samples if claim.free else Samples(self.workspace, None)

    def proof_of(self, claim: Term) -> str | None:
        found = self.known.get(claim) or self._proved.get(claim)
        return found or (self.parent.proof_of(claim) if self.parent else None)

    def record(self, claim: Term, proof: str) -> str:
        return self._proved.setdefault(claim, proof)

    def have(self, claim: Term | None, proof: str | Sequence[str]) -> str:
        """The name of a new fact, whose proof is a term or else tactics."""
        name = self.workspace.fresh("h")
        opening = f"have {name}{f' : {bare(claim)}' if claim else ''} :="
        if isinstance(proof, str):
            return self.step(name, f"{opening} {proof}")
        if len(proof) == 1:
            return self.step(name, f"{opening} by {proof[0]}")
        return self.step(name, f"{opening} by", *indented(proof))

    def step(self, name: str, *lines: str) -> str:
        """Lines that are written here if `name` is mentioned."""
        self._haves[name] = list(lines)
        return name

    def inline(self, proof: str) -> Steps:
        """Steps that prove what a fact states, in place of its `have`."""
        first, *rest = self._haves.get(proof) or [f" := {proof}"]
        value = first.partition(" := ")[2]
        if rest or not first.startswith("have"):
            return [f"exact {proof}"]
        return [value.removeprefix("by ") if value.startswith("by ") else f"exact {value}"]

    def named(self, claim: Term) -> str:
        """Puts a known fact where tactics that search the context will find it."""
        proof = self.proof_of(claim) or ""
        if proof.isidentifier():
            return proof
        key = self.table.claim("named", claim)
        return self.proof_of(key) or self.record(key, self.have(None, proof))

    def root(self) -> "Context":
        return self.parent.root() if self.parent else self

    def close(self, steps: Sequence[str]) -> Steps:
        """With the `have`s of this context that the steps need."""
        needed: dict[str, Steps] = {}

        def visit(lines: Sequence[str]) -> None:
            for name in (found[0] for line in lines for found in PLACEHOLDER.finditer(line)):
                if name in self._haves and name not in seen:
                    seen.add(name)
                    visit(self._haves[name])
                    needed[name] = self._haves[name]

        seen: set[str] = set()
        visit(steps)
        return [*(line for lines in needed.values() for line in lines), *steps]


def parts(fact: Known) -> Iterator[Known]:
    """Conjunctions are taken apart, and a comparison that is denied is turned round."""
    proof, claim = argument(fact.proof), fact.claim
    if claim.head == "∧":
        for place, part in enumerate(claim.args, 1):
            yield from parts(Known(f"{proof}.{place}", part))
        return
    if claim.head == "<" and claim.args[0].head == "Nat.ceil" and claim.args[1].head == "var":
        (a,) = claim.args[0].args
        yield Known(f"Nat.lt_of_ceil_lt {proof}", a < claim.args[1].cast(a.type))
        return
    if claim.head == "StrictMono" and set(claim.args[0].type.args) == {claim.table.nat}:
        n = claim.table.variable("n", claim.table.nat)
        yield Known(f"{proof}.id_le", claim.table.for_all(n, n <= claim.args[0](n)))
    if claim.head == "HasDerivAt" and claim.args[1].sort == claim.args[2].sort == "Real":
        yield Known(f"{proof}.deriv", deriv(claim.args[0], claim.args[2]).equals(claim.args[1]))
    if claim.head == "=" and [side.head for side in claim.args] == ["var", "fun"]:
        x = claim.args[1].fresh()
        pointwise = claim.table.for_all(x, claim.args[0](x).equals(claim.args[1](x)))
        yield Known(f"congrFun {proof}", pointwise)
    meaning = restated(claim)
    if not meaning or (claim.is_comparison and meaning[0].startswith("abs_l")):
        yield fact
    if meaning:
        lemma, plainer = meaning
        yield from parts(Known(f"{lemma}.1 {proof}" if lemma else proof, plainer))


def restated(claim: Term) -> tuple[str, Term] | None:
    """An `↔`, unless Lean needs none, and the plainer claim on its right."""
    table = claim.table
    match claim:
        case Term("≤" | "<" as head, (Term("max", (a, b)), c)) if c.free:
            return f"max_{_WORDS[head]}_iff", claim.with_args(a, c) & claim.with_args(b, c)
        case Term("≤" | "<" as head, (c, Term("min", (a, b)))) if c.free:
            return f"{_WORDS[head]}_min_iff", claim.with_args(c, a) & claim.with_args(c, b)
        case Term("≤", (Term("Nat.ceil" | "Int.ceil" as head, (a,)), n)) if n.head == "var":
            return f"{head}_le", a <= n.cast(a.type)
        case Term("≤" | "<" as head, (Term("abs", (a,)), b)):
            return f"abs_{_WORDS[head]}", claim.with_args(-b, a) & claim.with_args(a, b)
        case Term("<", (zero, Term("abs", (a,)))) if zero.head == "num" and not zero.value:
            return "abs_pos", ~a.equals(0)
        case Term("¬", (inner,)) if inner.is_comparison:
            return _DENIALS[inner.head], ~inner
        case Term("¬", (Term("∨", (a, b)),)):
            return "not_or", table.claim("¬", a) & table.claim("¬", b)
        case Term("¬", (Term("∧", (a, b)),)):
            return "not_and_or", table.claim("¬", a) | table.claim("¬", b)
        case Term("Differentiable", (field, f)):
            x = table.variable("x", f.type.args[0])
            return "", table.for_all(x, table.claim("DifferentiableAt", field, f, x))
        case Term("DifferentiableOn", (field, f, members)):
            x = table.variable("x", f.type.args[0])
            within = table.claim("DifferentiableWithinAt", field, f, members, x)
            return "", table.for_all(x, table.claim("→", table.claim("∈", members, x), within))
        case Term("∈", (members, x)):
            return _membership(members, x)
        case Term("≤" | "HasSubset.Subset", (a, b)) if a.sort == "Set":
            x = table.variable("x", a.type.args[0])
            body = table.claim("→", table.claim("∈", a, x), table.claim("∈", b, x))
            return "", table.make("∀", (table.function(x, body),), table.prop, "implicit")
    return None


def _membership(members: Term, x: Term) -> tuple[str, Term] | None:
    owner, _, name = members.head.rpartition(".")
    lemma = f"{owner}.mem_{name}"
    match name, members.args:
        case "range", (bound,) if owner == "Finset":
            return lemma, x < bound
        case "Icc" | "Ico" | "Ioc" | "Ioo", (a, b):
            return lemma, (a <= x if name[1] == "c" else a < x) & (
                x <= b if name[2] == "c" else x < b
            )
        case "Ici" | "Ioi", (a,):
            return lemma, a <= x if name[1] == "c" else a < x
        case "Iic" | "Iio", (b,):
            return lemma, x <= b if name[2] == "c" else x < b
        case "compl", (Term("Singleton.singleton", (a,)),) if members.sort == "Set":
            return "Set.mem_compl_singleton_iff", ~x.equals(a)
        case "ball" | "closedBall", (centre, radius) if owner == "Metric":
            return lemma, x.table.claim("<" if name == "ball" else "≤", distance(x, centre), radius)
        case "inter", (a, b) if members.sort == "Set":
            return "(Set.mem_inter_iff ..)", x.table.claim("∈", a, x) & x.table.claim("∈", b, x)
        case "setOf" | "ofPred", (test,):
            return "Set.mem_setOf", test(x)
    return None
