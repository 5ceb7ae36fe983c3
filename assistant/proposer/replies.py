"""From a model's reply to a block of tactics."""

import re
import textwrap

from assistant.lean_text import commands, masked, split_proof

_MAX_REPLY_CHARACTERS = 40_000
_MARKUP = re.compile(r"(?s:<think>.*?</think>)|</?a>|[\0\r\ud800-\udfff]")
_FENCED = re.compile(r"```[\w]*[ \t]*\n(.*?)(?:```|\Z)", re.DOTALL)
_OPENS_A_BLOCK = re.compile(r"(\bby|\bwith|=>|:=|,)\s*$|^(·|calc\b)")


def tactics_in(reply: str) -> str:
    """Whether it repeats the theorem, goes on from the prompt or wraps its code in prose."""
    text = _code_in(_MARKUP.sub("", reply[-_MAX_REPLY_CHARACTERS:]).expandtabs(2))
    first, *others = commands(text)
    theorems = [command for command in (first, *others) if command.name is not None]
    goes_on = first.name is None and first.text[:1].isspace() and masked(first.text).strip()
    if theorems and not (goes_on and not re.match(r"\s*(import|open|set_option)", first.text)):
        text = split_proof(theorems[-1].text)[1].removeprefix(":=")
        if not re.match(r"\s*by\b", masked(text)):
            text = f"exact {text.strip()}" if text.strip() else ""
    else:
        text = first.text
    code = re.sub(r"\A\s*by\b", "", _without_comments(text))
    return _aligned([line.rstrip() for line in code.split("\n") if line.strip()])


def _code_in(reply: str) -> str:
    before, _, after = reply.partition("```")
    if "```" not in after and not after[:1].isalpha() and before.strip():
        return before.strip("`")  # It closes a fence that the prompt opened, or has none.
    return str((_FENCED.findall(reply) or [reply.strip("`")])[-1])


def _without_comments(text: str) -> str:
    return "".join(
        " " if seen == " " else own for own, seen in zip(text, masked(text), strict=True)
    )


def _aligned(lines: list[str]) -> str:
    """Servers strip the first line's indentation, and a reply may start right after `by`."""
    if len(lines) > 1 and not lines[0].startswith("  "):
        first, rest = lines[0].lstrip(), "\n".join(lines[1:])
        margins = [len(line) - len(line.lstrip()) for line in lines[1:]]
        if min(margins) < margins[0] or not _OPENS_A_BLOCK.search(first) or "|" in lines[1][:3]:
            return f"{first}\n{textwrap.dedent(rest)}"
        return f"{first}\n{rest}"
    return textwrap.dedent("\n".join(lines))
