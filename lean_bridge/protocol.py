"""Every type that crosses the wire. `Mathesis/Protocol.lean` is the other side."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from lean_bridge.hypergraph.graph import Hypergraph

Goal = TypeVar("Goal")
Place = Literal["block", "step", "operand", "term", "argument"]
HoleKind = Literal["goal", "data", "unreached", "broken"]


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True
    )


class Attempt(Message):
    tactic: str
    millis: int = 10_000
    heartbeats: int = 0
    explain: bool = False
    suggest: bool = False
    certify: bool = False
    audit: bool = True
    cite: bool = False  # allows warnings, and gives the term's constants as the suggestions


class Branch(Message):
    state: int
    tag: str = ""
    renamed: tuple[str, ...] = ()
    graphs: tuple[Hypergraph, ...] = ()
    graph_error: str | None = None


class Success(Message):
    kind: Literal["success"] = "success"
    branches: tuple[Branch, ...]
    assumptions: tuple[str, ...]
    suggestions: tuple[str, ...]


class Failure(Message):
    kind: Literal["failure", "parseError", "timeout", "crash"]
    message: str = ""


def _inline_tag(variant: Any) -> Any:
    """Lean writes a constructor as `{"name": {fields}}`."""
    if isinstance(variant, Message):  # from the fallback
        return variant
    ((kind, fields),) = variant.items()
    return {"kind": kind, **fields}


Outcome = Annotated[Success | Failure, Field(discriminator="kind"), BeforeValidator(_inline_tag)]
TimedOutcome = tuple[Outcome, int]  # with the microseconds that the tactic itself took


class Diagnostic(Message):
    start: int
    stop: int = 0
    is_error: bool = True
    message: str


class Variable(Message):
    name: str  # empty if it cannot be written
    type: str  # empty for a declaration's handle on itself
    is_fact: bool


@dataclass(frozen=True)
class Location:
    """Where a proof is to be written."""

    start: int
    stop: int
    place: Place
    declaration: str = ""
    unfocused: bool = False  # other goals are open beside its own
    hidden: tuple[Variable, ...] = ()  # in scope here, but not in the goal's state


@dataclass(frozen=True, kw_only=True)
class Hole(Location, Generic[Goal]):
    """On the wire it has UTF-8 offsets and branches. In a `Document` it has indices and states."""

    kind: HoleKind
    states: Annotated[tuple[Goal, ...], Field(alias="branches")] = ()
    following: tuple[int, ...] = ()  # where the next few steps of its block end, and the last
    message: str | None = None  # for a broken hole, the error that stands in its way
    is_whole: bool = False  # its goal is the declaration's statement, perhaps after `intro`s
    is_tentative: bool = False  # Lean would try another way if it failed
    guesses: tuple[tuple[Goal, ...], ...] = ()  # its goals for each termination measure of Lean's
    left_out: tuple[Variable, ...] = ()  # binding on a counterexample, not for a proof
    calls: tuple[tuple[str, str], ...] = ()  # of its own theorem: what each proves, and its term

    def moved(self, offset: Callable[[int], int]) -> "Hole[Any]":
        start, stop, *ends = map(offset, (self.start, self.stop, *self.following))
        return replace(self, start=start, stop=stop, following=tuple(ends))


class CommandReport(Message):
    last: bool
    diagnostics: tuple[Diagnostic, ...]
    holes: tuple[Hole[Branch], ...]


class Verdict(Message):
    objection: str | None = None
    assumptions: tuple[str, ...] = ()
    is_costly: bool = False  # interpreted tactics might run out of heartbeats


class Constant(Message):
    spelling: str
    kind: Literal["definition", "inductive", "constructor", "other"]
    origin: str
    recursive: bool = False
    constructors: tuple[tuple[str, int], ...] = ()
    mentions: tuple[str, ...] = ()  # the user's definitions in the body of one of theirs
    uses: tuple[str, ...] = ()  # the libraries' constants in that body, and its matchers
    quotient: Literal["Quot", "Quotient"] | None = None
    forms: str | None = None  # an `obtain` pattern, with its new names in braces

    @property
    def branches(self) -> bool:
        return any(use in ("ite", "dite", "cond") or ".match_" in use for use in self.uses)


class Module(Message):
    name: str
    olean: str | None = None  # None if its constants cannot be seen
    ilean: str | None = None


class Premise(Message):
    name: str
    patterns: list[list[int]]
    symbols: list[int]
    pairs: list[int]
    hypotheses: int
    loose: bool
    line: int


class Citing(Message):
    """A declaration of the open file, and the constants that its proof names."""

    name: str
    line: int
    cited: tuple[str, ...]
    has_proof: bool = False


class Signature(NamedTuple):
    """`Mathesis/Premise/Signature.lean` explains the regions."""

    name: str
    kind: str = "theorem"  # or `definition` or `other`
    regions: tuple[tuple[str, ...], ...] = ()
    arity: int = 0  # explicit arguments
    simp: bool = False
    line: int | None = None  # where the open file declares it; None if it is imported

    @property
    def is_lemma(self) -> bool:
        return self.kind != "definition" and bool(self.conclusion)

    @property
    def conclusion(self) -> str:
        """The constant at its head, if there is one."""
        return "".join(self.regions[0]) if self.regions else ""


def _unnested(size: int) -> BeforeValidator:
    """Lean writes a tuple as pairs, each within the last."""

    def flatten(pair: Any, size: int) -> list[Any]:
        return [pair] if size == 1 else [pair[0], *flatten(pair[1], size - 1)]

    return BeforeValidator(lambda pair: pair and flatten(pair, size))


Chain = Annotated[tuple[str, str, str], _unnested(3)]  # a fact, and two steps of a `calc`


class SketchedLocal(NamedTuple):
    name: str
    is_proof: bool
    place: int | None  # among the locals of the target
    features: frozenset[int]


class Sketch(Message):
    """A goal as sets of hashes, for comparing it with others."""

    target: frozenset[int]
    locals: tuple[Annotated[SketchedLocal, _unnested(4)], ...]


class GoalPatterns(Message):
    patterns: list[tuple[int | None, list[int]]]
    symbols: list[int]
    pairs: list[int]
    constants: list[str]
    declaration: str
    sketch: Sketch


class Counterexample(Message):
    values: tuple[str, ...]  # each as `x = 1`
    sketch: str  # a proof of the negation, with `□` for each tactic that has only to compute
    is_certain: bool  # No quantifier had to be judged by samples.


class Trial(Message):
    passed: int  # how many inputs met the hypotheses and the conclusion
    counterexamples: tuple[Counterexample, ...]


class Row(Message):
    """A state of a recursion."""

    caller: int | None
    is_reached: bool  # The program comes to it by itself.
    is_good: bool  # The statement holds of what the recursion gives from there.


class Feature(Message):
    text: str
    type: str
    kind: str  # the constant at the head of its type, or `Prop`
    is_state: bool  # It mentions the state.
    is_result: bool  # It mentions the recursion's value at the state.
    values: tuple[Any, ...]  # one for each row; None where it is not known


class Observation(Message):
    """`Mathesis/Program/Recursion.lean` and `Observe.lean` explain it."""

    kind: Literal["for", "while", "fold", "call"]
    subject: str
    function: str
    application: str
    state: tuple[Variable, ...]
    reverted: tuple[str, ...]  # the locals that count as part of the statement
    consumed: Annotated[tuple[str, str, str] | None, _unnested(3)]  # a list, and its parts' names
    claim: str  # the statement: of the recursion's value at the state, or of a loop that ends there
    post: tuple[str, str]  # a name for the subject, and the statement about it
    returns: bool
    breaks: bool
    rows: tuple[Row, ...]
    features: tuple[Feature, ...]


Span = tuple[int, int]  # UTF-8 offsets


class Piece(NamedTuple):
    """A part of a tactic's text. `Mathesis/Trace/Pieces.lean` explains the kinds."""

    kind: str
    start: int
    stop: int
    name: str
    entity: int | None
    parts: tuple["Piece", ...]


class Extent(Message):
    """The text that belongs to a command."""

    start: int
    stop: int
    name: str | None  # None if it is no declaration
    is_cut_short: bool  # Lean's parser has ended the command before `stop`.


class Reading(Message):
    """What Lean makes of another text for a command or a proof. See `workers/revision.py`."""

    diagnostics: tuple[Diagnostic, ...]
    unparsed: int | None = None
    pieces: tuple[Piece, ...] = ()
    holes: tuple[Hole[Branch], ...] = ()
    heartbeats: int = 0
    is_costly: bool = False
    statements: tuple[tuple[str, str], ...] = ()
    assumptions: tuple[str, ...] = ()
    axioms: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()


class Precedent(Message):
    """An earlier proof. `Mathesis/Precedent/Replay.lean` explains the pieces."""

    text: str
    pieces: tuple[Piece, ...]
    goals: tuple[tuple[int, Sketch], ...]  # by where the step starts
    fields: tuple[tuple[int, str], ...]  # what each field of an instance states
    names: tuple[tuple[Span, str], ...]  # each identifier, as it must be written at the hole


class TracedGoal(Message):
    text: str
    graph: Hypergraph | None = None


class TracedStep(Message):
    span: Span
    kind: str
    declaration: str
    parent: int | None = None
    state: int
    before: tuple[int, ...]
    after: tuple[int, ...]
    subgoals: tuple[int, ...]
    pieces: tuple[Piece, ...]


class Mention(Message):
    span: Span
    name: str
    origin: str


class TracedDeclaration(Message):
    name: str
    kind: str
    is_private: bool
    span: Span
    statement: str
    docstring: str | None = None
    graph: Hypergraph | None = None
    dependencies: tuple[str, ...]
    is_written: bool
    script: tuple[Span, ...]


class CommandTrace(Message):
    last: bool
    diagnostics: tuple[Diagnostic, ...]
    goals: tuple[TracedGoal, ...]
    steps: tuple[TracedStep, ...]
    mentions: tuple[Mention, ...]
    declarations: tuple[TracedDeclaration, ...]
    premises: tuple[Premise, ...]
    citing: Citing | None = None


class Invocation(Message):
    """The `mathesis` tactic's goal, and the text of its line on either side of it."""

    branch: Branch
    seconds: int | None  # None if it wants lemmas, and no proof
    before: str
    after: str
    githash: str
    is_module: bool


class DojoReply(Message):
    """Where a proof stands after a tactic that acts on all its goals. Lean calls it `Turn`."""

    kind: Literal["goals", "finished", "givenUp", "failure", "timeout"]
    state: int = -1
    texts: tuple[str, ...] = ()
    message: str = ""


TaggedDojoReply = Annotated[DojoReply, BeforeValidator(_inline_tag)]
