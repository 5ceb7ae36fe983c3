"""The operations and variables that terms are built from, for a few definitions."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from assistant.algebra.sorts import FUNCTION, Sort, sorts_in
from assistant.errors import DeclinedError
from assistant.laws.logic.schemes import ELEMENT, Scheme
from assistant.laws.logic.terms import (
    BOOL,
    NAT,
    PROP,
    Term,
    Use,
    is_type_variable,
    sort_at,
    variable,
)
from assistant.laws.theory import Theory

MAX_ARITY = 4
MAX_CONSTRUCTORS = 6
GROUP_SIZE = 7  # definitions that are explored together
_NUMBERS = ("Nat", "Int", "Rat", "Real")


class Signature(NamedTuple):
    own: list[Use]
    background: list[Use]
    variables: list[Term]


def signature_of(theory: Theory, names: Sequence[str], more: Sequence[Use] = ()) -> Signature:
    """`more` has operations that the definitions do not use, such as those of a goal."""
    schemes = {name: s for name in names if (s := theory.environment.scheme(name))}
    schemes = {name: s for name, s in schemes.items() if len(s.parameters) <= MAX_ARITY}
    element = _element(list(schemes.values()), more)
    filled = {name: scheme.filled(lambda: element) for name, scheme in schemes.items()}
    own = [(name, (*scheme.parameters, scheme.result)) for name, scheme in filled.items()]
    sorts = list(dict.fromkeys(sort for _, used in own for sort in used))
    mentioned = [*(use for name in schemes for use in theory.uses(name)), *more]
    borrowed = [_at_element(use, element) for use in mentioned if _is_borrowed(theory, use)]
    uses = [*(use for sort in sorts for use in _companions(theory, sort)), *borrowed]
    if sorts and all(sort.name in (*_NUMBERS, "Bool", "Prop") for sort in sorts):
        uses += [use for sort in sorts if sort.name in _NUMBERS for use in _closed_forms(sort)]
    if sum(used[-1] == BOOL for _, used in own) > 1:
        uses.append(("Bool.not", (BOOL, BOOL)))
    background = [use for use in dict.fromkeys(uses) if use[1][-1] in sorts or use[1][-1] == NAT]
    taken = dict.fromkeys(sort for _, used in (*own, *background) for sort in used[:-1])
    counts = {sort: _variable_count(sort, own) for sort in taken}
    listed = [sort for sort, count in counts.items() for _ in range(count)]
    return Signature(own, background, [variable(*pair) for pair in enumerate(listed)])


def groups(theory: Theory, names: Sequence[str]) -> list[list[str]]:
    """Each definition with those nearest to it: what it calls, then what shares its types."""
    found: list[list[str]] = []
    for name in reversed(names):
        if not any(name in group for group in found):
            near = sorted(names, key=lambda other: _distance(theory, name, other, names))
            related = [n for n in near if _distance(theory, name, n, names)[0] < 0]
            found.append(list(dict.fromkeys([*theory.reach([name]), *related]))[:GROUP_SIZE])
    return found[::-1]


def _distance(theory: Theory, one: str, other: str, names: Sequence[str]) -> tuple[float, int]:
    mine, theirs = (_type_names(theory, name) for name in (one, other))
    shared = math.fsum(
        3 if theory.environment.is_own(n) else 1 if n == "List" else 0.2 for n in mine & theirs
    )
    return -shared - 2 * (one in theory.calls(other)), abs(names.index(one) - names.index(other))


def _type_names(theory: Theory, name: str) -> set[str]:
    scheme = theory.environment.scheme(name)
    return {sort.name for sort in scheme.sorts() if not is_type_variable(sort)} if scheme else set()


def _element(schemes: list[Scheme], more: Sequence[Use]) -> Sort:
    """What stands for every type variable. Laws get their general types afterwards."""
    sorts = [*(s for scheme in schemes for s in scheme.sorts()), *(s for _, u in more for s in u)]
    containers = [sort for sort in sorts if sort.name != FUNCTION and len(sort.arguments) == 1]
    generic = {sort.name for sort in containers if is_type_variable(sort.arguments[0])}
    concrete = [s for s in containers if s.name in generic and not is_type_variable(s.arguments[0])]
    return concrete[0].arguments[0] if concrete else ELEMENT


def _at_element(use: Use, element: Sort) -> Use:
    unknown = {s.name: element for sort in use[1] for s in sorts_in(sort) if is_type_variable(s)}
    return use[0], tuple(sort_at(sort, unknown) for sort in use[1])


def _is_borrowed(theory: Theory, use: Use) -> bool:
    head, sorts = use
    if head in ("ite", "@", "Decidable.decide") or theory.is_function(head):
        return False
    return PROP not in sorts and len(sorts) <= MAX_ARITY and not (head.isdigit() and int(head) > 2)


def _companions(theory: Theory, sort: Sort) -> Iterator[Use]:
    """A sort's constructors, and the operations that its laws usually need."""
    if sort.name in _NUMBERS:
        yield from (("0", (sort,)), ("1", (sort,)), ("HAdd.hAdd", (sort,) * 3))
    elif sort.name == "List":
        yield from (("List.nil", (sort,)), ("List.cons", (sort.arguments[0], sort, sort)))
        yield from (("HAppend.hAppend", (sort,) * 3), ("List.reverse", (sort, sort)))
        yield "List.length", (sort, NAT)
    elif not is_type_variable(sort) and sort.name not in (FUNCTION, "Prop", "String"):
        with contextlib.suppress(DeclinedError):
            for constructor in theory.environment.constructors(sort)[:MAX_CONSTRUCTORS]:
                if len(constructor.fields) <= MAX_ARITY:
                    yield constructor.name, (*constructor.fields, sort)


def _closed_forms(sort: Sort) -> list[Use]:
    """Only a theory of numbers alone has room for these."""
    return [("2", (sort,)), ("HMul.hMul", (sort,) * 3), ("HPow.hPow", (sort, NAT, sort))]


def _variable_count(sort: Sort, own: list[Use]) -> int:
    """Associativity and distributivity take three."""
    if sort.name == FUNCTION:
        return 1
    return 3 if any(used[:-1].count(sort) > 1 for _, used in own) else 2
