"""Groups of similar real points, and how the samples are shared out among them."""

from typing import NamedTuple

import numpy as np
from scipy import special, stats

from ..._core.arrays import blocks
from ..._core.checks import Array
from ..._core.kmeans import kmeans_cells
from ..results import Chart
from .case import Case, K
from .evidence import LEVEL

MOST_GROUPS = 40  # a few for each class of a usual data set
GROUP_SIZE = 15  # points. An empty group with less due to it could be chance
EVEN = 1.5  # neighbours must confirm a gap by this factor, for it to be no artefact of the cells
SKETCH = 256  # wider features are projected at random, which keeps distances to a few percent


class Groups:
    """k-means cells of the real set. ``real`` holds the group of each real point, and ``squared``
    its squared distance to each centre.
    """

    def __init__(self, values: Array, count: int, rng: np.random.Generator) -> None:
        width = values.shape[1]
        self.origin, self.directions = values.mean(axis=0, dtype=np.float64), None
        if width > 2 * SKETCH:
            self.directions = rng.normal(0, SKETCH**-0.5, (width, SKETCH)).astype(values.dtype)
        x = self.sketch(values)
        self.spread = _spread(x)
        cells = _squared(x, kmeans_cells(x, count, rng)).argmin(axis=1)
        _, cells, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        self.centres = np.stack([x[cells == c].mean(axis=0) for c in range(len(sizes))])

        # A real point draws its centre towards itself, as no sample can. Undo that.
        squared, size = _squared(x, self.centres), sizes[cells]
        own = np.arange(len(x)), cells
        squared[own] = np.where(size > 1, squared[own] * (size / (size - 1).clip(1)) ** 2, np.inf)
        self.real, self.squared = squared.argmin(axis=1), squared

    def sketch(self, values: Array) -> Array:
        """The points in the space of the centres, where the real mean is 0."""
        if self.directions is None:
            return values - self.origin
        origin, parts = self.origin.astype(values.dtype), blocks(len(values), 4096)
        return np.vstack([(values[part] - origin) @ self.directions for part in parts], dtype=float)


def _squared(points: Array, centres: Array) -> Array:
    return np.vecdot(points, points)[:, None] - 2 * points @ centres.T + np.vecdot(centres, centres)


def _spread(points: Array) -> float:
    return float(np.linalg.norm(points - points.mean(axis=0), axis=1).mean())


class Tally(NamedTuple):
    """The group of each real point and of each sample, and the counts of both in each group.

    ``served`` is each group's share of the samples, over its share of the real points.
    ``squared`` holds the squared distances to the centres, of the points that are counted.
    """

    real: Array
    generated: Array
    due: Array
    got: Array
    served: Array
    squared: tuple[Array, Array]

    def shares(self, groups: Array) -> tuple[float, float]:
        """The part of the real set, and of the samples, that those groups hold."""
        return self.due[groups].sum() / self.due.sum(), self.got[groups].sum() / self.got.sum()

    def inner(self, groups: Array) -> Tally:
        """The tally without the outer half of those groups, where strays from the others land."""
        depths = [d[:, ~groups].min(axis=1) - d[:, groups].min(axis=1) for d in self.squared]
        rim = np.median(depths[0][depths[0] >= 0])
        due, got = (
            np.bincount(d.argmin(axis=1)[(depth < 0) | (depth >= rim)], minlength=len(groups))
            for d, depth in zip(self.squared, depths, strict=True)
        )
        return self._replace(due=due, got=got)

    def caption(self, group: int) -> str:
        """The same for one group, in words."""
        due, got = self.shares(np.array([group]))
        return f"{due:.1%} of the real data, {got:.1%} of the samples"

    def surely(self, groups: Array, bound: float) -> bool:
        """Whether some of those groups, which all lie on one side of ``bound``, do so beyond doubt.

        Groups too small to tell alone are pooled. They were picked for looking bad, so the p-value
        of k of them is multiplied by the number of ways to pick k.
        """
        odds = bound * self.got.sum() / self.due.sum()

        def p_values(got: Array, due: Array) -> Array:
            count = stats.binom(got + due, odds / (1 + odds))
            return np.minimum(count.cdf(got), count.sf(got - 1))

        got, due = self.got[groups], self.due[groups]
        order, k = np.argsort(p_values(got, due), kind="stable"), np.arange(1, len(got) + 1)
        pooled = p_values(got[order].cumsum(), due[order].cumsum())
        return bool(np.any(pooled * special.comb(len(self.due), k) < LEVEL / (k * (k + 1))))

    def chart(self) -> Chart:
        """The groups, from the least served to the most."""
        order = np.argsort(self.served, kind="stable")
        return Chart(
            "A missing mode is a real bar with no generated bar beside it.",
            "groups of similar real images",
            ["least served", "most served"],
            (self.due[order] / self.due.sum()).tolist(),
            (self.got[order] / self.got.sum()).tolist(),
        )


def group_count(size: int) -> int:
    """How many groups a set of that size can fill."""
    return int(np.clip(size // GROUP_SIZE, 2, MOST_GROUPS))


def share_out(
    case: Case, real_distinct: Array, distinct: Array, count: int
) -> tuple[Tally, Tally, float]:
    """Two tallies of the distinct samples, and their spread over that of the real set.

    For the second, the samples are first given the real set's mean and spread. That undoes much
    of what a blur or a narrowing does to the groups, but brings no lost mode back.
    """
    x, y = case.real.features.values, case.generated.features.values
    groups: Groups = case.kept(f"{count} groups", lambda: Groups(x, count, case.rng("groups")))
    y, count = groups.sketch(y), len(groups.centres)
    spread = _spread(y[distinct]) / groups.spread if groups.spread else 1.0

    def counts(*cells: Array) -> tuple[Array, Array, Array]:
        due, got = (np.bincount(c.ravel(), minlength=count) for c in cells)
        return due, got, (got / got.sum()) / (due.clip(0.5) / due.sum())

    def tally(points: Array) -> Tally:
        squared = _squared(points, groups.centres)
        cells = squared.argmin(axis=1)
        due, got, served = counts(groups.real[real_distinct], cells[distinct])
        counted = groups.squared[real_distinct], squared[distinct]
        return Tally(groups.real, cells, due, got, served, counted)

    # In many dimensions k-means cuts one mode into cells that only its own points can tell apart.
    near = case.real_neighbors.index[real_distinct, :K], case.nearest_real.index[distinct, :K]
    voted, plain = counts(*(groups.real[rows] for rows in near))[2], tally(y)
    served = np.where((voted > 1 / EVEN) & (voted < EVEN), voted, plain.served)
    matched = tally((y - y[distinct].mean(axis=0)) / (spread or 1))
    return plain._replace(served=served), matched, spread
