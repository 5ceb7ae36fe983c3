"""Runs the user's definitions in Python, from their equations.

It extends the evaluator, which knows the standard operations. A constant takes all of Lean's
arguments, with None for types, proofs and instances, and a type variable is taken to be `Nat`.
What it computes is only a hint, so whatever goes wrong makes a value undefined.
"""

import contextlib
import operator
from collections.abc import Callable
from functools import partial

from assistant.algebra.evaluator import SHORT_CIRCUITING, Evaluator, applying
from assistant.algebra.operations import operation
from assistant.algebra.samples import Samples
from assistant.algebra.sorts import Sort
from assistant.algebra.values import Code, Operation, Value
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.environment import Environment, Fact, is_type, type_variables_in
from assistant.laws.logic.terms import NAT
from assistant.laws.testing.procedure import Clause, Fuel, Procedure, curried, pattern
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_PROCEDURES = 250
MAX_NESTING = 12  # definitions that lie between a term and the last one that it calls

_EQUALITIES = {"Eq": operator.eq, "Ne": operator.ne, "BEq.beq": operator.eq, "bne": operator.ne}


def standard_operation(name: str, operands: list[Sort], result: Sort) -> Operation | None:
    """A hint may take every `==` to be lawful, and compare functions."""
    return (
        _EQUALITIES.get(name)
        if name in _EQUALITIES and len(operands) == 2
        else operation(name, operands, result)
    )


class Interpreter:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.fuel = Fuel()
        self.samples = Samples(environment.constructors)
        self._procedures: dict[str, Procedure] = {}
        self._nesting = 0

    def procedure(self, name: str) -> Procedure:
        """All that it calls is read now, since Lean must not be asked from deep in a recursion."""
        if name not in self._procedures:
            if len(self._procedures) >= MAX_PROCEDURES or self._nesting >= MAX_NESTING:
                return Procedure(self.fuel)
            self._procedures[name] = procedure = Procedure(self.fuel)
            self._nesting += 1
            try:
                with contextlib.suppress(DeclinedError):
                    self._define(procedure, name)
            except OutOfTimeError:
                del self._procedures[name]
                raise
            finally:
                self._nesting -= 1
        return self._procedures[name]

    def compiler(self, graph: Hypergraph) -> "Compiler":
        return Compiler(self, graph)

    def _define(self, procedure: Procedure, name: str) -> None:
        environment = self.environment
        constant = environment.constant(name)
        if constant is None or constant.kind != "inductive":
            procedure.clauses = [self._equation(name, f) for f in environment.equations(name)]
        elif (scheme := environment.scheme(name)) and scheme.result.name == "Prop":
            rules = [environment.statement(rule) for rule, _ in constant.constructors]
            procedure.clauses = [self._rule(graph) for graph in rules if graph]
            procedure.is_predicate = all(rules)

    def _equation(self, name: str, fact: Fact) -> Clause:
        graph, statement = fact
        while graph[statement].form in (Form.FORALL, Form.ARROW):
            statement = graph[statement].operands[-1]
        left, right = graph.arguments(statement)
        compiler = self.compiler(graph)
        return Clause(
            compiler.patterns(left) if graph.head(left) == name else (), compiler.compile(right)
        )

    def _rule(self, graph: Hypergraph) -> Clause:
        """A constructor of an inductive predicate."""
        compiler = self.compiler(graph)
        premises = [compiler.compile(fact) for fact in graph.facts]
        return Clause(compiler.patterns(graph.target), lambda at: all(p(at) for p in premises))


class Compiler(Evaluator):
    def __init__(self, interpreter: Interpreter, graph: Hypergraph) -> None:
        chosen = dict.fromkeys(type_variables_in(graph), NAT)
        super().__init__(graph, interpreter.fuel.burn, interpreter.samples.instances, chosen)
        self._interpreter, self._environment = interpreter, interpreter.environment
        interpreter.fuel.fill()

    def sort_of(self, term: EntityId) -> Sort:
        return self._environment.sort(self.graph, self.graph.type_of(term), self.chosen)

    def patterns(self, application: EntityId) -> tuple[Value, ...]:
        kind = self._environment.kind
        return tuple(pattern(self.graph, o, kind) for o in self.graph[application].operands)

    def operation(self, term: EntityId) -> Operation:
        """The head of an application, as a function of its explicit values."""
        graph, entity = self.graph, self.graph[term]
        if graph.numeral(term) is not None or not entity.operands:
            return partial(self.compile(term), {})
        procedure = self._interpreter.procedure(entity.label)
        pairs = list(zip(entity.operands, entity.roles, strict=True))
        written = [role == "e" and not is_type(graph, operand) for operand, role in pairs]
        others = [self._operand(term, at) for at, is_given in enumerate(written) if not is_given]
        return with_implicit(procedure, written, lambda: [code({}) for code in others])

    def translate(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if is_type(graph, term) or graph.is_proof(term) or graph.head(term) == "Unit.unit":
            return lambda _: None
        if entity.form in (Form.VARIABLE, Form.BOUND):
            return operator.itemgetter(term)
        if entity.form in (Form.STRING, Form.NUMBER):
            literal = entity.label if entity.form is Form.STRING else int(entity.label)
            return lambda _: literal
        if entity.form is Form.PROJECTION:
            whole, field = self.compile(entity.operands[0]), int(entity.label.rpartition(".")[2])
            return lambda point: whole(point).fields[field]
        return super().translate(term)

    def meaning(self, term: EntityId) -> Operation | None:
        with contextlib.suppress(DeclinedError):
            sorts = list(map(self.sort_of, self.graph.arguments(term)))
            return standard_operation(self.graph.head(term), sorts, self.sort_of(term))
        return None

    def application(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if entity.label in SHORT_CIRCUITING or self.meaning(term):
            return super().application(term)
        if entity.label == "dite":
            test, yes, no = map(self.compile, graph.arguments(term))
            return lambda point: (yes if test(point) else no)(point)(None)
        if self._environment.kind(entity.label) == "constructor":
            return self._construction(term)
        operands = [self._operand(term, at) for at in range(len(entity.operands))]
        return applying(self._interpreter.procedure(entity.label), operands)

    def _construction(self, term: EntityId) -> Code:
        graph, result, missing = self.graph, self.graph.type_of(term), 0
        while graph[result].form in (Form.ARROW, Form.FORALL):
            result, missing = graph[result].operands[-1], missing + 1
        fields = list(map(self.compile, graph[term].operands[len(graph[result].operands) :]))
        build = partial(self._interpreter.samples.construct, graph[term].label)
        return applying(
            partial(curried, build, len(fields) + missing) if missing else build, fields
        )

    def _operand(self, term: EntityId, at: int) -> Code:
        """Only a projection, or another instance, needs to know an instance."""
        entity = self.graph[term]
        if entity.roles[at] == "c" and self._environment.kind(entity.label) != "other":
            return lambda _: None
        return self.compile(entity.operands[at])


def with_implicit(
    procedure: Procedure, written: list[bool], implicit: Callable[[], list[Value]]
) -> Operation:
    def call(*values: Value) -> Value:
        given, others = iter(values), iter(implicit())
        return procedure(*[next(given if is_given else others) for is_given in written])

    return call
