"""An anchor's two graphs: papers with their results, and declarations with what they use."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from assistant.compose.corpus import Paper, Result
from assistant.compose.examples import CorpusView, importance
from assistant.compose.library import Library

_CITED_PAPERS = (5, 3)  # for each paper, at each hop
_RESULTS = (6, 3, 1)  # of the anchor's paper, and of each paper at each hop
_ROOTS, _FORMAL_HOPS, _DECLARATIONS = 5, 3, 15

ScientificNode = IntEnum("ScientificNode", "ANCHOR_PAPER PAPER ANCHOR_RESULT RESULT", start=0)
ScientificEdge = IntEnum("ScientificEdge", "CITES CONTAINS USES", start=0)
FormalNode = IntEnum("FormalNode", "ROOT DEPENDENCY", start=0)
FormalEdge = IntEnum("FormalEdge", "IN_STATEMENT IN_PROOF", start=0)


@dataclass(frozen=True)
class Graph:
    nodes: tuple[str, ...] = ()
    kinds: tuple[int, ...] = ()
    edges: tuple[tuple[int, int, int], ...] = ()  # kind, source and destination

    @classmethod
    def of(cls, kinds: Mapping[str, int], edges: Sequence[tuple[int, str, str]]) -> "Graph":
        """With those of the edges that join two of its nodes."""
        index = {name: at for at, name in enumerate(kinds)}
        kept = {(k, index[a], index[b]) for k, a, b in edges if a != b and {a, b} <= index.keys()}
        return cls(tuple(kinds), tuple(kinds.values()), tuple(sorted(kept)))


def scientific_graph(anchor: str, view: CorpusView) -> Graph:
    """The nearest nodes come first."""
    corpus = view.corpus
    kinds: dict[str, int] = {}
    edges: list[tuple[int, str, str]] = []
    wanted = Counter[str]()  # how much the nodes so far rest on each result
    frontier = [corpus.paper_of(anchor)]
    if anchor in corpus.results:
        kinds[anchor] = ScientificNode.ANCHOR_RESULT
        wanted[anchor] = 1
    seen = {frontier[0].id}
    for hop, quota in enumerate(_RESULTS):
        reached = []
        for paper in frontier:
            kinds[paper.id] = ScientificNode.PAPER if hop else ScientificNode.ANCHOR_PAPER
            for result in _chosen(view.results_of(paper), anchor, wanted, quota):
                kinds.setdefault(result.id, ScientificNode.RESULT)
                edges.append((ScientificEdge.CONTAINS, paper.id, result.id))
                edges += [(ScientificEdge.USES, result.id, c.target) for c in result.cites
                          if c.target in corpus.results]  # fmt: skip
            cited = _cited(paper, anchor, view, wanted)
            edges += [(ScientificEdge.CITES, paper.id, name) for name in cited]
            if hop < len(_CITED_PAPERS):
                seen.update(new := [n for n in cited if n not in seen][: _CITED_PAPERS[hop]])
                reached += [corpus.papers[name] for name in new]
        frontier = reached
    return Graph.of(kinds, edges)


def _chosen(results: list[Result], anchor: str, wanted: Counter[str], quota: int) -> list[Result]:
    """The anchor, what it uses, what nearer papers use, and then the main claims."""
    used = {citation.target for r in results if r.id == anchor for citation in r.cites}
    return sorted(
        results, key=lambda r: (r.id != anchor, r.id not in used, -wanted[r.id], importance(r))
    )[:quota]


def _cited(paper: Paper, anchor: str, view: CorpusView, wanted: Counter[str]) -> list[str]:
    """By relevance, but those of the anchor itself first. Their results become `wanted`."""
    weights, direct = Counter[str](), set()
    items: list[Paper | Result] = [paper, *view.results_of(paper)]
    for item in items:
        for citation in item.cites:
            if view.shows(citation.target):
                weights[cited := view.corpus.paper_of(citation.target).id] += citation.weight
                wanted[citation.target] += citation.weight
                if item.id == anchor and item is not paper:
                    direct.add(cited)
    return sorted(weights, key=lambda name: (name not in direct, -weights[name]))


class Dependencies:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._users = Counter(name for each in library.values() for name in each.dependencies)

    def graph(self, roots: Sequence[str], hidden: str | None) -> Graph:
        """Breadth first, and rare dependencies before those that everything has."""
        frontier = [name for name in dict.fromkeys(roots) if name != hidden][:_ROOTS]
        kinds: dict[str, int] = dict.fromkeys(frontier, FormalNode.ROOT)
        for _ in range(_FORMAL_HOPS):
            used = {name for each in frontier for name in self._library[each].dependencies}
            new = (n for n in used if n in self._library and n not in kinds and n != hidden)
            frontier = sorted(new, key=lambda n: (self._users[n], n))[: _DECLARATIONS - len(kinds)]
            kinds |= dict.fromkeys(frontier, FormalNode.DEPENDENCY)
        edges = []
        for user in map(self._library.__getitem__, kinds):
            for name in user.dependencies:
                is_stated = name.rpartition(".")[2] in user.statement.removeprefix(user.name)
                kind = FormalEdge.IN_STATEMENT if is_stated else FormalEdge.IN_PROOF
                edges.append((kind, user.name, name))
        return Graph.of(kinds, edges)
