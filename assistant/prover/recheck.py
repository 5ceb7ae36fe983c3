"""Checks proofs that were found for an earlier version of a file, or for earlier imports."""

from collections.abc import Sequence

from lean_bridge.text.source import Edit
from lean_bridge.workers.document import Document


def still_proofs(document: Document, edits: Sequence[Edit]) -> list[Edit]:
    """Those that Lean accepts together, with no assumption. `edits` are in order."""
    kept: list[Edit] = []
    for command in document.commands():
        holes = [hole.start for hole in command.holes if hole.kind == "goal"]
        own = [edit for edit in edits if any(edit.start <= hole < edit.stop for hole in holes)]
        if good := _accepted(document, own):
            document.accept(good)  # A later proof may use this theorem.
            kept += good
        if edits[-1] in own:
            break
    return kept


def _accepted(document: Document, edits: list[Edit]) -> list[Edit]:
    """The last check that it makes is of what it returns, as `Document.accept` needs."""

    def work(tried: list[Edit]) -> bool:
        verdicts = document.check(tried, document.command_seconds)
        return not any(verdict.objection or verdict.assumptions for verdict in verdicts)

    if not edits or work(edits):
        return edits
    good: list[Edit] = []
    for edit in edits if len(edits) > 1 else ():
        if work([*good, edit]):
            good.append(edit)
    return good if good and work(good) else []
