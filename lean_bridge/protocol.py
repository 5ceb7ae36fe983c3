"""Every type that crosses the wire. `Mathesis/Protocol.lean` is the other side."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from lean_bridge.hypergraph.graph import Hypergraph

Place = Literal["block", "step", "operand", "term", "argument"]
HoleKind = Literal["goal", "data", "unreached", "broken"]


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True
    )


class Attempt(Message):
    tactic: str
    millis: int = 10_000
    explain: bool = False
    suggest: bool = False
    certify: bool = False


class Branch(Message):
    state: int
    tag: str
    renamed: tuple[str, ...]
    graphs: tuple[Hypergraph, ...]
    graph_error: str | None = None


class Success(Message):
    kind: Literal["success"]
    branches: tuple[Branch, ...]
    assumptions: tuple[str, ...]
    suggestions: tuple[str, ...]


class Failure(Message):
    kind: Literal["failure", "parseError", "timeout", "crash"]
    message: str = ""


def _inline_tag(variant: Any) -> Any:
    """Lean writes a constructor as `{"name": {fields}}`."""
    ((kind, fields),) = variant.items()
    return {"kind": kind, **fields}


Outcome = Annotated[Success | Failure, Field(discriminator="kind"), BeforeValidator(_inline_tag)]
TimedOutcome = tuple[Outcome, int]  # with the microseconds that the tactic itself took


class Diagnostic(Message):
    start: int
    message: str


class Hole(Message):
    start: int
    stop: int
    place: Place
    declaration: str
    kind: HoleKind
    unfocused: bool
    branches: tuple[Branch, ...]


class CommandReport(Message):
    last: bool
    diagnostics: tuple[Diagnostic, ...]
    holes: tuple[Hole, ...]


class Verdict(Message):
    objection: str | None = None
    assumptions: tuple[str, ...] = ()


class Constant(Message):
    spelling: str
    kind: Literal["definition", "inductive", "constructor", "other"]
    origin: str
    recursive: bool
    constructors: tuple[tuple[str, int], ...]


class Premise(Message):
    name: str
    patterns: list[list[int]]
    symbols: list[int]
    hypotheses: int
    loose: bool


class GoalPatterns(Message):
    patterns: list[tuple[int | None, list[int]]]
    symbols: list[int]
