"""An action as a row of choices, each for one need, and back.

After the operator, each slot is spelt in prefix order. A choice is one of `SYMBOLS` or something
in the goal, and a symbol with parts brings needs of its own. What the goal and the table lack is
spelt `UNKNOWN`, which is learnt and never decoded, so that it does not lend its chance to the rest.
Weights refer to operators and symbols by name, so adding one does not break them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

from assistant.actions.action import TARGET, Action, Built, Lemma, Member, Operand, Text
from assistant.actions.operators import OPERATORS, Slot


class Need(IntEnum):
    FACT = 0
    FACTS = auto()  # one more, or the end
    HYPOTHESIS = auto()
    VARIABLE = auto()
    VARIABLES = auto()
    TERM = auto()
    PROPOSITION = auto()
    DEFINITION = auto()
    LOCATION = auto()
    WITNESS = auto()
    FUNCTION = auto()  # the head of a construction
    ARGUMENT = auto()
    MEMBER = auto()
    PREMISE = auto()  # not of an action: any lemma that the next step uses


def mask(*needs: Need) -> int:
    return sum(1 << need for need in set(needs))


@dataclass(frozen=True)
class Symbol:
    name: str
    operand: Operand  # without its parts
    admits: int
    parts: tuple[Need, ...] = ()


N = Need
LISTS = (N.FACTS, N.VARIABLES)
PROOFS = mask(N.FACT, N.FACTS, N.FUNCTION, N.ARGUMENT)
TERMS = mask(N.TERM, N.FUNCTION, N.ARGUMENT)

_APPLICATIONS = [" ".join(["{}"] * count) for count in range(2, 7)]
_PROJECTIONS = ("{}.1", "{}.2", "{}.1 {}", "{}.2 {}", "{} ▸ {}", "{} ..")
_MEMBERS = "symm trans mp mpr le ne ne' not elim left right antisymm trans_le trans_lt"
_COMMON_LEMMAS = (
    "rfl Iff.rfl le_rfl trivial absurd Or.inl Or.inr congrArg funext le_antisymm le_trans "
    "eq_comm and_comm or_comm and_assoc mul_comm mul_assoc add_comm add_assoc"
)


def _construction(template: str, admits: int, *first: Need) -> Symbol:
    parts = (*first, *[N.ARGUMENT] * (template.count("{}") - len(first)))
    return Symbol(template, Built(template, ()), admits, parts)


SYMBOLS = (
    Symbol("unknown", Text("?"), mask(*Need) & ~mask(N.PREMISE)),
    Symbol("end", Text("]"), mask(*LISTS)),
    Symbol("target", TARGET, mask(N.LOCATION)),
    Symbol("*", Text("*"), mask(N.LOCATION, N.FACTS)),
    *(Symbol(hole, Text(hole), mask(N.ARGUMENT)) for hole in ("_", "?_")),
    *(Symbol(digit, Text(digit), mask(N.TERM, N.ARGUMENT)) for digit in "0123"),
    *(Symbol(f".{name}", Member(name), mask(N.MEMBER)) for name in _MEMBERS.split()),
    *(Symbol(name, Lemma(name), PROOFS) for name in _COMMON_LEMMAS.split()),
    *(_construction(t, PROOFS | TERMS, N.FUNCTION) for t in (*_APPLICATIONS, *_PROJECTIONS)),
    *(_construction("{}.{}" + " {}" * count, PROOFS, N.FUNCTION, N.MEMBER) for count in range(3)),
    *(_construction(t, mask(N.FACT, N.ARGUMENT)) for t in ("⟨{}⟩", "⟨{}, {}⟩", "⟨{}, {}, {}⟩")),
    *(_construction(f"{{}} {sign} {{}}", mask(N.TERM, N.ARGUMENT)) for sign in "+-*/"),
    *(_construction(f"{{}} {sign} {{}}", mask(N.PROPOSITION)) for sign in "=≤<∈"),
    _construction("← {}", mask(N.FACTS), N.FACT),
    _construction("{} ⊢", mask(N.LOCATION), N.HYPOTHESIS),
)
SYMBOL_NAMES = tuple(symbol.name for symbol in SYMBOLS)
UNKNOWN, END = 0, 1
MAX_TOKENS = 12  # of one action, in training

# These differ only in how they name things, and names are not decoded.
_SAME_AS = dict.fromkeys(("intros", "rintro", "function"), "intro") | {
    "anonymous_constructor": "constructor",
    "by_contra_plain": "by_contra",
    "split_ifs_named": "split_ifs",
    "rewrite": "rw",
}
_NEVER_CHOSEN = ("proposed", "remembered", "rename", "clear", "choose", "define", "erw", *_SAME_AS)
OPERATOR_NAMES = tuple(OPERATORS)
CHOOSABLE = frozenset(OPERATORS) - frozenset(_NEVER_CHOSEN)
_SYMBOL_INDEX = {symbol.operand: index for index, symbol in enumerate(SYMBOLS) if index > END}

Token = tuple[Need, int]


def needs_of(operator: str) -> tuple[Need, ...]:
    return tuple(Need[slot.name] for slot in OPERATORS[operator].slots if not is_naming(slot))


def is_naming(slot: Slot) -> bool:
    return slot in (Slot.NAME, Slot.NAMES, Slot.PATTERN)


def following(needs: tuple[Need, ...], choice: int) -> tuple[Need, ...]:
    """What is still needed once the first need has this choice."""
    rest = needs if needs[0] in LISTS and choice != END else needs[1:]
    return (SYMBOLS[choice].parts if choice < len(SYMBOLS) else ()) + rest


class ChoiceTable:
    """The choices for one goal: the symbols, and then `operands`, with what each may fill."""

    def __init__(self, operands: Sequence[Operand], admits: Sequence[int]) -> None:
        self.operands = [*(symbol.operand for symbol in SYMBOLS), *operands]
        self.admits = [*(symbol.admits for symbol in SYMBOLS), *admits]

    @cached_property
    def _index(self) -> dict[Operand, int]:
        own = {operand: i for i, operand in enumerate(self.operands) if i >= len(SYMBOLS)}
        return _SYMBOL_INDEX | own

    def spell(self, action: Action) -> tuple[str, list[Token]]:
        index = self._index
        operator = _SAME_AS.get(action.name, action.name)
        filled = zip(action.operator.slots, action.operands, strict=True)
        operands = [operand for slot, operand in filled if not is_naming(slot)]
        tokens: list[Token] = []
        for need, operand in zip(needs_of(operator), [*operands, TARGET], strict=False):
            items = operand if need in LISTS and isinstance(operand, tuple) else (operand,)
            tokens += (token for item in items for token in self._tokens(need, item, index))
            tokens += [(need, END)] * (need in LISTS)
        return operator, tokens

    def read(self, operator: str, choices: Sequence[int]) -> Action:
        pending = iter(choices)

        def operand(choice: int) -> Operand:
            found = self.operands[choice]
            if isinstance(found, Built):
                return Built(
                    found.template, tuple(operand(next(pending)) for _ in SYMBOLS[choice].parts)
                )
            return found

        def fill(slot: Slot) -> Operand:
            if is_naming(slot):
                return ()
            if Need[slot.name] in LISTS:
                return tuple(map(operand, iter(pending.__next__, END)))
            return operand(next(pending))

        return Action(operator, tuple(map(fill, OPERATORS[operator].slots)))

    def _tokens(
        self, need: Need, operand: Operand, index: Mapping[Operand, int]
    ) -> Iterator[Token]:
        key, parts = operand, operand.parts if isinstance(operand, Built) else ()
        if isinstance(operand, Built):
            key = Built(operand.template.replace(" <| ", " "), ())
        elif isinstance(operand, Member):
            key = Member(operand.name.rpartition(".")[2])
        choice = index.get(key, UNKNOWN)
        choice = choice if self.admits[choice] >> need & 1 else UNKNOWN
        yield need, choice
        if parts and choice != UNKNOWN:
            for inner, part in zip(SYMBOLS[choice].parts, parts, strict=True):
                yield from self._tokens(inner, part, index)
