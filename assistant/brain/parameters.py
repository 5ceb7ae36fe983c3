"""The network's parameters: their names and sizes, fresh values, and stored ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assistant.brain.grammar import SYMBOL_NAMES, Need
from assistant.brain.lemmas import TRAITS, with_every_trait
from assistant.brain.observation import ENERGY_INPUTS
from assistant.brain.view import POSITIONS
from assistant.brain.weights import Shape, Weights
from assistant.brain.words import WORDS
from assistant.tensor_files import Arrays
from lean_bridge.errors import MathesisError

BY_TRAIT = "traits.weight"
_BY_OPERATOR = ("operator_head.weight", "operator_head.bias", "operators.weight")


class _Spec(NamedTuple):
    size: tuple[int, ...]
    deviation: float  # of its first values
    mean: float = 0.0


def _specs(shape: Shape, operators: int, symbols: int) -> dict[str, _Spec]:
    """The order is fixed, since a checkpoint numbers the optimiser's state by it."""
    width, specs = shape.width, dict[str, _Spec]()

    def table(name: str, rows: int, deviation: float = 1.0) -> None:
        specs[f"{name}.weight"] = _Spec((rows, width), deviation)

    def linear(name: str, inputs: int = width, outputs: int = width, bias: bool = True) -> None:
        specs[f"{name}.weight"] = _Spec((outputs, inputs), (3 * inputs) ** -0.5)
        if bias:
            specs[f"{name}.bias"] = _Spec((outputs,), (3 * inputs) ** -0.5)

    def perceptron(name: str, inputs: int, hidden: int, outputs: int) -> None:
        linear(f"{name}.0", inputs, hidden)
        linear(f"{name}.2", hidden, outputs)

    def norm(name: str) -> None:
        specs[f"{name}.weight"], specs[f"{name}.bias"] = _Spec((width,), 0, 1), _Spec((width,), 0)

    table("words", WORDS, 0.02)
    norm("node_norm")
    norm("lemma_norm")
    specs["energies.weight"] = _Spec(
        (width, 2 * len(ENERGY_INPUTS)), 0
    )  # Exports have no energies.
    for layer in (f"layers.{index}" for index in range(shape.layers)):
        for phase in (f"{layer}.composition", f"{layer}.context"):
            linear(f"{phase}.query")
            linear(f"{phase}.key", bias=False)
            linear(f"{phase}.value", bias=False)
            table(f"{phase}.position", POSITIONS)
            linear(f"{phase}.output", bias=False)
            norm(f"{phase}.norm")
        perceptron(f"{layer}.feed_forward", width, 2 * width, width)
        norm(f"{layer}.norm")
    perceptron("summary.0", 3 * width, 3 * width, width)
    norm("summary.1")
    perceptron("value_head", width, width, 1)

    linear("traits", inputs=TRAITS)
    linear("lemma")
    linear("place", bias=False)
    linear("wanted", outputs=2 * width)
    linear("candidate")
    linear("premise_head", outputs=1)

    linear("operator_head", outputs=operators)
    table("operators", operators)
    table("symbols", symbols)
    table("needs", len(Need))
    linear("node_key")
    for kind, size in (("weight", (3 * width, width)), ("bias", (3 * width,))):
        for side in ("ih", "hh"):
            specs[f"decoder.{kind}_{side}_l0"] = _Spec(size, (3 * width) ** -0.5)
    linear("pointer", inputs=2 * width)
    return specs


def fresh_weights(shape: Shape, operators: tuple[str, ...], seed: int) -> Weights:
    rng, specs = np.random.default_rng(seed), _specs(shape, len(operators), len(SYMBOL_NAMES))
    arrays = {name: rng.normal(s.mean, s.deviation, s.size) for name, s in specs.items()}
    return Weights(shape, operators, SYMBOL_NAMES, arrays)


def parameters_from(weights: Weights, operators: Sequence[str]) -> Arrays:
    """Operators and symbols are matched by name. One that the weights lack gets a row of zeros."""
    tables = dict.fromkeys(_BY_OPERATOR, (operators, weights.operators))
    tables["symbols.weight"] = (SYMBOL_NAMES, weights.symbols)
    parameters = {}
    for name, spec in _specs(weights.shape, len(weights.operators), len(weights.symbols)).items():
        array = weights.arrays.get(name)
        if name == BY_TRAIT and array is not None and array.ndim == 2:
            array = with_every_trait(array)
        if array is None or array.shape != spec.size:
            raise MathesisError(f"the weights do not fit the Brain: {name} is missing or misshapen")
        if not np.isfinite(array).all():
            raise MathesisError(f"the weights are damaged: {name} is not finite")
        if name in tables:
            ours, theirs = tables[name]
            rows = dict(zip(theirs, array, strict=True))
            array = [rows.get(key, np.zeros(spec.size[1:])) for key in ours]
        parameters[name] = np.array(array, np.float32)
    parameters["words.weight"][0] = 0  # the padding
    return parameters
