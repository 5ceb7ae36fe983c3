"""Operands as JSON. `docs/datasets.md` gives the form."""

from collections.abc import Callable
from typing import Any

from assistant.actions.action import Built, Lemma, Member, Operand, Pointer, Text
from lean_bridge.projects.modules import user_name


def operand_json(operand: Operand, spell: Callable[[str], str] = user_name) -> Any:
    match operand:
        case Pointer(entity):
            return {"entity": entity}
        case Lemma(name):
            return {"lemma": spell(name)}
        case Member(name):
            return {"member": spell(name)}
        case Text(text):
            return {"text": text}
        case Built(template, parts):
            return {"template": template, "parts": operand_json(parts, spell)}
    return [operand_json(item, spell) for item in operand]


def operands_from_json(items: list[Any]) -> tuple[Operand, ...]:
    return tuple(map(_operand, items))


def _operand(value: Any) -> Operand:
    match value:
        case {"entity": int(entity)}:
            return Pointer(entity)
        case {"lemma": str(name)}:
            return Lemma(name)
        case {"member": str(name)}:
            return Member(name)
        case {"text": str(text)}:
            return Text(text)
        case {"template": str(template), "parts": list(parts)}:
            return Built(template, operands_from_json(parts))
        case list():
            return operands_from_json(value)
    raise ValueError(f"not an operand: {value!r:.60}")
