"""Gives each `example` a name, since without one it leaves nothing behind to judge.

An `example` is a `def` that may use every `variable` in scope. So that its type does not depend on
which of them its proof uses, it becomes a `theorem` that includes them all.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lean_bridge.text.brackets import depths
from lean_bridge.text.commands import commands, split_proof
from lean_bridge.text.lexer import has_hole, masked

_EXAMPLE = re.compile(r"(?:\bnoncomputable\s+)?(?<![\w.'«])(example)(?![\w.'!?])")
_VARIABLE = re.compile(r"(?<![\w.'])variable\b")
_IN = re.compile(r"(?<![\w.'])in(?=\s)")
_BOUND_NAMES = re.compile(r"[({⦃]+([^:(){}⦄]*)|\[\s*([^\s:\]]+)\s*:")
_BUILDS_DATA = re.compile(r"where|:=\s*[{⟨]")


@dataclass(frozen=True)
class _Example:
    keyword: re.Match[str]
    modifiers: int  # where they and its docstring start
    statement: str
    variables: tuple[str, ...] | None  # None if it is to be a `def`


def with_examples_named(claim: str, problem: str) -> tuple[str, str]:
    stated, unpaired = list(_examples(problem)), list(_examples(claim))
    statements = {example.statement for example in stated}
    pairs = []
    for number, wanted in reversed(list(enumerate(stated, 1))):
        same = [e for e in unpaired if e.statement == wanted.statement]
        if candidates := same or [e for e in unpaired if e.statement not in statements]:
            unpaired.remove(candidates[-1])
            pairs.append((candidates[-1], number, wanted.variables))
    own = [(example, number, example.variables) for number, example in enumerate(stated, 1)]
    return _named(claim, pairs), _named(problem, own)


def _named(text: str, examples: list[tuple[_Example, int, tuple[str, ...] | None]]) -> str:
    """Lines keep their numbers."""
    for example, number, variables in sorted(examples, key=lambda e: -e[0].keyword.start()):
        found, at = example.keyword, example.modifiers
        start, kind = (found.start(1), "def") if variables is None else (found.start(), "theorem")
        include = f" include {' '.join(variables)} in " if variables else ""
        text = f"{text[:at]}{include}{text[at:start]}{kind} «example {number}»{text[found.end() :]}"
    return text


def _examples(text: str) -> Iterator[_Example]:
    code = masked(text)
    in_scope: list[tuple[int, str]] = []  # each `variable` command, with its depth
    for command in commands(text):
        start, stop = command.start, command.start + len(command.text)
        in_scope = [(depth, line) for depth, line in in_scope if depth <= command.depth]
        if keywords := list(_EXAMPLE.finditer(code, start, stop)):
            prefix = code[start : keywords[0].start()]
            start += max((found.end() for found in _IN.finditer(prefix)), default=0)
            declared = [line for _, line in in_scope] + _VARIABLE.split(prefix)[1:]
        elif _VARIABLE.match(own := code[start:stop].lstrip()) and not _is_for_one_command(own):
            in_scope.append((command.depth, own))
        for keyword, following in zip(keywords, [*keywords[1:], None], strict=False):
            statement, proof = split_proof(
                code[keyword.end() : following.start() if following else stop]
            )
            is_data = _BUILDS_DATA.match(proof) and not re.search("[∧∃↔]", statement)
            is_theorem = declared and has_hole(proof) and not is_data
            variables = _names(declared) if is_theorem else None
            yield _Example(keyword, start, " ".join(statement.split()), variables)
            start = following.start() if following else stop


def _is_for_one_command(variable: str) -> bool:
    return re.search(r"[)\]}⦄]\s*in\s", variable) is not None


def _names(declarations: list[str]) -> tuple[str, ...]:
    code = " ".join(declarations)
    binders = (_BOUND_NAMES.match(code, at) for at, depth in enumerate(depths(code)) if not depth)
    names = (name for bound in binders if bound for name in (bound[1] or bound[2] or "").split())
    return tuple(dict.fromkeys(name for name in names if name != "_"))
