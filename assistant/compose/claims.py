"""A claim as it is shown: marked as unverified, with what it drew on."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

_SHOWN, _EXCERPT = 5, 70


class Attribution(BaseModel):
    name: str
    text: str
    attention: float | None  # its share of the decoder's cross-attention


class FormalAttribution(Attribution):
    module: str
    aligned_with: list[str]  # empty for a dependency of an aligned declaration


class Claim(BaseModel):
    status: Literal["unverified"] = "unverified"
    anchor: str
    claim: str
    truncated: bool
    results: list[Attribution]
    papers: list[Attribution]
    declarations: list[FormalAttribution]

    def render(self) -> str:
        lines = [
            f"UNVERIFIED CLAIM from {self.anchor} (not checked by Lean; it may be false)",
            "  " + _printable(self.claim or "(empty)") + (" […]" if self.truncated else ""),
        ]
        lists: dict[str, Sequence[Attribution]] = {
            "results": self.results,
            "papers": self.papers,
            "declarations": self.declarations,
        }
        for title, sources in lists.items():
            if not sources:
                lines.append(f"It drew on no {title}.")
                continue
            count = f" ({_SHOWN} of {len(sources)})" if len(sources) > _SHOWN else ""
            lines.append(f"It drew on these {title}{count}:")
            for source in sources[:_SHOWN]:
                share = "" if source.attention is None else f"{source.attention:4.0%} "
                excerpt = source.text[:_EXCERPT] + ("…" if len(source.text) > _EXCERPT else "")
                lines.append(f"  {share}{_printable(f'{source.name}: {excerpt}')}")
        return "\n".join(lines)


def _printable(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
