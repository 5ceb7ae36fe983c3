"""The proofs of conjectures, as experience that `train clone` reads."""

import gzip
import json
import zlib
from dataclasses import replace
from pathlib import Path

from assistant.actions.proof import Proof
from assistant.brain.ranker import BrainInput
from assistant.laws.theory import Theory
from assistant.search.helpers.induction import Inducer
from assistant.search.settings import Settings, Tree
from assistant.sources.context import Context, Imports
from assistant.training.experience import EXPERIENCE, search_samples, write_experience
from assistant.training.samples import Sample
from lean_bridge.files import make_folder, require_own
from lean_bridge.workers.state import State


class Lessons:
    def __init__(self, folder: Path, name: str) -> None:
        """Refuses at once a place that `write` could not use."""
        self._path = folder / EXPERIENCE / f"{name}.json.gz"
        make_folder(self._path.parent)
        require_own(self._path, _is_experience)
        self._lessons: list[Sample] = []
        self._proofs = 0

    def from_search(self, tree: Tree, context: Context) -> None:
        self._lessons += search_samples(tree, context)

    def add(self, lessons: list[Sample]) -> None:
        """Those of one proof."""
        self._lessons += lessons
        self._proofs += 1

    def write(self) -> None:
        write_experience(self._path, self._lessons, self._proofs, self._proofs)

    @staticmethod
    def of(proof: Proof[State], inducer: Inducer, theory: Theory, imports: Imports) -> list[Sample]:
        """Each step of a proof whose states still live."""
        context, found = Settings().context(theory.environment.state, imports), []
        for part in proof.parts():
            shown = replace(context.brain_input(part.state), operators=None)
            action = inducer.actions[part.state, part.step.tactic]
            found += [Sample(shown, action), Sample(BrainInput(shown.graph), value=1.0)]
        return found


def _is_experience(data: bytes) -> bool:
    try:
        return {"version", "searches", "lessons"} <= set(json.loads(gzip.decompress(data)))
    except (OSError, EOFError, zlib.error, ValueError, TypeError):
        return False
