"""The whole of COMPOSE: the graphs' network, and the decoder with its prompt."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import nn

from assistant.compose.anchors import AnchorGraphs, AnchorIndex
from assistant.compose.batch import batch_of
from assistant.compose.corpus import Corpus
from assistant.compose.decoder import Decoder, Tokens
from assistant.compose.embedder import Embedder
from assistant.compose.fusion import Fused, Fusion
from assistant.compose.library import Library
from assistant.compose.settings import ComposeSettings, Variant
from assistant.jobs.progress import SILENT, Progress
from lean_bridge.errors import MathesisError

_ABSTRACTS, _DECLARATIONS = 4, 3
_UNCUT = 16  # tokens, which is more than any fixed phrase has


class Model:
    def __init__(
        self,
        settings: ComposeSettings,
        corpus: Corpus,
        library: Library,
        device: str,
        progress: Progress = SILENT,
    ) -> None:
        self.settings, self.device = settings, device
        embedder = Embedder(settings.encoder, settings.tokens, device, progress)
        self._indexed = corpus, library, embedder, settings.threshold
        self.decoder = Decoder(settings, device)
        self.fingerprints = embedder.fingerprint, self.decoder.fingerprint
        self.trained = nn.ModuleDict(  # all that a run stores
            {"lora": self.decoder.lora, "cross_attention": self.decoder.cross_attention}
        )
        self.fusion = None
        if settings.variant is not Variant.TEXT_ONLY:
            torch.manual_seed(settings.seed)
            self.fusion = self.trained["fusion"] = Fusion(embedder.width, settings.width).to(device)

    @cached_property
    def index(self) -> AnchorIndex:
        """Embedding the library is slow, so it waits until the models have been checked."""
        return AnchorIndex(*self._indexed)

    def fuse(self, chosen: Sequence[AnchorGraphs]) -> Fused | None:
        return self.fusion and self.fusion(*batch_of(chosen, self.index, self.device))

    def quoted(self, graphs: AnchorGraphs) -> tuple[list[str], list[str]]:
        """The cited papers and the declarations in a text-only prompt."""
        papers = [name for name in graphs.scientific.nodes if name in self.index.corpus.papers]
        return papers[1 : 1 + _ABSTRACTS], list(graphs.formal.nodes[:_DECLARATIONS])

    def prompt(self, graphs: AnchorGraphs) -> Tokens:
        """The anchor alone, unless the decoder has no graphs to read."""
        corpus, limit, lines = self.index.corpus, self.settings.tokens, []
        if self.fusion is None:
            papers, declarations = self.quoted(graphs)
            lines += [(corpus[name].text, limit // 4) for name in papers]
            lines += [(self.index.library[name].text, limit // 4) for name in declarations]
        lines.append((corpus.paper_of(graphs.anchor).title, limit // 2))
        if graphs.anchor in corpus.results:
            lines.append((f"Known: {corpus[graphs.anchor].text}", limit))
        parts = [part for line in lines for part in (line, ("\n", _UNCUT))]
        tokens = self.decoder.prompt([*parts, ("New result:", _UNCUT)])
        if len(tokens) + limit > self.decoder.context:
            raise MathesisError(
                f"{self.settings.decoder} reads {self.decoder.context} tokens; give fewer --tokens"
            )
        return tokens
