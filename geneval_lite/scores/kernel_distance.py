"""KID: the MMD under a cubic kernel."""

import numpy as np

from .._core.checks import Array
from ..metrics.kernel import cubic_kernel, kernel_distance
from ._kernels import MMD
from .score import Definition, Spread
from .sets import Sets

mmd = MMD("cubic", lambda real: cubic_kernel(real.x.shape[1]))


def subset_size(sets: Sets) -> int | None:
    """None if all pairs are used, as they also are by subsets that hold both sets whole."""
    size = min(sets.conventions.kid_subset_size, sets.n, sets.m)
    return size if sets.conventions.kid_subsets and size < max(sets.n, sets.m) else None


def on_subsets(sets: Sets) -> Array:
    """The distance in each of torch-fidelity's subsets, for which the generated rows go first."""
    size, draws = subset_size(sets), np.random.RandomState(sets.conventions.seed)

    def distance() -> float:
        y, x = (s.x[draws.choice(len(s.x), size, False)] for s in (sets.generated, sets.real))
        return kernel_distance(x, y)

    count = sets.conventions.kid_subsets or 0
    return sets.kept("KID subsets", lambda: np.array([distance() for _ in range(count)]))


def spread(sets: Sets) -> Spread:
    """That over all pairs, and the luck of any subsets besides."""
    whole = mmd.spread(sets)
    if not subset_size(sets):
        return whole
    values = on_subsets(sets)
    return whole._replace(own=np.append(whole.own, values.std(ddof=1) / np.sqrt(len(values))))


def settings(sets: Sets) -> dict[str, str]:
    size = subset_size(sets)
    return {"KID subsets": f"{sets.conventions.kid_subsets} of {size:,}"} if size else {}


SCORE = Definition(
    label="kernel distance",
    standard_label="KID",
    question="How far apart are the first three moments?",
    better="lower",
    floor=0,
    default=True,
    reads=lambda sets: (sets.uncertainty or not subset_size(sets)) and mmd.reads(sets),
    settings=settings,
    value=lambda sets: float(on_subsets(sets).mean()) if subset_size(sets) else mmd.value(sets),
    spread=spread,
    baseline=mmd.baseline,
)
