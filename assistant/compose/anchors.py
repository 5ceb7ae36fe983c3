"""A model's whole input for an anchor: both graphs, their alignment, and the nodes' vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assistant.compose.alignment import Aligner, Match
from assistant.compose.cache import Vectors
from assistant.compose.corpus import Corpus
from assistant.compose.embedder import Embedder
from assistant.compose.examples import CorpusView
from assistant.compose.graphs import Dependencies, Graph, scientific_graph
from assistant.compose.library import Library


@dataclass(frozen=True)
class AnchorGraphs:
    anchor: str
    scientific: Graph
    formal: Graph
    pairs: tuple[tuple[int, int], ...]  # a result's index, and that of its declaration


class AnchorIndex:
    """The library is embedded whole, and of the corpus only what is asked for."""

    def __init__(
        self, corpus: Corpus, library: Library, embedder: Embedder, threshold: float
    ) -> None:
        self.corpus, self.library, self.embedder = corpus, library, embedder
        vectors = embedder.formal([declaration.text for declaration in library.values()])
        self.formal: dict[str, Vectors] = dict(zip(library, vectors, strict=True))
        self.informal: dict[str, Vectors] = {}
        self.matches: dict[str, Match] = {}
        self._aligner, self._threshold = Aligner(list(library), vectors), threshold
        self._dependencies = Dependencies(library)

    def embed(self, names: Iterable[str]) -> None:
        new = [name for name in dict.fromkeys(names) if name not in self.informal]
        vectors = self.embedder.informal([self.corpus[name].text for name in new])
        self.informal |= zip(new, vectors, strict=True)
        if self.library:
            matches = zip(new, self._aligner.align(vectors, self._threshold), strict=True)
            self.matches |= {n: match for n, match in matches if match and n in self.corpus.results}

    def around(self, anchors: Sequence[tuple[str, CorpusView]]) -> list[AnchorGraphs]:
        graphs = [scientific_graph(anchor, view) for anchor, view in anchors]
        targets = [view.target.id for _, view in anchors if view.target]
        self.embed([*targets, *(name for graph in graphs for name in graph.nodes)])
        return [self._joined(*each, graph) for each, graph in zip(anchors, graphs, strict=True)]

    def _joined(self, anchor: str, view: CorpusView, scientific: Graph) -> AnchorGraphs:
        nodes = enumerate(scientific.nodes)
        matched = {at: self.matches[name].name for at, name in nodes if name in self.matches}
        # The library may have the target too.
        answer = self.matches.get(view.target.id) if view.target else None
        formal = self._dependencies.graph(list(matched.values()), answer.name if answer else None)
        pairs = ((at, formal.nodes.index(n)) for at, n in matched.items() if n in formal.nodes)
        return AnchorGraphs(anchor, scientific, formal, tuple(pairs))
