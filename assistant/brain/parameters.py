"""The network's parameters by name, and how stored weights are put in them."""

import numpy as np

from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS, Need
from assistant.brain.lemmas import TRAITS
from assistant.brain.observation import ENGINES
from assistant.brain.view import POSITIONS
from assistant.brain.weights import Arrays, Shape, Weights
from assistant.brain.words import WORDS
from lean_bridge.errors import MathesisError

HEADS = 4
LARGEST_SCORE = 15.0  # Bounded scores need no maximum taken from them before `exp`.
MASKED = -1e9  # A softmax gives it exactly nothing, and a row of it is no NaN.
SYMBOL_NAMES = tuple(symbol.name for symbol in SYMBOLS)
_BY_OPERATOR = ("operator_head.weight", "operator_head.bias", "operators.weight")


def blank_parameters(shape: Shape) -> Arrays:
    """Zeros, named and shaped as in `Network.state_dict`."""
    width, operators = shape.width, len(OPERATOR_NAMES)
    square, norm = (width, width), (width,)
    biased: dict[str, tuple[int, ...]] = {
        **dict.fromkeys(("node_norm", "lemma_norm", "summary.1"), norm),
        **dict.fromkeys(("value_head.0", "lemma", "candidate", "node_key"), square),
        **dict.fromkeys(("value_head.2", "premise_head"), (1, width)),
        "summary.0.0": (3 * width, 3 * width),
        "summary.0.2": (width, 3 * width),
        "traits": (width, TRAITS),
        "wanted": (2 * width, width),
        "operator_head": (operators, width),
        "pointer": (width, 2 * width),
    }
    unbiased = {
        "words": (WORDS, width),
        "energies": (width, 2 * len(ENGINES)),
        "place": square,
        "operators": (operators, width),
        "symbols": (len(SYMBOLS), width),
        "needs": (len(Need), width),
    }
    for layer in (f"layers.{index}" for index in range(shape.layers)):
        biased[f"{layer}.norm"] = norm
        biased[f"{layer}.feed_forward.0"] = (2 * width, width)
        biased[f"{layer}.feed_forward.2"] = (width, 2 * width)
        for phase in (f"{layer}.composition", f"{layer}.context"):
            biased |= {f"{phase}.query": square, f"{phase}.norm": norm}
            unbiased |= {f"{phase}.{name}": square for name in ("key", "value", "output")}
            unbiased[f"{phase}.position"] = (POSITIONS, width)
    sizes = {f"{name}.weight": size for name, size in (*biased.items(), *unbiased.items())}
    sizes |= {f"{name}.bias": size[:1] for name, size in biased.items()}
    for gate in ("ih", "hh"):
        sizes[f"decoder.weight_{gate}_l0"] = (3 * width, width)
        sizes[f"decoder.bias_{gate}_l0"] = (3 * width,)
    return {name: np.zeros(size, np.float32) for name, size in sizes.items()}


def fill(parameters: Arrays, weights: Weights) -> None:
    """Operators and symbols are matched by name. Those that the weights lack keep their rows."""
    tables = dict.fromkeys(_BY_OPERATOR, (OPERATOR_NAMES, weights.operators))
    tables["symbols.weight"] = (SYMBOL_NAMES, weights.symbols)
    for name, array in parameters.items():
        ours, theirs = tables.get(name, ((), ()))
        stored = weights.arrays.get(name)
        wanted = (len(theirs) if ours else len(array), *array.shape[1:])
        if stored is None or stored.shape != wanted:
            raise MathesisError(f"the weights do not fit the Brain: {name} is missing or misshapen")
        if not np.isfinite(stored).all():
            raise MathesisError(f"the weights are damaged: {name} is not finite")
        if not ours:
            array[...] = stored
        for row, key in enumerate(theirs):
            if key in ours:
                array[ours.index(key)] = stored[row]
