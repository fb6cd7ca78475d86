"""``collapse``: many samples have a near twin."""

from typing import NamedTuple

import numpy as np

from ..._core.checks import Array
from ..._pairs.nearest import nearest
from ..results import Chart, Finding
from .case import Case, K, Neighbors
from .evidence import LEVEL, ROUNDING, about, excess, fisher_p_value, histogram
from .remoteness import spacing, yardstick
from .repeats import Repeats, clumps, largest

TWIN = 0.5  # of the usual gap between real neighbours thereabouts
CROWDED = 0.6  # that gap shrinks with the samples' own spacing, but to no less than this part,
# so that a narrow cloud has no twins, and yet a tight clump has
OUTSIDE = 2  # yardsticks from the real set
LEAST_SHARE = 0.05  # of the samples
ODDS = 4  # times those of real data, where near twins are common in a few dimensions
ASKED = 1000  # the most points whose neighbours are sought anew


class Collapse(NamedTuple):
    """The masks keep one point of each clump in a set with too many twins, and otherwise all."""

    finding: Finding | None
    real_distinct: Array
    distinct: Array
    chart: Chart
    notes: list[str]


def collapse(case: Case, repeats: Repeats) -> Collapse:
    """Count near twins among the samples, beyond the ``repeats``, and among as many real points."""
    judged = ~(repeats.blank | repeats.again)
    x, y = case.real.features.values, case.generated.features.values
    size = min(len(x), len(y))  # gaps shrink as a set grows, so the counts must match
    real_rows, real = case.kept(
        f"neighbours among {size}", lambda: _among(x, case.real_neighbors, size, case)
    )
    rows, generated = _among(y, case.generated_neighbors, size, case)
    real_scale, scale = (
        np.nan_to_num(yardstick(case.real_neighbors, found), nan=1)
        for found in (case.real_neighbors, case.nearest_real)
    )
    # A sample far outside the real set is nearest to its sparse rim, which is no yardstick for it.
    outside = case.nearest_real.distance[:, 0] > OUTSIDE * scale
    scale = np.where(outside, np.minimum(scale, np.median(real_scale)), scale)
    real_gaps, gaps = real.distance[:, 0], generated.distance[:, 0]
    usual_gap, usual_spacing = (
        np.median(d / real_scale[real_rows]) for d in (real_gaps, spacing(real))
    )

    def reach(own: Neighbors, scale: Array) -> Array:
        crowding = np.clip(spacing(own) / scale / (usual_spacing or 1), CROWDED, 1)
        return scale * np.maximum(TWIN * usual_gap * crowding, ROUNDING)

    real_twins = real_gaps <= reach(real, real_scale[real_rows])
    twins = (gaps <= reach(generated, scale[rows]))[judged[rows]]
    title = "Repeats and low diversity move the generated bars to the left."
    chart = histogram(title, "distance to the nearest in the same set", real_gaps, gaps)
    everyone = np.ones(len(x), bool)
    if _more(real_twins, twins):
        note = (
            f"{about(real_twins.mean())} of the real images have a twin or near twin in their own "
            "set, which the samples lack. That can lower the scores, and is no fault of the model."
        )
        leaders = clumps(case.real_neighbors, reach(case.real_neighbors, real_scale))
        return Collapse(None, leaders == np.arange(len(x)), judged, chart, [note])
    if not _more(twins, real_twins):
        return Collapse(None, everyone, judged, chart, [])

    near, judged = reach(case.generated_neighbors, scale), ~repeats.blank
    leaders = _merged(y, clumps(case.generated_neighbors, near), near)
    sizes = np.bincount(leaders[judged], minlength=len(y))
    share = excess(np.sum(judged & (sizes[leaders] > 1)) / len(y), real_twins.mean())
    message = (
        f"The samples repeat themselves: {about(share).lower()} of them have a twin or near twin. "
        f"Counting each clump once leaves {np.count_nonzero(sizes):,} of {judged.sum():,}."
    )
    evidence = tuple(largest(case, leaders, sizes, "A clump of {:,}"))
    return Collapse(Finding("collapse", message, share, evidence), everyone, sizes > 0, chart, [])


def _among(values: Array, known: Neighbors, size: int, case: Case) -> tuple[Array, Neighbors]:
    """Some rows, and the distances to their neighbours in a random part of that ``size``."""
    if len(values) == size:
        return np.arange(size), known
    part = case.rng("twins").permutation(len(values))[:size]
    index, distance = nearest(values[part[:ASKED]], values[part], min(K + 1, size))
    return part[:ASKED], Neighbors(part[index[:, 1:]], distance[:, 1:])


def _more(hits: Array, others: Array) -> bool:
    if not (len(hits) and len(others)):
        return False
    rate, usual = hits.mean(), others.mean()
    large = rate - usual >= LEAST_SHARE and rate * (1 - usual) >= ODDS * usual * (1 - rate)
    pairs = np.array([hits.sum(), len(hits), others.sum(), len(others)]) / 2  # twins come in twos
    return bool(large and fisher_p_value(*pairs) < LEVEL)


def _merged(values: Array, leaders: Array, reach: Array) -> Array:
    """Join the clumps that are too large for K neighbours to reach from one to the next."""
    while len(large := np.flatnonzero(np.bincount(leaders) > K)[:ASKED]) > 1:
        successors = np.arange(len(values))
        found = Neighbors(*nearest(values[large], None, min(K, len(large) - 1)))
        successors[large] = large[clumps(found, reach[large])]
        if np.array_equal(successors[large], large):
            break
        leaders = successors[leaders]
    return leaders
