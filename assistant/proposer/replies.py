"""From a model's reply to a block of tactics."""

import re

from lean_bridge.text.commands import aligned, commands, split_proof
from lean_bridge.text.lexer import blanked, comment_spans, masked

_MAX_REPLY_CHARACTERS = 40_000
_MARKUP = re.compile(r"</?a>|[\0\r\ud800-\udfff]")
_FENCED = re.compile(r"```[\w]*[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)


def without_reasoning(reply: str) -> str:
    """The prompt may have opened `<think>`, and the limit on tokens may have left it open."""
    return reply.rpartition("</think>")[2].partition("<think>")[0]


def tactics_in(reply: str) -> str:
    """Whether it repeats the theorem, goes on from the prompt or wraps its code in prose."""
    answer = without_reasoning(reply)[-_MAX_REPLY_CHARACTERS:]
    text = _code_in(_MARKUP.sub("", answer).expandtabs(2))
    first, *others = commands(text)
    theorems = [command for command in (first, *others) if command.name is not None]
    goes_on = first.name is None and first.text[:1].isspace() and masked(first.text).strip()
    if theorems and not (goes_on and not re.match(r"\s*(import|open|set_option)", first.text)):
        text = split_proof(theorems[-1].text)[1].removeprefix(":=")
        if not re.match(r"\s*by\b", masked(text)):
            text = f"exact {text.strip()}" if text.strip() else ""
    else:
        text = first.text
    code = re.sub(r"\A\s*by\b", "", blanked(text, comment_spans(text)))
    return aligned(code)


def _code_in(reply: str) -> str:
    before, _, after = reply.partition("```")
    if after.count("```") % 2 == 0 and not after[:1].isalpha() and before.strip():
        return before.strip("`")  # It closes a fence that the prompt opened, or has none.
    return str((_FENCED.findall(reply) or [reply.strip("`")])[-1])
