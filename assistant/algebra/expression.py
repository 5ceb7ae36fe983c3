"""The arithmetic in a graph: one step of structure at a time, with the rest left as atoms."""

from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_CONSTANT_BITS = 4096


class Op(Enum):
    ATOM = auto()
    ADD = auto()
    SUB = auto()
    MUL = auto()
    DIV = auto()
    MOD = auto()
    NEG = auto()
    INV = auto()
    POW = auto()
    SQRT = auto()
    ABS = auto()
    MIN = auto()
    MAX = auto()
    CAST = auto()


_OPS = {
    "HAdd.hAdd": (Op.ADD, 2),
    "HSub.hSub": (Op.SUB, 2),
    "HMul.hMul": (Op.MUL, 2),
    "HDiv.hDiv": (Op.DIV, 2),
    "HMod.hMod": (Op.MOD, 2),
    "HPow.hPow": (Op.POW, 2),
    "Neg.neg": (Op.NEG, 1),
    "Inv.inv": (Op.INV, 1),
    "Real.sqrt": (Op.SQRT, 1),
    "abs": (Op.ABS, 1),
    "Min.min": (Op.MIN, 2),
    "Max.max": (Op.MAX, 2),
    "Nat.cast": (Op.CAST, 1),
    "Int.cast": (Op.CAST, 1),
    "Rat.cast": (Op.CAST, 1),
}
_FIELDS = ("Rat", "Real", "Complex")


class Relation(NamedTuple):
    """`left` stands in the relation `=`, `≠`, `≤` or `<` to `right`."""

    symbol: str
    left: EntityId
    right: EntityId


def carrier(graph: Hypergraph, entity: EntityId) -> str:
    """The constant at the head of a term's type, or the empty string."""
    return graph.head(graph.type_of(entity))


def view(graph: Hypergraph, entity: EntityId) -> tuple[Op, tuple[EntityId, ...]]:
    """The notation at a term's head. What it means depends on the `carrier`."""
    op, arity = _OPS.get(graph.head(entity), (Op.ATOM, 0))
    arguments = graph.arguments(entity)
    return (op, arguments) if arity and len(arguments) == arity else (Op.ATOM, ())


def constant(graph: Hypergraph, entity: EntityId) -> Fraction | None:
    """The value of a term of ℕ, ℤ, ℚ, ℝ or ℂ made of numerals alone, by Lean's conventions."""
    if (numeral := graph.numeral(entity)) is not None:
        return Fraction(numeral)
    domain = carrier(graph, entity)
    if domain not in ("Nat", "Int", *_FIELDS):
        return None
    if graph.head(entity) == "OfScientific.ofScientific":
        return _decimal(graph, entity)
    op, operands = view(graph, entity)
    values = []
    for operand in operands:
        if (value := constant(graph, operand)) is None:
            return None
        values.append(value)
    return _compute(op, values, domain)


def _decimal(graph: Hypergraph, entity: EntityId) -> Fraction | None:
    mantissa, sign, exponent = graph.arguments(entity)
    digits, places = graph.numeral(mantissa), graph.numeral(exponent)
    if digits is None or places is None or 4 * places > MAX_CONSTANT_BITS:
        return None
    return digits * Fraction(10) ** (-places if graph.head(sign) == "Bool.true" else places)


def _compute(op: Op, values: list[Fraction], domain: str) -> Fraction | None:
    match op, values:
        case Op.ADD, [a, b]:
            return a + b
        case Op.SUB, [a, b]:
            return max(a - b, Fraction()) if domain == "Nat" else a - b
        case Op.MUL, [a, b]:
            return a * b
        case Op.NEG, [a]:
            return -a
        case Op.CAST, [a]:
            return a
        case Op.DIV, [a, b] if domain in _FIELDS:
            return a / b if b else Fraction()
        case Op.DIV, [a, b]:
            return (a - a % abs(b)) / b if b else Fraction()
        case Op.INV, [a]:
            return 1 / a if a else a
        case Op.POW, [a, b] if b.denominator == 1 and (a or b >= 0):
            bits = max(a.numerator.bit_length(), a.denominator.bit_length()) * abs(b)
            return a ** int(b) if bits <= MAX_CONSTANT_BITS else None
    return None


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
