"""An action: an operator and pointers to what it acts on."""

from dataclasses import dataclass

from assistant.actions.operators import OPERATORS, Operator, Slot
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph


@dataclass(frozen=True)
class Pointer:
    """An entity of the goal's graph: a variable, a hypothesis or a term."""

    entity: EntityId


@dataclass(frozen=True)
class Lemma:
    """A constant of the environment, by its full name."""

    name: str


@dataclass(frozen=True)
class Member:
    """A constant that is reached by dot notation, by its full name."""

    name: str


@dataclass(frozen=True)
class Text:
    """Syntax that refers to nothing: a numeral, a fresh name, a pattern, `*`."""

    text: str


@dataclass(frozen=True)
class Built:
    """A small construction over other operands, such as `max {} {}` or `{} / 2`."""

    template: str
    parts: tuple["Operand", ...]


Operand = Pointer | Lemma | Member | Text | Built | tuple["Operand", ...]

TARGET: Operand = ()
EVERYWHERE = Text("*")


def built(template: str, *parts: Operand) -> Built:
    return Built(template, parts)


def applied(function: Operand, *arguments: Operand) -> Built:
    return Built(" ".join(["{}"] * (1 + len(arguments))), (function, *arguments))


def backwards(rule: Operand) -> Built:
    return Built("← {}", (rule,))


def lemmas_in(operand: Operand) -> tuple[str, ...]:
    if isinstance(operand, Lemma):
        return (operand.name,)
    parts = operand.parts if isinstance(operand, Built) else operand
    return tuple(n for part in parts for n in lemmas_in(part)) if isinstance(parts, tuple) else ()


@dataclass(frozen=True)
class Action:
    """`then` runs on every goal that the operator leaves. `hammer.py` runs a hammer."""

    name: str
    operands: tuple[Operand, ...] = ()
    then: "Action | None" = None
    is_hammer: bool = False

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.name]

    def followed_by(self, then: "Action") -> "Action":
        return Action(self.name, self.operands, then)


def act(name: str, *operands: Operand) -> Action:
    """Lists of facts and locations at the end may be left out: none, and the target."""
    return Action(name, operands + ((),) * (len(OPERATORS[name].slots) - len(operands)))


def admits(slot: Slot, operand: Operand, graph: Hypergraph) -> bool:
    """The type mask."""
    if slot in (Slot.FACTS, Slot.VARIABLES, Slot.NAMES):
        member = {Slot.FACTS: Slot.FACT, Slot.VARIABLES: Slot.VARIABLE, Slot.NAMES: Slot.NAME}[slot]
        return isinstance(operand, tuple) and all(admits(member, o, graph) for o in operand)
    match operand:
        case Pointer(entity):
            if slot is Slot.VARIABLE:
                return graph[entity].form is Form.VARIABLE
            if slot is Slot.PROPOSITION:
                is_test = graph.head(graph.type_of(entity)) == "Bool"
                return (is_test or graph.is_proposition(entity)) and not graph.free_bound[entity]
            if slot is Slot.TERM:
                return not graph.free_bound[entity]
            return slot in (Slot.HYPOTHESIS, Slot.FACT, Slot.LOCATION) and graph.is_proof(entity)
        case Lemma():
            return slot in (Slot.FACT, Slot.DEFINITION, Slot.TERM)
        case Built():
            return slot not in (Slot.HYPOTHESIS, Slot.VARIABLE, Slot.NAME, Slot.PATTERN)
        case Text():
            return slot not in (Slot.HYPOTHESIS, Slot.VARIABLE, Slot.DEFINITION)
    return slot is Slot.LOCATION and operand == TARGET


def is_well_typed(action: Action, graph: Hypergraph) -> bool:
    slots = action.operator.slots
    return len(slots) == len(action.operands) and all(
        admits(slot, operand, graph) for slot, operand in zip(slots, action.operands, strict=True)
    )
