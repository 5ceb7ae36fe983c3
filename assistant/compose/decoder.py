"""The language model, with LoRA and cross-attention in its top layers."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from assistant.compose.cross_attention import CrossAttention, attending
from assistant.compose.frozen_layers import FrozenLayers
from assistant.compose.fusion import Fused
from assistant.compose.pretrained import load
from assistant.compose.settings import ComposeSettings, Variant
from lean_bridge.errors import MathesisError

Tokens = list[int]

_CROSS_ATTENTION_SHARE = 0.2
_REPETITION_PENALTY = 1.1


@dataclass(frozen=True)
class Generated:
    text: str
    is_whole: bool
    attention: list[float]  # for each fused node, padding included


class Decoder:
    def __init__(self, settings: ComposeSettings, device: str) -> None:
        loaded = load(settings.decoder, "AutoModelForCausalLM", device)
        (self._model, self._tokenizer, self.fingerprint), self._tokens = loaded, settings.tokens
        config = self._model.config.get_text_config()
        self.context: float = getattr(config, "max_position_embeddings", None) or math.inf
        depth = config.num_hidden_layers
        lists = (each for each in self._model.modules() if isinstance(each, nn.ModuleList))
        layers = next((list(each) for each in lists if len(each) == depth), None)
        if layers is None or self._tokenizer.eos_token_id is None:
            raise MathesisError(f"{settings.decoder} is not a decoder that COMPOSE can adapt")
        adapted = layers[-(settings.layers or depth) :]
        torch.manual_seed(settings.seed)
        self.lora = self._adapt(adapted, settings.rank)
        count = min(math.ceil(_CROSS_ATTENTION_SHARE * depth), len(adapted))
        count = 0 if settings.variant is Variant.TEXT_ONLY else count
        blocks = (CrossAttention(config.hidden_size, settings.width) for _ in range(count))
        self.cross_attention = nn.ModuleList(blocks).to(device)
        spaced = (adapted[(at + 1) * len(adapted) // count - 1] for at in range(count))
        self._attending = list(zip(spaced, self.cross_attention, strict=True))
        frozen = depth - len(adapted)
        self._frozen = FrozenLayers(self._model.base_model, layers, frozen, self.fingerprint)

    def _adapt(self, layers: Sequence[nn.Module], rank: int) -> nn.ParameterDict:
        import peft
        from transformers.pytorch_utils import Conv1D

        linear = {
            m for layer in layers for m in layer.modules() if isinstance(m, nn.Linear | Conv1D)
        }
        names = [name for name, module in self._model.named_modules() if module in linear]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it right by itself.
            config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=names)
            peft.inject_adapter_in_model(config, self._model)
        lora = {n.replace(".", "/"): p for n, p in self._model.named_parameters() if "lora_" in n}
        for parameter in lora.values():
            parameter.data = parameter.data.float()
        return nn.ParameterDict(lora)

    def prompt(self, parts: Sequence[tuple[str, int]]) -> Tokens:
        """Each part is cut to its number of tokens."""
        start: Tokens = self._tokenizer("")["input_ids"]
        return start + [token for text, most in parts for token in self._encode(text)[:most]]

    def target(self, text: str) -> Tokens:
        """One that is cut has no end token, so the model does not learn to stop in mid-sentence."""
        return [*self._encode(f" {text}"), self._tokenizer.eos_token_id][: self._tokens]

    def _encode(self, text: str) -> Tokens:
        encoded = self._tokenizer(text, add_special_tokens=False, split_special_tokens=True)
        return list(encoded["input_ids"])

    def generation_loss(
        self, texts: Sequence[tuple[Tokens, Tokens]], fused: Fused | None
    ) -> Tensor:
        """[batch]: the cross-entropy of each target after its prompt, for each token."""
        rows = [prompt + target[:-1] for prompt, target in texts]
        with self._frozen.skipped(rows), attending(self._attending, fused):
            states = self._model.base_model(self._frozen.padded(rows), use_cache=False)[0]
        # A small model spends much of its time on the vocabulary, so prompts get no logits.
        chosen = [states[at, len(texts[at][0]) - 1 : len(row)] for at, row in enumerate(rows)]
        logits = self._model.get_output_embeddings()(torch.cat(chosen)).float()
        right = torch.tensor([t for _, target in texts for t in target], device=logits.device)
        each = nn.functional.cross_entropy(logits, right, reduction="none")
        return torch.stack([part.mean() for part in each.split([len(c) for c in chosen])])

    def write(
        self, prompts: Sequence[Tokens], fused: Fused | None, temperature: float
    ) -> list[Generated]:
        from transformers import RepetitionPenaltyLogitsProcessor

        given = self._tokenizer.pad(
            {"input_ids": list(prompts)}, padding_side="left", return_tensors="pt"
        ).to(self._model.device)
        end, start = self._tokenizer.eos_token_id, given["input_ids"].shape[1]
        # A claim is about its anchor, so the prompt's words do not count as repeats.
        penalty = RepetitionPenaltyLogitsProcessor(_REPETITION_PENALTY, prompt_ignore_length=start)
        sampling = {"do_sample": True, "temperature": temperature} if temperature else {}
        with attending(self._attending, fused) as attention:
            rows = self._model.generate(
                **given,
                **{"do_sample": False} | sampling,
                max_new_tokens=self._tokens,
                repetition_penalty=1.0,
                logits_processor=[penalty],
                eos_token_id=end,
                pad_token_id=end,
                use_cache=True,
            )[:, start:].tolist()
        found = []
        for at, row in enumerate(rows):
            steps = row.index(end) + 1 if end in row else len(row)
            own = [step[at] for step in attention[: steps * len(self._attending)]]
            text = self._tokenizer.decode(row[:steps], skip_special_tokens=True).strip()
            found.append(
                Generated(text, end in row, torch.stack(own).mean(0).tolist() if own else [])
            )
        return found
