"""The numbers from which the Brain judges an action on a goal. `outcomes.py` uses them."""

from collections.abc import Mapping
from math import log, log1p

from assistant.actions.action import Action, Pointer, Text, lemmas_in
from assistant.actions.goal import FIELDS, INTEGERS, ORDERS, Goal
from assistant.actions.operators import Slot
from assistant.premises.hit import Hit
from assistant.sources.proposal import Proposal
from lean_bridge.hypergraph.graph import Form

_FAMILIES = {
    "intro": "intro rintro intros function",
    "unpack": "obtain obtain_term rcases subst subst_vars subst_variable",
    "construct": "constructor anonymous_constructor left right refine",
    "witness": "witness use exists unified_witness",
    "extend": "ext ext1 funext",
    "congruence": "congr congr_deep gcongr convert convert_using",
    "deny": "by_contra by_contra_core by_contra_plain contrapose exfalso",
    "cases": "cases cases_term cases_named cases_using fun_cases fin_cases interval_cases match",
    "decide_on": "by_cases",
    "split": "split split_ifs",
    "induction": "induction induction_generalizing induction_strong induction_from fun_induction",
    "induction_using": "induction_using induction_pair",
    "exact": "exact exact_mod_cast",
    "apply": "apply",
    "have": "have replace specialize claim apply_at suffices",
    "rw": "rw rwa rewrite erw nth_rw",
    "simp": "simp simp_contextual",
    "simp_only": "simp_only simp_rw dsimp dsimp_only beta push_not",
    "simp_all": "simp_all simp_all_only",
    "simpa": "simpa simpa_goal simpa_goal_only simpa_with simpa_only",
    "unfold": "unfold change show",
    "normalise": "norm_num ring_nf field_simp push_cast norm_cast zify",
    "calc": "calc trans",
    "glance": "assumption rfl trivial contradiction ac_rfl decide decide_kernel infer_instance",
    "arithmetic": "omega lia ring abel group noncomm_ring linarith nlinarith positivity bound",
    "grind": "grind grind_only",
    "aesop": "aesop aesop_with",
    "elim": "solve_by_elim solve_by_elim_with",
    "search": "library_search",
    "logic": "tauto fun_prop",
    "other": "",
}
_FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names.split()}
_SOURCES = ("table", "premises", "hammers", "precedents", "notation", "chains")
_TARGETS = ("Eq", "Iff", "Exists", "And", "Or", "False", "Not", "Membership.mem")

GOAL_CUES = (
    *(f"target {head}" for head in (*_TARGETS, "order", "arrow", "unfolds")),
    *("root", "depth", "size", "target size", "facts", "own", "linked", "integers", "field"),
    *("induction hypothesis", *(f"after {family}" for family in _FAMILIES)),
)
ACTION_CUES = (
    *(f"is {family}" for family in _FAMILIES),
    *(f"from {source}" for source in _SOURCES),
    *("weight", "follow", "closes only", "safe", "cost", "hammer", "lines", "at a fact"),
    *("everywhere", "backwards", "again", "lemmas", "chance", "all chances", "fit", "hypotheses"),
    "loose",
)
CUES = (*GOAL_CUES, *ACTION_CUES)


def family_of(action: Action) -> str:
    """A step that is only text goes by its first word, and a sequence by its last tactic."""
    if action.then and action.then.name != "assumption":
        return family_of(action.then)
    text = action.operands[0] if Slot.WITNESS in action.operator.slots else None
    words = text.text.split(maxsplit=2) if isinstance(text, Text) else [action.name]
    name = "simp_only" if words[:2] == ["simp", "only"] else words[0]
    return _FAMILY_OF.get(name, "other")


def is_judged(source: str) -> bool:
    """An engine or a language model knows more of its own steps than these cues say."""
    return source in _SOURCES


def goal_cues(goal: Goal, linked: int, depth: int, last: Action | None) -> list[float]:
    graph, after = goal.graph, last and family_of(last)
    head = graph.head(goal.target)
    return [
        *(head == each for each in _TARGETS),
        head in ORDERS,
        graph[goal.target].form in (Form.FORALL, Form.ARROW),
        goal.form != goal.target,
        depth == 0,
        log1p(depth),
        log(len(goal.subterms)),
        log(len(goal.in_target)),
        log1p(len(goal.facts)),
        log1p(len(goal.own_definitions)),
        linked > 0,
        bool(goal.types & INTEGERS),
        bool(goal.types & FIELDS),
        any(graph[fact.proof.entity].label.startswith("ih") for fact in goal.facts),
        *(after == family for family in _FAMILIES),
    ]


def action_cues(
    proposal: Proposal[Action], source: str, last: Action | None, hits: Mapping[str, Hit]
) -> list[float]:
    action, family = proposal.action, family_of(proposal.action)
    location = action.operands[-1] if action.operator.slots[-1:] == (Slot.LOCATION,) else None
    text = "".join(operand.text for operand in action.operands if isinstance(operand, Text))
    lemmas = lemmas_in(action.operands)
    used = [hits[name] for name in lemmas if name in hits]
    first = used[0] if used else None
    return [
        *(family == each for each in _FAMILIES),
        *(source == each for each in _SOURCES),
        log(proposal.weight + 1e-4),
        log(proposal.follow + 1e-4) if proposal.follow else 0.0,
        not proposal.follow,
        proposal.safe,
        log(proposal.limit),
        action.is_hammer,
        log1p(text.count("\n")),
        isinstance(location, Pointer) or " at " in text,
        text.endswith("*"),
        "←" in repr(action.operands[:1]) if family == "rw" else False,
        last is not None and family_of(last) == family,
        log1p(len(lemmas)),
        log1p(100 * first.chance) if first else 0.0,
        log1p(10 * sum(hit.chance for hit in used)),
        max(-2.0, min(first.score / 10, 2.0)) if first else 0.0,
        min(first.hypotheses, 3) if first else 0.0,
        first.loose if first else 0.0,
    ]
