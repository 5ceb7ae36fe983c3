"""Rules for a goal that has no graph, read off its printed text. A wrong guess only fails."""

import re
from collections.abc import Iterator

from assistant.actions.action import Text, act
from assistant.actions.vocabulary import Vocabulary
from assistant.premises.origin import is_own
from assistant.sources.candidate import Candidate, closer, safe, step
from assistant.weights import WEIGHTS
from lean_bridge.text.brackets import outside_brackets
from lean_bridge.text.lexer import NAME
from lean_bridge.text.printed_goal import Local, PrintedGoal, fresh, is_logical

W = WEIGHTS["printed"]
_CONNECTIVES = ("↔", "→", "∨", "∧")  # the loosest first
_RELATION = re.compile(r" (=|≠|<|≤|>|≥|∣|⊆|∈) ")
_BINDER = re.compile(r"[∀∃]!? [({⦃]?([^:,)}⦄<>≤≥∈]+)")
_ARITHMETIC = re.compile(r"[<>≤≥]| [-+*/%^∣] |\b\d")
_SPELLINGS = {"ℕ": "Nat", "ℤ": "Int"}
_NUMBERS = ("Nat", "Int", "Rat", "ℕ", "ℤ", "ℚ", "ℝ")
_RECURSION = re.compile(r"[∑∏^]| !|\+\+|\w\.[a-z]")
_MAX_SUBJECTS = 4


class _Goal:
    def __init__(self, printed: PrintedGoal, vocabulary: Vocabulary) -> None:
        self.text, self.target = printed.untagged, printed.target
        self.form = _form(self.target)
        named = [local for local in printed.locals if "✝" not in local.name]
        self._taken = {local.name for local in named} | set(NAME.findall(self.text))
        heads = {local: _head(local.type) for local in named}
        words = set(NAME.findall(self.text))
        fields = set(re.findall(r"\.([^\W\d][\w'!?]*)", self.text))  # `t.size` is `Tree.size t`.
        names = {word for word in words if word.partition(".")[0] not in [v.name for v in named]}
        names |= {*heads.values()} | {f"{h}.{f}" for h in heads.values() if h for f in fields}
        vocabulary.look_up(names := names - {""})
        constants = {name: c for name in sorted(names) if (c := vocabulary.constant(name))}
        own = {name: c.kind for name, c in constants.items() if is_own(c.origin)}
        self.definitions = [name for name, kind in own.items() if kind == "definition"]
        self.predicates = [n for n, k in own.items() if k == "inductive" and self._is_claimed(n)]
        self.facts = [local for local in named if local.is_hypothesis]
        self.variables = [local for local in named if not local.is_hypothesis]
        inductive = {name for name, constant in constants.items() if constant.kind == "inductive"}
        self.inductives = [local for local in named if heads[local] in inductive]

    def fresh(self, base: str = "h") -> str:
        return fresh(base, self._taken)

    def mentions(self, name: str) -> bool:
        return re.search(rf"(?<![\w'.]){re.escape(name)}(?![\w'])", self.target) is not None

    def _is_claimed(self, name: str) -> bool:
        return re.search(rf"(?:⊢|[→∧∨↔,¬]) ?{re.escape(name)} ", self.text) is not None


def printed_candidates(printed: PrintedGoal, vocabulary: Vocabulary) -> Iterator[Candidate]:
    goal = _Goal(printed, vocabulary)
    for rule in (_closers, _introductions, _eliminations, _inductions, _rewrites):
        yield from rule(goal)


def _closers(goal: _Goal) -> Iterator[Candidate]:
    own = _texts(*goal.definitions)
    given = own + _texts(*goal.predicates)
    for fact in goal.facts:
        if fact.type == goal.target:
            yield closer(act("exact", Text(fact.name)), W["exact"])
    yield closer(act("rfl" if goal.form in ("=", "↔", "≤") else "trivial"), W["rfl"])
    yield closer(act("simp", own), W["simp"], follow=W["simp_follow"])
    yield closer(act("grind"), W["grind_without_own"] if given else W["grind"])
    yield closer(act("grind", given), W["grind"])
    yield closer(act("aesop"), W["aesop"])
    yield closer(act("library_search"), W["library_search"])
    if not goal.variables:
        yield closer(act("decide"), W["decide"])
    if goal.facts:
        yield closer(act("simp_all", own), W["simp_all"], follow=W["simp_all_follow"])
        yield closer(act("solve_by_elim"), W["solve_by_elim"])
    if "Continuous" in goal.target:
        yield closer(act("fun_prop"), W["fun_prop"])
    if not _ARITHMETIC.search(goal.text):
        yield closer(act("tauto"), W["tauto"])
        return
    yield closer(act("omega"), W["omega"])
    yield closer(act("norm_num"), W["norm_num"], follow=W["norm_num_follow"])
    yield closer(act("linarith"), W["linarith"])
    yield closer(act("nlinarith"), W["nlinarith"])
    for name in ("ring", "abel", "group") if goal.form == "=" else ("positivity",):
        yield closer(act(name), W["ring"] if name == "ring" else W["other_normal_form"])


def _introductions(goal: _Goal) -> Iterator[Candidate]:
    if goal.form in ("∀", "→"):
        binder = _BINDER.match(goal.target)
        names = [n for n in binder[1].split() if NAME.fullmatch(n)] if binder else []
        unused = [n if all(v.name != n for v in goal.variables) else goal.fresh(n) for n in names]
        yield safe(act("intro", _texts(*unused or [goal.fresh()])), W["safe"])
    elif goal.form in ("∧", "↔"):
        yield safe(act("constructor"), W["safe"])
    elif goal.form == "∨":
        yield from (step(act(side), W["side"]) for side in ("left", "right"))
    elif goal.form == "∃":
        for witness in _solutions(goal.target):
            yield step(act("witness", Text(witness)), W["solved_witness"])
        for witness in _witnesses(goal):
            yield step(act("witness", Text(witness)), W["witness"])
        for proof in ["rfl", *(fact.name for fact in goal.facts[-_MAX_SUBJECTS:])]:
            yield closer(act("unified_witness", Text(proof)), W["unified_witness"])
    elif goal.form == "=":
        yield step(act("ext", _texts(goal.fresh("x"))), W["ext"])
    elif goal.form in ("¬", "≠", "⊆", "∈", ""):  # A definition may hide any of these.
        name = goal.fresh("h" if goal.form in ("¬", "≠") else "x")
        yield step(act("intro", _texts(name)), W["hidden_intro"])
        yield step(act("constructor"), W["hidden_constructor"])


def _solutions(target: str) -> Iterator[str]:
    """Values that make one of the relations under an `∃` hold, if it is simple in the variable."""
    binder, _, body = target.partition(", ")
    x = re.escape(name[0]) if (name := NAME.search(binder)) else ""
    for relation in body.split(" ∧ "):
        if len(parts := _RELATION.split(relation)) != 3:
            continue
        left, sign, right = parts
        for own, other, offset in ((left, right, "- 1"), (right, left, "+ 1")):
            if re.search(rf"(?<![\w'.]){x}(?![\w'])", other):
                continue
            if re.fullmatch(x, own) and sign in "=≤<":
                yield f"{other} {offset}" if sign == "<" else other
            elif sign == "=" and (added := re.fullmatch(rf"{x} \+ (\w+)", own)):
                yield f"{other} - {added[1]}"
            elif sign == "=" and (factor := re.fullmatch(rf"(\w+) \* {x}", own)):
                yield f"({other}) / {factor[1]}" if " " in other else f"{other} / {factor[1]}"


def _witnesses(goal: _Goal) -> list[str]:
    values = [v for v in goal.variables if not v.type.startswith(("Type", "Sort", "Prop"))]
    latest = [v for v in values if "→" not in v.type][::-1][:_MAX_SUBJECTS]
    applied = [
        f"{function.name} {v.name}"
        for function in values
        for v in latest
        if function.type.startswith(f"{v.type} → ")
    ]
    numbers = [v.name for v in latest if v.type in _NUMBERS]
    computed = [f"{n} + 1" for n in numbers]
    if len(numbers) > 1:
        computed += [form.format(*numbers) for form in ("{1} + {0}", "{1} * {0}", "max {1} {0}")]
    return [*(v.name for v in latest), *applied[:_MAX_SUBJECTS], *computed, "0", "1"]


def _eliminations(goal: _Goal) -> Iterator[Candidate]:
    value, proof = goal.fresh("x"), goal.fresh()
    for fact in goal.facts:
        name, form = fact.name, _form(fact.type)
        if form in ("∃", "∣"):
            yield step(act("obtain", Text(f"⟨{value}, {name}⟩"), Text(name)), W["unpack"])
        elif form == "∧":
            yield safe(act("obtain", Text(f"⟨{name}, {proof}⟩"), Text(name)), W["safe"])
        elif form == "∨":
            yield step(act("obtain", Text(f"{name} | {name}"), Text(name)), W["disjunction"])
        elif form in ("∀", "→", "¬", "⊆", ""):
            yield closer(act("apply", Text(name)), W["apply"], follow=W["apply_follow"])
        if form == "" and _head(fact.type) in goal.definitions:
            yield step(act("unfold", Text(_head(fact.type)), Text(name)), W["unfold_hypothesis"])
        if form == "∀" and "∃" in fact.type:
            for age, argument in enumerate(_arguments(goal, fact), 1):
                applied = Text(f"{name} {argument}")
                yield step(act("obtain", Text(f"⟨{value}, {proof}⟩"), applied), W["instance"] / age)
        if _can_split(fact.type):
            yield step(act("split", Text(name)), W["split_hypothesis"])
    if _can_split(goal.target):
        yield step(act("split"), W["split"])


def _arguments(goal: _Goal, fact: Local) -> list[str]:
    """For a `∀`, the latest first. Lean does not print a bounded variable's type."""
    if bounded := re.match(r"∀ (\S+) ([<>≤≥∈] [^,]+),", fact.type):
        bounds = [(f.type.removesuffix(f" {bounded[2]}"), f) for f in goal.facts]
        found = [f"_ {f.name}" for subject, f in bounds if subject != f.type]
    else:
        found = [v.name for v in goal.variables if f" : {v.type})" in fact.type.partition(",")[0]]
    return found[::-1][:_MAX_SUBJECTS]


def _inductions(goal: _Goal) -> Iterator[Candidate]:
    # It seldom helps within another induction, or on a goal with nothing recursive in it.
    is_nested = any(fact.name.startswith("ih") for fact in goal.facts)
    is_recursive = goal.definitions or goal.predicates or _RECURSION.search(goal.text)
    weight = W["induction"] if is_recursive and not is_nested else W["unlikely_induction"]
    for name in goal.definitions:
        yield step(act("fun_induction", Text(name)), weight)
    for subject in _subjects(goal):
        name = Text(subject.name)
        others = [v.name for v in goal.variables if v != subject and _can_vary(goal, v, subject)]
        yield step(act("cases", name), W["cases"])
        yield step(act("induction", name), weight)
        if others:
            yield step(
                act("induction_generalizing", name, _texts(*others)),
                weight * W["generalizing_share"],
            )


def _rewrites(goal: _Goal) -> Iterator[Candidate]:
    for name in goal.definitions:
        yield step(act("unfold", Text(name)), W["unfold"])
    for fact in goal.facts[-_MAX_SUBJECTS:]:
        if _form(fact.type) in ("=", "↔"):
            yield closer(act("rw", _texts(fact.name)), W["rewrite"], follow=W["rewrite_follow"])
    if " / " in goal.target:
        yield closer(act("field_simp"), W["field_simp"], follow=W["field_simp_follow"])


def _subjects(goal: _Goal) -> list[Local]:
    own = [local for local in goal.inductives if local.is_hypothesis or goal.mentions(local.name)]
    return own[:_MAX_SUBJECTS]


def _can_vary(goal: _Goal, variable: Local, subject: Local) -> bool:
    is_type = variable.type.startswith(("Type", "Sort"))
    return (
        goal.mentions(variable.name) and not is_type and variable.name not in subject.type.split()
    )


def _can_split(term: str) -> bool:
    return re.search(r"\b(?:if|match) ", term) is not None


def _form(term: str) -> str:
    """The outermost connective or relation, if there is one."""
    if term[:1] in ("∀", "∃"):
        return term[0]
    before_a_binder = re.split(r"[∀∃]|\bfun ", outside_brackets(term))[0]
    for connective in _CONNECTIVES:
        if f" {connective} " in before_a_binder:
            return connective
    relation = _RELATION.search(before_a_binder)
    return "¬" if term.startswith("¬") else relation[1] if relation else ""


def _head(type_: str) -> str:
    """Of a type that is a constant and its arguments."""
    word = type_.partition(" ")[0]
    is_plain = not _form(type_) and not is_logical(outside_brackets(type_))
    return _SPELLINGS.get(word, word) if is_plain and NAME.fullmatch(word) else ""


def _texts(*texts: str) -> tuple[Text, ...]:
    return tuple(map(Text, texts))
