"""``low_fidelity``: samples lie too far from real data, or all to one side of it."""

import numpy as np

from ..._core.checks import Array
from ..results import Exhibit, Finding
from .case import Case
from .evidence import LEVEL, SHOWN, about
from .remoteness import Remoteness, remoteness, strays
from .shared_flaw import BEYOND, aligned, set_apart

LOCAL = 0.7  # of the yardstick. With a wholly local one, junk hides beside odd real images
CONFIRMED = 0.15  # a lax level, at which that one must agree, or a sparse class would look remote


def low_fidelity(case: Case, far: Remoteness, distinct: Array) -> Finding | None:
    """The finding, from the samples' remoteness from the real set or a flaw that they share."""
    share, mark = strays(far.own, far.other[distinct], LEVEL)
    local = remoteness(case.real_neighbors, case.nearest_real)
    if not (share and strays(local.own, local.other[distinct], CONFIRMED)[0]):
        share = 0.0
    rows = np.flatnonzero(distinct & (far.other > mark))
    rows = rows[np.argsort(-far.other[rows], kind="stable")]
    if aligned(case, distinct) and (flawed := set_apart(case, distinct, BEYOND))[0] > share:
        share, rows = flawed
    return _finding(case, share, rows)


def subtle_flaw(case: Case, distinct: Array) -> Finding | None:
    """The finding, from samples that a probe puts beyond every real point."""
    return _finding(case, *set_apart(case, distinct, 1))


def _finding(case: Case, share: float, rows: Array) -> Finding | None:
    if not share:
        return None
    evidence = [Exhibit("The least like real data", case.generated.samples(rows[:SHOWN]))]
    if case.generated.images is not None and len(rows) > 3 * SHOWN:
        middle = rows[len(rows) // 2 :][:SHOWN]
        evidence.append(Exhibit("Typical of those that stand out", case.generated.samples(middle)))
    message = (
        f"{about(share)} of the samples are unlike anything in the real set: flawed, or in a "
        f"style that it lacks.{case.quote('precision')}"
    )
    return Finding("low_fidelity", message, share, tuple(evidence))
