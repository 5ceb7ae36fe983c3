"""First-order terms and laws: the part of Lean in which conjectures are made."""

from collections.abc import Callable, Iterator, KeysView, Mapping
from typing import Any, NamedTuple

from assistant.algebra.sorts import Sort, sorts_in

PROP, BOOL, NAT = Sort("Prop"), Sort("Bool"), Sort("Nat")
CALL = "@"  # the head of a variable's application, whose first argument is the variable
FLEXIBLE, RIGID = "%", "'"  # start the names of a law's type variables, and of a goal's

Binding = dict[str, Any]  # variables' heads to terms, and type variables' names to sorts
Use = tuple[str, tuple[Sort, ...]]  # a head, with the sorts of its arguments and of its result


class Term(NamedTuple):
    """`head` is a constant, a numeral, or `?` and a variable's name. Arguments are explicit."""

    head: str
    arguments: tuple["Term", ...]
    sort: Sort

    @property
    def is_variable(self) -> bool:
        return self.head[0] == "?"

    def subterms(self) -> Iterator["Term"]:
        yield self
        for argument in self.arguments:
            yield from argument.subterms()

    def variables(self) -> list["Term"]:
        """From left to right, with repeats."""
        return [term for term in self.subterms() if term.is_variable]

    def size(self) -> int:
        return 1 + sum(argument.size() for argument in self.arguments)

    def replaced(self, changes: Mapping["Term", "Term"]) -> "Term":
        if self in changes:
            return changes[self]
        return self._replace(arguments=tuple(part.replaced(changes) for part in self.arguments))

    def places(self) -> Iterator[tuple["Term", Callable[["Term"], "Term"]]]:
        """Each subterm, with a function that gives the whole term with another in its place."""
        yield self, lambda other: other
        for index, argument in enumerate(self.arguments):
            for part, put in argument.places():
                yield part, _within(self, index, put)


def _within(whole: Term, index: int, put: Callable[[Term], Term]) -> Callable[[Term], Term]:
    head, arguments, sort = whole
    return lambda new: Term(head, (*arguments[:index], put(new), *arguments[index + 1 :]), sort)


TRUE, FALSE = Term("Bool.true", (), BOOL), Term("Bool.false", (), BOOL)


def variable(name: object, sort: Sort) -> Term:
    return Term(f"?{name}", (), sort)


def use_of(term: Term) -> Use:
    return term.head, (*(argument.sort for argument in term.arguments), term.sort)


def equation(left: Term, right: Term) -> Term:
    """Between propositions, it stands for `↔`."""
    return Term("Eq", (left, right), PROP)


def assertion(test: Term) -> Term:
    return equation(test, TRUE) if test.sort == BOOL else test


class Law(NamedTuple):
    """For all values of its variables. `classes` are what its type variables must belong to."""

    conclusion: Term
    premises: tuple[Term, ...] = ()
    classes: tuple[tuple[str, Sort], ...] = ()

    @property
    def sides(self) -> tuple[Term, ...]:
        """Two for an equation, and otherwise none."""
        return self.conclusion.arguments if self.conclusion.head == "Eq" else ()

    def subterms(self) -> list[Term]:
        return [term for part in (*self.premises, self.conclusion) for term in part.subterms()]

    def variables(self) -> list[Term]:
        return list(dict.fromkeys(term for term in self.subterms() if term.is_variable))

    def heads(self) -> KeysView[str]:
        """A set that keeps the order in which they occur."""
        return dict.fromkeys(t.head for t in self.subterms() if not t.is_variable).keys()

    def mapped(self, change: Callable[[Term], Term]) -> "Law":
        return Law(change(self.conclusion), tuple(map(change, self.premises)), self.classes)

    def flipped(self) -> "Law":
        return self._replace(conclusion=equation(*self.sides[::-1])) if self.sides else self

    def renumbered(self) -> "Law":
        """Laws that differ only in their variables' names give the same."""
        names = {old: variable(at, old.sort) for at, old in enumerate(self.variables())}
        return self.mapped(lambda part: part.replaced(names))

    def at(self, binding: Binding) -> "Law":
        classes = tuple((name, sort_at(sort, binding)) for name, sort in self.classes)
        return self.mapped(lambda part: term_at(part, binding))._replace(classes=classes)


def is_type_variable(sort: Sort) -> bool:
    return sort.name[0] in (FLEXIBLE, RIGID)


def type_variables(law: Law) -> list[Sort]:
    sorts = (sort for term in (*law.variables(), *law.subterms()) for sort in sorts_in(term.sort))
    return list(dict.fromkeys(filter(is_type_variable, sorts)))


def sort_at(sort: Sort, binding: Binding) -> Sort:
    if not sort.arguments:
        found: Sort = binding.get(sort.name, sort)
        return found
    return Sort(sort.name, tuple(sort_at(argument, binding) for argument in sort.arguments))


def term_at(term: Term, binding: Binding) -> Term:
    if term.is_variable and term.head in binding:
        found: Term = binding[term.head]
        return found
    arguments = tuple(term_at(argument, binding) for argument in term.arguments)
    return Term(term.head, arguments, sort_at(term.sort, binding))
