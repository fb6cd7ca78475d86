"""Which of several generated sets is best by a score, and which cannot be told from it."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

from ..scores.score import Score
from ..scores.table import SCORES

if TYPE_CHECKING:
    from .results import Report

WILDER = 10  # times the best set's noise. A set with more does not tie by having more


class Standing(NamedTuple):
    """The best set's name, and those of the others that the noise may have put behind it."""

    best: str
    tied: tuple[str, ...]


def compared(report: Report) -> dict[str, Score]:
    """The scores by which a set is held against the others: at a common size, if it was cut."""
    return report.matched or report.scores


def standing(reports: Sequence[Report], name: str) -> Standing | None:
    """``None`` if no set has the score, or nothing says which way is better."""
    losses = ((r, _loss(compared(r).get(name), name)) for r in reports if name in SCORES)
    having = [(r, loss) for r, loss in losses if math.isfinite(loss)]
    if not having:
        return None
    best, least = min(having, key=lambda each: each[1])
    # The best of many equal sets is ahead by luck, so the 5% is divided among its rivals.
    z = NormalDist().inv_cdf
    wider = z(0.025 / max(len(having) - 1, 1)) / z(0.025)
    tied = (r for r, loss in having if loss - least <= wider * _margin(r, best, name))
    return Standing(best.name, tuple(r.name for r in tied if r is not best))


def _loss(score: Score | None, name: str) -> float:
    """Lower is better; NaN where there is nothing to judge by."""
    if score is None:
        return math.nan
    # The wilder a set, the farther below the floor its noise can throw it. That must not win.
    lower = max(score.value, 2 * SCORES[name].floor - score.value)
    losses = {"lower": lower, "higher": -score.value, "baseline": abs(_excess(score))}
    return losses[SCORES[name].better]


def _excess(score: Score) -> float:
    return math.nan if score.baseline is None else score.value - score.baseline


def _half_width(score: Score | None) -> float:
    return (score.interval[1] - score.interval[0]) / 2 if score and score.interval else 0.0


def _margin(a: Report, b: Report, name: str) -> float:
    """How far behind ``b`` the noise alone may put ``a``, at the 95% level."""
    ours, theirs = compared(a)[name], compared(b)[name]
    own = _half_width(ours), _half_width(theirs)
    if own[0] > WILDER * own[1] > 0:  # were it as good as the best, it would not be so noisy
        return WILDER * own[1]
    apart = _half_width(a.differences.get(b.name, {}).get(name)) or math.hypot(*own)
    if SCORES[name].better == "baseline" and _excess(ours) * _excess(theirs) < 0:
        # Across a baseline the gap is a sum: var(x + y) = 2 var(x) + 2 var(y) − var(x − y).
        return math.sqrt(max(2 * math.hypot(*own) ** 2 - apart**2, 0))
    return apart
