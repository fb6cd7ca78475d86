"""What the scores that are an MMD share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._core.checks import Array
from .._pairs.kernels import KernelMeans, squared_lengths
from .._pairs.tiles import Kernel
from ..metrics.kernel import squared_mmd
from ._baselines import has_twins_too, real_clumps
from .intervals import jackknife
from .score import Baseline, Spread
from .sets import Sets, Side

SAMPLE = 300  # rows of each set, twice, on which the variance due to pairs is measured
ROUNDING = 1e-15  # of a mean of kernel values


@dataclass(frozen=True)
class MMD:
    """The unbiased squared MMD under the kernel that ``kernel(real side)`` gives."""

    name: str
    kernel: Callable[[Side], Kernel]

    def _kernel(self, sets: Sets) -> Kernel:
        return sets.real.kept(("kernel", self.name), lambda: self.kernel(sets.real))

    def reads(self, sets: Sets) -> list[Callable[[], KernelMeans]]:
        kernel, passes = self._kernel(sets), (sets.real.within, sets.generated.within, sets.across)
        if sets.uncertainty:
            real_clumps(sets)
        return [each.ask(self.name, lambda pairs: KernelMeans(pairs, kernel)) for each in passes]

    def value(self, sets: Sets) -> float:
        return squared_mmd(*(later() for later in self.reads(sets)))

    def spread(self, sets: Sets) -> Spread:
        """A sample counts by how much more it resembles its own set than the other."""
        (xx, yy, xy), n, m = (later() for later in self.reads(sets)), sets.n, sets.m
        on_real = 2 * _centred(xy.of_a) / (n - 1) - 2 * _centred(xx.of_a) / (n - 2)
        on_generated = 2 * _centred(xy.of_b) / (m - 1) - 2 * _centred(yy.of_a) / (m - 2)
        (x1, x2), (y1, y2) = map(_two_samples, (sets.real, sets.generated))
        terms = (x1, x2, 2 / n / (n - 1)), (y1, y2, 2 / m / (m - 1)), (x1, y2, 4 / n / m)
        pairs = sum(weight * _interaction(self._table(sets, a, b)) for a, b, weight in terms)
        found = jackknife(on_real, on_generated, second_order=pairs)
        # Far from the origin, the cubic kernel's means cancel to their last digits.
        return found._replace(own=np.append(found.own, ROUNDING * np.abs(xy.of_a).mean()))

    def baseline(self, sets: Sets) -> Baseline:
        """0, but for twins within a set, which are more alike than two samples should be."""
        if (clump := real_clumps(sets)()) is None:
            return Baseline(0.0)
        n, x, others = sets.n, sets.real.x, np.bincount(clump)[clump] - 1
        rows = sets.real.rng("twins").choice(n, SAMPLE, p=others / others.sum())
        a, b = x[rows], x[sets.real.neighbors(1)()[0][rows, 0]]
        table = self._table(sets, a, b)
        excess = (table.diagonal().mean() - table.mean()) * others.mean()
        return Baseline(float(excess * (1 / n + has_twins_too(sets) / sets.m)))

    def _table(self, sets: Sets, a: Array, b: Array) -> Array:
        aa, bb = squared_lengths(a)[:, None], squared_lengths(b)
        a, b = (np.subtract(z, a[0], dtype=np.float64) for z in (a, b))
        squared = squared_lengths(a)[:, None] + squared_lengths(b) - 2 * a @ b.T
        return self._kernel(sets)(squared, aa, bb, np)


def _centred(values: Array) -> Array:
    return values - values.mean()


def _two_samples(side: Side) -> tuple[Array, Array]:
    rows = side.x[side.rng("pairs").permutation(len(side.x))[: 2 * SAMPLE]]
    return rows[::2], rows[1::2]


def _interaction(table: Array) -> float:
    """The variance of a table that its row and column means do not explain."""
    table = table - table.mean(axis=0)
    table -= table.mean(axis=1, keepdims=True)
    return float(np.sum(table**2) / ((table.shape[0] - 1) * (table.shape[1] - 1)))
