"""``missing_modes``: kinds of real data that the model all but never makes."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from ..._core.checks import Array
from ..results import Exhibit, Finding
from .case import Case, K
from .evidence import EXHIBITS, LEVEL, SHOWN, about
from .groups import Tally
from .imbalance import SURPLUS
from .remoteness import Remoteness, spacing, strays

STARVED = 0.25  # of what the other groups get. Not 0, since samples of a like kind stray in
STARVED_WITHIN = 0.15  # the same for the inner half of scarce groups, which strays seldom reach
# Another fault empties the odd group too. So much of the real set must then get so little.
TROUBLED = {0.08: 0.07, 0.15: 0.19}
THINNED = 0.2  # of their due. Where one kind crowds out the rest, they still get about so much
LEAST_SHARE = 0.02  # of the real set
MOST_LOST = 0.8  # of the real set. Where more lies far from the samples, that is no hole
TOGETHER = 0.5  # of a lost point's neighbours are lost too. A lost fringe is scattered


def missing_modes(
    case: Case, tally: Tally, matched: Tally | None, narrow: bool = False
) -> Finding | None:
    """The finding. Beside another fault, a group must starve in the ``matched`` tally too."""
    served, starved = tally.served, _starved(tally, matched, narrow)
    if starved is None:
        return None

    # A group that is half lost and half kept holds part of what is missing.
    rest = max(float(np.median(served[tally.real[~starved[tally.real]]])), THINNED)
    short = served < (rest / 2 if matched is None else STARVED * rest)
    due, got = tally.shares(starved | short)
    share = float(due - got / rest)
    return _finding(case, share, _exhibits(case, tally, starved))


def _starved(tally: Tally, matched: Tally | None, narrow: bool) -> Array | None:
    """The groups that surely get next to nothing, if there are any."""
    served = tally.served
    due, got = tally.shares(served < SURPLUS)
    usual = float(np.clip(got / due, THINNED, 1))
    scarce = served < usual / SURPLUS
    due, got = tally.shares(scarce)
    # Where those groups are only scarce, the emptiest of them may be unlucky.
    lowered = got / due if got > STARVED * usual * due > 0 else usual

    def sure(groups: Array, level: float) -> bool:
        return tally.shares(groups)[0] >= LEAST_SHARE and tally.surely(groups, level)

    if matched is not None:
        level = lowered if narrow else usual  # a narrow model leaves many groups scarce
        return next((g for g in _emptiest(tally, matched, level) if sure(g, level)), None)
    if sure(empty := served < STARVED * lowered, lowered):
        return empty
    return scarce if _only_strays(tally, scarce, usual) else None


def _only_strays(tally: Tally, groups: Array, level: float) -> bool:
    """Whether all that those groups get lands at their rim."""
    if tally.shares(groups)[0] < min(TROUBLED):
        return False
    due, got = (inner := tally.inner(groups)).shares(groups)
    return got < STARVED_WITHIN * level * due and inner.surely(groups, level)


def _emptiest(tally: Tally, matched: Tally, level: float) -> Iterator[Array]:
    """The least served groups, if together they starve in both tallies."""
    order = np.argsort(np.maximum(tally.served, matched.served), kind="stable")
    shares = tally.due[order].cumsum() / tally.due.sum()
    for least, most in TROUBLED.items():
        groups = np.isin(np.arange(len(order)), order[: np.searchsorted(shares, least) + 1])
        due = tally.due[groups]
        if max(t.served[groups] @ due for t in (tally, matched)) < most * level * due.sum():
            yield groups


def _exhibits(case: Case, tally: Tally, starved: Array) -> list[Exhibit]:
    """Real images from the starved groups that also lie far from every sample."""
    gaps = stats.rankdata(case.nearest_generated.distance[:, 0] - spacing(case.real_neighbors))
    sizes = np.bincount(tally.real, minlength=len(starved))
    far = np.bincount(tally.real, gaps, len(starved)) / sizes.clip(1)
    bar = (far[starved].max() + gaps.mean()) / 2
    starved = starved & (far >= min(bar, far[starved].max()))
    rng, exhibits = case.rng("missing"), []
    for group in sorted(np.flatnonzero(starved), key=lambda g: -far[g])[:EXHIBITS]:
        rows = rng.permutation(np.flatnonzero((tally.real == group) & (gaps >= far[group])))
        exhibits.append(Exhibit(tally.caption(int(group)), case.real.samples(rows[: SHOWN // 2])))
    return exhibits


def holes(case: Case, lost: Remoteness) -> tuple[float, Array]:
    """The share of real points that lie together and far from every sample, and which they are.

    Among hundreds of modes, a lost one shares its group with others, and only this shows it.
    """
    share, mark = strays(lost.own, lost.other, LEVEL)
    beyond = lost.other > mark
    company = beyond[case.real_neighbors.index[:, :K]].mean(axis=1)
    inside, outside = (company[rows].sum() / (rows.sum() or 1) for rows in (beyond, ~beyond))
    if share <= MOST_LOST and inside - outside >= TOGETHER:
        return share, beyond
    return 0.0, np.zeros_like(beyond)


def small_modes(case: Case, share: float, beyond: Array) -> Finding | None:
    """The finding, from the ``holes``."""
    if not share:
        return None
    neighbors = case.real_neighbors.index[:, : SHOWN // 2 - 1]
    rows = case.rng("missing").permutation(np.flatnonzero(beyond))
    rows = rows[np.argsort(-beyond[neighbors[rows]].sum(axis=1), kind="stable")[:EXHIBITS]]
    caption = "Real images with no sample near them"
    evidence = [Exhibit(caption, case.real.samples([i, *neighbors[i]])) for i in rows]
    return _finding(case, share, evidence)


def _finding(case: Case, share: float, evidence: list[Exhibit]) -> Finding:
    message = (
        f"{about(share)} of the real data is of kinds that the model hardly ever makes."
        f"{case.quote('coverage')}"
    )
    return Finding("missing_modes", message, share, tuple(evidence))
