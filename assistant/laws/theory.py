"""The definitions in play: their rules, what they call, and the means to test laws about them."""

import contextlib
from collections.abc import Iterable
from functools import cache

from assistant.errors import DeclinedError
from assistant.laws.environment import Environment
from assistant.laws.logic.rewriting import oriented
from assistant.laws.logic.schemes import most_general
from assistant.laws.logic.terms import Law, Use, use_of
from assistant.laws.reading import Reader
from assistant.laws.testing.interpreter import Interpreter
from assistant.laws.testing.points import Tester
from lean_bridge.hypergraph.graph import Form, Hypergraph

MAX_REACH = 40


class Theory:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.interpreter = Interpreter(environment)
        self.energy = Tester(self.interpreter).energy
        self.rules, self.calls = cache(self._rules), cache(self._calls)
        self._ranks: dict[str, int] = {}

    def reader(self, graph: Hypergraph, is_goal: bool = False) -> Reader:
        return Reader(self.interpreter, graph, is_goal)

    def uses(self, name: str) -> list[Use]:
        """The operations in a definition's rules, at their types."""
        terms = (term for rule in self.rules(name) for term in rule.subterms())
        return list(dict.fromkeys(use_of(term) for term in terms if not term.is_variable))

    def is_function(self, name: str) -> bool:
        """The user's own, and no type."""
        if not self.environment.is_own(name) or ".match_" in name:
            return False
        return self.environment.scheme(name) is not None

    def reach(self, heads: Iterable[str]) -> list[str]:
        """The user's own among `heads`, and all that they call."""
        found = [head for head in dict.fromkeys(heads) if self.is_function(head)]
        for name in found:
            found += [n for n in self.calls(name) if n not in found and len(found) < MAX_REACH]
        return found

    def order(self, names: Iterable[str]) -> None:
        """Of two definitions, laws rewrite the later one away."""
        for name in names:
            self._ranks.setdefault(name, len(self._ranks))

    def precedence(self, head: str) -> tuple[int, str]:
        if self.is_function(head):
            return 3 + MAX_REACH * self._ranks.get(head, 0) + len(self.reach([head])), head
        if self.environment.kind(head) in ("", "constructor"):
            return 0, head
        return 2 if self.environment.kind(head) == "definition" else 1, head

    def stated(self, law: Law) -> Law | None:
        """At its most general types, and turned the way that `simp` would use it."""
        return most_general(oriented(law, self.precedence), self.environment.scheme_at)

    def has_universes(self, law: Law) -> bool:
        """Whether one of the user's functions in it takes types from any universe."""
        names = filter(self.is_function, law.heads())
        graphs = (fact.graph for name in names for fact in self.environment.equations(name)[:1])
        return any(e.form is Form.SORT and '"?"' in e.levels for g in graphs for e in g.entities)

    def _rules(self, name: str) -> list[Law]:
        """Those of a definition's equations, or a predicate's constructors, that can be read."""
        found = []
        for graph, statement in self.environment.equations(name):
            with contextlib.suppress(DeclinedError):
                found.append(self.reader(graph).law(statement))
        for graph in self.environment.introduction_rules(name):
            with contextlib.suppress(DeclinedError):
                found.append(self.reader(graph).theorem())
        return found

    def _calls(self, name: str) -> list[str]:
        """The user's own definitions that this one mentions."""
        roots = [(graph, [at]) for graph, at in self.environment.equations(name)]
        roots += [(graph, list(graph.facts)) for graph in self.environment.introduction_rules(name)]
        heads = (graph.head(e) for graph, tops in roots for e in graph.visible(*tops))
        return [head for head in dict.fromkeys(heads) if self.is_function(head)]
