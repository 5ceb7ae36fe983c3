"""Frozen text embeddings. Each is computed once, and a killed run keeps those it has."""

import re
from collections.abc import Sequence

import numpy as np
import torch

from assistant.compose.cache import Cache, Vectors
from assistant.compose.pretrained import load
from assistant.jobs.progress import SILENT, Progress

_BATCH_SIZE = 16
_TYPOGRAPHY = re.compile(
    r"\\(?:math[a-z]+|text[a-z]*|operatorname|emph|it|bf|em|left|right|q?quad|n?o?limits)(?![a-zA-Z])"
    r"|\\(?:begin|end)\{[^{}]*\}|[\\${}~`*]"
)


class Embedder:
    def __init__(self, name: str, tokens: int, device: str, progress: Progress = SILENT) -> None:
        self._model, self._tokenizer, self.fingerprint = load(name, "AutoModel", device)
        self._tokens = min(tokens, self._tokenizer.model_max_length)
        self._has_prefixes = bool(re.search(r"\be5\b", name, re.I))  # E5 was trained with them.
        self._progress = progress
        self.width: int = self._model.config.hidden_size
        self._cache = Cache(f"embeddings-{self.fingerprint}-{self._tokens}")

    def informal(self, texts: Sequence[str]) -> Vectors:
        return self._embed("query: ", texts)

    def formal(self, texts: Sequence[str]) -> Vectors:
        return self._embed("passage: ", texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Vectors:
        """[texts, width], of unit length. Markup is dropped, since it would use up the tokens."""
        prefix = prefix if self._has_prefixes else ""
        texts = [prefix + " ".join(_TYPOGRAPHY.sub(" ", text).split()) for text in texts]
        found = self._cache.find(texts)
        if missing := sorted(set(texts) - found.keys()):
            ids = self._tokenizer(missing, truncation=True, max_length=self._tokens)
            pending = sorted(zip(missing, ids["input_ids"], strict=True), key=lambda p: len(p[1]))
            with self._progress.progress_bar("Embedding", len(pending)) as bar:
                for start in range(0, len(pending), _BATCH_SIZE):
                    names, rows = zip(*pending[start : start + _BATCH_SIZE], strict=True)
                    self._cache.keep(new := dict(zip(names, self._pooled(rows), strict=True)))
                    found |= new
                    bar.move_to(start + len(rows))
        return np.array([found[text] for text in texts], np.float32).reshape(-1, self.width)

    def _pooled(self, rows: Sequence[list[int]]) -> Vectors:
        batch = self._tokenizer.pad({"input_ids": list(rows)}, return_tensors="pt")
        with torch.inference_mode():
            states = self._model(**batch.to(self._model.device)).last_hidden_state.float()
            sums = (states * batch["attention_mask"][..., None]).sum(1)
            return np.asarray(torch.nn.functional.normalize(sums, dim=-1).cpu())
