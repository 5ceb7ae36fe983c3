"""A goal as Lean prints it, for when there is no graph of it."""

import re
from dataclasses import dataclass

_INACCESSIBLE = re.compile(r"[\w'!?]+✝[⁰¹²³⁴⁵⁶⁷⁸⁹]*")
_LOGIC = re.compile(r"[=≠<≤>≥∈∉⊆⊂∣≡¬∧∨↔∃∀]|^(?:True|False)$")


@dataclass(frozen=True)
class Local:
    name: str
    type: str

    @property
    def is_hypothesis(self) -> bool:
        """A guess: the text does not say which types are propositions."""
        return (self.name.startswith(("h", "ih")) and self.name != "head") or is_logical(self.type)


@dataclass(frozen=True)
class PrintedGoal:
    text: str

    @property
    def tag(self) -> str:
        case = re.match(r"case (\S+)\n", self.text)
        return case[1].rpartition(".")[2].rstrip("✝") if case else ""

    @property
    def untagged(self) -> str:
        return re.sub(r"\Acase .*\n", "", self.text)

    @property
    def target(self) -> str:
        return self._entries()[-1].removeprefix("⊢ ")

    @property
    def locals(self) -> list[Local]:
        declared = (entry.partition(" : ") for entry in self._entries()[:-1])
        return [Local(name, type_) for names, _, type_ in declared for name in names.split()]

    @property
    def has_metavariables(self) -> bool:
        return re.search(r"(?<![\w\]])\?[\w«]", self.untagged) is not None

    def named(self, after_induction: bool = False) -> tuple["PrintedGoal", tuple[str, ...]]:
        """The goal once its inaccessible locals have names, and the arguments for `rename_i`."""
        hidden = [local for local in self.locals if "✝" in local.name]
        taken, names = set(re.findall(r"[\w']+(?![\w'✝])", self.untagged)), {}
        for local in hidden:
            if not local.name.startswith("inst"):
                base = _base_name(local, after_induction and local is hidden[-1])
                names[local.name] = name = fresh(base, taken)
                taken.add(name)
        text = _INACCESSIBLE.sub(lambda found: names.get(found[0], found[0]), self.text)
        arguments = " ".join(names.get(local.name, "_") for local in hidden)
        return PrintedGoal(text), tuple(re.sub(r"^(?:_ |_$)+", "", arguments).split())

    def _entries(self) -> list[str]:
        """Lean indents what does not fit on an entry's first line."""
        return [" ".join(entry.split()) for entry in re.split(r"\n(?=\S)", self.untagged)]


def goals_in(text: str) -> list[PrintedGoal]:
    """A goal ends with the entry that starts with `⊢`."""
    goals, entries = [], []
    for entry in re.split(r"\n+(?=\S)", text.strip()):
        entries.append(entry)
        if entry.startswith("⊢"):
            goals.append(PrintedGoal("\n".join(entries)))
            entries = []
    return goals


def is_logical(term: str) -> bool:
    return _LOGIC.search(term.replace("=>", "")) is not None


def fresh(base: str, taken: set[str]) -> str:
    candidates = (base + str(n or "") for n in range(len(taken) + 1))
    return next(name for name in candidates if name not in taken)


def _base_name(local: Local, ends_induction: bool) -> str:
    given = local.name.partition("✝")[0]
    if "ih" in given or (ends_induction and is_logical(local.type)):
        return "ih"
    if is_logical(local.type):
        return "h"
    return given if given.isalnum() else "x"
