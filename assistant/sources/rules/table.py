"""The rules as a source of actions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from assistant.actions.action import Action, Text, act, is_well_typed
from assistant.actions.goal import Goal
from assistant.sources.candidate import Candidate, closer
from assistant.sources.context import Context
from assistant.sources.proposal import Proposal
from assistant.sources.rules import (
    closers,
    existence,
    hints,
    induction,
    logic,
    predicates,
    quantifiers,
    quotients,
    rewriting,
    words,
)
from assistant.sources.rules.printed import printed_candidates
from assistant.sources.source import Leaf
from assistant.weights import WEIGHTS
from lean_bridge.text.printed_goal import goals_in

RULES: tuple[Callable[[Goal], Iterator[Candidate]], ...] = (
    closers.general_closers,
    closers.arithmetic_closers,
    logic.introductions,
    logic.eliminations,
    logic.case_splits,
    logic.hypothesis_applications,
    induction.inductions,
    induction.unblocking_cases,
    induction.other_splits,
    induction.bounded_cases,
    induction.closing_inductions,
    predicates.rule_inductions,
    predicates.inversions,
    quotients.representatives,
    quantifiers.witnesses,
    existence.inductive_witnesses,
    quantifiers.instances,
    rewriting.hypothesis_rewrites,
    rewriting.unfoldings,
    rewriting.wrappers,
    rewriting.normal_forms,
    words.to_numbers,
    words.bits,
    hints.nonlinear_hints,
    hints.root_facts,
    hints.absolute_values,
)

# Mathesis is never worse than typing one of these, so at the root each gets a long, early turn.
PROMISED = (act("omega"), act("grind"), act("library_search"))

W = WEIGHTS["policy"]
_CHEAP_SECONDS = 0.15
_FIRST_TURN = 1.5  # so that a hopeless `grind` does not keep the engines waiting
_TRY, _TRY_SECONDS = act("proposed", Text("try?")), 1.0


def rule_candidates(goal: Goal) -> list[Candidate]:
    return [c for rule in RULES for c in rule(goal) if is_well_typed(c.action, goal.graph)]


def discount_among(found: Iterable[Candidate | Proposal[Action]]) -> float:
    return W["beside_a_safe_step"] if any(one.safe for one in found) else 1.0


def propose(leaf: Leaf, context: Context) -> list[Proposal[Action]]:
    if leaf.goal is None:
        found = list(printed_candidates(goals_in(leaf.state.printed())[0], context.vocabulary))
    else:
        found = rule_candidates(leaf.goal)
    proposals = context.proposals(found, discount_among(found))
    return list(_opening(proposals, leaf, context)) if leaf.is_root else proposals


def _opening(
    proposals: list[Proposal[Action]], leaf: Leaf, context: Context
) -> Iterator[Proposal[Action]]:
    """At the root, cheap closers go first, so the easiest goals get the plainest proofs."""
    for p in proposals:
        if p.action not in PROMISED:
            yield replace(p, first=closers.is_closer(p.action) and p.cost <= _CHEAP_SECONDS)
    long = context.seconds / 3
    for promised in context.proposals((closer(action, W["promised"]) for action in PROMISED), 1.0):
        is_cheap = promised.cost <= _CHEAP_SECONDS
        limit = min(long, _FIRST_TURN) if is_cheap else long
        yield replace(promised, limit=limit, first=is_cheap, assured=long)
    if leaf.goal is None:  # The rules for printed goals are few, so `try?` knows more.
        yield Proposal(_TRY, W["try"], 0.0, _TRY_SECONDS, long)
