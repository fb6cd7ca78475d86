"""From two prepared sets to a report: scores, findings, notes and evidence."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from .._core.checks import Array
from ..scores import class_frechet_distance, label_accuracy
from ..scores.intervals import difference, noise, to_score
from ..scores.score import Estimate, Score
from ..scores.sets import NEAREST, Sets
from ..scores.table import SCORES
from .findings import SHOWN, Diagnosis, diagnose
from .findings.case import Case, Neighbors
from .inputs import Set
from .results import Exhibit, Report

SIGMAS = 3.0  # how far from its baseline a score must lie to be marked
TIMES = 10  # or how many times its baseline the whole interval must exceed


def scores_of(estimates: dict[str, Estimate]) -> dict[str, Score]:
    """Each with its interval."""
    return {name: to_score(each, SCORES[name].bounds) for name, each in estimates.items()}


def departs(name: str, estimate: Estimate) -> bool:
    """Whether real data would not get this score."""
    value, _, baseline = estimate
    if not baseline or SCORES[name].baseline_of != "real data":
        return False
    # A few wild samples raise a distance's error as much as its value, which it then never outruns.
    low = (to_score(estimate, SCORES[name].bounds).interval or (0,))[0]
    far = SCORES[name].bounds[0] == 0 and 0 < TIMES * baseline.value < low
    return far or abs(value - baseline.value) > SIGMAS * noise(estimate)


class Measurement:
    """The scores of one generated set, from one pass. Each is worked out when first wanted."""

    def __init__(self, real: Set, generated: Set, sets: Sets, names: list[str]) -> None:
        self.real, self.generated, self.sets, self.names = real, generated, sets, names
        self.estimate: Callable[[str], Estimate] = cache(lambda name: SCORES[name].estimate(sets))
        for name in names:
            SCORES[name].reads(sets)

    def diagnosis(self, embed: Callable[[Iterable[Array]], Array] | None) -> Diagnosis:
        """The findings, from the neighbours of the same pass."""
        sets, sides = self.sets, (self.sets.real, self.sets.generated)
        asked = [side.neighbors(NEAREST) for side in sides]
        asked += [sets.nearest(of="generated"), sets.nearest(of="real")]
        within_real, within_generated, nearest_real, nearest_generated = (
            Neighbors(*later()) for later in asked
        )
        labelled = all(side.labels is not None for side in sides)
        return diagnose(
            Case(
                real=self.real,
                generated=self.generated,
                real_neighbors=within_real,
                generated_neighbors=within_generated,
                nearest_real=nearest_real,
                nearest_generated=nearest_generated,
                scores=scores_of(self.estimates(leave_out={"train", "prompts"})),
                seed=sets.real.seed,
                kept=lambda key, make: sets.real.kept(("findings", key), make),
                predicted=label_accuracy.predicted(sets) if labelled else None,
                embed=embed,
            )
        )

    def estimates(self, leave_out: Collection[str] = ()) -> dict[str, Estimate]:
        """Those of the chosen scores, but for any whose needs are among ``leave_out``."""
        names = (name for name in self.names if not {*SCORES[name].needs} & {*leave_out})
        return {name: self.estimate(name) for name in names}

    def departures(self) -> tuple[str, ...]:
        """The scores that real data would not get."""
        return tuple(name for name, each in self.estimates().items() if departs(name, each))

    def examples(self) -> tuple[Exhibit, ...]:
        """A random draw from each set that has images."""
        return tuple(
            Exhibit(
                s.role.capitalize(), s.samples(side.rng("draw").permutation(len(side.x))[:SHOWN])
            )
            for s, side in ((self.real, self.sets.real), (self.generated, self.sets.generated))
            if s.images is not None
        )

    def per_class(self) -> dict[str, dict[str, float]]:
        """Each class's share of the two sets, and those of its scores that were asked for."""
        real, generated = self.sets.real.labels, self.sets.generated.labels
        if real is None or generated is None:
            return {}
        columns: dict[str, Mapping[Any, float]] = {}
        classes = np.union1d(real, generated).tolist()
        for name, labels in ("real_share", real), ("generated_share", generated):
            columns[name] = {c: np.mean(labels == c) for c in classes}
        if "class_frechet_distance" in self.names:
            columns["frechet_distance"] = class_frechet_distance.values(self.sets)
        if "label_accuracy" in self.names:
            right = label_accuracy.hits(self.sets)[0]
            drawn = np.unique(generated).tolist()
            columns["label_accuracy"] = {c: right[generated == c].mean() for c in drawn}
        return {str(c): {k: float(v[c]) for k, v in columns.items() if c in v} for c in classes}


def with_differences(
    reports: list[Report], estimates: list[dict[str, Estimate]], size: int | None
) -> list[Report]:
    """Each report with its differences from the others; at ``size``, if the sets had to be cut."""
    compared = []
    for report, own in zip(reports, estimates, strict=True):
        differences = {
            other.name: {
                name: difference(own[name], theirs[name]) for name in own if name in theirs
            }
            for other, theirs in zip(reports, estimates, strict=True)
            if other is not report and other.diagnosed and report.diagnosed
        }
        report = replace(report, differences=differences)
        if size:
            note = (
                "The generated sets differ in size, and most scores depend on it, so they are "
                f"compared with one another on {size:,} random samples of each."
            )
            report = replace(report, matched=scores_of(own), notes=(*report.notes, note))
        compared.append(report)
    return compared
