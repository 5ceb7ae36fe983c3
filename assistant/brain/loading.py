"""Between a network and its weights, and the device that it runs on."""

import torch

from assistant.brain.grammar import OPERATOR_NAMES, SYMBOLS
from assistant.brain.network import Network
from assistant.brain.weights import Weights
from lean_bridge.errors import MathesisError

_SYMBOL_NAMES = tuple(symbol.name for symbol in SYMBOLS)
_BY_OPERATOR = ("operator_head.weight", "operator_head.bias", "operators.weight")


def weights_of(network: Network) -> Weights:
    arrays = {name: t.detach().cpu().half().numpy() for name, t in network.state_dict().items()}
    return Weights(network.shape, OPERATOR_NAMES, _SYMBOL_NAMES, arrays)


def network_from(weights: Weights) -> Network:
    """Operators and symbols are matched by name. Those that the weights lack start afresh."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = Network(weights.shape)
    tables = dict.fromkeys(_BY_OPERATOR, (OPERATOR_NAMES, weights.operators))
    tables["symbols.weight"] = (_SYMBOL_NAMES, weights.symbols)
    for name, tensor in network.state_dict().items():
        ours, theirs = tables.get(name, ((), ()))
        wanted = (len(theirs) if ours else len(tensor), *tensor.shape[1:])
        if name not in weights.arrays or weights.arrays[name].shape != wanted:
            raise MathesisError(f"the weights do not fit the Brain: {name} is missing or misshapen")
        stored = torch.from_numpy(weights.arrays[name]).float()
        if not stored.isfinite().all():
            raise MathesisError(f"the weights are damaged: {name} is not finite")
        if not ours:
            tensor.copy_(stored)
        for row, key in enumerate(theirs):
            if key in ours:
                tensor[ours.index(key)] = stored[row]
    return network


def find_device(name: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        return next((kind for kind, is_present in present.items() if is_present), "cpu")
    if not present.get(name, name == "cpu"):
        raise MathesisError(f"torch finds no {name} device here; give --device auto or cpu")
    return str(name)
