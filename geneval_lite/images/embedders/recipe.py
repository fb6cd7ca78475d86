"""What an embedder's name stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .resizing import Resize

type Tensor = Any  # torch's, which a recipe imports only when it builds its network
type State = dict[str, Tensor]
type Network = Callable[[Tensor], dict[str, Tensor]]


@dataclass(frozen=True)
class Recipe:
    """A network, its preprocessing and its weights.

    Attributes
    ----------
    outputs : dict
        The width of each output: ``features``, a classifier's ``logits``, and sFID's ``spatial``.
    resize : Resize
        From an image of any size to the network's input.
    build : callable or None
        From the weights and a device to the network, which maps NCHW images in 0…1 to the named
        outputs. With None, the resized pixels are the features.
    weights : path, callable or None
        A shipped file, or a function that downloads one.
    is_quick : bool
        Whether computing features costs no more than looking them up in the cache.
    reads_text : bool
        Whether the network has a method ``text``, from strings to features of the same space.
    extra : tuple or None
        The extra of this package that it needs, and the module that this installs.
    """

    outputs: dict[str, int]
    resize: Resize
    build: Callable[[State, Any], Network] | None = None
    weights: Path | Callable[[], Path] | None = None
    is_quick: bool = False
    reads_text: bool = False
    extra: tuple[str, str] | None = None
