"""An embedder around a function or a module of the caller's."""

import hashlib
import itertools
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import nn

from ..._core.checks import Array, as_array
from ..._core.precision import undisturbed
from . import running
from .embedder import Embedder
from .holdings import fingerprint, holdings
from .recipe import Recipe
from .resizing import Resize

# It says that the hook in ``evaluating`` fires twice, which does no harm.
warnings.filterwarnings("ignore", r"Using `torch.compile\(module\)` when", module=__name__)


class Custom(Embedder):
    """Its space is known after its first batch, which shows the modules that it runs."""

    def __init__(self, function: Any, device: Any) -> None:
        name = f"custom {getattr(function, '__name__', type(function).__name__)}"
        recipe = Recipe({}, Resize("none", np.asarray), lambda *_: function)
        super().__init__(name, recipe, device)
        self.function, self.space, self.is_cached = function, None, False
        self._held = holdings(function)
        self._modules = _modules_among(self._held.values())
        tensors = (t for m in self._modules for t in (*m.parameters(), *m.buffers()))
        self._like = next((t for t in tensors if t.is_floating_point()), torch.zeros(0))

    def afresh(self) -> Custom:
        return Custom(self.function, self._device)

    @cached_property
    def device(self) -> Any:
        return self._like.device if self._device is None else running.choose_device(self._device)

    def __call__(self, batch: Array, outputs: Iterable[str] = ()) -> Array:
        x = running.as_input(batch, self.device).to(self._like.dtype).contiguous()
        with undisturbed(self.device), evaluating(self._modules) as ran:
            output = as_array(self.function(x), "the embedder's output")
        if output.shape[:1] != batch.shape[:1]:
            got = f"got shape {output.shape} for {len(batch)} images"
            raise ValueError(f"embedder must return one array with a row for each image, {got}")
        if self.space is None:
            held = holdings(self.function)
            if not self._modules and (loaded := _modules_among(held.values())):
                # It loads its network on first use. Later sets will meet it as it is now.
                self._held, self._modules = held, loaded
                return self(batch)
            self._identify(held, ran)
        return output.reshape(len(batch), -1).astype(np.result_type(output, np.float32))

    def _identify(self, held: dict[str, Any], ran: set[nn.Module]) -> None:
        """Hash the code, the settings and the weights. What a call changes is none of these."""
        kept = {path: value for path, value in held.items() if self._held.get(path) is value}
        facts = [(path, fact) for path, value in kept.items() if (fact := fingerprint(value))]
        # A module that is entered by a method of its own is not seen to run, but its layers are.
        entered = {m for m in self._modules if not ran or not ran.isdisjoint(m.modules())}
        used = {*_modules_among(ran), *entered}
        digest = hashlib.sha256(repr((facts, sorted(map(_layer, used)))).encode()).hexdigest()
        has_arrays = any(isinstance(value, np.ndarray | torch.Tensor) for value in kept.values())
        self.space = f"{self.name}@{digest[:16]}"
        self.weights_sha256 = digest if used or has_arrays else None


@contextmanager
def evaluating(known: Iterable[nn.Module]) -> Iterator[set[nn.Module]]:
    """Evaluation mode for these modules and all that this thread calls, of which it yields the set.

    Afterwards each has the mode that it had before.
    """
    thread, modes, ran = threading.get_ident(), dict[nn.Module, bool](), set[nn.Module]()

    def calm(module: nn.Module) -> None:
        for part in module.modules():
            modes.setdefault(part, part.training)
            part.training = False

    def before_forward(module: nn.Module, _: Any) -> None:
        if not torch.compiler.is_compiling() and threading.get_ident() == thread:
            ran.add(module)
            if module.training or module not in modes:
                calm(module)

    try:
        for module in known:
            if module not in modes:
                calm(module)
        with nn.modules.module.register_module_forward_pre_hook(before_forward):
            yield ran
    finally:
        for module, mode in reversed(modes.items()):  # a compiled module shares its original's mode
            module.training = mode


def _modules_among(values: Iterable[Any]) -> list[nn.Module]:
    """The modules, and those inside them, nearest first."""
    inner = (value.modules() for value in values if isinstance(value, nn.Module))
    return list(dict.fromkeys(itertools.chain.from_iterable(inner)))


def _layer(module: nn.Module) -> str:
    """A module's kind, its switches and its weights, apart from those of the modules inside it."""
    own = [*module.parameters(recurse=False), *module.buffers(recurse=False)]
    switches = [v for k, v in vars(module).items() if k[0] != "_" and isinstance(v, str)]
    return repr((type(module).__name__, module.extra_repr(), *map(fingerprint, switches + own)))
