"""Laws as Lean text."""

from collections.abc import Collection, Iterator
from itertools import chain, count, groupby

from assistant.laws.environment import Environment
from assistant.laws.logic.terms import CALL, PROP, RIGID, Law, Term, type_variables
from assistant.srk.models.sorts import FUNCTION, Sort

_APPLICATION, _ATOM = 1023, 1024
# The notation, its precedence, and the least precedence of each operand.
_NOTATIONS: dict[str, tuple[str, int, tuple[int, ...]]] = {
    "Eq": ("{} = {}", 50, (51, 51)),
    "Ne": ("{} ≠ {}", 50, (51, 51)),
    "LE.le": ("{} ≤ {}", 50, (51, 51)),
    "LT.lt": ("{} < {}", 50, (51, 51)),
    "Dvd.dvd": ("{} ∣ {}", 50, (51, 51)),
    "BEq.beq": ("{} == {}", 50, (51, 51)),
    "Membership.mem": ("{1} ∈ {0}", 50, (51, 51)),
    "Iff": ("{} ↔ {}", 20, (21, 21)),
    "And": ("{} ∧ {}", 35, (36, 35)),
    "Or": ("{} ∨ {}", 30, (31, 30)),
    "Not": ("¬{}", 40, (40,)),
    "Bool.and": ("{} && {}", 35, (35, 36)),
    "Bool.or": ("{} || {}", 30, (30, 31)),
    "Bool.not": ("!{}", 40, (40,)),
    "Bool.true": ("true", _ATOM, ()),
    "Bool.false": ("false", _ATOM, ()),
    "HAdd.hAdd": ("{} + {}", 65, (65, 66)),
    "HSub.hSub": ("{} - {}", 65, (65, 66)),
    "HAppend.hAppend": ("{} ++ {}", 65, (65, 66)),
    "HMul.hMul": ("{} * {}", 70, (70, 71)),
    "HDiv.hDiv": ("{} / {}", 70, (70, 71)),
    "HMod.hMod": ("{} % {}", 70, (70, 71)),
    "HPow.hPow": ("{} ^ {}", 75, (76, 75)),
    "Neg.neg": ("-{}", 75, (75,)),
    "Inv.inv": ("{}⁻¹", _ATOM, (_ATOM,)),
    "List.cons": ("{} :: {}", 67, (68, 67)),
    "List.nil": ("[]", _ATOM, ()),
    "Prod.mk": ("({}, {})", _ATOM, (0, 0)),
    "ite": ("if {} then {} else {}", 0, (0, 0, 0)),
}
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
            f"[{self._environment.spelling(c)} {self._sort(s, True)}]" for c, s in self._law.classes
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

    def _sort(self, sort: Sort, is_operand: bool = False) -> str:
        if sort in self._types or sort == PROP:
            return self._types.get(sort, sort.name)
        if sort.name == FUNCTION:
            domain, codomain = sort.arguments
            text = f"{self._sort(domain, domain.name == FUNCTION)} → {self._sort(codomain)}"
        else:
            operands = [self._sort(argument, True) for argument in sort.arguments]
            text = " ".join(
                [
                    self._environment.spelling(sort.name),
                    *(operands or [str(sort.modulus)] * bool(sort.modulus)),
                ]
            )
        return f"({text})" if is_operand and " " in text else text

    def _term(self, term: Term, least: int = 0) -> str:
        text, precedence = self._bare(term)
        return text if precedence >= least else f"({text})"

    def _bare(self, term: Term) -> tuple[str, int]:
        head, arguments, sort = term
        if term.is_variable:
            return self._variables[term], _ATOM
        if head.isdigit():
            return head if sort.name == "Nat" else f"({head} : {self._sort(sort)})", _ATOM
        if head in _CASTS:
            return f"({self._term(arguments[0])} : {self._sort(sort)})", _ATOM
        if head == "List.cons" and arguments[1].head == "List.nil":
            return f"[{self._term(arguments[0])}]", _ATOM
        if head == "Eq" and arguments[0].sort == PROP:
            head = "Iff"
        if head in _NOTATIONS and len(arguments) == len(_NOTATIONS[head][2]):
            template, precedence, needs = _NOTATIONS[head]
            return template.format(*map(self._term, arguments, needs)), precedence
        words = [self._term(argument, _ATOM) for argument in arguments]
        if head != CALL:
            scheme = self._environment.scheme(head)
            name = head[4:] if head in ("Max.max", "Min.min") else self._environment.spelling(head)
            words = [name, *["_"] * (scheme.blanks if scheme else 0), *words]
        return " ".join(words), _APPLICATION if len(words) > 1 else _ATOM
