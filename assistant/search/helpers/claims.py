"""States a law within a goal, and writes it down with its proof."""

from typing import NamedTuple

from assistant.actions.goal import Namer
from assistant.actions.proof import Step
from assistant.actions.world import LeanWorld
from assistant.algebra.printing import indented
from assistant.laws.logic.terms import Law
from assistant.laws.naming import short_name
from assistant.laws.printing import Printer
from assistant.laws.theory import Theory
from assistant.writing.wrapping import MAX_WIDTH, wrapped
from lean_bridge.hypergraph.graph import Form
from lean_bridge.workers.state import State

_SECONDS = 5.0


class Claim(NamedTuple):
    goal: State  # the law's conclusion, with its variables and premises in the context
    rest: State  # the first goal, with the law as a hypothesis
    heading: list[str]  # the `have` that states it


def claimed(world: LeanWorld, state: State, theory: Theory, law: Law) -> Claim | None:
    """None if Lean does not accept the statement. It shadows no name of the goal's."""
    taken = {entity.label for entity in state.graphs[0].entities if entity.form is not Form.BOUND}
    name, printer = Namer(taken)(short_name(law)), Printer(theory.environment, law, taken)
    names = " ".join(printer.introduced())
    tactic = f"refine have {name} : {printer.proposition()} := ?_; ?_"
    step = world.run(state, tactic + (f"\nintro {names}" if names else ""), _SECONDS, "claim")
    if isinstance(step, Step) and len(step.states) == 2 and all(s.graph for s in step.states):
        return Claim(*step.states, heading(f"have {name}", printer))
    return None


def heading(opening: str, printer: Printer, universe: str = "Type") -> list[str]:
    """The lines of `theorem name` or `have name`, up to and with `:= by`."""
    lines = [opening]
    for piece in [*printer.binders(universe), ":"]:
        if piece != ":" and len(f"{lines[-1]} {piece} :") > MAX_WIDTH:
            lines.append("   ")
        lines[-1] += f" {piece}"
    ending = f"{printer.conclusion()} := by"
    if len(f"{lines[-1]} {ending}") <= MAX_WIDTH - 2:
        return [*lines[:-1], f"{lines[-1]} {ending}"]
    return [*lines, *wrapped(indented([ending], 4)[0])]
