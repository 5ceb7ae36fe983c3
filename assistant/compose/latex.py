"""A corpus from a folder of LaTeX: each section is a paper, and each `\\ref` a citation."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from assistant.compose.corpus import Citation, Corpus, Paper, Result, read_file
from assistant.compose.latex_files import documents_in
from assistant.compose.latex_outline import Item, Outline
from lean_bridge.errors import MathesisError
from lean_bridge.projects.toolchain import Notify


def read_latex(folder: Path, order: Path | None, warn: Notify) -> Corpus:
    outlines = _cited_first([Outline(document) for document in documents_in(folder, warn)])
    labels = _Labels(outlines, warn)
    times = _times(outlines, order)
    papers, results = [], []
    for outline in outlines:
        for item in outline.items:
            name, time, cites = labels.ids[item], times[item], tuple(labels.cited(outline, item))
            if item.section is None:
                domain = outline.document.name
                papers.append(Paper(name, item.title, item.text, domain, time, cites))
            else:
                paper = labels.ids[item.section]
                results.append(Result(name, paper, item.kind, item.text, time, cites))
    return Corpus(papers, results)


class _Labels:
    def __init__(self, outlines: list[Outline], warn: Notify) -> None:
        self._warn = warn
        self._owners: dict[str, dict[str, Item]] = {}  # by document, and then by label
        self.ids: dict[Item, str] = {}
        used = set()
        for outline in outlines:
            document = outline.document
            owners = self._owners[document.name] = {}
            for number, item in enumerate(outline.items):
                for label, offset in item.labels:
                    if owners.setdefault(label, item) is not item:
                        warn(f"{document.place(offset)}: the label {label!r} is defined again")
                name = f"{document.name}-{item.own_label}"
                if item.own_label is None or name in used:
                    name = f"{document.name}#{number}"
                used.add(name)
                self.ids[item] = name

    def cited(self, outline: Outline, item: Item) -> Iterator[Citation]:
        for mention in item.mentions:
            if (target := self._owner(outline, mention.label)) is None:
                place = outline.document.place(mention.offset)
                self._warn(f"{place}: dangling reference to {mention.label!r}")
            elif target is not item:
                yield Citation(self.ids[target], mention.weight)

    def _owner(self, outline: Outline, label: str) -> Item | None:
        if own := self._owners[outline.document.name].get(label):
            return own
        for prefix, name in outline.externals:
            if label.startswith(prefix):
                owners = self._owners.get(_beside(outline, name), {})
                if found := owners.get(label.removeprefix(prefix)):
                    return found
        if outline.is_fragment:  # Its main file is elsewhere, and may take in any of the others.
            return next((each[label] for each in self._owners.values() if label in each), None)
        return None


def _beside(outline: Outline, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(outline.document.name), name))


def _cited_first(outlines: list[Outline]) -> list[Outline]:
    named = dict.fromkeys(_beside(each, name) for each in outlines for _, name in each.externals)
    ranks = {name: rank for rank, name in enumerate(named)}
    return sorted(outlines, key=lambda each: ranks.get(each.document.name, len(ranks)))


def _times(outlines: list[Outline], order: Path | None) -> dict[Item, int]:
    """The order of reading, or of the labels in `order`. What it does not list is the latest."""
    items = [(outline.document.name, item) for outline in outlines for item in outline.items]
    if order is None:
        return {item: time for time, (_, item) in enumerate(items)}
    lines = read_file(order).splitlines()
    listed = (line.rpartition(",")[2].strip() for line in lines if not line.startswith("#"))
    ranks = {label: rank for rank, label in enumerate(dict.fromkeys(listed))}
    times: dict[Item, int] = {}
    for document, item in items:
        names = (f"{document}-{item.own_label}", item.own_label)
        times[item] = next((ranks[name] for name in names if name in ranks), len(ranks))
        if item.section:  # A section is no later than its first result.
            times[item.section] = min(times[item.section], times[item])
    if all(time == len(ranks) for time in times.values()):
        raise MathesisError(f"{order} lists no label of this corpus")
    return times
