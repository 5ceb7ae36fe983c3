"""What is sent to an OpenAI-compatible server, and what comes back."""

import json
import re
from dataclasses import dataclass, replace
from typing import Annotated, Self

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from assistant.proposer.settings import TEMPERATURE

_OPTIONAL = ("temperature", "seed")
_REASONING_TOKENS = (0, 4096, 16_384)


@dataclass(frozen=True)
class Dialect:
    """How one model must be asked. Its name does not tell, so this is learnt from its replies."""

    is_chat: bool
    limit_name: str = "max_tokens"
    refused: frozenset[str] = frozenset()
    reasoning_tokens: int = 0

    def request(self, model: str, prompt: str, tokens: int, seed: int) -> str:
        body = {"model": model, "temperature": TEMPERATURE, "seed": seed}
        body[self.limit_name] = tokens + self.reasoning_tokens
        chat = [{"role": "user", "content": prompt}]
        body |= {"messages": chat} if self.is_chat else {"prompt": prompt}
        return json.dumps({name: body[name] for name in body if name not in self.refused})

    def without_refused(self, refusal: str) -> Self:
        """Without the parameters that the body of a refusal names."""
        named = set(re.findall(r"\w+", complaint_in(refusal)))
        is_renamed = self.is_chat and "max_tokens" in named
        return replace(
            self,
            limit_name="max_completion_tokens" if is_renamed else self.limit_name,
            refused=self.refused | named.intersection(_OPTIONAL),
        )

    def with_room_to_reason(self) -> Self:
        larger = (tokens for tokens in _REASONING_TOKENS if tokens > self.reasoning_tokens)
        return replace(self, reasoning_tokens=next(larger, self.reasoning_tokens))


class Choice(BaseModel):
    content: Annotated[str, BeforeValidator(lambda text: text or "")] = Field(
        "", validation_alias=AliasChoices(AliasPath("message", "content"), "text")
    )
    finish_reason: str | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)


def complaint_in(body: str) -> str:
    """The message of an error, on one line. Servers wrap it in several ways, or not at all."""
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        found = body
    for key in ("error", "message", "detail"):
        if isinstance(found, dict):
            found = found.get(key) or found
    text = found if isinstance(found, str) else body
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
