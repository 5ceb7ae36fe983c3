"""Fits `assistant/weights.toml` to the proofs that search finds for the holes of some Lean files.

An action's weight is a product of numbers from the table. At each proved goal, the chance of the
step that proved it is taken to be its share of all the weight there. The fit maximises the log of
these chances, under a normal prior around each number's present logarithm. Numbers that are no
factor of a weight, such as exponents and the scale of the value, stay as they are.
"""

import argparse
import contextlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from assistant import Prover
from assistant.actions.action import Action
from assistant.search.settings import Tree
from assistant.search.tree import Edge
from assistant.sources.context import Context
from assistant.sources.policy import Policy
from assistant.sources.proposal import Choice, Deferred
from assistant.weights import TABLE, WEIGHTS
from lean_bridge.workers.state import State

PRIOR_SPREAD = 1.0
HELD_BACK = 5  # one proof in so many
_DEFERRED_SECONDS = 1.0

Key = tuple[str, str]  # a section of the table, and a name


class Product(float):
    """A number that knows which numbers of the table it is a product of, and to what powers."""

    powers: Mapping[Key, float]

    @classmethod
    def of(cls, value: float, powers: Mapping[Key, float]) -> "Product":
        product = cls(value)
        product.powers = powers
        return product

    def __mul__(self, other: float) -> "Product":
        powers = Counter(self.powers)
        powers.update(_powers(other))
        return Product.of(float(self) * float(other), powers)

    __rmul__ = __mul__

    def __truediv__(self, other: float) -> "Product":
        return self * other**-1

    def __pow__(self, exponent: Any, _: None = None) -> Any:
        powers = {key: power * float(exponent) for key, power in self.powers.items()}
        return Product.of(float(self) ** exponent, powers)


def _powers(weight: float) -> Mapping[Key, float]:
    return weight.powers if isinstance(weight, Product) else {}


class Decision(NamedTuple):
    taken: float
    offered: Sequence[float]  # the taken one included


@contextlib.contextmanager
def _traced() -> Iterator[None]:
    plain = {section: dict(table) for section, table in WEIGHTS.items()}
    for section, table in WEIGHTS.items():
        table.update({name: Product.of(v, {(section, name): 1}) for name, v in table.items()})
    try:
        yield
    finally:
        for section, table in plain.items():
            WEIGHTS[section].update(table)


def _decisions(choices: Sequence[Choice[Action]], edge: Edge[State, Action]) -> list[Decision]:
    """None if the step is not among the choices. Two if a deferred choice leads to it."""
    offered = [choice.weight for choice in choices]
    offered += [c.follow for c in choices if not isinstance(c, Deferred) and c.follow != c.weight]
    offered = [weight for weight in offered if weight > 0]
    for choice in sorted(choices, key=lambda choice: isinstance(choice, Deferred)):
        if isinstance(choice, Deferred):
            if inner := _decisions(choice.find(_DEFERRED_SECONDS) or (), edge):
                return [Decision(choice.weight, offered), *inner]
        elif choice.action == edge.action:
            taken = choice.follow if edge.children else choice.weight
            return [Decision(taken, offered)] if taken > 0 else []
    return []


def collect(prover: Prover, files: Sequence[Path]) -> list[list[Decision]]:
    """The decisions of each search that proved a goal."""
    proofs = []

    def observe(tree: Tree, context: Context) -> None:
        with _traced():
            policy, edges = Policy(context), (node.proof for node in tree.nodes() if node.proof)
            found = [
                d for edge in edges for d in _decisions(policy(edge.parent.state, False), edge)
            ]
        proofs.extend([found] * bool(found))

    for file in files:
        prover.with_settings(search="puct", observe=observe).prove_file(file)
    return proofs


def loss(decisions: Sequence[Decision], shifts: Mapping[Key, float]) -> tuple[float, Counter[Key]]:
    """The negated log-likelihood once each number's log is shifted, and its gradient."""

    def log_of(weight: float) -> float:
        return math.log(weight) + sum(p * shifts.get(k, 0) for k, p in _powers(weight).items())

    total, gradient = 0.0, Counter[Any]()
    for taken, offered in decisions:
        logs = [log_of(weight) for weight in offered]
        whole = logsumexp(logs)
        total += whole - log_of(taken)
        gradient.subtract(_powers(taken))
        for weight, log in zip(offered, logs, strict=True):
            gradient.update({k: p * math.exp(log - whole) for k, p in _powers(weight).items()})
    return total, gradient


def fit(decisions: Sequence[Decision]) -> dict[Key, float]:
    """The shift of each number's logarithm."""
    keys = sorted({key for d in decisions for weight in d.offered for key in _powers(weight)})

    def objective(shifts: Any) -> tuple[float, Any]:
        total, gradient = loss(decisions, dict(zip(keys, shifts, strict=True)))
        pull = shifts / PRIOR_SPREAD**2
        return total + shifts @ pull / 2, np.array([gradient[key] for key in keys]) + pull

    best = minimize(objective, np.zeros(len(keys)), jac=True, method="L-BFGS-B")
    return dict(zip(keys, map(float, best.x), strict=True))


def shifted_table(text: str, shifts: Mapping[Key, float]) -> str:
    """Comments and order stay."""
    lines, section = [], ""
    for line in text.splitlines(keepends=True):
        if heading := re.match(r"\[(\w+)\]", line):
            section = heading[1]
        elif (row := re.match(r"(\w+) = ([\d.e-]+)", line)) and (section, row[1]) in shifts:
            value = float(f"{float(row[2]) * math.exp(shifts[section, row[1]]):.3g}")
            line = f"{row[1]} = {value}{line[row.end() :]}"
        lines.append(line)
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--project", type=Path)
    parser.add_argument("--timeout", type=float, default=10.0)
    parser.add_argument("--model", help="as for `mathesis prove`")
    parser.add_argument("--write", action="store_true", help="save the fitted weights")
    arguments = parser.parse_args()
    with Prover(arguments.project, timeout=arguments.timeout, model=arguments.model) as prover:
        proofs = collect(prover, arguments.files)
    if len(proofs) < HELD_BACK:
        raise SystemExit(f"search found {len(proofs)} proofs, and a fit needs at least {HELD_BACK}")
    held = [d for proof in proofs[::HELD_BACK] for d in proof]
    shifts = fit([d for at, proof in enumerate(proofs) if at % HELD_BACK for d in proof])
    for (section, name), shift in sorted(shifts.items(), key=lambda row: -abs(row[1]))[:10]:
        old = WEIGHTS[section][name]
        print(f"{section}.{name}: {old} -> {old * math.exp(shift):.3g}")
    before, after = (loss(held, tried)[0] / len(held) for tried in ({}, shifts))
    print(f"mean loss on {len(held)} steps held back: {before:.2f} before, {after:.2f} after")
    if arguments.write:
        text = shifted_table(TABLE.read_text(encoding="utf-8"), shifts)
        TABLE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
