"""Labels a step with actions, and keeps them only if Lean gets the step's own goals from them.

One written tactic may be several actions. `rw [a, b]` is two rewrites. A proof term is taken apart
as far as it must be: a function is an `intro`, and a large application is a `refine` whose holes
are proved in turn.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from assistant.actions.action import Action, Text, act, is_well_typed
from assistant.actions.operators import OPERATORS
from assistant.actions.render import Renderer, UnspellableError
from assistant.actions.vocabulary import Vocabulary
from assistant.datasets.labels.matching import Match, Spell, matches
from assistant.datasets.labels.operands import Operands, UnlabelledError, is_hole, unwrapped
from lean_bridge.hypergraph.graph import Form, Hypergraph
from lean_bridge.hypergraph.keys import nameless_key
from lean_bridge.protocol import Attempt, Failure, Piece
from lean_bridge.workers.state import State

_REPLAY_MILLIS = 10_000
_REWRITERS = ("rw", "rewrite", "erw", "simp_rw")
_TOO_LARGE = "a goal is too large for a graph"


@dataclass(frozen=True)
class LabelledAction:
    """An action, and the goal that it was taken on."""

    state: State
    action: Action
    tactic: str


def label(
    state: State,
    pieces: Sequence[Piece],
    is_term: bool,
    wanted: Sequence[Hypergraph | None],
    spell: Spell,
) -> list[LabelledAction]:
    """Raises `UnlabelledError` unless some reading leaves just the `wanted` goals."""
    graphs = [graph for graph in wanted if graph is not None]
    if state.graph is None or len(graphs) < len(wanted):
        raise UnlabelledError(_TOO_LARGE)
    vocabulary = Vocabulary(state, frozenset())
    causes = []
    for reading in _readings(pieces, is_term, spell):
        replay = _Replay(state, vocabulary, spell)
        try:
            left = [graph for leftover in reading(replay) for graph in leftover.graphs]
            if Counter(map(nameless_key, left)) == Counter(map(nameless_key, graphs)):
                return replay.actions
            causes.append("the replay leaves other goals")
        except UnlabelledError as error:
            causes.append(str(error))
    word = spell(pieces[0].start, pieces[0].stop) if pieces else ""
    raise UnlabelledError(causes[-1] if causes else f"no operator fits this `{word[:30]}`")


def _readings(
    pieces: Sequence[Piece], is_term: bool, spell: Spell
) -> Iterator[Callable[["_Replay"], list[State]]]:
    if is_term:
        yield lambda replay: replay.prove(replay.root, pieces[0])
        return
    for match in matches(pieces, spell):
        then_assumption = spell(pieces[0].start, pieces[0].stop) == "rwa"
        if match.operator in _REWRITERS:
            yield partial(_Replay.rewrite, match=match, then_assumption=then_assumption)
        if not then_assumption:
            yield partial(_Replay.follow, match=match)


class _Replay:
    """Its methods give the goals that they leave."""

    def __init__(self, root: State, vocabulary: Vocabulary, spell: Spell) -> None:
        self.root = root
        self.actions: list[LabelledAction] = []
        self._vocabulary, self._spell = vocabulary, spell

    def follow(self, match: Match) -> list[State]:
        if match.operator in ("exact", "refine"):
            return self.prove(self.root, match.slot_pieces[0][0])
        operands, slots = self._operands(self.root), OPERATORS[match.operator].slots
        filled = (operands.fill(slot, match.slot_pieces.get(i, ())) for i, slot in enumerate(slots))
        left = self._take(self.root, Action(match.operator, tuple(filled)))
        if (proof := match.slot_pieces.get(len(slots))) and left:
            return [*left[:-1], *self.prove(left[-1], proof[0])]
        return self._fill_holes(left, operands.holes, spare=1)

    def rewrite(self, match: Match, then_assumption: bool) -> list[State]:
        slots, rules = OPERATORS[match.operator].slots, match.slot_pieces[0]
        commas = [i for i, p in enumerate(rules) if self._spell(p.start, p.stop) == ","]
        goals = [self.root]
        for start, stop in zip([-1, *commas], [*commas, len(rules)], strict=True):
            if goals and (rule := rules[start + 1 : stop]):
                operands = self._operands(goals[0])
                filled = (
                    operands.fill(slots[0], rule),
                    operands.fill(slots[1], match.slot_pieces[1]),
                )
                goals[:1] = self._take(goals[0], Action(match.operator, filled))
        if then_assumption and goals:
            goals[:1] = self._take(goals[0], act("assumption"))
        return goals

    def prove(self, state: State, term: Piece) -> list[State]:
        term = unwrapped(term)
        if term.kind == "block" or is_hole(term, self._spell):
            if state is self.root:
                raise UnlabelledError("a term is only a block or a hole")
            return [state]
        if term.kind == "function":
            binders, body = term.parts
            return self._fill_holes(self._take(state, self._introduction(state, binders)), [body])
        operands = self._operands(state)
        operand = operands.term(term, may_split=True)
        if re.fullmatch(r"⟨[⟨⟩?_, ]+⟩", text := self._spell(term.start, term.stop)):
            action = act("anonymous_constructor", Text(text))
        else:
            action = act("refine" if operands.holes else "exact", operand)
        return self._fill_holes(self._take(state, action), operands.holes)

    def _introduction(self, state: State, binders: Piece) -> Action:
        """Unlike `intro`, `fun` passes over implicit binders, and can name them in braces."""
        graph, text = self._graph(state), " ".join(self._spell(binders.start, binders.stop).split())
        names = text.split() if re.fullmatch(r"[\w' ]+", text) else [text]
        statement, is_plain = graph.target, not re.search("[{⦃[]", text)
        for _ in names:
            if (entity := graph[statement]).form in (Form.FORALL, Form.ARROW):
                role = entity.roles or graph[entity.operands[0]].roles
                statement, is_plain = entity.operands[-1], is_plain and role not in "ic"
        return act("intro" if is_plain else "function", tuple(map(Text, names)))

    def _fill_holes(self, goals: list[State], holes: list[Piece], spare: int = 0) -> list[State]:
        """The first `spare` goals may be the action's own, and belong to no hole."""
        if all(hole.kind == "block" or is_hole(hole, self._spell) for hole in holes):
            return goals
        if not 0 <= (own := len(goals) - len(holes)) <= spare:
            raise UnlabelledError("a term binds a variable")
        pairs = zip(goals[own:], holes, strict=True)
        return [*goals[:own], *(left for goal, hole in pairs for left in self.prove(goal, hole))]

    def _take(self, state: State, action: Action) -> list[State]:
        if not is_well_typed(action, self._graph(state)):
            raise UnlabelledError("an operand does not fit its slot")
        try:
            tactic = Renderer(state, self._vocabulary).tactic(action)
        except UnspellableError as error:
            raise UnlabelledError("an operand cannot be written down") from error
        result = state.run(Attempt(tactic=tactic, millis=_REPLAY_MILLIS, audit=False))
        if isinstance(result, Failure):
            raise UnlabelledError("the replay fails")
        if not all(left.graphs for left in result.states):
            raise UnlabelledError(_TOO_LARGE)
        self.actions.append(LabelledAction(state, action, tactic))
        return list(result.states)

    def _operands(self, state: State) -> Operands:
        return Operands(self._graph(state), self._spell, is_traced_goal=state is self.root)

    @staticmethod
    def _graph(state: State) -> Hypergraph:
        assert state.graph is not None
        return state.graph
