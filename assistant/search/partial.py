"""The best partial proof in a tree that has no whole one.

It uses only steps that lose nothing, such as an induction or the split of a conjunction, so each
goal that it leaves is true if the statement is. It must close a case. Of such proofs, the best
leaves the smallest share of the cases in the fewest steps. A path splits data only once, since
the values of a number can be peeled off for ever.
"""

import re
from dataclasses import dataclass
from functools import cache

from assistant.actions.action import Action
from assistant.actions.goal import Goal
from assistant.actions.proof import GAP, Proof, Step
from assistant.budget import Budget
from assistant.search.tree import Edge, Node, extract
from assistant.sources.context import Context
from assistant.writing.tidy import closes
from lean_bridge.workers.state import State

_RESTATES = re.compile(
    r"(intros?|rintro|ext1?|funext|subst|subst_vars|unfold|rw|simp|dsimp|push Not|by_contra!?)\b"
)
_SPLITS = re.compile(
    r"(fun_induction|fun_cases|induction|cases|rcases|obtain|rintro|split|split_ifs|fin_cases"
    r"|interval_cases)\b|apply (\S*antisymm|List\.ext_getElem|Array\.ext)$|refine ⟨[?_,⟨⟩ ]*⟩$"
)
_OF_DATA = re.compile(r"fun_induction|fun_cases|induction|cases")
_CHAINED = re.compile(r"\n|;")  # What follows the first word might lose something.
_LEAST_WEIGHT = 0.02  # of a split of data. Below it, the rules saw no reason to expect a proof.
_STEP_COST, _DOUBT_COST = 0.04, 0.2
_MAX_GAPS, _MAX_DEPTH = 6, 8
_ABSURD_SECONDS = 0.1

_Node = Node[State, Action]
_Edge = Edge[State, Action]


@dataclass(frozen=True)
class _Outline:
    proof: Proof[State]
    cost: float  # from 0 for a whole proof to 1 for a gap


def best_partial(root: _Node, context: Context, budget: Budget) -> Proof[State] | None:
    """None if no step makes real progress, or if a goal that is left is false."""
    proof = _Chooser(context, budget).best(root, True, 0).proof
    gaps = [gap.state for gap in proof.gaps()]
    if not proof.children or not gaps:
        return None
    srk = context.srk
    is_false = (srk.is_false(gap) or srk.counterexample(gap) is not None for gap in gaps)
    return None if any(is_false) else proof


class _Chooser:
    def __init__(self, context: Context, budget: Budget) -> None:
        self._context, self._budget = context, budget
        self.best, self._is_absurd = cache(self._best), cache(self._has_absurd_hypotheses)

    def _best(self, node: _Node, may_split_data: bool, depth: int) -> _Outline:
        if node.proof and (whole := extract(node)):
            return _Outline(whole, 0.0)
        options = [_Outline(Proof(node.state, Step(GAP, (), (GAP,))), 1.0)]
        for edge in node.edges if depth < _MAX_DEPTH else ():
            splits_data = bool(_OF_DATA.match(edge.step.tactic)) and not _is_on_a_fact(edge)
            is_allowed = not splits_data or (may_split_data and edge.weight >= _LEAST_WEIGHT)
            if is_allowed and self._loses_nothing(edge):
                still = may_split_data and not splits_data
                cases = [self.best(child, still, depth + 1) for child in edge.children]
                options += self._joined(edge, cases, splits_data)
        return min(options, key=lambda option: option.cost)

    def _joined(self, edge: _Edge, cases: list[_Outline], splits_data: bool) -> list[_Outline]:
        proof = Proof(edge.parent.state, edge.step, tuple(case.proof for case in cases))
        if all(case.cost == 1 for case in cases) or len(proof.gaps()) > _MAX_GAPS:
            return []
        # To rule out one of two cases, as `0 < n` rules out zero, only restates the goal.
        if len(cases) == 2:
            cases = [c for c in cases if c.cost or not self._is_absurd(c.proof.state)]
        doubt = _DOUBT_COST / (1 + 10 * edge.weight) if splits_data else 0.0
        doubt += _STEP_COST * (splits_data and "induction" not in edge.step.tactic)
        mean = sum(case.cost for case in cases) / len(cases)
        return [_Outline(proof, mean + (_STEP_COST + doubt) * (1 - mean) if mean < 1 else 2.0)]

    def _loses_nothing(self, edge: _Edge) -> bool:
        tactic, state = edge.step.tactic, edge.parent.state
        are_tied = any(len(child.state.graphs) > 1 for child in edge.children)
        if edge.step.assumptions or are_tied or not edge.children or _CHAINED.search(tactic):
            return False
        if tactic == "constructor" and len(edge.children) > 1:
            vocabulary = self._context.vocabulary
            return state.graph is None or _has_one_constructor(Goal(state.graph, vocabulary))
        if tactic.startswith(("obtain", "rcases")) and re.search(r"\?_|\bby\b", tactic):
            return False  # A lemma's own hypothesis becomes a goal.
        return bool(_SPLITS.match(tactic) or (_RESTATES.match(tactic) and len(edge.children) == 1))

    def _has_absurd_hypotheses(self, state: State) -> bool:
        if state.graph and state.graph.head(state.graph.target) == "False":
            return False
        tactic = "exfalso; first | contradiction | omega"
        return closes(state, tactic, self._budget.within(_ABSURD_SECONDS))


def _has_one_constructor(goal: Goal) -> bool:
    constant = goal.constant(goal.graph.head(goal.form))
    return constant is not None and len(constant.constructors) == 1


def _is_on_a_fact(edge: _Edge) -> bool:
    """Whether the step's subject is a hypothesis, which it uses up."""
    graph, words = edge.parent.state.graph, edge.step.tactic.split()
    return graph is not None and words[1:2] in ([graph[h.entity].label] for h in graph.hypotheses)
