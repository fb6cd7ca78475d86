"""The options that ``evaluate``, ``compare`` and ``Reference`` share, described once."""

from collections.abc import Callable
from typing import Any

SHARED = """train
        The model's training set. With it, the report also looks for copies.
    scores
        The names of the scores to give. By default: the Fréchet and kernel distances, precision,
        recall, density, coverage, and whatever the logits, labels, prompts or ``train`` allow.
    preset
        "adm", "pytorch-fid", "torch-fidelity", "clean-fid" or "dgm-eval": that tool's embedder,
        resize, scores, k, ties and splits.
    embedder
        As for ``embed``. By default the one that made any features given, or else dinov2-small.
    weights, device, batch_size, value_range, layout, center_crop, clip, cache, progress
        As for ``embed``. The passes over pairs run on the embedder's device too, if that is CUDA.
    max_samples
        Score at most so many samples of the real set and of each generated one, drawn at random.
    k
        As for ``prdc``.
    uncertainty
        False gives the values alone, with no intervals, baselines or findings.
    rng
        A seed or a NumPy ``Generator``, for intervals, baselines and findings."""


def documented[T: Callable[..., Any]](function: T) -> T:
    """Put the shared options in place of ``{shared}`` in a docstring."""
    margin_free = SHARED.replace("\n    ", "\n")  # as the compiler leaves a docstring
    function.__doc__ = (function.__doc__ or "").replace("{shared}", margin_free)
    return function
