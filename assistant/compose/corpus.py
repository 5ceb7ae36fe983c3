"""Papers, their results, and what each of them cites."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lean_bridge.errors import MathesisError
from lean_bridge.files import read_text
from lean_bridge.text.source import BYTE_ORDER_MARK

DEFINITION = "definition"
KINDS = ("theorem", "proposition", "corollary", "lemma", DEFINITION)  # the weightiest first

_MAX_FILE_BYTES = 2**30
_SECTION_WEIGHTS = {"introduction": 2, "abstract": 3, "statement": 4, "proof": 4}
_DEPENDENCE = re.compile(
    r"\b(by|using|uses?|appl(y|ying|ies)|follows? from|as in|extends?|generali[sz]es?)\b", re.I
)
_CLOSEST_NAMES = 3


@dataclass(frozen=True, slots=True)
class Citation:
    target: str  # the id of a paper or of a result
    weight: int


@dataclass(frozen=True, slots=True)
class Paper:
    id: str
    title: str
    abstract: str
    domain: str
    time: int  # Only the order of times matters.
    cites: tuple[Citation, ...]

    @property
    def text(self) -> str:
        return f"{self.title}. {self.abstract}".strip()


@dataclass(frozen=True, slots=True)
class Result:
    id: str
    paper: str
    kind: str
    text: str
    time: int
    cites: tuple[Citation, ...]
    is_main: bool = False


def read_file(path: Path) -> str:
    return read_text(path, _MAX_FILE_BYTES).removeprefix(BYTE_ORDER_MARK)


def relevance(section: str, context: str) -> int:
    """Of one mention: more in a proof than in passing, and more with a word of dependence."""
    return _SECTION_WEIGHTS.get(section.casefold(), 1) + bool(_DEPENDENCE.search(context))


class Corpus:
    """Every citation's target is in it."""

    def __init__(self, papers: Iterable[Paper], results: Iterable[Result]) -> None:
        self.papers = {paper.id: paper for paper in papers}
        self.results = {result.id: result for result in results}
        self.results_of: dict[str, list[Result]] = {name: [] for name in self.papers}
        for result in self.results.values():
            self.results_of[result.paper].append(result)

    def __getitem__(self, name: str) -> Paper | Result:
        return self.results.get(name) or self.papers[name]

    def paper_of(self, name: str) -> Paper:
        return self.papers[self.results[name].paper if name in self.results else name]

    def cited_papers(self, result: Result) -> set[str]:
        """By the result, or by its paper's own text."""
        cites = (*result.cites, *self.papers[result.paper].cites)
        return {self.paper_of(citation.target).id for citation in cites}

    def find(self, name: str) -> str:
        """The id that is `name`, or the only one that ends with it as a label."""
        if name in self.papers or name in self.results:
            return name
        ids = [*self.papers, *self.results]
        found = [each for each in ids if each.endswith((f"-{name}", f"#{name}"))]
        if len(found) == 1:
            return found[0]
        problem = "more than one paper or result" if found else "no paper or result"
        near = found[:_CLOSEST_NAMES] or difflib.get_close_matches(name, ids, _CLOSEST_NAMES)
        advice = f"; try {', '.join(near)}" if near else ""
        raise MathesisError(f"{problem} of the corpus is called {name!r}{advice}")
