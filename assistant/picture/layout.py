"""Where each entity of a goal goes in its picture: operands below what uses them."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from lean_bridge.errors import MathesisError
from lean_bridge.hypergraph.graph import EntityId, Form, Hypergraph

MAX_DRAWN = 600
ROW_HEIGHT = 76

_GAP = 20  # Small, so that an everyday goal fits an editor's sidebar at full size.
_MAX_CAPTION = 24
_NOTATION = {
    **{"Eq": "=", "Ne": "≠", "LE.le": "≤", "LT.lt": "<", "GE.ge": "≥", "GT.gt": ">"},
    **{"And": "∧", "Or": "∨", "Not": "¬", "Iff": "↔", "Exists": "∃", "Membership.mem": "∋"},
    **{"HAdd.hAdd": "+", "HSub.hSub": "−", "HMul.hMul": "*", "HDiv.hDiv": "/", "HMod.hMod": "%"},
    **{"HPow.hPow": "^", "Neg.neg": "−", "Dvd.dvd": "∣", "HAppend.hAppend": "++"},
    **{"Finset.sum": "∑", "Finset.prod": "∏", "Nat": "ℕ", "Int": "ℤ", "Rat": "ℚ", "Real": "ℝ"},
}
_FORMS = {Form.FORALL: "∀", Form.ARROW: "→", Form.LAMBDA: "λ", Form.LET: "let", Form.CALL: "apply"}


@dataclass
class Box:
    caption: str
    type_caption: str
    roles: str  # the hypotheses that state this entity, and ⊢ if it is the target
    operands: tuple[EntityId, ...]
    row: int = 0
    x: float = 0.0

    @property
    def width(self) -> float:
        return 24 + max(8.5 * len(self.caption), 7.3 * len(self.type_caption))

    @property
    def room(self) -> float:
        """The width that it takes in its row, with the roles above it."""
        return max(self.width, 8.5 * len(self.roles)) + _GAP


def _caption(graph: Hypergraph, entity: EntityId) -> str:
    found = graph[entity]
    if (numeral := graph.numeral(entity)) is not None:
        text = str(numeral)
    elif found.form is Form.METAVARIABLE:
        text = f"?{found.label}"
    else:
        text = _FORMS.get(found.form) or _NOTATION.get(found.label, found.label)
    text = "".join(character if character.isprintable() else "·" for character in text)
    return text if len(text) <= _MAX_CAPTION else "…" + text[1 - _MAX_CAPTION :]


def _operands(graph: Hypergraph, entity: EntityId) -> tuple[EntityId, ...]:
    if graph.numeral(entity) is not None:
        return ()
    return tuple(graph.scope(entity) or graph.arguments(entity))


def lay_out(graph: Hypergraph) -> dict[EntityId, Box]:
    roles = defaultdict(list)
    for local, fact in zip(graph.hypotheses, graph.facts, strict=True):
        roles[fact].append(graph[local.entity].label)
    roles[graph.target].append("⊢")

    boxes: dict[EntityId, Box] = {}
    stack = list(roles)[::-1]
    while stack:
        if (entity := stack.pop()) not in boxes:
            typed = "" if graph.is_proposition(entity) else _caption(graph, graph.type_of(entity))
            stated = " ".join(roles.get(entity, ()))
            boxes[entity] = Box(_caption(graph, entity), typed, stated, _operands(graph, entity))
            stack += boxes[entity].operands[::-1]
    if len(boxes) > MAX_DRAWN:
        raise MathesisError(f"the goal has {len(boxes)} entities; at most {MAX_DRAWN} are drawn")
    _place(boxes)
    return boxes


def _place(boxes: dict[EntityId, Box]) -> None:
    users: dict[EntityId, list[Box]] = defaultdict(list)
    for entity in sorted(boxes, reverse=True):  # An entity comes after its operands in the table.
        boxes[entity].row = max((user.row + 1 for user in users[entity]), default=0)
        for operand in boxes[entity].operands:
            users[operand].append(boxes[entity])
    rows: dict[int, list[EntityId]] = defaultdict(list)
    for entity, box in boxes.items():
        rows[box.row].append(entity)
    width = max(sum(boxes[entity].room for entity in row) for row in rows.values())
    for _, row in sorted(rows.items()):
        row.sort(key=lambda entity: fmean([user.x for user in users[entity]] or [0]))
        gap = (width - sum(boxes[entity].room for entity in row)) / len(row)
        left = gap / 2
        for entity in row:
            boxes[entity].x = left + boxes[entity].room / 2
            left += boxes[entity].room + gap
