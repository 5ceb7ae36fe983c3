"""All that decides what a run learns."""

from enum import StrEnum

from pydantic import BaseModel, Field

HEADS = 8


class Variant(StrEnum):
    FULL = "full"
    PAPER_GRAPH_ONLY = "paper-graph-only"
    TEXT_ONLY = "text-only"


class ComposeSettings(BaseModel, frozen=True, allow_inf_nan=False):
    encoder: str = "intfloat/e5-small-v2"
    decoder: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    variant: Variant = Variant.FULL
    threshold: float = Field(0.88, ge=-1, le=1)
    future: float = Field(0.1, ge=0, lt=1)
    examples: int | None = Field(None, ge=2)
    tokens: int = Field(192, ge=8, le=512)
    width: int = Field(256, ge=HEADS, le=1024, multiple_of=HEADS)
    layers: int | None = Field(None, ge=1)
    rank: int = Field(32, ge=1, le=256)
    graph_epochs: int = Field(5, ge=0, le=10_000)
    epochs: int = Field(1, ge=1, le=10_000)
    batch_size: int = Field(8, ge=1, le=4096)
    learning_rate: float = Field(0.0005, gt=0)
    margin_share: float = Field(1.0, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=2**31)
