"""``appearance``: the samples are darker, brighter in colour, blurrier, noisier… than real ones."""

from typing import NamedTuple

import numpy as np

from ..._core.checks import Array
from ..results import Chart, Exhibit, Finding
from .case import Case
from .evidence import LEVEL, SHOWN, excess, histogram, outranks
from .groups import Tally
from .pixels import Looks
from .spoilt_alike import DAMAGES

APART = 0.1  # from a half: a sample exceeds a real image 6 times in 10, or 4
WITHIN_GROUPS = 0.5  # of that lead must remain, since more forests make a greener set


class Measure(NamedTuple):
    """The words for less and for more, if that is a fault, and the least visible change."""

    less: str | None
    more: str
    unit: str
    visible: float


MEASURES = {
    "brightness": Measure("darker", "brighter", "mean level", 6),
    "contrast": Measure("lower in contrast", "higher in contrast", "spread of levels", 3),
    "saturation": Measure("less saturated", "more saturated", "saturation", 3),
    "red": Measure("more cyan", "redder", "excess of red", 5),
    "green": Measure("more magenta", "greener", "excess of green", 5),
    "blue": Measure("yellower", "bluer", "excess of blue", 5),
    "clipping": Measure(None, "more often clipped", "percentage clipped", 3),
    "sharpness": Measure("blurrier", "sharper", "fine detail", 2),
    "noise": Measure(None, "noisier", "noise level", 3),
}
GROSS = 0.25  # from a half. Milder damage does not account for what an embedder finds


class Appearance(NamedTuple):
    """The finding, a chart for each difference, and if any test rejected.

    ``gross`` says whether a difference is gross. If such a one hides content, ``damage`` has the
    words for all that may.
    """

    finding: Finding | None = None
    charts: tuple[Chart, ...] = ()
    damage: tuple[str, ...] = ()
    gross: bool = False
    told_apart: bool = False


def apart(real: Array, generated: Array, groups: tuple[Array, Array]) -> tuple[float, float]:
    """How much more often than half the time a sample exceeds a real point, and the p-value.

    The first is 0 unless the same holds against the real points of each sample's own group.
    """
    chance, p_value = outranks(generated, real)
    if abs(chance - 0.5) <= APART:
        return 0.0, p_value
    signs = [
        np.sign(generated[groups[1] == g, None] - real[groups[0] == g]) for g in set(groups[1])
    ]
    within = np.concatenate([[0.0], *(s.mean(axis=1) / 2 for s in signs if s.size)]).mean()
    return (chance - 0.5) * (within / (chance - 0.5) >= WITHIN_GROUPS), p_value


def appearance(case: Case, looks: tuple[Looks, Looks], tally: Tally, distinct: Array) -> Appearance:
    """Compare each measure of the distinct samples with that of real images."""
    real, generated = looks
    judged = distinct[generated.rows]
    rows, values = generated.rows[judged], {k: v[judged] for k, v in generated.measures.items()}
    groups = tally.real[real.rows], tally.generated[rows]
    found, changes, told_apart = {}, {}, False
    for name, measure in MEASURES.items():
        lead, p_value = apart(real.measures[name], values[name], groups)
        if p_value < LEVEL / len(MEASURES):
            told_apart = True
            change = np.sign(lead) * (values[name].mean() - real.measures[name].mean())
            if change >= measure.visible and (lead > 0 or measure.less):
                found[name], changes[name] = lead, change
    casts = sorted(found.keys() & {"red", "green", "blue"}, key=lambda c: (changes[c], c))
    for name in casts[:-1] + ["sharpness"] * ("noise" in found):  # one fault under two names
        found.pop(name, None)
    if not found:
        return Appearance(told_apart=told_apart)

    phrases, charts, evidence, shares, damaged = [], [], [], [], False
    for name in sorted(found, key=lambda name: -abs(found[name])):
        measure, sign = MEASURES[name], np.sign(found[name])
        a, b = real.measures[name], values[name]
        word = measure.more if sign > 0 else measure.less
        damaged |= word in DAMAGES and abs(found[name]) >= GROSS
        phrases.append(f"{word} ({measure.unit} {b.mean():z.0f}, against {a.mean():z.0f})")
        charts.append(histogram(f"The samples are {word}.", measure.unit, a, b))
        shares.append(excess(*(np.mean(sign * v > sign * np.median(a)) for v in (b, a))))
        # Each set's images from the same rank, towards the end at which the fault shows.
        for shown, order, caption in (
            (case.generated, rows[np.argsort(sign * b, kind="stable")], f"Samples, {word}"),
            (case.real, real.rows[np.argsort(sign * a, kind="stable")], "Real, of the same rank"),
        ):
            evidence.append(Exhibit(caption, shown.samples(order[len(order) * 3 // 4 :][:SHOWN])))
    listed = " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
    message = f"The samples look different from real images. They are {listed}."
    finding = Finding("appearance", message, max(0, *shares), tuple(evidence[:4]))
    gross = max(map(abs, found.values())) >= GROSS
    return Appearance(
        finding, tuple(charts[:2]), _damage(real, values) if damaged else (), bool(gross), True
    )


def _damage(real: Looks, values: dict[str, Array]) -> tuple[str, ...]:
    """Also what does not hold within the groups, which may be groups by that very measure."""
    leads = {name: outranks(values[name], real.measures[name])[0] - 0.5 for name in MEASURES}
    gross = (
        MEASURES[name].more if lead > 0 else MEASURES[name].less
        for name, lead in leads.items()
        if abs(lead) >= GROSS
    )
    return tuple(word for word in gross if word in DAMAGES)
