"""The types of constants, and the most general types that a law can be stated at."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from assistant.algebra.sorts import FUNCTION, Sort, sorts_in
from assistant.laws.logic.terms import (
    CALL,
    FLEXIBLE,
    Binding,
    Law,
    Term,
    is_type_variable,
    sort_at,
    type_variables,
)

ELEMENT = Sort(f"{FLEXIBLE}0")


class Scheme(NamedTuple):
    parameters: tuple[Sort, ...]
    result: Sort
    classes: tuple[tuple[str, Sort], ...] = ()
    written: tuple[bool, ...] = ()  # for each of Lean's arguments, whether it is a parameter
    blanks: int = 0  # explicit types, which come first and are written `_`

    def sorts(self) -> list[Sort]:
        return [part for sort in (*self.parameters, self.result) for part in sorts_in(sort)]

    def at(self, binding: Binding) -> "Scheme":
        return self._replace(
            parameters=tuple(sort_at(sort, binding) for sort in self.parameters),
            result=sort_at(self.result, binding),
            classes=tuple((name, sort_at(sort, binding)) for name, sort in self.classes),
        )

    def filled(self, choose: Callable[[], Sort]) -> "Scheme":
        """With a choice for each type variable."""
        names = dict.fromkeys(sort.name for sort in self.sorts() if is_type_variable(sort))
        return self.at({name: choose() for name in names})


def arrow(*sorts: Sort) -> Sort:
    return sorts[0] if len(sorts) == 1 else Sort(FUNCTION, (sorts[0], arrow(*sorts[1:])))


def most_general(law: Law, scheme_of: Callable[[Term], Scheme]) -> Law | None:
    """Infers the law's types anew. None if it has none."""
    inference = _Inference(scheme_of)
    typed = law.mapped(inference.typed)
    if not inference.is_consistent:
        return None
    solution = {name: inference.resolved(sort) for name, sort in inference.solution.items()}
    typed = typed._replace(classes=tuple(inference.classes)).at(solution)
    names = {s.name: Sort(f"{FLEXIBLE}{at}") for at, s in enumerate(type_variables(typed))}
    classes = dict.fromkeys(pair for pair in typed.classes if is_type_variable(pair[1]))
    return typed._replace(classes=tuple(classes)).at(names).renumbered()


class _Inference:
    def __init__(self, scheme_of: Callable[[Term], Scheme]) -> None:
        self.solution: Binding = {}
        self.classes: list[tuple[str, Sort]] = []
        self.is_consistent = True
        self._scheme_of = scheme_of
        self._variables: dict[str, Sort] = {}
        self._unknowns = (Sort(f"{FLEXIBLE}u{number}") for number in count())

    def typed(self, term: Term) -> Term:
        if term.is_variable:
            return term._replace(sort=self._variables.setdefault(term.head, next(self._unknowns)))
        arguments = tuple(map(self.typed, term.arguments))
        given = [argument.sort for argument in arguments]
        if term.head == CALL:
            self._unify(given[0], arrow(*given[1:], result := next(self._unknowns)))
            return Term(CALL, arguments, result)
        scheme = self._scheme_of(term).filled(lambda: next(self._unknowns))
        self.classes += scheme.classes
        self._unify(
            arrow(*scheme.parameters, scheme.result), arrow(*given, result := next(self._unknowns))
        )
        return Term(term.head, arguments, result)

    def resolved(self, sort: Sort) -> Sort:
        if sort.name in self.solution:
            return self.resolved(self.solution[sort.name])
        return sort._replace(arguments=tuple(map(self.resolved, sort.arguments)))

    def _unify(self, one: Sort, other: Sort) -> None:
        one, other = self.resolved(one), self.resolved(other)
        if is_type_variable(other):
            one, other = other, one
        if one == other:
            return
        if is_type_variable(one) and one not in sorts_in(other):
            self.solution[one.name] = other
        elif (one.name, one.modulus) == (other.name, other.modulus):
            for pair in zip(one.arguments, other.arguments, strict=True):
                self._unify(*pair)
        else:
            self.is_consistent = False
