"""What a row of a report is, and what it takes to define one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from .._core.checks import Array

if TYPE_CHECKING:
    from .sets import Sets


@dataclass(frozen=True)
class Score:
    """One row of a report. With ``uncertainty=False`` it has only a value.

    Attributes
    ----------
    value
        The score of these two sets.
    interval
        A 95% interval for its mean over fresh sets of the same sizes.
    baseline
        What a second real set, as large as the generated one, would score.
    standard_error
        The standard deviation of the value over fresh sets.
    """

    value: float
    interval: tuple[float, float] | None = None
    baseline: float | None = None
    standard_error: float | None = None


class Spread(NamedTuple):
    """Deviations whose squares add up to a score's variance.

    Those in ``shared`` line up between models that face one real set, so that its luck cancels in
    their difference. A share gives the number of independent ``trials`` that it is worth. Under
    heavy tails, the mean may lie ``unseen`` standard errors above a typical value.
    """

    shared: Array
    own: Array
    trials: float | None = None
    unseen: float = 0.0


class Baseline(NamedTuple):
    """Real data's score, and the standard error of that figure itself."""

    value: float
    error: float = 0.0


class Estimate(NamedTuple):
    """All that is measured of one score. A part that the inputs cannot give is None."""

    value: float
    spread: Spread | None = None
    baseline: Baseline | None = None


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A score, as the table, the views and the command line know it."""

    label: str
    question: str
    better: Literal["lower", "higher", "baseline"]
    value: Callable[[Sets], float]
    spread: Callable[[Sets], Spread | None]
    baseline: Callable[[Sets], Baseline | None]
    reads: Callable[[Sets], object] = lambda sets: None  # what to ask of the shared pass
    needs: tuple[str, ...] = ("features",)  # among the keys of table.NEEDS
    bounds: tuple[float, float] = (-math.inf, math.inf)
    floor: float = -math.inf  # of its true value, where only noise can take the estimate below
    settings: Callable[[Sets], dict[str, str]] = lambda sets: {}  # for the protocol
    default: bool = False  # given unasked, where its needs are met
    standard_label: str | None = None  # its name under the standard Inception weights
    baseline_of: str = "real data"  # only a departure from real data is marked

    def estimate(self, sets: Sets) -> Estimate:
        """The value, and its spread and baseline if ``sets`` asks for uncertainty."""
        if not sets.uncertainty:
            return Estimate(self.value(sets))
        return Estimate(self.value(sets), self.spread(sets), self.baseline(sets))
