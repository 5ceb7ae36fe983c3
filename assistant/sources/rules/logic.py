"""Introduction and elimination of the connectives."""

from collections.abc import Iterator

from assistant.actions.action import Lemma, Pointer, Text, act
from assistant.actions.goal import NUMBERS, ORDERS, Fact, Goal, Namer
from assistant.sources.candidate import Candidate, closer, safe, step
from assistant.sources.rules.terms import positive_terms, wants_positive
from assistant.weights import WEIGHTS
from lean_bridge.hypergraph.graph import EntityId, Form, Kind

W = WEIGHTS["logic"]
_EXTENSIONAL = {"Set", "Finset", "Multiset", "Matrix", "Prod", "Subtype", "Equiv", "Fin"}
_BY_INDEX = {"List": "List.ext_getElem", "Array": "Array.ext"}
_LATTICE = {"Max.max", "Min.min", "SupSet.sSup", "InfSet.sInf", "iSup", "iInf"}
_MAX_CASE_SPLITS = 4


def introductions(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    head = graph.head(goal.form)
    telescope = goal.telescope(goal.form)
    if telescope.binders:
        yield safe(act("intro", binder_names(goal)), W["intro"])
    elif head in ("Not", "Ne"):
        yield step(act("intro", (goal.fresh(),)), W["intro_negation"])
    elif head == "And":
        parts = len(_operands_of_chain(goal, goal.form, "And"))
        holes = Text(f"⟨{', '.join(['?_'] * parts)}⟩")
        yield step(
            act("constructor") if parts == 2 else act("anonymous_constructor", holes),
            W["conjunction"],
        )
    elif head == "Iff":
        yield step(act("constructor"), W["iff"])
    elif head == "Or":
        yield step(act("left"), W["side"])
        yield step(act("right"), W["side"])
    elif head == "Eq":
        yield from _equality_introductions(goal)
    elif head in ORDERS:
        yield step(act("gcongr"), W["gcongr"])
    elif head != "Exists" and (constant := goal.constant(head)) and constant.constructors:
        for constructor, _ in constant.constructors[:8]:
            yield closer(
                act("apply", Lemma(constructor)), W["constructor"], follow=W["constructor_follow"]
            )
    if head not in ("False", "Not", "Ne", "And", "Iff") and not telescope.binders:
        by_contra = "by_contra" if "by_contra" in goal.vocabulary.operators else "by_contra_core"
        yield step(
            act(by_contra, goal.fresh()),
            W["by_contra_for_epsilon"] if _lacks_an_epsilon(goal) else W["by_contra"],
        )


def binder_names(goal: Goal) -> tuple[Text, ...]:
    name, binders = goal.namer(), goal.telescope(goal.form).binders
    return tuple(Text(name(goal.graph[b].label if _binds_data(goal, b) else "h")) for b in binders)


def _lacks_an_epsilon(goal: Goal) -> bool:
    """A hypothesis starts `∀ ε > 0`, and only denying the goal would give a positive number."""
    scopes = filter(None, (goal.graph.scope(fact.form) for fact in goal.facts))
    return any(
        wants_positive(goal, variable, body)
        and not positive_terms(goal, goal.graph.type_of(variable))
        for variable, body in scopes
    )


def _binds_data(goal: Goal, binder: EntityId) -> bool:
    return goal.is_bound(binder) and not goal.graph.is_proof(binder)


def _equality_introductions(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    sides = goal.sides(goal.form)
    if sides is None:
        return
    carrier = goal.carrier(goal.form)
    if graph[graph.type_of(sides[0])].form in (Form.ARROW, Form.FORALL):
        yield step(act("funext", (goal.fresh("x"),)), W["funext"])
    elif carrier in _EXTENSIONAL:
        yield step(
            act("ext", (goal.fresh("x"),) if carrier.endswith(("set", "Set")) else ()), W["ext"]
        )
    elif carrier in _BY_INDEX:
        yield step(act("apply", Lemma(_BY_INDEX[carrier])), W["by_index"])
    elif carrier in NUMBERS - {"Complex"}:
        yield step(act("apply", Lemma("le_antisymm")), W["antisymm"])
    elif {graph.head(side) for side in sides} & _LATTICE:
        yield step(act("apply", Lemma("le_antisymm")), W["antisymm_in_lattice"])
    if graph.head(sides[0]) == graph.head(sides[1]) and graph[sides[0]].operands:
        yield step(act("congr"), W["congr"])


def eliminations(goal: Goal) -> Iterator[Candidate]:
    """Safe steps commute, so only the first is offered as safe."""
    graph = goal.graph
    offered_safe = bool(goal.telescope(goal.form).binders)
    for fact in goal.facts:
        head = graph.head(fact.form)
        if head in ("And", "Exists") and not offered_safe:
            unpack = act("obtain", pattern_for(goal, fact.form, goal.namer()), fact.proof)
            if (notion := _library_notion(goal, fact)) is None:
                offered_safe = True
                yield safe(unpack, W["unpack"])
            else:
                yield step(
                    unpack, W["unpack_divisibility" if notion == "Dvd.dvd" else "unpack_notion"]
                )
        elif head == "Or":
            yield step(
                act("obtain", pattern_for(goal, fact.form, goal.namer()), fact.proof),
                W["disjunction"],
            )
        elif head == "Not" and graph.head(goal.target) == "False":
            yield step(act("apply", fact.proof), W["apply_negation"])
    if not offered_safe and (equation := next(_substitutions(goal), None)):
        # The engines read an equation between numbers as it stands.
        kind = step if goal.carrier(equation.statement) in NUMBERS else safe
        yield kind(act("subst", equation.proof), W["subst"])


def _library_notion(goal: Goal, fact: Fact) -> str | None:
    """Such as `IsLeast`. To take it apart hides it from the lemmas and engines that know it."""
    head = goal.graph.head(fact.statement)
    is_plain = fact.form == fact.statement or head == "Membership.mem" or goal.is_own_notion(fact)
    return None if is_plain else head or None


def _substitutions(goal: Goal) -> Iterator[Fact]:
    for fact in goal.facts:
        if goal.graph.head(fact.statement) == "Eq" and (sides := goal.sides(fact.statement)):
            for one, other in (sides, sides[::-1]):
                if goal.is_variable(one) and one not in goal.graph.visible(other):
                    yield fact


def _operands_of_chain(goal: Goal, statement: EntityId, connective: str) -> list[EntityId]:
    parts = []
    while goal.graph.head(statement) == connective and (sides := goal.sides(statement)):
        parts.append(sides[0])
        statement = sides[1]
    return [*parts, statement]


def pattern_for(goal: Goal, statement: EntityId, name: Namer) -> Text:
    """The `obtain` pattern that takes a statement apart."""
    graph = goal.graph
    if graph.head(statement) == "Or":
        return Text(" | ".join([name("h")] * len(_operands_of_chain(goal, statement, "Or"))))
    parts = []
    while True:
        if graph.head(statement) == "Exists" and (scope := graph.scope(statement)):
            parts.append(name(graph[scope.variable].label))
            statement = scope.body
        elif graph.head(statement) == "And" and (sides := goal.sides(statement)):
            parts.append(name("h"))
            statement = sides[1]
        else:
            if not parts:
                parts.append(name("x"))
            return Text(f"⟨{', '.join([*parts, name('h')])}⟩")


def case_splits(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph

    def branches(heads: set[str]) -> bool:
        return bool(heads & {"ite", "dite"}) or any(".match_" in head for head in heads)

    if branches(goal.target_heads):
        yield step(act("split"), W["split"])
    if branches(goal.heads):
        for fact in goal.facts:
            if branches(goal.heads_in(fact.statement)):
                yield step(act("split", fact.proof), W["split_hypothesis"])
    undecided = [
        entity
        for entity in goal.subterms
        if graph.is_proposition(entity)
        and not graph.free_bound[entity]
        and graph.kind(entity) is not Kind.CONNECTIVE
        and entity != goal.target
        and entity not in graph.facts
    ]
    for proposition in undecided[:_MAX_CASE_SPLITS]:
        yield step(act("by_cases", goal.fresh(), Pointer(proposition)), W["by_cases"])


def hypothesis_applications(goal: Goal) -> Iterator[Candidate]:
    graph = goal.graph
    wanted = {graph.head(goal.target), graph.head(goal.form)}
    for fact in goal.facts:
        telescope = goal.telescope(fact.form)
        if telescope.binders and graph.head(telescope.conclusion) in wanted:
            yield closer(act("apply", fact.proof), W["apply"], follow=W["apply_follow"])
        elif telescope.binders and graph.head(telescope.conclusion) in ("Not", "Ne", "False"):
            yield step(act("apply", fact.proof), W["apply_to_false"])
        elif not telescope.binders and graph.head(fact.statement) in wanted:
            yield closer(act("simpa", fact.proof), W["simpa"])
