"""Runs the user's definitions in Python, from their equations.

It extends the evaluator, which knows the standard operations. A constant takes all of Lean's
arguments, with None for types, proofs and instances, and a type variable is taken to be `Nat`.
What it computes is only a hint, so whatever goes wrong makes a value undefined.
"""

import contextlib
import operator
from collections.abc import Sequence
from functools import cache, partial

from assistant.algebra.evaluator import SHORT_CIRCUITING, Evaluator, applying
from assistant.algebra.expression import telescope
from assistant.algebra.operations import operation
from assistant.algebra.samples import Samples
from assistant.algebra.sorts import FIELDS, INTEGERS, Sort
from assistant.algebra.values import Code, Operation, Point, Value, call
from assistant.errors import DeclinedError, OutOfTimeError
from assistant.laws.environment import Environment, Fact, is_type, type_variables_in
from assistant.laws.logic.terms import CALL, NAT, Use, is_type_variable
from assistant.laws.testing.procedure import (
    UNDEFINED,
    Clause,
    Fuel,
    Procedure,
    Table,
    curried,
    pattern,
)
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_PROCEDURES = 250
MAX_NESTING = 12  # definitions that lie between a term and the last one that it calls

# A hint may take every `==` to be lawful, and compare functions.
_EQUALITIES = {"Eq": operator.eq, "Ne": operator.ne, "BEq.beq": operator.eq, "bne": operator.ne}
_LOGIC: dict[str, Operation] = {
    "And": lambda a, b: a and b,
    "Or": lambda a, b: a or b,
    "ite": lambda test, yes, no: yes if test else no,
    CALL: call,
}


def concrete(sort: Sort) -> Sort:
    if is_type_variable(sort):
        return NAT
    return sort._replace(arguments=tuple(map(concrete, sort.arguments)))


class Interpreter:
    def __init__(self, environment: Environment) -> None:
        self.environment, self.fuel = environment, Fuel()
        self.samples = Samples(environment.constructors)
        self.occurrences: dict[Use, Fact] = {}  # where a use was read, which shows its instances
        self.table = cache(self._table)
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

    def _table(self, use: Use) -> Table:
        with contextlib.suppress(DeclinedError):
            return Table(self._operation(use), self.fuel)
        return Table(lambda *_: UNDEFINED, self.fuel)

    def _operation(self, use: Use) -> Operation:
        head, (*operands, result) = use[0], map(concrete, use[1])
        if head.isdigit() and result.name in (*INTEGERS, *FIELDS):
            return partial(int, head)
        if known := _LOGIC.get(head) or _standard(head, operands, result):
            return known
        if (kind := self.environment.kind(head)) == "constructor":
            return partial(self.samples.construct, head)
        if kind != "other" and (scheme := self.environment.scheme(head)):
            slots = [None if is_written else _erased for is_written in scheme.written]
            return _with_implicit(self.procedure(head), slots)
        if use not in self.occurrences:
            raise DeclinedError(f"{head} cannot be evaluated")
        graph, term = self.occurrences[use]
        return _Compiler(self, graph).operation(term)

    def _define(self, procedure: Procedure, name: str) -> None:
        environment = self.environment
        constant = environment.constant(name)
        if constant is None or constant.kind != "inductive":
            procedure.clauses = [self._equation(name, f) for f in environment.equations(name)]
        elif (scheme := environment.scheme(name)) and scheme.result.name == "Prop":
            procedure.clauses = list(map(self._rule, environment.introduction_rules(name)))
            procedure.is_predicate = len(procedure.clauses) == len(constant.constructors)

    def _equation(self, name: str, fact: Fact) -> Clause:
        graph, compiler = fact.graph, _Compiler(self, fact.graph)
        left, right = graph.arguments(telescope(*fact)[1])
        patterns = compiler.patterns(left) if graph.head(left) == name else ()
        return Clause(patterns, compiler.compile(right))

    def _rule(self, graph: Hypergraph) -> Clause:
        """A constructor of an inductive predicate."""
        compiler = _Compiler(self, graph)
        premises = [compiler.compile(fact) for fact in graph.facts]
        return Clause(compiler.patterns(graph.target), lambda at: all(p(at) for p in premises))


class _Compiler(Evaluator):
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
        slots = [
            None if role == "e" and not is_type(graph, part) else self._operand(term, at)
            for at, (part, role) in enumerate(zip(entity.operands, entity.roles, strict=True))
        ]
        return _with_implicit(self._interpreter.procedure(entity.label), slots)

    def translate(self, term: EntityId) -> Code:
        graph, entity = self.graph, self.graph[term]
        if is_type(graph, term) or graph.is_proof(term) or graph.head(term) == "Unit.unit":
            return _erased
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
            return _standard(self.graph.head(term), sorts, self.sort_of(term))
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
        graph = self.graph
        missing, result = telescope(graph, graph.type_of(term))
        fields = list(map(self.compile, graph[term].operands[len(graph[result].operands) :]))
        build = partial(self._interpreter.samples.construct, graph[term].label)
        arity = len(fields) + len(missing)
        return applying(partial(curried, build, arity) if missing else build, fields)

    def _operand(self, term: EntityId, at: int) -> Code:
        """Only a projection, or another instance, needs to know an instance."""
        entity = self.graph[term]
        if entity.roles[at] == "c" and self._environment.kind(entity.label) != "other":
            return _erased
        return self.compile(entity.operands[at])


def _standard(name: str, operands: list[Sort], result: Sort) -> Operation | None:
    return (_EQUALITIES.get(name) if operands[1:] else None) or operation(name, operands, result)


def _erased(_: Point) -> None:
    """The code of a type, a proof or an instance."""


def _with_implicit(procedure: Procedure, slots: Sequence[Code | None]) -> Operation:
    """A function of the arguments whose slots are empty."""

    def apply(*values: Value) -> Value:
        given = iter(values)
        return procedure(*[code({}) if code else next(given) for code in slots])

    return apply
