"""Hugging Face models, by name or from a folder."""

import hashlib
from collections.abc import Mapping
from typing import Any

from lean_bridge.errors import MathesisError

_SAMPLED_VALUES = 256


def load(name: str, auto_class: str, device: str) -> tuple[Any, Any, str]:
    """A frozen model, its tokenizer, and a fingerprint (a name can come to mean other weights).

    No code from the model's repository is run, and nothing is unpickled.
    """
    import transformers
    from safetensors import SafetensorError

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = getattr(transformers, auto_class).from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=_precision(device)
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise MathesisError(f"cannot load the model {name}: {error}") from error
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    digest = hashlib.sha256()
    for key, tensor in model.named_parameters():
        if "pooler" not in key:  # It is unused, and random where the checkpoint has none.
            sample = tensor.detach().flatten()[:_SAMPLED_VALUES]
            digest.update(sample.bfloat16().float().numpy().tobytes())  # alike in each precision
    model.requires_grad_(False)
    return model.to(device).eval(), tokenizer, digest.hexdigest()[:32]


def _precision(device: str) -> Any:
    """bfloat16 is several times as fast on a CPU that has it, and far slower on any other."""
    import torch

    if device == "cuda":
        return "auto"
    # Older versions of torch do not say.
    capabilities: Mapping[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if device == "cpu" and capabilities.get("avx512_bf16") else torch.float32
