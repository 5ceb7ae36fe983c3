"""From a countermodel to a proof of `¬ statement`, which Lean's kernel then judges."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from assistant.errors import DeclinedError
from assistant.srk.engine import Query, Reading, Refutation
from assistant.srk.models.connectives import Holds, connective, truth
from assistant.srk.models.statement import Binder, Role, Statement
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph
from lean_bridge.protocol import Failure
from lean_bridge.text.brackets import argument
from lean_bridge.workers.state import Progress, State

MAX_CHECKS = 3
_SEARCH_SECONDS = 1.5  # A true statement uses all of it. The rest is for Lean's check.


@dataclass(frozen=True)
class Countermodel:
    arguments: Mapping[Binder, str]  # for each type and variable, and for instances that need one
    holds: Holds | None  # for statements with no connective. Without it, `tactic` gets them whole.
    tactic: Callable[[EntityId], str]  # proves a statement or its negation
    preamble: tuple[str, ...] = ()  # steps that state what the tactics use
    proofs: Mapping[EntityId, str] = field(default_factory=dict)  # of hypotheses with no tactic
    # For a quantifier: the text of each value to try, and the model with that value.
    instances: Callable[[EntityId], Iterable[tuple[str, "Countermodel"]]] = lambda _: ()

    def description(self, statement: Statement) -> str:
        pieces = (
            f"{statement.graph[b.variable].label} = {self.arguments[b]}"
            for b in statement.having(Role.TYPE, Role.VARIABLE)
            if b.variable is not None and b in self.arguments
        )
        return ", ".join(pieces) or "the statement is false as it stands"

    def proof(self, statement: Statement) -> str:
        """`statement` must be closed, so that its binders are the arguments of its proof."""
        graph, words = statement.graph, ["@claim"]
        for binder in statement.binders:
            if binder.role is Role.HYPOTHESIS:
                words.append(self.proofs.get(binder.type) or self._settle(graph, binder.type, True))
            elif binder.role is not Role.LET:
                missing = "inferInstance" if binder.role is Role.INSTANCE else "_"
                words.append(argument(self.arguments.get(binder, missing)))
        denial = self._settle(graph, statement.conclusion, False)
        return "\n".join(
            [*self.preamble, f"exact fun claim => absurd ({' '.join(words)}) {denial}"]
        )

    def _settle(self, graph: Hypergraph, claim: EntityId, wanted: bool) -> str:
        """A proof of the claim or of its negation, in parentheses."""
        with contextlib.suppress(ArithmeticError, DeclinedError):
            if self.holds and (term := self._by_structure(graph, claim, wanted)):
                return f"({term})"
        return f"(by {self.tactic(claim)})"

    def _by_structure(self, graph: Hypergraph, claim: EntityId, wanted: bool) -> str | None:
        """Supplies what no tactic would guess: which side of an `∨`, and which instance."""
        holds, settle = partial(self._holds, graph), partial(self._settle, graph)
        match connective(graph, claim), wanted, graph.arguments(claim):
            case "Not", True, (a,):
                return settle(a, False)
            case "Not", False, (a,):
                return f"not_not_intro {settle(a, True)}"
            case "And", True, (a, b):
                return f"And.intro {settle(a, True)} {settle(b, True)}"
            case "And", False, (a, b):
                side, part = ("right", b) if holds(a) else ("left", a)
                return f"fun both => absurd (And.{side} both) {settle(part, False)}"
            case "Or", True, (a, b):
                return f"Or.inl {settle(a, True)}" if holds(a) else f"Or.inr {settle(b, True)}"
            case "Or", False, (a, b):
                return f"not_or.2 (And.intro {settle(a, False)} {settle(b, False)})"
            case "→", False, (a, b):
                return f"fun step => absurd (step {settle(a, True)}) {settle(b, False)}"
            case "Iff", False, (a, b):
                way, true, false = ("mp", a, b) if holds(a) else ("mpr", b, a)
                found = f"(Iff.{way} same {settle(true, True)})"
                return f"fun same => absurd {found} {settle(false, False)}"
        needs_value = graph.head(claim) == "Exists" if wanted else graph[claim].form is Form.FORALL
        if needs_value and (scope := graph.scope(claim)):
            for text, model in self.instances(claim):
                if model._holds(graph, scope.body) == wanted:
                    value, rest = argument(text), model._settle(graph, scope.body, wanted)
                    if wanted:
                        return f"⟨{value}, {rest}⟩"
                    return f"fun all => absurd (@all {value}) {rest}"
        return None

    def _holds(self, graph: Hypergraph, claim: EntityId) -> bool:
        assert self.holds
        return truth(graph, claim, self.holds)


@contextlib.contextmanager
def negated(query: Query) -> Iterator[tuple[State, Statement]]:
    """A goal that denies the query's, and the closed statement that it denies."""
    query.remaining()
    negation = query.state.negated()
    try:
        if (graph := negation.graph) is None:
            raise DeclinedError("the negation has no graph")
        yield negation, Statement(query, graph, graph.arguments(graph.target)[0])
    finally:
        negation.free([negation])


def refute_with(
    query: Query, countermodels: Callable[[Query, Statement], Iterator[Countermodel]]
) -> Refutation | None:
    """For an engine that finds its own countermodels."""
    with contextlib.suppress(DeclinedError), negated(query) as (negation, statement):
        for model in islice(countermodels(query.within(_SEARCH_SECONDS), statement), MAX_CHECKS):
            proof = model.proof(statement)
            if is_proof(negation.run(query.kernel_check(proof, query.remaining()))):
                return Refutation(model.description(statement), proof)
    return None


def is_proof(result: Progress | Failure) -> bool:
    return isinstance(result, Progress) and not result.states and not result.assumptions


def by_negation(query: Query, read: Callable[[Query], Reading]) -> Refutation | None:
    """For a statement with no variables, whose negation an engine can prove."""
    with negated(query) as (negation, statement):
        witness, *_ = read(replace(query, state=negation, graph=statement.graph)).witnesses
        proof = "\n".join(witness.steps)
        if is_proof(negation.run(query.kernel_check(proof, query.remaining()))):
            return Refutation("the statement is false as it stands", proof)
    return None
