"""Writes claims with a stored run."""

from collections.abc import Sequence
from typing import Any

import torch

from assistant.brain.weights import Arrays
from assistant.compose.claims import Claim, FormalSource, Source
from assistant.compose.contexts import Context, Contexts
from assistant.compose.corpus import Corpus
from assistant.compose.decoder import Written
from assistant.compose.embedder import Embedder
from assistant.compose.library import Library
from assistant.compose.model import Model
from assistant.compose.prompts import spelt_out
from assistant.compose.stored import Header
from lean_bridge.errors import MathesisError


class Composer:
    def __init__(
        self, header: Header, arrays: Arrays, corpus: Corpus, library: Library, device: str
    ) -> None:
        settings = header.settings
        embedder = Embedder(settings.encoder, settings.tokens, device)
        self.model = Model(settings, embedder.width, device)
        now = embedder.fingerprint, self.model.decoder.fingerprint
        for at, name in enumerate((settings.encoder, settings.decoder)):
            if now[at] != header.fingerprints[at]:
                raise MathesisError(f"{name} has other weights than when this run was trained")
        try:
            self.model.trained.load_state_dict({n: torch.from_numpy(a) for n, a in arrays.items()})
        except RuntimeError as error:
            raise MathesisError("the run is damaged: its weights do not fit its header") from error
        self.model.trained.eval()
        self.contexts = Contexts(corpus, library, embedder, settings.threshold)

    def claims(self, chosen: Sequence[Context], temperature: float, seed: int) -> list[Claim]:
        """One for each context, in one batch."""
        torch.manual_seed(seed)
        with torch.no_grad():
            fused = self.model.fuse(chosen, self.contexts)
            prompts = [self.model.prompt(context, self.contexts) for context in chosen]
            written = self.model.decoder.write(prompts, fused, temperature)
        first_formal = max(len(context.scientific.nodes) for context in chosen)
        return [self._claim(*each, first_formal) for each in zip(chosen, written, strict=True)]

    def _claim(self, context: Context, written: Written, first_formal: int) -> Claim:
        corpus, library = self.contexts.corpus, self.contexts.library
        informal: dict[str, Any]
        formal: dict[str, Any]
        if shares := written.attention:
            informal = _ranked(context.scientific.nodes, shares)
            formal = _ranked(context.formal.nodes, shares[first_formal:])
        else:
            papers, declarations = spelt_out(context, self.contexts)
            informal = dict.fromkeys([context.anchor, corpus.paper_of(context.anchor).id, *papers])
            formal = dict.fromkeys(declarations)
        pairs = [(context.scientific.nodes[a], context.formal.nodes[b]) for a, b in context.pairs]
        return Claim(
            anchor=context.anchor,
            claim=written.text,
            truncated=not written.is_whole,
            results=[
                Source(name=name, text=corpus[name].text, attention=share)
                for name, share in informal.items()
                if name in corpus.results
            ],
            papers=[
                Source(name=name, text=corpus.papers[name].title, attention=share)
                for name, share in informal.items()
                if name in corpus.papers
            ],
            declarations=[
                FormalSource(
                    name=name,
                    text=library[name].statement,
                    attention=share,
                    module=library[name].module,
                    aligned_with=[result for result, root in pairs if root == name],
                )
                for name, share in formal.items()
            ],
        )


def _ranked(names: Sequence[str], shares: Sequence[float]) -> dict[str, float]:
    return dict(sorted(zip(names, shares, strict=False), key=lambda pair: -pair[1]))
