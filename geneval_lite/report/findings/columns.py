"""Tables whose columns differ so much in scale that distances do not see the small ones."""

import numpy as np

from ..._core.arrays import blocks
from ..._core.checks import Array
from ..results import Exhibit, Finding
from .appearance import apart
from .case import Case
from .evidence import LEVEL, SHOWN, excess
from .groups import Tally

UNHEARD = 0.01  # of the variance. Columns that hold less between them do not move a distance
MOST = 0.5  # of the columns. A few faint ones are usual in any features
# From a half. More than for pixels, since the groups know nothing of these columns, and less than
# the 0.25 of a fair coin that always falls one way.
APART = 0.22
MOST_ROWS = 1000
MOST_COLUMNS = 100  # that are tested, the smallest first


def small_columns(case: Case) -> Array:
    """The columns that do not count, if they are half or more of a table that no embedder made."""
    if case.real.features.origin is not None:
        return np.arange(0)
    variances = _variances(case)
    order = np.argsort(variances, kind="stable")[np.sum(variances == 0) :]
    small = order[np.cumsum(variances[order]) < UNHEARD * variances.sum()]
    return small if len(small) >= MOST * len(order) else small[:0]


def _variances(case: Case) -> Array:
    """Of each real column, with no float64 copy of the whole table."""
    x = case.real.features.values

    def measure() -> Array:
        mean = x.mean(axis=0, dtype=np.float64)
        centred = (x[part] - mean for part in blocks(len(x), 2**17 // x.shape[1] + 1))
        return np.sum([np.einsum("ij,ij->j", c, c) for c in centred], axis=0) / len(x)

    return case.kept("variances", measure)


def note(case: Case, small: Array) -> str:
    """What a user with such a table should know."""
    width = case.real.features.shape[1]
    return (
        f"{width - len(small)} of the {width} columns hold over {1 - UNHEARD:.0%} of the variance, "
        "so they decide every distance and score. Divide each column of both sets by its "
        "standard deviation in the real set, if that is not 0."
    )


def wrong_columns(case: Case, small: Array, tally: Tally, distinct: Array) -> Finding | None:
    """``low_fidelity``, where small or constant columns are off in their level or spread."""
    constant = np.flatnonzero(_variances(case) == 0)
    small, rng = np.r_[small[:MOST_COLUMNS], constant[:MOST_COLUMNS]], case.rng("columns")
    real_rows, rows = (
        rng.permutation(r)[:MOST_ROWS] for r in (len(tally.real), distinct.nonzero()[0])
    )
    x, y = case.real.features.values[real_rows], case.generated.features.values[rows]
    groups, wrong = (tally.real[real_rows], tally.generated[rows]), {}
    coarser = min(x.dtype, y.dtype)  # or a float32's 0.1 would exceed every float64's
    for column in np.sort(small):
        a, b = (z[:, column].astype(coarser) for z in (x, y))
        for pair in (a, b), (np.abs(a - np.median(a)), np.abs(b - np.median(a))):
            lead, p_value = apart(*pair, groups)
            if abs(lead) >= APART and p_value < LEVEL / (2 * len(small)):
                real, generated = (np.sign(lead) * (v - np.median(pair[0])) for v in pair)
                wrong[column] = excess(np.mean(generated > 0), np.mean(real > 0)), generated
    if not wrong:
        return None
    share, offset = max(wrong.values(), key=lambda each: each[0])
    listed = ", ".join(map(str, list(wrong)[:SHOWN])) + ", …" * (len(wrong) > SHOWN)
    message = (
        f"The samples are unlike real data in {len(wrong)} of the columns that are too small to "
        f"move the scores: {listed} (counted from 0)."
    )
    worst = case.generated.samples(rows[np.argsort(-offset, kind="stable")[:SHOWN]])
    return Finding("low_fidelity", message, share, (Exhibit("The farthest off", worst),))
