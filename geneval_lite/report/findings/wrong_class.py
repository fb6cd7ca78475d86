"""``wrong_class``: samples do not show the class that was asked for."""

from collections import Counter

import numpy as np

from ..results import Exhibit, Finding
from .case import Case
from .evidence import EXHIBITS, LEVEL, SHOWN, about, excess, fisher_p_value

LEAST_SHARE = 0.1  # of the samples. A probe errs a little more on any model's than on real data


def wrong_class(case: Case) -> Finding | None:
    """Does the probe disagree with the samples' labels more than with real labels?"""
    real, asked = case.real.labels, case.generated.labels
    if case.predicted is None or real is None or asked is None:
        return None
    confused, seen = case.predicted[0] != real, case.predicted[1]

    # Some classes are harder than others, so the real errors are weighted as the samples' classes.
    classes, which, sizes = np.unique(real, return_inverse=True, return_counts=True)
    known = np.isin(asked, classes)
    if not known.any():
        return None
    of_sample = np.searchsorted(classes, asked[known])
    usual = np.mean((np.bincount(which, confused) / sizes)[of_sample])
    count = 1 / np.mean(1 / sizes[of_sample] * np.bincount(of_sample)[of_sample] / known.sum())
    wrong = known & (seen != asked)
    rate = wrong.sum() / known.sum()
    share = excess(rate, float(usual))
    if (
        share < LEAST_SHARE
        or fisher_p_value(wrong.sum(), int(known.sum()), usual * count, count) > LEVEL
    ):
        return None
    pairs = Counter(zip(asked[wrong].tolist(), seen[wrong].tolist(), strict=True))
    evidence = tuple(
        Exhibit(
            f"Labelled {a}, taken for {b} ({times:,} in all)",
            case.generated.samples(np.flatnonzero((asked == a) & (seen == b))[: SHOWN // 2]),
        )
        for (a, b), times in pairs.most_common(EXHIBITS)
    )
    message = (
        f"{about(share)} of the samples do not show their own class: a classifier fitted to the "
        f"real data agrees with {1 - rate:.0%} of their labels, and with {1 - usual:.0%} of real "
        "ones."
    )
    return Finding("wrong_class", message, share, evidence)
