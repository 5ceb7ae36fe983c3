"""A straight run of steps that bring in variables and hypotheses, each with its own context."""

from collections.abc import Sequence

from assistant.algebra.terms.term import Term
from assistant.srk.analysis.context import Context, Known, Steps


class Run:
    def __init__(self, context: Context) -> None:
        self.context, self._workspace = context, context.workspace
        self._frames: list[tuple[str, Context]] = []

    def step(self, line: str, *facts: Known) -> None:
        self.context = self.context.child(*facts)
        self._frames.append((line, self.context))

    def variable(self, function: Term, key: object = None) -> Term:
        """For a binder. It is the same each time that the binder is opened under the same `key`."""
        memo, bound = self._workspace.memo, function.args[0]
        if (function, key) not in memo:
            name = self._workspace.fresh(bound.table.hints[function])
            memo[function, key] = bound.table.variable(name, bound.type)
        found: Term = memo[function, key]
        return found

    def intros(self, claim: Term) -> Term:
        """Takes the leading `∀`, `→` and `¬` off the claim."""
        names, facts = [], []
        while claim.head in ("∀", "→", "¬"):
            if claim.head == "∀":
                names.append(
                    (x := self.variable(claim.args[0], len(self._workspace.pending))).label
                )
                claim = claim.args[0](x)
            else:
                names.append(self._workspace.fresh("h"))
                facts.append(Known(names[-1], claim.args[0]))
                claim = claim.args[1] if claim.head == "→" else claim.table.false
        if names:
            self.step(f"intro {' '.join(names)}", *facts)
        return claim

    def obtain(self, known: Known, key: object = None) -> str:
        """Takes the leading `∃` off a fact, and gives the name of the rest."""
        claim, names = known.claim, []
        while claim.head == "∃":
            names.append((x := self.variable(claim.args[0], key)).label)
            claim = claim.args[0](x)
        name = self._workspace.fresh("h")
        self.step(f"obtain ⟨{', '.join(names)}, {name}⟩ := {known.proof}", Known(name, claim))
        self.context.known.pop(known.claim, None)
        return name

    def obtain_all(self) -> None:
        while found := self.context.having("∃"):
            self.obtain(found[0])

    def around(self, steps: Sequence[str]) -> Steps:
        """The whole run, with the steps that end it."""
        for line, context in reversed(self._frames):
            steps = [*filter(None, [line]), *context.close(steps)]
        return list(steps)
