"""A recipe with its weights and its device."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.checks import Array
from . import weights as store
from .recipe import Recipe, Tensor

TEXT_BATCH = 64


class Embedder:
    """A network with its preprocessing. ``get_embedder`` makes one; it can serve many sets.

    Attributes
    ----------
    name : str
    space : str or None
        The name and a digest of the weights. Only features of one space are compared. An embedder
        of your own has None here, and the space is in its ``Features``.
    width : int or None
        The number of features, if that is known before the network has run.
    """

    def __init__(
        self, name: str, recipe: Recipe, device: Any, path: Path | None = None, sha: Any = None
    ) -> None:
        self.name, self.recipe, self._device = name, recipe, device
        self.weights, self.weights_sha256 = path, sha
        self.space: str | None = f"{name}@{sha[:16]}" if sha else name
        self.width = recipe.outputs.get("features")
        self.is_fid = recipe.weights is store.standard_fid and sha == store.FID_SHA256
        self.is_cached = not recipe.is_quick

    def afresh(self) -> Embedder:
        """The embedder for one more set. Only one of the caller's can have changed meanwhile."""
        return self

    @cached_property
    def device(self) -> Any:
        """Where the network runs."""
        if self.recipe.build is None:
            return "cpu"
        from .running import choose_device

        return choose_device(self._device)

    @cached_property
    def batch_size(self) -> int:
        """Few enough images for a CPU's caches, or enough to keep a GPU busy."""
        if self.recipe.is_quick:
            return 256
        from .running import threads

        return min(4 * threads(), 64) if self.device.type == "cpu" else 64

    @cached_property
    def network(self) -> Any:
        """The network, built on first use."""
        from .running import read_state

        assert self.recipe.build
        device = self.device
        try:
            state = read_state(self.weights, self.weights_sha256) if self.weights else {}
            return self.recipe.build(state, device)
        except Exception as error:  # a wrong file can fail in the unpickler or in any layer
            reason = " ".join(str(error).split())[:160].partition(". ")[0]
            raise ValueError(
                f"weights {self.weights} do not load into {self.name} ({reason}); "
                "pass a plain state dict of that network, as .pth or .safetensors"
            ) from error

    def __call__(self, batch: Array, outputs: Iterable[str]) -> Array:
        """Each resized image's named outputs side by side, for a batch in NHWC from 0 to 255."""
        if self.recipe.build is None:
            return batch.reshape(len(batch), -1) / np.float32(255)
        import torch

        from ..._core.precision import full_precision
        from . import running

        def row(x: Tensor, network: Any = self.network) -> Tensor:
            named = network(x)
            return torch.cat([named[name] for name in outputs], 1)

        with full_precision(self.device):
            return running.on_all_cores(row, running.as_input(batch, self.device)).cpu().numpy()

    def embed_text(self, texts: Iterable[str]) -> Array:
        """Unit vectors for texts, in the space of the images. Only CLIP has them (lesson 15).

        Parameters
        ----------
        texts : sequence of str
            Each is cut after 75 tokens.

        Returns
        -------
        array, (len(texts), width)
        """
        texts = check_texts(texts, "texts")
        if not self.recipe.reads_text:
            raise ValueError(f"{self.name} cannot read text; use a CLIP embedder, as clip-base")
        from ..._core.precision import full_precision

        distinct = sorted(dict.fromkeys(texts), key=len)  # a batch is as long as its longest text
        rows: dict[str, Array] = {}
        for start in range(0, len(distinct), TEXT_BATCH):
            batch = distinct[start : start + TEXT_BATCH]
            with full_precision(self.device):
                rows.update(zip(batch, self.network.text(batch).cpu().numpy(), strict=True))
        return np.stack([rows[text] for text in texts])


def check_texts(texts: Iterable[str], name: str) -> list[str]:
    """A list of at least one string."""
    if isinstance(texts, str | Mapping | set) or not isinstance(texts, Iterable):
        raise ValueError(f"{name} must be a list of strings, got a {type(texts).__name__}")
    listed = list(texts)
    if not listed:
        raise ValueError(f"{name} is empty; pass at least one string")
    for i, text in enumerate(listed):
        if not isinstance(text, str):
            raise ValueError(f"{name} must hold only strings, but item {i} is {text!r}")
    return listed
