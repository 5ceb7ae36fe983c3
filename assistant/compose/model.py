"""The whole of COMPOSE: the graphs' network and the decoder that reads it."""

from collections.abc import Sequence

import torch
from torch import nn

from assistant.compose.batch import batch_of
from assistant.compose.contexts import Context, Contexts
from assistant.compose.decoder import Decoder, Tokens
from assistant.compose.fusion import Fused, Fusion
from assistant.compose.prompts import prompt_parts
from assistant.compose.settings import Settings, Variant
from lean_bridge.errors import MathesisError


class Model:
    def __init__(self, settings: Settings, text_width: int, device: str) -> None:
        self.settings, self.device = settings, device
        self.decoder = Decoder(settings, device)
        self.trained = nn.ModuleDict(  # all that a run stores
            {"lora": self.decoder.lora, "cross_attention": self.decoder.cross_attention}
        )
        self.fusion = None
        if settings.variant is not Variant.TEXT_ONLY:
            torch.manual_seed(settings.seed)
            self.fusion = self.trained["fusion"] = Fusion(text_width, settings.width).to(device)

    def fuse(self, chosen: Sequence[Context], contexts: Contexts) -> Fused | None:
        if self.fusion is None:
            return None
        fused: Fused = self.fusion(*batch_of(chosen, contexts, self.device))
        return fused

    def prompt(self, context: Context, contexts: Contexts) -> Tokens:
        tokens = self.decoder.prompt(prompt_parts(context, contexts, self.settings))
        if len(tokens) + self.settings.tokens > self.decoder.context:
            raise MathesisError(
                f"{self.settings.decoder} reads {self.decoder.context} tokens; give fewer --tokens"
            )
        return tokens
