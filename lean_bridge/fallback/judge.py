"""Judges someone's text against the problem that it claims to solve, with Lean's own commands.

Each theorem of the problem, and each of the problem's definitions that it rests on, must print the
same in both texts as a raw term. Then `#print axioms` audits it. Code or syntax of the claim's own
could forge those answers, so a claim may have neither.
"""

import re
from collections.abc import Iterator, Sequence

from lean_bridge.errors import RequestError
from lean_bridge.fallback.audit import SORRY, axioms_of
from lean_bridge.fallback.scope import Scope
from lean_bridge.protocol import Verdict
from lean_bridge.text.metaprograms import own_metaprogram
from lean_bridge.text.possible_code import code_of

_RAW = "set_option pp.raw true in "
_IN_TOKEN = r"[^\s(){}\[\],;]"
_TOKEN = re.compile(f"{_IN_TOKEN}+")
_SCOPES = rf"\._@{_IN_TOKEN}*?_hyg\.\d+"  # of a name that a macro made
_GENERATED = re.compile(rf"_uniq\.\d+|{_SCOPES}")
_ESCAPED = re.compile(r"«[^»]*»")  # A raw term does not show where such a name starts and ends.
# Lean needs no space after a number or `#where`. Indented lines belong to the declaration.
_SYNTAX = re.compile(
    r"(?<![A-Za-z\d_])(?<!\D\.)(?:[\d#][\w.]*?)?"
    r"(notation3?|syntax|macro|macro_rules|infix[lr]?|prefix|postfix|binder_predicate)"
    r"(?![\w']).*(?:\n(?:[ \t|].*)?)*"
)


def judge(
    imports: Scope, problem: Scope, theorems: Sequence[str], claim: str, seconds: float
) -> Verdict:
    """`problem` is the scope below the problem's text, and `claim` has no header."""
    if not theorems:
        return Verdict(objection="the problem has no theorem with a hole in it")
    if found := _own_code(claim, problem.above):
        objection = f"it has `{found[1]}` on line {found[0]}, and only the worker can judge that"
        return Verdict(objection=f"{objection}; `mathesis doctor` says why that is not in use")
    stated = dict(_meanings(imports, problem, theorems, seconds))
    for message in imports.elaborate(claim, seconds):
        if message.is_error:
            line = claim.count("\n", 0, message.start) + 1
            return Verdict(objection=f"Lean refuses line {line}: {message.text}")
    claimed = imports.followed_by(claim)
    answers = claimed.query([query for _, query in stated], seconds)
    for ((name, _), meaning), answer in zip(stated.items(), answers, strict=True):
        if answer is None:
            return Verdict(objection=f"it does not declare {name}")
        if _numbered(answer) != _numbered(meaning):
            return Verdict(objection=f"its {name} is not the problem's {name}")
    audits = axioms_of(claimed, [f"_root_.{name}" for name in theorems], seconds)
    if None in audits:
        return Verdict(objection="Lean does not say what the proof rests on")
    axioms = sorted(set().union(*filter(None, audits)))
    return Verdict(assumptions=tuple("sorry" if name == SORRY else name for name in axioms))


def _own_code(claim: str, problem: str) -> tuple[int, str] | None:
    """The line and the word of something that could forge Lean's answers."""
    code, given = code_of(claim), code_of(problem)
    stated = {tuple(found[0].split()) for found in _SYNTAX.finditer(given)}
    own = [(f.start(), f[1]) for f in _SYNTAX.finditer(code) if tuple(f[0].split()) not in stated]
    own += [(f.start(), f[0]) for f in _ESCAPED.finditer(code) if f[0] not in given]
    own += [(found.start(), found[0]) for found in re.finditer("skipKernelTC", code)]
    if own:
        return claim.count("\n", 0, min(own)[0]) + 1, min(own)[1]
    return own_metaprogram(claim, problem)


def _meanings(
    imports: Scope, problem: Scope, theorems: Sequence[str], seconds: float
) -> Iterator[tuple[tuple[str, str], str]]:
    """A name, a command that shows its type or its value, and what the problem answers."""
    for escaped in _ESCAPED.findall(code_of(problem.above)):
        if not any(name.endswith(escaped) for name in theorems):
            raise RequestError(f"only the worker can compare the problem's {escaped}")
    names, seen = list(theorems), set(theorems)
    while names:
        are_proofs = problem.query(
            [f"#check (type_of% @_root_.{n} : Prop)" for n in names], seconds
        )
        asked = [(name, f"{_RAW}#check @_root_.{name}") for name in names]
        asked += [
            (name, f"{_RAW}#print _root_.{name}")
            for name, is_proof in zip(names, are_proofs, strict=True)
            if not is_proof
        ]
        used: set[str] = set()
        for (name, query), answer in zip(
            asked, problem.query([query for _, query in asked], seconds), strict=True
        ):
            if answer is None or _has_unnamed_constant(answer):
                raise RequestError(f"only the worker can compare the problem's {name}")
            if SORRY in answer:
                raise RequestError(f"the problem's {name} is data with a hole in it")
            yield (name, query), answer
            used |= set(_names_in(answer))
        names = _declared_between(imports, problem, sorted(used - seen), seconds)
        seen |= used


def _names_in(printed: str) -> Iterator[str]:
    """All that may be constants. A private name ends with `.0.` and the name that was written."""
    for token in _TOKEN.findall(printed):
        starts = [found.end() + 1 for found in re.finditer(r"\.0(?=\.)", token)]
        for name in (token[start:] for start in (0, *starts)):
            if re.fullmatch(r"[^\d:/@\"'<>=-][^:/@\"]*", name):
                yield re.sub(r"(?:\.\d*)+$", "", name)  # without projections and universes


def _declared_between(above: Scope, below: Scope, names: list[str], seconds: float) -> list[str]:
    def known(scope: Scope, candidates: list[str]) -> set[str]:
        answers = scope.query([f"#check @_root_.{name}" for name in candidates], seconds)
        return {name for name, answer in zip(candidates, answers, strict=True) if answer}

    declared = known(below, names)
    return sorted(declared - known(above, sorted(declared)))


def _has_unnamed_constant(printed: str) -> bool:
    """A name that a macro made cannot be written in a command, unless it is only a variable's."""
    made = set(re.findall(rf"(?<!{_IN_TOKEN}){_IN_TOKEN}+?{_SCOPES}", printed))
    return not all(re.search(rf"{re.escape(name)}(?:\.\d+)* :", printed) for name in made)


def _numbered(printed: str) -> str:
    """Names that Lean makes up depend on the rest of the text, so they are numbered afresh."""
    numbers: dict[str, int] = {}
    return _GENERATED.sub(lambda found: f"✝{numbers.setdefault(found[0], len(numbers))}", printed)
