"""Between a network that can be trained and its weights."""

import torch

from assistant.brain.grammar import OPERATOR_NAMES
from assistant.brain.network import Network
from assistant.brain.parameters import SYMBOL_NAMES, fill
from assistant.brain.weights import Weights


def weights_of(network: Network) -> Weights:
    arrays = {name: t.detach().cpu().half().numpy() for name, t in network.state_dict().items()}
    return Weights(network.shape, OPERATOR_NAMES, SYMBOL_NAMES, arrays)


def network_from(weights: Weights) -> Network:
    """Operators and symbols that the weights lack start afresh."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = Network(weights.shape)
    fill({name: tensor.numpy() for name, tensor in network.state_dict().items()}, weights)
    return network
