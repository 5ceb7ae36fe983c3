"""Actions as tactic text."""

import re

from assistant.actions.action import Action, Built, Lemma, Member, Operand, Pointer, Text
from assistant.actions.operators import Slot
from assistant.actions.vocabulary import Vocabulary
from assistant.algebra import printing
from lean_bridge.hypergraph.graph import Form
from lean_bridge.workers.state import State

_ARITHMETIC = re.compile(r" [-+*/^%] ")


class UnspellableError(Exception):
    """An operand has no source text that would read back as it."""


class Renderer:
    def __init__(self, state: State, vocabulary: Vocabulary) -> None:
        self._state = state
        self._vocabulary = vocabulary
        self._terms: dict[int, str | None] = {}

    def tactic(self, action: Action) -> str:
        operator = action.operator
        filled = map(self._slot, operator.slots, action.operands)
        text = operator.template.format(*filled)
        if action.name == "aesop_with" and action.operands == ((),):
            return "aesop"
        if action.name not in ("proposed", "remembered"):  # It may be aligned within a line too.
            text = re.sub(r"(?<=\S) +", " ", text).strip()
        if action.then is None:
            return text
        # Those leave one goal, and a linter objects to `<;>` there.
        joint = "\n" if action.name in ("witness", "simp_only") else " <;> "
        return text + joint + self.tactic(action.then)

    def _slot(self, slot: Slot, operand: Operand) -> str:
        if operand == ():
            return ""
        if isinstance(operand, tuple):
            items = [self._operand(item) for item in operand]
            return f"[{', '.join(items)}]" if slot is Slot.FACTS else " ".join(items)
        return ("at " if slot is Slot.LOCATION else "") + self._operand(operand)

    def _operand(self, operand: Operand) -> str:
        match operand:
            case Text(text):
                return text
            case Pointer(entity):
                return self._term(entity)
            case Lemma(name) if constant := self._vocabulary.constant(name):
                return constant.spelling
            case Member(name):
                return name.rpartition(".")[2]
            case Built(template, parts):
                return template.format(*(self._part(part, template) for part in parts))
        raise UnspellableError(operand)

    def _part(self, part: Operand, template: str) -> str:
        if template == "{}" or template.startswith(("{}, ", "{} generalizing ")):
            return self._operand(part)
        if template == "{} + {}" and isinstance(part, Built) and part.template == "{} * {}":
            return self._operand(part)
        least = printing.APPLICATION if _ARITHMETIC.search(template) else printing.ATOM
        return printing.operand(self._operand(part), least)

    def _term(self, entity: int) -> str:
        graph = self._state.graph
        if graph is not None and graph[entity].form is Form.VARIABLE:
            return graph[entity].label
        if entity not in self._terms:
            self._terms[entity] = self._state.spell(entity)
        if (text := self._terms[entity]) is None:
            raise UnspellableError(entity)
        return text
