import random

import numpy as np

from assistant.compose.alignment import Aligner
from assistant.compose.corpus import Citation, Corpus, Paper, Result
from assistant.compose.examples import CorpusView, split
from assistant.compose.graphs import (
    Dependencies,
    FormalEdge,
    FormalNode,
    ScientificEdge,
    scientific_graph,
)
from assistant.compose.library import Declaration, read_library


def named_edges(graph):
    return {(kind, graph.nodes[a], graph.nodes[b]) for kind, a, b in graph.edges}


def test_the_scientific_graph_has_three_kinds_of_edge(corpus):
    graph = scientific_graph("squares#T1", CorpusView(corpus))
    assert {"powers", "residues", "orders"} < set(graph.nodes) and "groups" not in graph.nodes
    assert named_edges(graph) > {
        (ScientificEdge.CITES, "squares", "powers"),
        (ScientificEdge.CONTAINS, "orders", "orders#T1"),
        (ScientificEdge.USES, "powers#T1", "orders#T1"),
    }


def test_the_most_relevant_five_and_then_three_papers_are_kept():
    def paper(name):
        cites = (Citation(f"{name}{n}", n) for n in range(7) if len(name) < 4)
        return Paper(name, name, "", "", -len(name), tuple(cites))

    names = ["p"]
    for name in names:
        names += [citation.target for citation in paper(name).cites]
    graph = scientific_graph("p", CorpusView(Corpus(map(paper, names), [])))
    first = {f"p{n}" for n in "65432"}
    assert set(graph.nodes) == {"p", *first, *(name + n for name in first for n in "654")}


def test_no_input_has_its_target_or_anything_of_the_future():
    rng, count = random.Random(0), 300
    ids = [f"p{n}" for n in range(30)] + [f"r{n}" for n in range(count)]

    def cites(size):  # forwards too
        return tuple(Citation(name, 1) for name in rng.sample(ids, size))

    papers = [Paper(name, name, "", "", at, cites(1)) for at, name in enumerate(ids[:30])]
    results = [
        Result(name, rng.choice(ids[:30]), "lemma", f"<{at % 200}>", at + 30, cites(5))
        for at, name in enumerate(ids[30:])
    ]
    corpus = Corpus(papers, results)
    found = split(corpus, 0.2, 0)
    future = {result.id for result in found.pool}
    assert future == set(ids[-60:]) and len(found.past) > 100 and len(found.future) > 40
    assert future.isdisjoint(example.target.id for example in found.past)
    for example in found.past + found.future:
        target, nodes = example.target, scientific_graph(example.anchor, example.view).nodes
        assert example.anchor in nodes and future.isdisjoint(nodes)
        for item in map(corpus.__getitem__, nodes):
            assert item.time < target.time and item.text != target.text
            assert corpus.paper_of(item.id).id != target.paper
            assert target.id not in {citation.target for citation in item.cites}


def test_a_papers_own_citations_anchor_its_main_claim_alone():
    papers = [Paper("a", "A", "", "", 0, ()), Paper("b", "B", "", "", 1, (Citation("a", 1),))]
    results = [Result(kind, "b", kind, kind, 1, ()) for kind in ("lemma", "theorem")]
    (example,) = split(Corpus(papers, results), 0, 0).past
    assert (example.anchor, example.target.id) == ("a", "theorem")


def test_the_formal_graph_follows_dependencies_for_three_hops(export):
    dependencies = Dependencies(read_library(export))
    graph = dependencies.graph(["card_dvd"], None)
    assert graph.kinds == (FormalNode.ROOT, FormalNode.DEPENDENCY, FormalNode.DEPENDENCY)
    assert named_edges(graph) > {
        (FormalEdge.IN_STATEMENT, "card_dvd", "Subgroup"),
        (FormalEdge.IN_PROOF, "card_dvd", "coset"),
    }
    assert dependencies.graph(["order_dvd", "card_dvd"], "card_dvd").nodes == ("order_dvd",)
    chain = {str(n): Declaration(str(n), "", "", "", (str(n + 1),)) for n in range(9)}
    assert Dependencies(chain).graph(["0"], None).nodes == ("0", "1", "2", "3")


def test_a_match_below_the_threshold_is_dropped():
    aligner = Aligner(["x", "y", "z"], np.eye(3, dtype=np.float32))
    near, far = aligner.align(np.array([[0.1, 0.99, 0], [0.6, 0.5, 0.6]], np.float32), 0.9)
    assert (near.name, far) == ("y", None)
