"""``repeats``: blank frames, and a few images that come back exactly. Both smell of a bug."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._core.checks import Array
from ..results import Exhibit, Finding
from .case import Case, Neighbors
from .evidence import EXHIBITS, LEVEL, ROUNDING, SHOWN, fisher_p_value
from .pixels import Looks
from .remoteness import typical_spacing

LEAST_SHARE = 0.01  # of the samples
TIMES = 4  # as common as in real data, which has its own duplicates and empty skies
MOST_SHARE = 0.2  # of surplus copies. More is no accident, and is called collapse


class Repeats(NamedTuple):
    """For each sample: the first one equal to it, whether it is blank, and whether it is a repeat.

    The last two are all false unless they are too common for real data.
    """

    leaders: Array
    blank: Array
    again: Array


def clumps(neighbors: Neighbors, reach: float | Array) -> Array:
    """For each point, the first row of its clump. Neighbours within ``reach`` are joined."""
    rows, columns = np.nonzero(neighbors.distance <= np.reshape(reach, (-1, 1)))
    shape = (len(neighbors.index),) * 2
    links = sparse.coo_array((rows + 1, (rows, neighbors.index[rows, columns])), shape)
    labels = sparse.csgraph.connected_components(links)[1]
    return np.unique(labels, return_index=True)[1][labels]


def largest(case: Case, leaders: Array, sizes: Array, caption: str) -> list[Exhibit]:
    """The largest clumps, each under ``caption`` with its size filled in."""
    return [
        Exhibit(
            caption.format(sizes[i]),
            case.generated.samples(np.flatnonzero(leaders == i)[: SHOWN // 2]),
        )
        for i in np.argsort(-sizes, kind="stable")[:EXHIBITS]
        if sizes[i] > 1
    ]


def count_repeats(case: Case, looks: tuple[Looks, Looks] | None) -> Repeats:
    """Count blank frames and exact copies, against as many real images."""
    reach = ROUNDING * np.nan_to_num(typical_spacing(case.real_neighbors))
    real, leaders = (
        clumps(each, reach) for each in (case.real_neighbors, case.generated_neighbors)
    )
    blank = again = np.zeros(len(leaders), bool)
    if looks and _too_common(looks[1].blank, looks[0].blank):
        blank = np.isin(leaders, leaders[looks[1].rows[looks[1].blank]])

    # The more there are, the more repeat, so both sets are cut to one size.
    rest, rng = leaders[~blank], case.rng("repeats")
    ours, theirs = (_again(rng.permutation(x)[: min(len(real), len(rest))]) for x in (rest, real))
    if len(rest) and _again(rest).mean() < MOST_SHARE and _too_common(ours, theirs):
        again = _again(leaders) & ~blank
    return Repeats(leaders, blank, again)


def repeats(case: Case, leaders: Array, blank: Array, again: Array) -> Finding | None:
    """The finding."""
    m, sentences, evidence = len(leaders), [], []
    if blank.any():
        sentences.append(f"{blank.sum():,} of the {m:,} samples are blank frames.")
        evidence.append(Exhibit("Blank", case.generated.samples(np.flatnonzero(blank)[:SHOWN])))
    if again.any():
        sizes = np.bincount(leaders[~blank], minlength=m)
        sentences.append(
            f"{again.sum():,} of the {m:,} samples are exact repeats of another, and the commonest "
            f"appears {sizes.max():,} times."
        )
        evidence += largest(case, leaders, sizes, "The same image, {:,} times")
    if not sentences:
        return None
    message = " ".join([*sentences, "Check the code that draws and saves them."])
    return Finding("repeats", message, float(np.mean(blank | again)), tuple(evidence[:EXHIBITS]))


def _again(labels: Array) -> Array:
    """Which labels have come before."""
    again = np.ones(len(labels), bool)
    again[np.unique(labels, return_index=True)[1]] = False
    return again


def _too_common(hits: Array, real_hits: Array) -> bool:
    large = bool(hits.mean() >= max(LEAST_SHARE, TIMES * real_hits.mean()))
    return large and fisher_p_value(hits.sum(), len(hits), real_hits.sum(), len(real_hits)) < LEVEL
