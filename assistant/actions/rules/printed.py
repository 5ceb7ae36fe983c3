"""Rules for a goal that has no graph, read off its printed text. A wrong guess only fails."""

import re
from collections.abc import Iterator

from assistant.actions.action import Text, act
from assistant.actions.rules.idea import Idea, closer, safe, step
from assistant.actions.vocabulary import Vocabulary
from assistant.premises.origin import is_own
from assistant.writing.brackets import outside_brackets
from lean_bridge.printed_goal import NAME, Local, PrintedGoal, fresh, is_logical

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


def printed_ideas(printed: PrintedGoal, vocabulary: Vocabulary) -> Iterator[Idea]:
    goal = _Goal(printed, vocabulary)
    for rule in (_closers, _introductions, _eliminations, _inductions, _rewrites):
        yield from rule(goal)


def _closers(goal: _Goal) -> Iterator[Idea]:
    own = _texts(*goal.definitions)
    given = own + _texts(*goal.predicates)
    for fact in goal.facts:
        if fact.type == goal.target:
            yield closer(act("exact", Text(fact.name)), 5.0)
    yield closer(act("rfl" if goal.form in ("=", "↔", "≤") else "trivial"), 0.3)
    yield closer(act("simp", own), 0.5, follow=0.15)
    yield closer(act("grind"), 0.4 if given else 1.5)
    yield closer(act("grind", given), 1.5)
    yield closer(act("aesop"), 0.2)
    yield closer(act("library_search"), 0.1)
    if not goal.variables:
        yield closer(act("decide"), 0.5)
    if goal.facts:
        yield closer(act("simp_all", own), 0.5, follow=0.3)
        yield closer(act("solve_by_elim"), 0.05)
    if "Continuous" in goal.target:
        yield closer(act("fun_prop"), 0.5)
    if not _ARITHMETIC.search(goal.text):
        yield closer(act("tauto"), 0.05)
        return
    yield closer(act("omega"), 0.8)
    yield closer(act("norm_num"), 0.2, follow=0.1)
    yield closer(act("linarith"), 0.6)
    yield closer(act("nlinarith"), 0.3)
    for name in ("ring", "abel", "group") if goal.form == "=" else ("positivity",):
        yield closer(act(name), 0.4 if name == "ring" else 0.1)


def _introductions(goal: _Goal) -> Iterator[Idea]:
    if goal.form in ("∀", "→"):
        binder = _BINDER.match(goal.target)
        names = [n for n in binder[1].split() if NAME.fullmatch(n)] if binder else []
        unused = [n if all(v.name != n for v in goal.variables) else goal.fresh(n) for n in names]
        yield safe(act("intro", _texts(*unused or [goal.fresh()])))
    elif goal.form in ("∧", "↔"):
        yield safe(act("constructor"))
    elif goal.form == "∨":
        yield from (step(act(side), 0.4) for side in ("left", "right"))
    elif goal.form == "∃":
        for witness in _solutions(goal.target):
            yield step(act("witness", Text(witness)), 2.0)
        for witness in _witnesses(goal):
            yield step(act("witness", Text(witness)), 0.3)
        for proof in ["rfl", *(fact.name for fact in goal.facts[-_MAX_SUBJECTS:])]:
            yield closer(act("unified_witness", Text(proof)), 0.2)
    elif goal.form == "=":
        yield step(act("ext", _texts(goal.fresh("x"))), 0.15)
    elif goal.form in ("¬", "≠", "⊆", "∈", ""):  # A definition may hide any of these.
        name = goal.fresh("h" if goal.form in ("¬", "≠") else "x")
        yield step(act("intro", _texts(name)), 0.6)
        yield step(act("constructor"), 0.3)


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


def _eliminations(goal: _Goal) -> Iterator[Idea]:
    value, proof = goal.fresh("x"), goal.fresh()
    for fact in goal.facts:
        name, form = fact.name, _form(fact.type)
        if form in ("∃", "∣"):
            yield step(act("obtain", Text(f"⟨{value}, {name}⟩"), Text(name)), 0.8)
        elif form == "∧":
            yield safe(act("obtain", Text(f"⟨{name}, {proof}⟩"), Text(name)))
        elif form == "∨":
            yield step(act("obtain", Text(f"{name} | {name}"), Text(name)), 0.6)
        elif form in ("∀", "→", "¬", "⊆", ""):
            yield closer(act("apply", Text(name)), 0.2, follow=0.2)
        if form == "" and _head(fact.type) in goal.definitions:
            yield step(act("unfold", Text(_head(fact.type)), Text(name)), 0.3)
        if form == "∀" and "∃" in fact.type:
            for age, argument in enumerate(_arguments(goal, fact), 1):
                applied = Text(f"{name} {argument}")
                yield step(act("obtain", Text(f"⟨{value}, {proof}⟩"), applied), 1.0 / age)
        if _can_split(fact.type):
            yield step(act("split", Text(name)), 0.3)
    if _can_split(goal.target):
        yield step(act("split"), 0.8)


def _arguments(goal: _Goal, fact: Local) -> list[str]:
    """For a `∀`, the latest first. Lean does not print a bounded variable's type."""
    if bounded := re.match(r"∀ (\S+) ([<>≤≥∈] [^,]+),", fact.type):
        bounds = [(f.type.removesuffix(f" {bounded[2]}"), f) for f in goal.facts]
        found = [f"_ {f.name}" for subject, f in bounds if subject != f.type]
    else:
        found = [v.name for v in goal.variables if f" : {v.type})" in fact.type.partition(",")[0]]
    return found[::-1][:_MAX_SUBJECTS]


def _inductions(goal: _Goal) -> Iterator[Idea]:
    # It seldom helps within another induction, or on a goal with nothing recursive in it.
    is_nested = any(fact.name.startswith("ih") for fact in goal.facts)
    is_recursive = goal.definitions or goal.predicates or _RECURSION.search(goal.text)
    weight = 0.8 if is_recursive and not is_nested else 0.05
    for name in goal.definitions:
        yield step(act("fun_induction", Text(name)), weight)
    for subject in _subjects(goal):
        name = Text(subject.name)
        others = [v.name for v in goal.variables if v != subject and _can_vary(goal, v, subject)]
        yield step(act("cases", name), 0.15)
        yield step(act("induction", name), weight)
        if others:
            yield step(act("induction_generalizing", name, _texts(*others)), weight * 0.8)


def _rewrites(goal: _Goal) -> Iterator[Idea]:
    for name in goal.definitions:
        yield step(act("unfold", Text(name)), 0.2)
    for fact in goal.facts[-_MAX_SUBJECTS:]:
        if _form(fact.type) in ("=", "↔"):
            yield closer(act("rw", _texts(fact.name)), 0.15, follow=0.15)
    if " / " in goal.target:
        yield closer(act("field_simp"), 0.1, follow=0.1)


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
