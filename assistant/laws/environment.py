"""What Lean says of constants. Answers are kept, so they outlive the goal that was asked."""

import contextlib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from assistant.actions.vocabulary import Vocabulary, with_each_equation
from assistant.algebra.expression import telescope
from assistant.algebra.sorts import Constructor, Sort, read_sort
from assistant.budget import Budget
from assistant.errors import DeclinedError
from assistant.laws.logic.schemes import ELEMENT, Scheme
from assistant.laws.logic.terms import FLEXIBLE, PROP, Term, is_type_variable
from assistant.premises.origin import is_own
from assistant.srk.models.constructors import read_constructors
from lean_bridge.errors import RequestError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph
from lean_bridge.protocol import Attempt, Constant
from lean_bridge.workers.state import Progress, State

_LIST = Sort("List", (ELEMENT,))
_OVERLOADED = {  # on lists of any type
    "HAppend.hAppend": Scheme((_LIST, _LIST), _LIST),
    "Membership.mem": Scheme((_LIST, ELEMENT), PROP),
}


class Fact(NamedTuple):
    graph: Hypergraph
    statement: EntityId


def is_type(graph: Hypergraph, term: EntityId) -> bool:
    """Families of types count, and propositions do not."""
    of = graph[telescope(graph, graph.type_of(term))[1]]
    return graph[term].form is Form.SORT or (of.form is Form.SORT and of.label != "Prop")


def type_variables_in(graph: Hypergraph) -> list[EntityId]:
    named = (at for at, e in enumerate(graph.entities) if e.form in (Form.VARIABLE, Form.BOUND))
    return [at for at in named if is_type(graph, at)]


class Environment:
    def __init__(self, state: State, vocabulary: Vocabulary, budget: Budget) -> None:
        self.state, self.vocabulary, self.budget = state, vocabulary, budget
        self._constants: dict[str, Constant | None] = {}
        self._equations: dict[str, list[Fact]] = {}
        self.scheme, self.constructors = cache(self._scheme), cache(self._constructors)

    def check_budget(self) -> None:
        """Long work without Lean calls this. Where steps are counted, only its caps bound it."""
        self.state.worker.check_cancelled()
        self.budget.check()

    def constant(self, name: str) -> Constant | None:
        if self._constants.get(name) is None:
            self._constants[name] = self.vocabulary.constant(name)
        return self._constants[name]

    def spelling(self, name: str) -> str:
        return found.spelling if (found := self.constant(name)) else name

    def kind(self, name: str) -> str:
        is_name = name and name[0] not in "?@" and not name.isdigit()
        return found.kind if is_name and (found := self.constant(name)) else ""

    def is_own(self, name: str) -> bool:
        """Whether it is a function or a predicate of the user's."""
        found = self.constant(name) if self.kind(name) in ("definition", "inductive") else None
        return found is not None and is_own(found.origin)

    def statement(self, name: str) -> Hypergraph | None:
        """A constant's type, with the leading binders as the context."""
        with contextlib.suppress(RequestError):
            state = self.state.statement_of(name)
            state.free([state])
            return state.graph
        return None

    def equations(self, name: str) -> list[Fact]:
        """Those that define a constant. Where patterns overlap, the first that fits holds."""
        if name not in self._equations:
            self._equations[name] = self._ask_equations(self.state, name)
        return self._equations[name]

    def sort(self, graph: Hypergraph, term: EntityId, chosen: Mapping[EntityId, Sort]) -> Sort:
        return self._expanded(read_sort(graph, term, chosen))

    def introduction_rules(self, name: str) -> list[Hypergraph]:
        """The statements of an inductive type's constructors."""
        names = [rule for rule, _ in found.constructors] if (found := self.constant(name)) else []
        return [graph for graph in map(self.statement, names) if graph]

    def scheme_at(self, term: Term) -> Scheme:
        """An overloaded operation keeps the type that it has in the term."""
        sorts = tuple(argument.sort for argument in term.arguments)
        if term.head in _OVERLOADED and sorts[0].name == "List":
            return _OVERLOADED[term.head]
        scheme = self.scheme(term.head)
        if scheme is not None and not (scheme.classes and self.kind(term.head) == "other"):
            return scheme
        classes = scheme.classes if scheme and len(scheme.classes) == 1 and sorts else ()
        return Scheme(sorts, term.sort, tuple((name, sorts[0]) for name, _ in classes))

    def _constructors(self, sort: Sort) -> list[Constructor]:
        found = read_constructors(self.state, self.vocabulary, sort)
        return [c._replace(fields=tuple(map(self._expanded, c.fields))) for c in found]

    def _scheme(self, name: str) -> Scheme | None:
        """None for a dependent type, or one that takes a proof or an implicit value."""
        if self.kind(name) and (graph := self.statement(name)):
            with contextlib.suppress(DeclinedError):
                return self._read_scheme(graph)
        return None

    def _read_scheme(self, graph: Hypergraph) -> Scheme:
        types = type_variables_in(graph)
        chosen = {entity: Sort(f"{FLEXIBLE}{at}") for at, entity in enumerate(types)}
        parameters: list[Sort] = []
        classes, written, blanks = [], [], 0
        for binder in (local.entity for local in graph.context):
            role, of = graph[binder].roles, graph.type_of(binder)
            written.append(role == "e" and binder not in chosen)
            if written[-1]:
                parameters.append(self.sort(graph, of, chosen))
            elif binder in chosen and not (role == "e" and parameters):
                blanks += role == "e"
            elif role == "c" and len(subjects := graph.arguments(of)) == 1:
                classes.append((graph.head(of), self.sort(graph, subjects[0], chosen)))
            else:
                raise DeclinedError("an argument cannot be inferred")
        result = self.sort(graph, graph.target, chosen)
        return Scheme(tuple(parameters), result, tuple(classes), tuple(written), blanks)

    def _expanded(self, sort: Sort) -> Sort:
        """Looks through `abbrev Stack := List Nat`."""
        if sort.arguments or is_type_variable(sort) or not self.is_own(sort.name):
            return sort._replace(arguments=tuple(map(self._expanded, sort.arguments)))
        for graph, statement in self.equations(sort.name):
            return self.sort(graph, graph.arguments(statement)[1], {})
        return sort

    def _ask_equations(self, state: State, name: str) -> list[Fact]:
        constant = self.constant(name)
        if constant is None or constant.kind in ("inductive", "constructor"):
            return []
        found: list[Fact] = []
        for number, goal in enumerate(with_each_equation(state, constant), 1):
            self.check_budget()
            found.append(_newest(goal))
            if ".match_" not in name:
                self._ask_private_matchers(goal, f"{name}.eq_{number}", found[-1].graph)
        if not found:  # Instances and projections have no equations.
            unfold = f"have := Eq.refl @{constant.spelling}; delta {constant.spelling} at this"
            found = list(map(_newest, after := self._after(state, unfold)))
            state.free(after)
        return found

    def _ask_private_matchers(self, state: State, equation: str, graph: Hypergraph) -> None:
        """Their equations cannot be named until `split` has made them."""
        labels = {e.label for e in graph.entities if e.form is Form.APPLY} - set(self._equations)
        if names := [n for n in labels if n.startswith("_private") and ".match_" in n]:
            with contextlib.suppress(RequestError):
                cases = self._after(goal := state.statement_of(equation), "repeat' split")
                for name in sorted(names):
                    answers = (self._ask_equations(case, name) for case in cases[::-1])
                    self._equations[name] = next(filter(None, answers), [])
                state.free([goal, *cases])

    def _after(self, state: State, tactic: str) -> list[State]:
        self.check_budget()
        result = state.run(Attempt(tactic=tactic, audit=False))
        return [s for s in result.states if s.graph] if isinstance(result, Progress) else []


def _newest(state: State) -> Fact:
    return Fact(state.graphs[0], state.graphs[0].facts[-1])
