"""Lemma names in a witness, as the goal's environment needs them spelt."""

import re
from collections.abc import Sequence
from dataclasses import replace

from assistant.srk.engine import Query, Witness


def respell(query: Query, witness: Witness, lemmas: Sequence[str]) -> Witness | None:
    """None if the witness uses one of `lemmas` that is not imported."""
    pattern = re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, lemmas))})(?![\w'₀])")
    used = set(pattern.findall("\n".join(witness.steps)))
    query.vocabulary.look_up(used)
    spellings = {name: c.spelling for name in used if (c := query.vocabulary.constant(name))}
    if len(spellings) < len(used):
        return None
    steps = (pattern.sub(lambda name: spellings[name[0]], step) for step in witness.steps)
    return replace(witness, steps=tuple(steps))
