"""The decoder's layers below the first adapted one. What they give never changes, so it is kept."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from assistant.compose.cache import Cache


class _ReachedError(Exception):
    """Ends a forward pass at the first adapted layer, and carries that layer's input."""


class FrozenLayers:
    def __init__(self, model: Any, layers: Sequence[Any], count: int, fingerprint: str) -> None:
        self._model, self._frozen, self._next = model, layers[:count], layers[count]
        self._cache = Cache(f"states-{fingerprint}-{count}-{model.dtype}")

    def padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """On the right, where a causal model needs no mask."""
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True).to(self._model.device)

    @contextlib.contextmanager
    def skipped(self, rows: Sequence[Sequence[int]]) -> Iterator[None]:
        """For a forward pass on `padded(rows)`."""
        with contextlib.ExitStack() as undo:
            if self._frozen:
                states = self._states(rows)
                for layer in self._frozen:
                    layer.forward = lambda *_, **__: states
                    undo.callback(delattr, layer, "forward")
                hook = self._next.register_forward_pre_hook(lambda _, rest: (states, *rest[1:]))
                undo.callback(hook.remove)
            yield

    def _states(self, rows: Sequence[Sequence[int]]) -> Tensor:
        found = self._cache.find([str(row) for row in rows])
        if missing := [row for row in rows if str(row) not in found]:
            computed = zip(missing, self._computed(missing).float().cpu().numpy(), strict=True)
            self._cache.keep(new := {str(row): states[: len(row)] for row, states in computed})
            found |= new
        tensors = [torch.from_numpy(found[str(row)]).view(len(row), -1) for row in rows]
        return pad_sequence(tensors, batch_first=True).to(self._model.device, self._model.dtype)

    def _computed(self, rows: Sequence[Sequence[int]]) -> Tensor:
        def stop(_layer: Any, inputs: Any) -> None:
            raise _ReachedError(inputs[0])

        try:
            with torch.no_grad(), self._next.register_forward_pre_hook(stop):
                self._model(self.padded(rows), use_cache=False)
        except _ReachedError as reached:
            return reached.args[0]
        raise AssertionError("the model did not call its own layer")
