"""Name what is wrong with a generated set, and pick the images that show it.

A finding needs two things. Chance must not explain it: its test rejects at ``LEVEL``. And it must
be large enough to matter, or a big enough sample would convict every model of everything.
Each kind has a file. This one runs them in order, and tells each what the earlier ones explain.
"""

from typing import NamedTuple

import numpy as np

from ..._core.checks import Array
from ...metrics.discriminator import two_sample_test
from ..results import Chart, Finding
from . import columns
from .appearance import Appearance, appearance
from .case import Case
from .collapse import collapse
from .evidence import LEVEL, SHOWN, coincide, histogram
from .groups import group_count, share_out
from .imbalance import imbalance
from .low_diversity import low_diversity
from .low_fidelity import LOCAL, low_fidelity, subtle_flaw
from .missing_modes import holes, missing_modes, small_modes
from .pixels import look_at
from .remoteness import remoteness
from .repeats import count_repeats, repeats
from .spoilt_alike import recount
from .symptoms import causes
from .wrong_class import wrong_class

__all__ = ["KINDS", "SHOWN", "Diagnosis", "diagnose"]

KINDS = (
    *("copying", "collapse", "repeats", "low_fidelity", "appearance", "wrong_class"),
    *("low_diversity", "missing_modes", "imbalance"),
)
FEW = 200  # samples, under which most planted faults go unnamed
SPOILT = 0.1  # of the samples. Less junk than this cannot empty or crowd a group
SHARED = 0.01  # of the samples may be in the real set too, and not move a score
TESTED = 1000  # the most rows of each set for the two-sample test
WILD = 10  # times the widest gap in the real set. One such sample can outweigh all the rest
UNSETTLED = (
    "Some kinds seem scarce or too common, but the damage to the pixels can cause that, and can "
    "also hide kinds that are lost. Mend it, and score again."
)


class Diagnosis(NamedTuple):
    """What was found.

    Attributes
    ----------
    findings, charts, notes
        As in a report.
    distinct
        Marks one sample of each clump of repeats, and every other sample that is not blank.
    told_apart
        Whether any test, however small the difference, tells the two sets apart.
    """

    findings: tuple[Finding, ...]
    charts: tuple[Chart, ...]
    notes: list[str]
    distinct: Array
    told_apart: bool


def diagnose(case: Case) -> Diagnosis:
    """Look for every kind of finding but ``copying``."""
    # A repeated image is one piece of evidence, so all later tests count each clump once.
    looks = look_at(case)
    counted = count_repeats(case, looks)
    collapsed, real_distinct, distinct, spacing, notes = collapse(case, counted)
    repeated = repeats(case, counted.leaders, counted.blank, counted.again & (collapsed is None))
    if not distinct.any():
        distinct = np.arange(len(distinct)) == 0
    count, finer = map(group_count, (min(len(real_distinct), len(distinct)), len(real_distinct)))
    tally, matched, spread = share_out(case, real_distinct, distinct, count)
    far = remoteness(case.real_neighbors, case.nearest_real, LOCAL)
    lost = remoteness(case.generated_neighbors, case.nearest_generated)

    # What is wrong with the samples, one by one?
    look = appearance(case, looks, tally, distinct) if looks else Appearance()
    unreal = low_fidelity(case, far, distinct)
    if len(small := columns.small_columns(case)):
        notes.append(columns.note(case, small))
        unreal = unreal or columns.wrong_columns(case, small, tally, distinct)

    # And with the set? Beside another fault, a gap must remain once that is undone.
    hollow, in_hole = holes(case, lost)
    lost = lost._replace(other=np.where(in_hole, np.nan, lost.other))
    narrow = None if collapsed else low_diversity(case, far, lost, tally, matched, spread)
    spoilt = unreal is not None and unreal.share >= SPOILT
    doubt = matched if spoilt or narrow or look.damage else None
    missing = missing_modes(case, tally, doubt, bool(narrow and not look.damage))
    uneven = imbalance(case, tally, doubt, far, missing.share if missing else 0)
    if finer > count and not (doubt or missing or uneven):  # few samples can still crowd one group
        fine = share_out(case, real_distinct, distinct, finer)[0]
        uneven = imbalance(case, fine, None, far, 0)
    if not (doubt or collapsed or missing or uneven):
        missing = small_modes(case, hollow, in_hole)
        if not (missing or unreal or look.finding):
            unreal = subtle_flaw(case, distinct)

    # Gross damage alone can make twins, and empty or crowd groups. Would it do so to real images?
    recounted = []
    if looks and look.damage and case.embed:
        tilted = missing_modes(case, tally, None) or imbalance(case, tally, None, far, 0)
        if collapsed or tilted:
            again = recount(case, looks, look.damage, lambda alike: diagnose(alike).findings)
            collapsed, missing, uneven = again.get("collapse") and collapsed, None, None
            recounted = [again[kind] for kind in ("missing_modes", "imbalance") if kind in again]
            notes += [UNSETTLED] * bool(tilted and not recounted)

    found = collapsed, repeated, unreal, look.finding, wrong_class(case), narrow, missing, uneven
    findings = (*causes(filter(None, found), look, distinct.mean()), *recounted)
    told_apart = bool(findings) or look.told_apart or _classifier_tells(case)
    real_gaps, gaps = case.real_neighbors.distance[:, 0], case.nearest_real.distance[:, 0]
    title = "Low fidelity moves the generated bars to the right."
    realism = histogram(title, "distance to the nearest real image", real_gaps, gaps)
    charts = (*look.charts, realism, spacing, tally.chart())
    notes += _notes(real_gaps, gaps) + ([] if unreal else _outliers(case, real_gaps, gaps))
    return Diagnosis(findings, charts, notes, distinct, told_apart)


def _classifier_tells(case: Case) -> bool:
    rng = case.rng("two-sample test")
    sets = (s.features.values for s in (case.real, case.generated))
    real, generated = (x[rng.permutation(len(x))[:TESTED]] for x in sets)
    return two_sample_test(real, generated, rng=rng).p_value < LEVEL


def _notes(real_gaps: Array, gaps: Array) -> list[str]:
    notes = []
    if min(len(real_gaps), len(gaps)) < FEW:
        notes.append(f"With fewer than {FEW} samples in a set, only gross failures can show.")
    shared = coincide(gaps, real_gaps)
    if shared.mean() > SHARED + 2 * coincide(real_gaps, real_gaps).mean():
        notes.append(
            f"{shared.sum():,} of the samples are also in the real set, which flatters the scores. "
            "Intervals and baselines assume two independent sets."
        )
    return notes


def _outliers(case: Case, real_gaps: Array, gaps: Array) -> list[str]:
    """A note on samples that are too few for a finding, and too wild to pass over."""
    if not (real_gaps.any() and (wild := np.sum(gaps > WILD * real_gaps.max()))):
        return []
    (worst,) = case.generated.samples([gaps.argmax()])
    return [
        f"Outliers can decide a distance alone, and there are some: {wild:,} of the samples, over "
        f"{WILD} times as far from the real set as any of its own points. The farthest is "
        f"{worst.role}[{worst.name or worst.index}]."
    ]
