"""Proves the premises of a law, each with the effort that it deserves, and cites the law."""

import re
from collections.abc import Callable
from enum import IntEnum

from assistant.algebra.printing import operand
from assistant.algebra.terms.term import Term
from assistant.algebra.terms.text import text
from assistant.srk.analysis.context import Context, Steps
from assistant.srk.analysis.scene import Law, Scene
from lean_bridge.text.brackets import argument

_LIBRARY = re.compile(r"\b(?:Real\.[\w']+|\w*rpow_one_add\w*)")  # what the imports may lack


class Effort(IntEnum):
    EVIDENT = 0  # a hypothesis, a computation or `positivity`
    LINEAR = 1
    PRODUCTS = 2
    FULL = 3  # with case splits and the cone engine


Cite = Callable[[Context, Term, Effort], str | None]
Prove = Callable[..., Steps | None]


class Premises:
    def __init__(self, scene: Scene, effort: Effort, prove: Cite) -> None:
        self._scene, self._context, self._workspace = scene, scene.context, scene.workspace
        self._effort, self._prove = effort, prove

    def cite(self, law: Law) -> str | None:
        context, workspace = self._context, self._workspace
        if found := context.proof_of(law.claim):
            return found
        if not workspace.knows(*_LIBRARY.findall(law.proof + law.lemma)):
            return None
        words, is_term = [], "by " not in law.proof
        for part in law.parts:
            if part.sort != "Prop":
                words.append(operand(text(part)))
            elif (word := self._prove(context, part, self._effort_for(part, law))) is None:
                return None
            elif word.startswith("by ") and (law.proof.startswith("by ") or law.proof == "{}"):
                words.append(context.have(part, word))
            else:
                words.append(argument(word))
                is_term &= not word.startswith("by ")
        if law.lemma and law.lemma not in workspace.lemmas:
            name = workspace.lemmas[law.lemma] = workspace.fresh("law")
            context.root().step(name, *f"have {name} {law.lemma}".split("\n"))
        proof = law.proof.format(*words, lemma=workspace.lemmas.get(law.lemma))
        is_short = law.proof == "{}" or (is_term and not law.premises)
        return context.record(law.claim, proof if is_short else context.have(law.claim, proof))

    def _effort_for(self, premise: Term, law: Law) -> Effort:
        if not premise.free:
            return Effort.PRODUCTS
        if law.proof.startswith("congrArg") and all(
            a.head == "var" for a in self._workspace.atoms(premise)
        ):
            return min(Effort.LINEAR, self._effort)
        is_sign = law.proof.startswith(("abs_of_", "abs_pos"))
        if is_sign and not self.is_checked(premise) and not self._is_constrained(premise):
            return Effort.EVIDENT
        if (
            self._effort is Effort.FULL
            and self._scene.is_outermost
            and law.is_hard
            and (premise.head == "∀" or law.proof == "{}")
        ):
            return Effort.FULL
        if self._effort is Effort.FULL and not self.is_checked(premise):
            is_divisor = law.proof.startswith("mul_inv_cancel₀")
            is_sum = premise.head == "∀" or (
                premise.height
                and law.claim.head != "="
                and (premise.args[0].value == 0 or law.is_hard)
            )
            return Effort.PRODUCTS if is_divisor or is_sum else Effort.LINEAR
        is_whole = (
            premise.is_comparison
            and premise.args[0].sort == "Nat"
            and len(self._workspace.pending) < 3
        )
        return Effort(max(self._effort - 1, premise.head == "∀" or is_whole))

    def _is_constrained(self, claim: Term) -> bool:
        """Whether more is known of its unknowns than bounds on their sizes."""
        known, atoms = self._context.known, self._workspace.atoms
        plain = (c for c in self._scene.hypotheses if not known[c].startswith("(abs_"))
        bounded = {atom for other in plain for atom in atoms(other)}
        return all(a in bounded or a.head not in ("var", "call") for a in atoms(claim))

    def is_checked(self, claim: Term) -> bool:
        """Whether it has been seen to hold at some point."""
        if not claim.is_comparison or self._effort < Effort.PRODUCTS:
            return not claim.free
        samples = self._context.samples_for(claim)
        return samples.can_judge(claim) and samples.confirm(claim)
