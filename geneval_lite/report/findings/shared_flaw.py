"""A flaw that samples share, though it leaves them no farther from real data than usual.

Melted shapes land beside the real images that an embedder can least make out, so they are not
remote. But they lie to one side of the real data, along a direction that a linear probe can find.
"""

from collections.abc import Callable

import numpy as np

from ..._core.checks import Array
from .case import Case, K
from .evidence import LEVEL, excess, fisher_p_value

ALIGNED = 0.3  # the length of the mean of unit departures, which narrowing does not reach
BEYOND = 0.9  # the quantile of real points along the probe, from which their share is then read
LEAST_SHARE = 0.1  # of the samples
ASKED = 1000  # the most points of each set that are looked at


def aligned(case: Case, distinct: Array) -> bool:
    """Whether the samples all depart from their real neighbours in one direction."""
    x, y = case.real.features.values, case.generated.features.values
    rows = _asked(case, distinct)[: ASKED // 2]
    near = case.nearest_real.index[rows, :K]
    real, counts = np.unique(near, return_counts=True)
    own = _departures(x[real], x, case.real_neighbors.index[real, :K])
    # The real points thereabouts may lean one way too, as in a class that is made too often.
    flaw = _departures(y[rows], x, near).mean(axis=0) - np.average(own, axis=0, weights=counts)
    return bool(flaw @ flaw >= ALIGNED**2)


def set_apart(case: Case, distinct: Array, quantile: float) -> tuple[float, Array]:
    """The share of samples that a probe puts beyond a ``quantile`` of the real points, or 0.

    With it come those rows, the farthest first. The probe is Fisher's discriminant. It is fitted
    to one half of each set and judges the other, and then the halves change places.
    """
    x, y = case.real.features.values, case.generated.features.values
    real, rows = _asked(case, np.ones(len(x), bool)), _asked(case, distinct)
    if len(rows) < 2:
        return 0.0, rows[:0]
    lead, usual = np.empty(len(rows)), 0
    for half in range(2):
        taught, judged = slice(half, None, 2), slice(1 - half, None, 2)
        probe = case.kept(f"probe {half}", lambda: _probe(x[real[taught]]))  # noqa: B023
        direction = probe(y[rows[taught]])
        own = x[real[judged]] @ direction
        mark = np.quantile(own, quantile)
        lead[judged] = (y[rows[judged]] @ direction - mark) / (own.std() or 1)
        usual += np.sum(own >= mark)
    beyond = np.sum(lead > 0)
    share = excess(beyond / len(rows), usual / len(real))
    counts = np.array([beyond, len(rows), usual, len(real)]) / 2  # each half has seen the other
    if share < LEAST_SHARE or fisher_p_value(*counts) >= LEVEL:
        return 0.0, rows[:0]
    return float(share * distinct.mean()), rows[np.argsort(-lead, kind="stable")[:beyond]]


def _asked(case: Case, among: Array) -> Array:
    return case.rng("shared flaw").permutation(np.flatnonzero(among))[:ASKED]


def _probe(real: Array) -> Callable[[Array], Array]:
    """From samples to (Σ + λ)⁻¹ times their mean's offset, where λ is the mean real variance."""
    mean = real.mean(axis=0, dtype=np.float64)
    centred = real - mean
    products = centred @ centred.T  # Woodbury's identity, since features may be wide
    ridge = np.trace(products) / real.shape[1] or 1.0
    inverse = np.linalg.inv(products + ridge * np.eye(len(real)))

    def direction(samples: Array) -> Array:
        offset = samples.mean(axis=0, dtype=np.float64) - mean
        return offset - centred.T @ (inverse @ (centred @ offset))

    return direction


def _departures(points: Array, x: Array, neighbors: Array) -> Array:
    """Unit vectors to the points from the mean of their neighbours in ``x``."""
    gaps = sum((points - x[column] for column in neighbors.T), np.zeros(points.shape))
    lengths = np.linalg.norm(gaps, axis=1, keepdims=True)
    return np.divide(gaps, lengths, out=gaps, where=lengths > 0)
