"""Put a network on a device, and run it there."""

import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor

from ..._core.checks import Array
from ..._core.precision import TURN
from ..arrays import load_torch
from .weights import sha256


def as_input(batch: Array, device: torch.device) -> Tensor:
    """NHWC from 0 to 255 as NCHW from 0 to 1."""
    return torch.from_numpy(batch).to(device).permute(0, 3, 1, 2).float() / 255


def standardized(x: Tensor) -> Tensor:
    """Each colour less its mean over ImageNet, and divided by its spread."""
    mean, std = x.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return (x - mean) / std


def placed(net: Any, device: torch.device) -> Any:
    """A module made ready to run on ``device``."""
    return net.to(device, memory_format=torch.channels_last).eval().requires_grad_(False)


def affine(weight: Tensor, bias: Tensor, device: torch.device) -> Callable[..., Tensor]:
    """The function from ``x`` to ``x Wᵀ + b``, plus ``residual`` if that is given."""
    weight, bias = weight.to(device), bias.to(device)
    is_x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
    if is_x86 and torch.backends.mkldnn.is_available():
        # oneDNN's product, as torch.compile calls it: the weights are laid out once, not each time.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, 1024)
        product = torch.ops.mkldnn._linear_pointwise
        return lambda x, residual=None: (
            product(x, packed, bias, "none", [], "")
            if residual is None
            else product.binary(x, residual, packed, bias, "add")
        )
    plain = partial(torch.nn.functional.linear, weight=weight, bias=bias)
    return lambda x, residual=None: plain(x) if residual is None else plain(x).add_(residual)


def read_state(path: Path, expected_sha256: str | None) -> dict[str, Tensor]:
    """The tensors of a weights file. Nothing in the file is executed."""
    state = load_file(path) if path.suffix == ".safetensors" else load_torch(path)
    state = {k: v.to(torch.float32, copy=True) if v.ndim else v.clone() for k, v in state.items()}
    if sha256(path) != expected_sha256:  # or its features would be cached under the old hash
        raise ValueError("it changed while it was in use")
    return state


def choose_device(device: Any) -> torch.device:
    """The device asked for, if it works; by default CUDA, then MPS, then the CPU."""
    listed = "cuda" if torch.cuda.is_available() else "cpu"
    listed = "mps" if torch.backends.mps.is_available() else listed
    try:
        probe = torch.ones(1, device=listed if device is None else device).add_(1)
        probe.cpu()
    except Exception as error:  # each back end has its own way to say that it is missing
        if device is not None:
            advice = "leave it out, or pass cpu, cuda or mps"
            raise ValueError(f"device {str(device)!r} is not available; {advice}") from error
        reason = str(error).partition("\n")[0]
        warnings.warn(f"torch cannot use {listed} ({reason}); running on the CPU", stacklevel=2)
        return torch.device("cpu")
    return probe.device


def threads() -> int:
    """The number of threads that torch may use, whatever another thread's network is doing."""
    with TURN:
        return torch.get_num_threads()


def on_all_cores(network: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Give each thread images of its own. Sharing out each layer instead makes the threads wait
    for one another at every layer, which is several times slower when anything else is running.
    """
    count = threads()
    if count == 1 or x.device.type != "cpu":
        return network(x)
    with TURN:
        try:
            with ThreadPoolExecutor(count, "", torch.set_num_threads, (1,)) as pool:
                return torch.cat(list(pool.map(network, x.chunk(count))))
        finally:
            torch.set_num_threads(count)  # which is also what new threads begin with
