"""A goal as a hypergraph: the paper's Definition 1, extended to what Lean needs.

The graph is a table in which each distinct subterm is one entity and refers only to earlier ones.
A compound term and the constructor edge that makes it correspond one to one, so they share a row.
Propositions are edges, and the operands of an edge may be edges themselves.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from lean_bridge.errors import MathesisError

FORMAT_VERSION = 1

EntityId = int

_adapter: Callable[[Any], Any] = cache(TypeAdapter)


class Form(StrEnum):
    VARIABLE = "variable"
    BOUND = "bound"
    METAVARIABLE = "metavariable"
    CONSTANT = "constant"
    NUMBER = "number"
    STRING = "string"
    SORT = "sort"
    APPLY = "apply"  # `label` is the constant at the head
    CALL = "call"  # the first operand is the head
    PROJECTION = "projection"
    ARROW = "arrow"
    FORALL = "forall"  # a binder's operands are its variable, a `let`'s value, and its body
    LAMBDA = "lambda"
    LET = "let"


BINDERS = (Form.FORALL, Form.LAMBDA, Form.LET)


class Kind(StrEnum):
    """Definition 1's classes. A compound term is also the output of a constructor edge."""

    VARIABLE = "variable"
    CONSTANT = "constant"
    COMPOUND = "compound"
    PREDICATE = "predicate"
    CONNECTIVE = "connective"
    QUANTIFIER = "quantifier"


class Entity(NamedTuple):
    form: Form
    label: str
    operands: tuple[EntityId, ...]
    type: EntityId | None  # None only for sorts
    roles: str  # per operand or binder: explicit, implicit, strict implicit or class
    levels: str
    commutes: bool  # whether the two explicit operands may be swapped


@dataclass(frozen=True)
class Local:
    """A variable or hypothesis. `unfolded` is the logical form behind a defined predicate."""

    entity: EntityId
    value: EntityId | None = None
    unfolded: EntityId | None = None


class Scope(NamedTuple):
    variable: EntityId
    body: EntityId


@dataclass(frozen=True)
class Hypergraph:
    entities: tuple[Entity, ...]
    context: tuple[Local, ...]
    target: EntityId
    unfolded: EntityId | None = None

    def __getitem__(self, entity: EntityId) -> Entity:
        return self.entities[entity]

    def type_of(self, entity: EntityId) -> EntityId:
        found = self.entities[entity].type
        return entity if found is None else found

    def is_proposition(self, entity: EntityId) -> bool:
        sort = self.entities[self.type_of(entity)]
        return sort.form is Form.SORT and sort.label == "Prop" and self[entity].type is not None

    def is_proof(self, entity: EntityId) -> bool:
        return self.is_proposition(self.type_of(entity))

    def head(self, entity: EntityId) -> str:
        """The constant at the head, or the empty string."""
        found = self.entities[entity]
        return found.label if found.form in (Form.APPLY, Form.CONSTANT) else ""

    def arguments(self, entity: EntityId) -> tuple[EntityId, ...]:
        """The operands that a reader sees: no implicit argument and no instance."""
        found = self.entities[entity]
        if found.form not in (Form.APPLY, Form.CALL):
            return found.operands
        return tuple(o for o, role in zip(found.operands, found.roles, strict=True) if role == "e")

    def numeral(self, entity: EntityId) -> int | None:
        if self.head(entity) == "OfNat.ofNat" and self.arguments(entity):
            entity = self.arguments(entity)[0]
        return int(self[entity].label) if self[entity].form is Form.NUMBER else None

    def scope(self, entity: EntityId) -> Scope | None:
        """What a binder binds. Lean writes `∃ x, p` as `Exists (fun x => p)`."""
        if self.head(entity) in ("Exists", "ExistsUnique") and self.arguments(entity):
            entity = self.arguments(entity)[-1]
        found = self.entities[entity]
        return Scope(found.operands[0], found.operands[-1]) if found.form in BINDERS else None

    def kind(self, entity: EntityId) -> Kind:
        found = self.entities[entity]
        if found.form in (Form.VARIABLE, Form.BOUND, Form.METAVARIABLE):
            return Kind.VARIABLE
        if not found.operands:
            return Kind.CONSTANT
        if not self.is_proposition(entity):
            return Kind.COMPOUND
        if found.form is Form.FORALL or self.head(entity) in ("Exists", "ExistsUnique"):
            return Kind.QUANTIFIER
        if found.form is Form.ARROW or self.head(entity) in ("And", "Or", "Not", "Iff"):
            return Kind.CONNECTIVE
        return Kind.PREDICATE

    @cached_property
    def hypotheses(self) -> tuple[Local, ...]:
        return tuple(local for local in self.context if self.is_proof(local.entity))

    @cached_property
    def facts(self) -> tuple[EntityId, ...]:
        """The edges that are known to hold."""
        return tuple(self.type_of(local.entity) for local in self.hypotheses)

    @cached_property
    def free_bound(self) -> tuple[frozenset[EntityId], ...]:
        """For each entity, the bound variables in it whose binders lie outside it."""
        none: frozenset[EntityId] = frozenset()
        found: list[frozenset[EntityId]] = []
        for index, entity in enumerate(self.entities):
            free = none
            if entity.form is Form.BOUND:
                free = found[self.type_of(index)] | {index}
            for operand in entity.operands:
                if found[operand]:
                    free = free | found[operand]
            found.append(free - {entity.operands[0]} if entity.form in BINDERS else free)
        return tuple(found)

    def visible(self, *roots: EntityId) -> Iterator[EntityId]:
        """The explicit subterms of the roots, outermost first, each once."""
        seen: set[EntityId] = set()
        stack = list(reversed(roots))
        while stack:
            entity = stack.pop()
            if entity not in seen:
                seen.add(entity)
                yield entity
                if self.head(entity) != "OfNat.ofNat":
                    stack.extend(reversed(self.arguments(entity)))

    def check(self) -> None:
        """Raises `ValueError` unless the table holds together, as one from outside may not."""
        for index, entity in enumerate(self.entities):
            used = entity.operands if entity.type is None else (*entity.operands, entity.type)
            if (used and not 0 <= min(used) <= max(used) < index) or not _is_whole(entity):
                raise ValueError(f"entity {index} is malformed")
        locals_ = (at for local in self.context for at in vars(local).values())
        for at in (self.target, self.unfolded, *locals_):
            if at is not None and not 0 <= at < len(self.entities):
                raise ValueError(f"there is no entity {at}")

    def wire(self) -> dict[str, Any]:
        context = [vars(local) for local in self.context]
        rest = {"target": self.target, "unfolded": self.unfolded}
        return {"entities": self.entities, "context": context, **rest}

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION, **self.wire()}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Hypergraph":
        try:
            fields = dict(json.loads(text))
            if (version := fields.pop("version", None)) != FORMAT_VERSION:
                raise MathesisError(f"hypergraph format {version} is not known to this release")
            graph: Hypergraph = _adapter(cls).validate_python(fields)
            graph.check()
            return graph
        except (ValueError, TypeError) as error:
            raise MathesisError(f"malformed hypergraph: {error}") from error


def _is_whole(entity: Entity) -> bool:
    if entity.form in (Form.APPLY, Form.CALL):
        return len(entity.roles) == len(entity.operands)
    if entity.form is Form.BOUND:
        return entity.type is not None
    return entity.form not in (*BINDERS, Form.ARROW) or len(entity.operands) >= 2
