"""A Hugging Face model in this process."""

import threading
from typing import Any

from assistant.brain.backends import find_device
from assistant.extras import require_extra
from assistant.proposer.settings import TEMPERATURE, ProposerError

_USUAL_CONTEXT = 2048


class LocalModel:
    def __init__(self, name: str) -> None:
        require_extra("proposer", "--proposer")
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        device = find_device("auto")
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            kind = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, trust_remote_code=False
            )
            model = getattr(transformers, kind).from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32 if device == "cpu" else "auto"
            )
            self._model = model.to(device).eval()
        except (OSError, ValueError, RuntimeError) as error:
            raise ProposerError(f"cannot load the model {name}: {error}") from error
        self._torch = torch
        self._context: int = getattr(config, "max_position_embeddings", None) or _USUAL_CONTEXT
        self._lock = threading.Lock()

    def complete(
        self, prompt: str, count: int, tokens: int, seed: int, seconds: float
    ) -> list[str]:
        tokens = min(tokens, self._context // 2)
        with self._lock, self._torch.inference_mode():
            given = self._encode(prompt)[:, tokens - self._context :].to(self._model.device)
            self._torch.manual_seed(seed)
            generated = self._model.generate(
                given,
                attention_mask=self._torch.ones_like(given),
                do_sample=True,
                temperature=TEMPERATURE,
                num_return_sequences=count,
                max_new_tokens=tokens,
                max_time=seconds,
            )
        echoed = 0 if self._model.config.is_encoder_decoder else len(given[0])
        return list(self._tokenizer.batch_decode(generated[:, echoed:], skip_special_tokens=True))

    def _encode(self, prompt: str) -> Any:
        if self._tokenizer.chat_template is None:
            return self._tokenizer(prompt, return_tensors="pt")["input_ids"]
        chat = [{"role": "user", "content": prompt}]
        return self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )["input_ids"]
