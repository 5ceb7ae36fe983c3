"""Laws as Lean text."""

from collections.abc import Collection, Iterator
from itertools import chain, count, groupby

from assistant.algebra.printing import NOTATIONS, applied, notation
from assistant.algebra.sorts import FUNCTION, Sort
from assistant.laws.environment import Environment
from assistant.laws.logic.terms import CALL, PROP, RIGID, Law, Term, type_variables

_CASTS = ("Nat.cast", "Int.cast", "Rat.cast")
_NAMES = {"Nat": "n m k", FUNCTION: "f g", "List": "xs ys zs", "Bool": "p q", "Prop": "p q"}


class Printer:
    """For one law. Its variables shadow no name that is `taken`."""

    def __init__(self, environment: Environment, law: Law, taken: Collection[str] = ()) -> None:
        self._environment, self._law = environment, law
        spellings = (
            self._environment.spelling(head) for head in law.heads() if environment.kind(head)
        )
        self._taken = {*taken, *(spelling.partition(".")[0] for spelling in spellings)}
        self._types = {
            sort: sort.name[1:] if sort.name[0] == RIGID else self._fresh("α β γ δ")
            for sort in type_variables(law)
        }
        first_seen = list(dict.fromkeys(variable.sort for variable in law.variables()))
        variables = sorted(law.variables(), key=lambda v: first_seen.index(v.sort))
        self._variables = {v: self._fresh(self._stems(v.sort)) for v in variables}
        self._premises = [self._fresh("h h'") for _ in law.premises]

    def binders(self, universe: str = "Type") -> list[str]:
        types = [name for sort, name in self._types.items() if sort.name[0] != RIGID]
        found = [f"{{{' '.join(types)} : {universe}}}"] if types else []
        found += [
            f"[{applied(self._environment.spelling(c), self._sort(s))}]"
            for c, s in self._law.classes
        ]
        for sort, alike in groupby(self._variables, lambda variable: variable.sort):
            found.append(f"({' '.join(self._variables[v] for v in alike)} : {self._sort(sort)})")
        premises = zip(self._premises, self._law.premises, strict=True)
        return found + [f"({name} : {self._term(premise)})" for name, premise in premises]

    def conclusion(self) -> str:
        return self._term(self._law.conclusion)

    def introduced(self) -> list[str]:
        """What `intro` takes to bring the binders into the context."""
        types = [name for sort, name in self._types.items() if sort.name[0] != RIGID]
        instances = ["_"] * len(self._law.classes)
        return [*types, *instances, *self._variables.values(), *self._premises]

    def proposition(self) -> str:
        binders = self.binders()
        return f"∀ {' '.join(binders)}, {self.conclusion()}" if binders else self.conclusion()

    def _stems(self, sort: Sort) -> str:
        if sort in self._types:
            return "a b c"
        return _NAMES.get(sort.name, "x y z")

    def _fresh(self, stems: str) -> str:
        numbered: Iterator[str] = (f"{stems.split()[0]}{number}" for number in count(1))
        name = next(name for name in chain(stems.split(), numbered) if name not in self._taken)
        self._taken.add(name)
        return name

    def _sort(self, sort: Sort) -> str:
        if sort in self._types or sort == PROP:
            return self._types.get(sort, sort.name)
        parts = [str(sort.modulus)] if sort.modulus else list(map(self._sort, sort.arguments))
        if sort.name == FUNCTION:
            return notation(FUNCTION, *parts)
        return applied(self._environment.spelling(sort.name), *parts)

    def _term(self, term: Term) -> str:
        head, arguments, sort = term
        if term.is_variable:
            return self._variables[term]
        parts = list(map(self._term, arguments))
        if head.isdigit():
            return head if sort.name == "Nat" else f"({head} : {self._sort(sort)})"
        if head in _CASTS:
            return f"({parts[0]} : {self._sort(sort)})"
        if head == "List.cons" and arguments[1].head == "List.nil":
            return f"[{parts[0]}]"
        if head == "Eq" and arguments[0].sort == PROP:
            head = "Iff"
        if head in NOTATIONS and len(parts) == len(NOTATIONS[head][2]):
            return notation(head, *parts)
        if head == CALL:
            return applied(*parts)
        scheme = self._environment.scheme(head)
        name = head[4:] if head in ("Max.max", "Min.min") else self._environment.spelling(head)
        return applied(name, *["_"] * (scheme.blanks if scheme else 0), *parts)
