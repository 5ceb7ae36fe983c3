"""An individual: the facts that Lean has proved from one goal's assumptions."""

from dataclasses import dataclass, replace
from functools import cached_property

from assistant.actions.proof import Step
from assistant.search.evolution.facts import Context, Key, context_of, hasher_for
from lean_bridge.workers.state import State


@dataclass(frozen=True)
class Derivation:
    """A step that adds to the context, and leaves all else as it was."""

    before: State
    step: Step[State]
    gives: frozenset[Key]


Join = tuple[frozenset[Key], frozenset[Key]]  # what only one parent had, and what only the other


@dataclass(frozen=True, eq=False)
class Individual:
    state: State  # the goal, with the facts as further hypotheses
    context: Context
    assumptions: frozenset[Key]
    derivations: tuple[Derivation, ...] = ()
    joins: frozenset[Join] = frozenset()  # of each crossover in its ancestry

    @classmethod
    def founder(cls, state: State) -> "Individual":
        """It has proved nothing yet."""
        context = context_of(state.graph, {}) if state.graph else Context({}, "")
        return cls(state, context, frozenset(context.keys.values()))

    @cached_property
    def facts(self) -> frozenset[Key]:
        return frozenset(self.context.keys.values()) - self.assumptions

    @cached_property
    def terms(self) -> frozenset[Key]:
        """Those in its facts that the assumptions do not have."""
        if (graph := self.state.graph) is None:
            return frozenset()
        hasher = hasher_for(graph, self.context)
        keys = (self.context.keys[graph[local.entity].label] for local in graph.hypotheses)
        derived = [fact for fact, key in zip(graph.facts, keys, strict=True) if key in self.facts]
        given = set(graph.visible(*(fact for fact in graph.facts if fact not in derived)))
        fresh = (e for e in graph.visible(*derived) if e not in given and not graph.free_bound[e])
        return frozenset(map(hasher.of, fresh))

    def after(self, step: Step[State]) -> "Individual | None":
        """None unless the step only derives facts. Itself if it had them all."""
        if len(step.states) != 1 or step.assumptions:
            return None
        (state,) = step.states
        if len(state.graphs) != 1 or state.renamed:
            return None
        context = context_of(state.graphs[0], self.context.keys)
        if not context.extends(self.context):
            return None
        if not (gives := frozenset(context.keys.values()) - self.assumptions - self.facts):
            return self
        derivations = (*self.derivations, Derivation(self.state, step, gives))
        return replace(self, state=state, context=context, derivations=derivations)

    def is_crossed_in(self, used: frozenset[Key]) -> bool:
        """Whether some crossover brought together facts of `used` that neither parent had all."""
        return any(one & used and other & used for one, other in self.joins)
