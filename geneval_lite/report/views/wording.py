"""The words and the rounded numbers of one report, which every view shares."""

import math
from collections.abc import Callable, Sequence
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

from ...scores.score import Score
from ...scores.table import SCORES

if TYPE_CHECKING:
    from ..results import Protocol, Report

REAL = "real data"
CLASSES_SHOWN = 12  # in a terminal or a notebook; the page has them all
_CLASS_COLUMNS = {
    "real_share": ("share of real", ".1%"),
    "generated_share": ("share of samples", ".1%"),
    "frechet_distance": ("Fréchet distance", "z,.4g"),
    "label_accuracy": ("label accuracy", ".1%"),
}


class Row(NamedTuple):
    """One score in print. ``marks`` places its numbers on a scale of 0 to 1."""

    label: str
    question: str
    value: str
    interval: str
    baseline: str
    aside: str  # a baseline that is not real data's
    verdict: str
    marks: dict[str, float]


def score_names(reports: Sequence[Report]) -> list[str]:
    """Every score that any of the reports has."""
    return list(dict.fromkeys(name for report in reports for name in report.scores))


def label(name: str, protocol: Protocol) -> str:
    """A score's name in prose. A stored report may hold one that this release does not know."""
    if name not in SCORES:
        return name.replace("_", " ")
    return (protocol.is_fid and SCORES[name].standard_label) or SCORES[name].label


def baseline_of(name: str) -> str:
    """Whose score the baseline is: nearly always real data's."""
    return SCORES[name].baseline_of if name in SCORES else REAL


def rounding(scores: Sequence[Score]) -> Callable[[float], str]:
    """One rounding for them all: two digits of a typical interval's width, or four of a value."""
    widths = [s.interval[1] - s.interval[0] for s in scores if s.interval]
    widths = [width for width in widths if 0 < width < math.inf]
    sizes = [abs(s.value) / 100 for s in scores if 0 < abs(s.value) < math.inf]
    unit = median_low(widths or sizes or [0.01])
    spec = f"z,.{max(0, 1 - math.floor(math.log10(unit)))}f" if 1e-6 < unit < 1e9 else "z.4g"
    return lambda x: format(x, spec) if math.isfinite(x) else "undefined"


def rows(report: Report) -> list[Row]:
    """The table of scores."""
    return [_row(report, name, score) for name, score in report.scores.items()]


def _row(report: Report, name: str, score: Score) -> Row:
    number = rounding([score])
    points = {"value": score.value} | dict(zip(("low", "high"), score.interval or (), strict=False))
    baseline = "" if score.baseline is None else number(score.baseline)
    verdict = aside = ""
    if baseline and baseline_of(name) != REAL:
        baseline, aside = "", f"{baseline} for {baseline_of(name)}"
    elif score.baseline is not None:
        points["baseline"] = score.baseline
        if name in report.departures:
            verdict = f"{'above' if score.value > score.baseline else 'below'} {REAL}"
    least, most = min(0, *points.values()), max(0, *points.values())
    drawn = len(points) > 1 and all(map(math.isfinite, points.values()))
    return Row(
        label(name, report.protocol),
        SCORES[name].question if name in SCORES else "",
        number(score.value),
        " to ".join(map(number, score.interval or ())),
        baseline,
        aside,
        verdict,
        {key: (x - least) / (most - least or 1) for key, x in points.items()} if drawn else {},
    )


def class_table(report: Report, limit: int | None = CLASSES_SHOWN) -> list[list[str]]:
    """Headings, then a row for each class. Past ``limit``, only the worst are given."""
    classes = report.per_class
    names, heading = list(classes), "class"
    if limit and len(names) > limit:

        def worst_first(name: str) -> tuple[float, float]:
            found = {key: x for key, x in classes[name].items() if math.isfinite(x)}
            return found.get("label_accuracy", -1), -found.get("frechet_distance", math.inf)

        names, heading = sorted(names, key=worst_first)[:limit], f"worst {limit} of {len(names)}"
    columns = {k: v for k, v in _CLASS_COLUMNS.items() if any(k in c for c in classes.values())}
    table = [[heading, *(title for title, _ in columns.values())]]
    for name in names:
        cells = [(classes[name].get(key, math.nan), spec) for key, (_, spec) in columns.items()]
        table.append([name, *(format(x, spec) if math.isfinite(x) else "" for x, spec in cells)])
    return table


def found(report: Report) -> str:
    """The kinds of the findings, in prose."""
    return ", ".join(dict.fromkeys(f.kind.replace("_", " ") for f in report.findings))


def summary(report: Report) -> str:
    """The diagnosis in a line."""
    if report.findings:
        return f"Found: {found(report)}."
    if not report.diagnosed:
        return "Scores only: failures were not looked for."
    if report.departures:
        return "No failure stands out, but the marked scores are not those of real data."
    if report.told_apart:
        return "No failure stands out, but a two-sample test tells these samples from real data."
    return "No findings: at this sample size, no score clearly differs from that of real data."


def _settings(p: Protocol) -> list[str]:
    return [
        *([f"preset {p.preset}"] if p.preset else []),
        *([f"k = {p.k}"] if p.k else []),
        *(f"{setting}: {words}" for setting, words in p.settings.items()),
        f"seed {p.seed}",
        f"geneval-lite {p.version}",
    ]


def protocol_lines(protocol: Protocol) -> dict[str, str]:
    """The protocol, a heading to a line."""
    stated = f" (said to be {protocol.stated_embedder})" if protocol.stated_embedder else ""
    embedder = protocol.embedder or f"not recorded{stated}"
    lines = {"embedder": f"{embedder}, {protocol.dimensions} dimensions"}
    lines["weights"] = f"SHA-256 {protocol.weights_sha256}" if protocol.weights_sha256 else ""
    lines["resize"] = protocol.resize or ""
    for role, count in protocol.counts.items():
        sizes = list(protocol.resolutions.get(role, ()))
        left_out = protocol.left_out.get(role)
        facts = [
            protocol.sources.get(role),
            f"{count:,} samples" if count else "statistics only",
            "/".join(protocol.formats.get(role, ())),
            f"{len(sizes)} sizes" if len(sizes) > 3 else "/".join(sizes),
            f"other files left out: {left_out}" if left_out else "",
        ]
        lines[role] = ", ".join(filter(None, facts))
    lines["settings"] = "; ".join(_settings(protocol))
    return {heading: line for heading, line in lines.items() if line}


def features(p: Protocol) -> str:
    """What the scores were measured on, and how."""
    what = f"{p.embedder or f'{p.dimensions}-dimensional'} features"
    if p.stated_embedder and not p.embedder:
        what += f" said to be from {p.stated_embedder}"
    how = [
        *([f"weights SHA-256 {p.weights_sha256[:12]}"] if p.weights_sha256 else []),
        *([f"resize: {p.resize}"] if p.resize else []),
        *_settings(p),
    ]
    return f"{what} ({'; '.join(how)})"


def sentence(report: Report) -> str:
    """The scores and the protocol as one sentence."""
    counts, table = report.protocol.counts, rows(report)
    real, generated = (
        f"{counts[role]:,} {role} samples" if counts.get(role) else f"stored {role} statistics"
        for role in ("real", "generated")
    )
    train = f", with {counts['train']:,} training samples," if counts.get("train") else ""
    results = []
    for row in table:
        brackets = "; ".join(filter(None, (row.interval, row.baseline, row.aside)))
        results.append(f"{row.label} {row.value}" + (f" ({brackets})" if brackets else ""))
    bracketed = ["the 95% interval"] * any(row.interval for row in table)
    bracketed += ["the score of real data"] * any(row.baseline for row in table)
    key = f" (in brackets, {' and '.join(bracketed)})" if bracketed else ""
    return (
        f"Comparing {generated} with {real}{train} on {features(report.protocol)}, "
        f"we measured {', '.join(results)}{key}."
    )
