"""The arithmetic in a graph: one step of structure at a time, with the rest left as atoms."""

import contextlib
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

from assistant.algebra.evaluator import Evaluator
from assistant.errors import DeclinedError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph


class Op(Enum):
    """Each with the number of its operands, and the constants that stand for it."""

    ATOM = 0, ""
    ADD = 2, "HAdd.hAdd"
    SUB = 2, "HSub.hSub"
    MUL = 2, "HMul.hMul"
    DIV = 2, "HDiv.hDiv"
    MOD = 2, "HMod.hMod"
    NEG = 1, "Neg.neg"
    INV = 1, "Inv.inv"
    POW = 2, "HPow.hPow"
    SQRT = 1, "Real.sqrt"
    ABS = 1, "abs"
    MIN = 2, "Min.min"
    MAX = 2, "Max.max"
    CAST = 1, "Nat.cast", "Int.cast", "Rat.cast"


_OPS = {head: (op, op.value[0]) for op in Op for head in op.value[1:]}
FIELDS = ("Rat", "Real", "Complex")
_RATIONAL = (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.INV, Op.POW, Op.CAST)


class Relation(NamedTuple):
    """`left` stands in the relation `=`, `≠`, `≤` or `<` to `right`."""

    symbol: str
    left: EntityId
    right: EntityId


def carrier(graph: Hypergraph, entity: EntityId) -> str:
    """The constant at the head of a term's type, or the empty string."""
    return graph.head(graph.type_of(entity))


def has_instance(graph: Hypergraph, ring: EntityId, *classes: str) -> bool:
    types = (graph.type_of(local.entity) for local in graph.context)
    return any(graph.head(t) in classes and graph.arguments(t) == (ring,) for t in types)


def is_ordered_field(graph: Hypergraph, ring: EntityId) -> bool:
    """For a type variable."""
    classes = ("Field", "LinearOrder", "IsStrictOrderedRing")
    is_variable = graph[ring].form is Form.VARIABLE
    return is_variable and all(has_instance(graph, ring, name) for name in classes)


def view(graph: Hypergraph, entity: EntityId) -> tuple[Op, tuple[EntityId, ...]]:
    """The notation at a term's head. What it means depends on the `carrier`."""
    op, arity = _OPS.get(graph.head(entity), (Op.ATOM, 0))
    arguments = graph.arguments(entity)
    return (op, arguments) if arity and len(arguments) == arity else (Op.ATOM, ())


def constant(graph: Hypergraph, entity: EntityId) -> Fraction | None:
    """The value of a term of ℕ, ℤ, ℚ, ℝ or ℂ made of numerals alone, by Lean's conventions."""
    if (numeral := graph.numeral(entity)) is not None:
        return Fraction(numeral)
    if _is_numeric(graph, entity):
        with contextlib.suppress(ArithmeticError, DeclinedError):
            return Fraction(Evaluator(graph).compile(entity)({}))
    return None


def _is_numeric(graph: Hypergraph, entity: EntityId) -> bool:
    """Whether `ring` sees a number in it."""
    op, operands = view(graph, entity)
    if carrier(graph, entity) not in ("Nat", "Int", *FIELDS):
        return False
    if op not in _RATIONAL:
        return graph.numeral(entity) is not None or graph.head(entity).startswith("OfScientific")
    if not all(_is_numeric(graph, operand) for operand in operands):
        return False
    return op is not Op.POW or (constant(graph, operands[1]) or 0).denominator == 1


def relation(graph: Hypergraph, statement: EntityId) -> Relation | None:
    """Reads `≥` and `>` backwards, and `¬ a = b` as `a ≠ b`."""
    head, arguments = graph.head(statement), graph.arguments(statement)
    if graph[statement].form is not Form.APPLY:
        return None
    if head == "Not" and (inner := relation(graph, arguments[0])) and inner.symbol == "=":
        return inner._replace(symbol="≠")
    if len(arguments) != 2:
        return None
    if symbol := {"Eq": "=", "Ne": "≠", "LE.le": "≤", "LT.lt": "<"}.get(head):
        return Relation(symbol, *arguments)
    symbol = {"GE.ge": "≤", "GT.gt": "<"}.get(head)
    return Relation(symbol, arguments[1], arguments[0]) if symbol else None


def telescope(graph: Hypergraph, term: EntityId) -> tuple[list[EntityId], EntityId]:
    """The variable of each leading `∀` or premise of each leading `→`, and what follows them."""
    binders = []
    while graph[term].form in (Form.FORALL, Form.ARROW):
        binder, term = graph[term].operands
        binders.append(binder)
    return binders, term


def assumptions(graph: Hypergraph) -> list[tuple[str, EntityId]]:
    """Each hypothesis as a proof term and its statement. Conjunctions are taken apart."""
    found = []
    stack = [
        (graph[local.entity].label, fact)
        for local, fact in zip(graph.hypotheses, graph.facts, strict=True)
        if graph[local.entity].roles != "c"
    ][::-1]
    while stack:
        proof, statement = stack.pop()
        if graph.head(statement) == "And":
            left, right = graph.arguments(statement)
            stack += [(f"{proof}.2", right), (f"{proof}.1", left)]
        else:
            found.append((proof, statement))
    return found
