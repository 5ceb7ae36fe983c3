"""Whether a proof brings code of its own to a Lean whose kernel such code can mislead.

Up to 4.33.0, a metaprogram can make the kernel accept a proof of `False` (lean4#14806 and
lean4#14807). All of this is read from the text, so it needs no Lean.
"""

import re
from collections.abc import Iterator

from lean_bridge.text.lexer import HOLE
from lean_bridge.text.possible_code import code_of

_VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(-rc\d+)?(.+)?")
_OPENING, _CLOSING = "([{⟨", ")]}⟩"


def _words(*names: str) -> str:
    return rf"(?<![\w.'«`])(?:{'|'.join(names)})(?![\w'])"


# Lean needs no space before a keyword, so those that are no part of a usual name match as endings.
_RUNS_CODE = "|".join(
    [
        r"#(?:eval|html|widget)|eval%|\bdoc\.verso|(?:run_(?:cmd|elab|meta|tacq?)|by_elabq?|elab_rules"
        r"|simproc(?:_decl|_pattern%)?|grind_propagator|set_library_suggestions|config_elab\w*"
        r"|implemented_by|builtin_initialize|idbg)(?![\w'])",
        _words("elab", "initialize", "unsafe"),
        # Tactics such as `aesop` and `linarith` run a definition or an option that has these in it.
        r"\b(?:(?:Core|Meta|TermElab|Tactic|CommandElab|Simp|Macro|Attr)M|(?:Single)?RuleTac|TacGen"
        r"|ParserFn|addDecl\w*|addAndCompile|modifyEnv|setEnv|evalTactic|unsafe(?:Cast|\w*IO)"
        r"|Lean\.(?:Meta|Elab|Core|Expr|Declaration|Environment|Kernel)\.[a-z]\w*|IO\.(?:FS|Process))\b",
    ]
)
_SUSPECT = re.compile(
    rf"{_RUNS_CODE}|(?P<macro>{_words('macro', 'macro_rules')})"
    r"|(?P<attributes>(?:@|\battribute\s*)\[)"
)
_REGISTERS_CODE = re.compile(
    r"(?:^|,)\s*(?:(?:local|scoped)\s+)?«?(extern|export|init|macro|tactic|norm_num|positivity"
    r"|gcongr_forward|try_suggestion|builtin_\w+|\w*(?:elab|parser|unexpander|linter|proc))\b"
)
_IN_AESOP_RULE = re.compile(r"(?:\(\s*add|\[[^\]]*\baesop|add_aesop_rules)\b[^()\n]*$")
_COMMAND = re.compile(
    r"\n\s*(?:@\[|#[a-z]{4}|(?:theorem|lemma|example|def|abbrev|instance|structure|class|inductive"
    r"|axiom|opaque|namespace|section|end|variable|open|set_option|attribute|private|protected"
    r"|public|noncomputable|syntax|notation|macro|macro_rules|elab|elab_rules)\b)"
)
_MACRO_LANDMARK = re.compile(rf"[{re.escape(_OPENING)}]|=>")
_QUOTATION = re.compile(r"\s*(?:do\s+)?`+(?=\()")
_AFTER_QUOTATION = re.compile(r"\s*(?:(\|)(?![|>])|(?!where\b)[a-z#@]|\Z)")


def kernel_objection(claim: str, problem: str, lean_version: str) -> str | None:
    """Why this Lean's word cannot be taken for the claim, if it cannot."""
    if is_mended(lean_version) or (found := own_metaprogram(claim, problem)) is None:
        return None
    line, word = found
    return (
        f"it runs code of its own (`{word}` on line {line}), which can make the kernel of Lean "
        f"{lean_version} accept a false proof; check it with Lean 4.33.1 or a later release"
    )


def is_mended(lean_version: str) -> bool:
    """Only what is known to have the fix. 4.34 had a candidate, and 4.35 nightlies, before it."""
    if not (parts := _VERSION.fullmatch(lean_version)):
        return False
    first = (4, 36, 0) if parts[5] else (4, 35, 0) if parts[4] else (4, 33, 1)
    return tuple(map(int, parts.group(1, 2, 3))) >= first


def own_metaprogram(claim: str, problem: str) -> tuple[int, str] | None:
    """The line and the word of the first piece of code that the problem does not have itself."""
    stated = [HOLE.split(passage, maxsplit=1) for _, _, passage in _metaprograms(problem)]
    for start, word, passage in _metaprograms(claim):
        if not any(passage.startswith(old) if rest else passage == old for old, *rest in stated):
            return claim.count("\n", 0, start) + 1, word
    return None


def _metaprograms(text: str) -> Iterator[tuple[int, str, str]]:
    """Where each starts, its word, and its code up to the next command."""
    code = code_of(text)
    for found in _SUSPECT.finditer(code):
        start, stop, word = found.start(), found.end(), found[0]
        if found["attributes"]:
            stop = _end_of_brackets(code, stop - 1)
            if not (attribute := _REGISTERS_CODE.search(code[found.end() : stop])):
                continue
            word, stop = attribute[1], len(code) - len(code[stop:].lstrip())
        elif _only_quotes(code, stop) if found["macro"] else _is_aesop_phase(found):
            continue
        following = _COMMAND.search(code, stop)
        yield start, word, " ".join(code[start : following.start() if following else None].split())


def _is_aesop_phase(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 200) : found.start()]
    has_chance = re.match(r"\s*\d", found.string[found.end() : found.end() + 20])
    return found[0] == "unsafe" and bool(has_chance or _IN_AESOP_RULE.search(before))


def _only_quotes(code: str, position: int) -> bool:
    """Whether each right-hand side of the macro that goes on at `position` is a plain template."""
    while landmark := _MACRO_LANDMARK.search(code, position):
        if landmark[0] != "=>":
            position = _end_of_brackets(code, landmark.start())
            continue
        if not (quotation := _QUOTATION.match(code, landmark.end())):
            return False
        position = _end_of_brackets(code, quotation.end())
        after = _AFTER_QUOTATION.match(code, position)
        if not after or "$(" in code[quotation.end() : position]:
            return False
        if not after[1]:
            return True
    return False


def _end_of_brackets(code: str, start: int) -> int:
    depth = 0
    for index in range(start, len(code)):
        depth += (code[index] in _OPENING) - (code[index] in _CLOSING)
        if depth == 0:
            return index + 1
    return len(code)
