"""PUCT on an AND/OR graph: the paper's Algorithm 3, with time in place of visit counts.

Each round selects a path from the root, runs one action at its end and backs the result up. At a
node it takes the choice with the highest Q + c·π·√ΣN / (1 + N). For an edge, N is the time spent
beneath it. For an untried action, N is the time that it is expected to take, so an action's chance
is weighed against its cost. Of an edge's open children it takes the one that has had least time,
and one with no proof at all before one whose proof rests on a `sorry`.
An action that runs out of time comes back with a longer limit and a higher cost, as soon as there
is more time to give it. One that is proposed twice runs once, with both weights.

Several threads may run rounds at once. Each charges its path with the time that it expects to take,
which steers the others elsewhere, and corrects that afterwards.
"""

from bisect import insort
from collections.abc import Callable, Hashable, Sequence, Set
from dataclasses import replace
from math import inf, prod, sqrt
from typing import Generic, Protocol, TypeVar

from assistant.actions.proof import Miss, Proof, S, Step
from assistant.budget import Clock
from assistant.search.threads import Team
from assistant.search.tree import Edge, Node, extract, settle
from assistant.sources.proposal import SECONDS_PER_GOAL, A, Choice, Deferred, Proposal

EXPLORATION = 8.0
SECONDS_PER_VISIT = 0.02
MAX_DEPTH = 40
_PATIENCE_GROWTH = 4.0
_RETRY_DISCOUNT = 0.5
_LIKELY_WEIGHT = 2.0  # of a closing action that is run as soon as it is found
_REPEAT_DISCOUNT = 0.05  # for an edge whose goals are a rewording of goals already at hand


def _appeal(weight: float, seconds: float) -> float:
    return weight / (1 + seconds / SECONDS_PER_VISIT)


def _rank(choice: Choice[A]) -> tuple[bool, float]:
    return choice.first, _appeal(choice.weight, choice.cost)


def _is_owed(choice: Choice[A]) -> bool:
    return choice.first or (isinstance(choice, Proposal) and choice.limit <= choice.assured)


def _is_likely_to_close(choice: Choice[A]) -> bool:
    return isinstance(choice, Proposal) and choice.weight >= _LIKELY_WEIGHT > choice.follow


def _retry(choice: Proposal[A]) -> Proposal[A]:
    if choice.assured > choice.limit:
        return replace(choice, cost=choice.limit, limit=choice.assured, first=False)
    limit, weight = choice.limit * _PATIENCE_GROWTH, choice.weight * _RETRY_DISCOUNT
    return replace(choice, weight=weight, cost=limit, limit=limit, first=False)


def _joined(old: Choice[A], new: Proposal[A]) -> Proposal[A]:
    assert isinstance(old, Proposal)
    return replace(old, weight=old.weight + new.weight, follow=old.follow + new.follow)


A_contra = TypeVar("A_contra", contravariant=True)


class World(Protocol[S, A_contra]):
    clock: Clock

    def key(self, state: S) -> Hashable:
        """Equal if any proof of one state proves the other."""

    def likeness(self, state: S) -> Hashable:
        """Equal if the states are the same problem, written differently."""

    def step(self, state: S, action: A_contra, seconds: float) -> Step[S] | Miss: ...


class Puct(Generic[S, A]):
    def __init__(
        self,
        world: World[S, A],
        policy: Callable[[S, bool], Sequence[Choice[A]]],  # told if the state is the root
        values: Callable[[Sequence[S]], Sequence[float]],  # the chance of proving each state
        prior_factor: Callable[[S, S], float] = lambda _, __: 1.0,
        max_depth: int = MAX_DEPTH,
        team: Team | None = None,
    ) -> None:
        """`prior_factor` weighs a step again whenever deferred work may have taught something."""
        self._prior_factor, self._max_depth = prior_factor, max_depth
        self._world, self._team = world, team or Team()
        self._policy = policy
        self._values = values
        self._nodes: dict[Hashable, Node[S, A]] = {}
        self._postponed: list[tuple[Node[S, A], Proposal[A]]] = []  # until the next `prove`

    def prove(self, state: S, seconds: float, pause: float = inf) -> Proof[S] | None:
        """Called again, it goes on where it stopped.

        It stops early after `pause` seconds, but not before the state's first and assured actions
        have had their whole turns.
        """
        clock = self._world.clock.now
        deadline, stop = clock() + seconds, clock() + min(seconds, pause)
        root = self.node(state)
        while self._postponed:
            node, retry = self._postponed.pop()
            node.running -= 1
            node.untried = sorted([*(node.untried or ()), retry], key=_rank)
        self._team.run(lambda: self._round(root, deadline, stop), lambda: root.is_settled)
        return extract(root)

    def is_settled(self, state: S) -> bool:
        return self.node(state).is_settled

    def node(self, state: S) -> Node[S, A]:
        return self._nodes_for([state])[0]

    def nodes(self) -> list[Node[S, A]]:
        return list(self._nodes.values())

    def _nodes_for(self, states: Sequence[S]) -> list[Node[S, A]]:
        key = self._world.key
        new = [state for state in states if key(state) not in self._nodes]
        for state, value in zip(new, self._values(new), strict=True):
            self._nodes.setdefault(key(state), Node(state, value))
        return [self._nodes[key(state)] for state in states]

    def _round(self, root: Node[S, A], deadline: float, stop: float) -> bool:
        """Says whether there was anything to do."""
        if (started := self._world.clock.now()) >= deadline:
            return False
        if started < stop or root.untried is None:
            path, leaf = self._select(root)
        elif owed := [choice for choice in root.untried if _is_owed(choice)]:
            path, leaf = [], root
            root.untried.remove(owed[-1])
            root.untried.append(owed[-1])
        else:
            return False
        if leaf is None:
            return False
        chosen = leaf.untried[-1] if leaf.untried else None
        typical = chosen.cost if chosen else SECONDS_PER_VISIT
        end = deadline if chosen and _is_owed(chosen) else stop
        self._charge(path, leaf, typical)
        leaf.running += 1
        try:
            value, is_a_step = self._work(leaf, len(path), end - started)
        finally:
            leaf.running -= 1
        is_cut = isinstance(chosen, Deferred) and end <= self._world.clock.now() < deadline
        if chosen and is_cut and leaf.untried is not None and not leaf.is_false:
            insort(leaf.untried, chosen, key=_rank)  # The pause is not the engine's failure.
        settle(leaf)
        seconds = self._world.clock.charge(started, typical) if is_a_step else 0.0
        self._charge(path, leaf, seconds - typical)
        for node in (leaf, *(edge.parent for edge in path)):
            node.visits += 1
            node.value += (value - node.value) / node.visits
        return True

    def _select(self, root: Node[S, A]) -> tuple[list[Edge[S, A]], Node[S, A] | None]:
        """No leaf if all that is left to try is being tried."""
        path, node, busy = list[Edge[S, A]](), root, set[Node[S, A]]()
        while True:
            if edge := self._best_edge(node, busy):
                path.append(edge)
                free = (child for child in edge.open_children if child not in busy)
                node = min(free, key=lambda child: (child.is_covered, child.effort))
            elif node.untried != []:
                return path, node
            elif path:
                busy.add(node)
                node = path.pop().parent
            else:
                return path, None

    @staticmethod
    def _best_edge(node: Node[S, A], busy: Set[Node[S, A]]) -> Edge[S, A] | None:
        """None if the node's best untried action beats every edge."""
        if not node.edges or (node.untried and node.untried[-1].first):
            return None
        scale = EXPLORATION * sqrt(1 + node.effort / SECONDS_PER_VISIT) / node.total_weight
        best, best_score = None, -1.0
        if node.untried:
            best_score = node.value + scale * _rank(node.untried[-1])[1]
        for edge in node.edges:
            if edge.is_live and not (busy and busy >= set(edge.open_children)):
                weight = edge.open_weight * edge.prior_factor
                score = edge.value + scale * _appeal(weight, edge.effort + SECONDS_PER_GOAL)
                if score > best_score:
                    best, best_score = edge, score
        return best

    def _work(self, node: Node[S, A], depth: int, remaining: float) -> tuple[float, bool]:
        """Does one piece of work at `node`. Gives the value to back up, and whether it cost any."""
        started = self._world.clock.now()
        if node.untried is None:
            node.untried = []
            with self._team.aside():
                choices = self._policy(node.state, depth == 0) if depth < self._max_depth else ()
            self._offer(node, choices)
        elif isinstance(choice := node.untried.pop(), Deferred):
            self._find(node, choice, remaining)
            # The time of finding it counts against the node, so search might be slow to come back.
            remaining -= self._world.clock.now() - started
            if depth and remaining > 0 and (likely := [*filter(_is_likely_to_close, node.untried)]):
                node.untried.remove(likely[-1])
                node.untried.append(likely[-1])
                return self._work(node, depth, remaining)
        else:
            outcome = self._try(node, choice, remaining)
            value = outcome.value if isinstance(outcome, Edge) else 0.0
            return value, outcome not in (Miss.FAILED_BEFORE, Miss.TIMED_OUT_BEFORE)
        return node.value, True

    def _find(self, node: Node[S, A], deferred: Deferred[A], remaining: float) -> None:
        with self._team.aside():
            found = deferred.find(remaining)
        if found is None:
            node.edges, node.is_false = [], True
        self._offer(node, found or [])
        for linked in (*node.parents, *node.edges):
            factors = (self._prior_factor(linked.parent.state, c.state) for c in linked.children)
            linked.prior_factor = prod(factors) ** (1 / max(1, len(linked.children)))

    def _try(
        self, node: Node[S, A], choice: Proposal[A], remaining: float
    ) -> Edge[S, A] | Miss | None:
        node.tried[choice.action] = None  # so that no other thread starts it meanwhile
        with self._team.aside():
            outcome = self._world.step(node.state, choice.action, min(choice.limit, remaining))
        if isinstance(outcome, Miss):
            if outcome.is_timeout and node.untried is not None:
                node.tried.pop(choice.action, None)
                if choice.limit <= remaining:
                    insort(node.untried, _retry(choice), key=_rank)
                else:  # It had all the time that was left.
                    self._postponed.append((node, _retry(choice)))
                    node.running += 1
            return outcome
        if node.is_false or (outcome.states and not choice.follow):
            node.tried.pop(choice.action, None)
            return None
        edge = node.tried[choice.action] = self._connect(node, choice, outcome)
        return edge

    @staticmethod
    def _offer(node: Node[S, A], choices: Sequence[Choice[A]]) -> None:
        untried = list(node.untried or [])
        waiting = {c.action: at for at, c in enumerate(untried) if isinstance(c, Proposal)}
        for choice in reversed(choices):
            if isinstance(choice, Deferred):
                untried.append(choice)
            elif choice.action in node.tried:
                if edge := node.tried[choice.action]:
                    edge.weight += choice.follow
            elif (at := waiting.get(choice.action)) is not None:
                untried[at] = _joined(untried[at], choice)
            else:
                untried.append(choice)
        node.untried = sorted(untried, key=_rank)
        node.total_weight += sum(choice.weight for choice in choices)

    def _connect(self, node: Node[S, A], choice: Proposal[A], step: Step[S]) -> Edge[S, A] | None:
        outcome = tuple(map(self._world.likeness, step.states))
        node.outcomes.add((self._world.likeness(node.state),))
        edge = node.connect(choice.action, step, self._nodes_for(step.states), choice.follow)
        if edge and outcome:
            edge.weight *= _REPEAT_DISCOUNT if outcome in node.outcomes else 1
            node.outcomes.add(outcome)
        return edge

    @staticmethod
    def _charge(path: list[Edge[S, A]], leaf: Node[S, A], seconds: float) -> None:
        leaf.effort += seconds
        for edge in path:
            edge.effort += seconds
            edge.parent.effort += seconds
