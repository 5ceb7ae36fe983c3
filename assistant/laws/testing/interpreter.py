"""Runs the user's definitions in Python, from their equations.

It extends the SRK's evaluator, which knows the standard operations. A constant takes all of Lean's
arguments, with None for types, proofs and instances, and a type variable is taken to be `Nat`.
What it computes is only a hint, so whatever goes wrong makes a value undefined.
"""

import contextlib
import operator
from collections.abc import Callable
from functools import partial

from assistant.budget import Budget, Clock
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.environment import Environment, Fact, is_type, type_variables_in
from assistant.laws.logic.terms import NAT
from assistant.laws.testing.procedure import Clause, Fuel, Procedure, curried, pattern
from assistant.laws.testing.samples import Samples
from assistant.laws.testing.values import Heap, Value
from assistant.srk.engine import Query
from assistant.srk.models.arithmetic import NAMES, Operation, number_operation
from assistant.srk.models.evaluator import Evaluator
from assistant.srk.models.sorts import Sort
from assistant.srk.models.structures import structure_operation
from assistant.srk.models.values import Code
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_PROCEDURES = 250
MAX_NESTING = 12  # definitions that lie between a term and the last one that it calls

_MAKE_THE_SRKS_DATA = ("Prod.", "Option.", "List.head?", "List.getLast?", "List.zip")
_LAZY = ("And", "Or", "ite", "cond", "Nat.cast", "Int.cast", "Fin.val")
_ON_ANY_SORT: dict[str, Operation] = {
    "Eq": operator.eq,
    "Ne": operator.ne,
    "BEq.beq": operator.eq,
    "bne": operator.ne,
}


def standard_operation(name: str, operands: list[Sort], result: Sort) -> Operation | None:
    if name.startswith(_MAKE_THE_SRKS_DATA):
        return None
    number = number_operation(name, operands, result) if name in NAMES and operands else None
    return number or structure_operation(name, operands, result) or _ON_ANY_SORT.get(name)


class Interpreter:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.heap, self.fuel = Heap(), Fuel()
        self.samples = Samples(environment, self.heap)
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
        environment = interpreter.environment
        query = Query(
            environment.state,
            graph,
            environment.vocabulary,
            Budget(1, Clock(interpreter.fuel.burn)),
        )
        chosen = dict.fromkeys(type_variables_in(graph), NAT)
        super().__init__(query, graph, interpreter.samples, chosen)
        self._interpreter, self._environment, self._chosen = interpreter, environment, chosen
        interpreter.fuel.fill()

    def sort_of(self, term: EntityId) -> Sort:
        return self._environment.sort(self.graph, self.graph.type_of(term), self._chosen)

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

    def _compile(self, term: EntityId) -> Code:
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
        return super()._compile(term)

    def _literal(self, term: EntityId) -> Value:
        with contextlib.suppress(DeclinedError):  # The user's type may have numerals too.
            return super()._literal(term)

    def _application(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if entity.label in _LAZY:
            return super()._application(term)
        if entity.label == "dite":
            test, yes, no = map(self.compile, graph.arguments(term))
            return lambda point: (yes if test(point) else no)(point)(None)
        with contextlib.suppress(DeclinedError):
            sorts = list(map(self.sort_of, graph.arguments(term)))
            is_whole = self.sort_of(term).name != "→"
            if is_whole and (known := standard_operation(entity.label, sorts, self.sort_of(term))):
                return _calling(known, list(map(self.compile, graph.arguments(term))))
        if self._environment.kind(entity.label) == "constructor":
            return self._construction(term)
        operands = [self._operand(term, at) for at in range(len(entity.operands))]
        return _calling(self._interpreter.procedure(entity.label), operands)

    def _construction(self, term: EntityId) -> Code:
        graph, result, missing = self.graph, self.graph.type_of(term), 0
        while graph[result].form in (Form.ARROW, Form.FORALL):
            result, missing = graph[result].operands[-1], missing + 1
        fields = list(map(self.compile, graph[term].operands[len(graph[result].operands) :]))
        build = partial(self._interpreter.heap.build, graph[term].label)
        return _calling(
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


def _calling(function: Operation, operands: list[Code]) -> Code:
    return lambda point: function(*[operand(point) for operand in operands])
