"""The one table of sets against scores, before it is laid out for any medium."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..._core.text import plain
from ...scores.table import SCORES
from ..ranking import compared, standing
from . import wording

if TYPE_CHECKING:
    from ..results import Report

LONG_NAME = 24


class Cell(NamedTuple):
    """A rounded value. ``rank`` is "best", "tied" (cannot be told from the best) or ""."""

    value: str
    rank: str


class Column(NamedTuple):
    """One score of every set. ``baseline`` is real data's score, if the sets share one."""

    label: str
    better: str
    baseline: str
    cells: list[Cell]


def columns(reports: Sequence[Report]) -> list[Column]:
    """A column for each score."""
    return [_column(reports, name) for name in wording.score_names(reports)]


def _column(reports: Sequence[Report], name: str) -> Column:
    scores = {r.name: compared(r)[name] for r in reports if name in compared(r)}
    number = wording.rounding(list(scores.values()))
    ranks = {}
    if len(scores) > 1 and (found := standing(reports, name)):
        top = scores[found.best].value
        ranks = {key: "best" if scores[key].value == top else "tied" for key in found.tied}
        ranks[found.best] = "best"
    baselines = {number(s.baseline) for s in scores.values() if s.baseline is not None}
    return Column(
        plain(wording.label(name, reports[0].protocol)),
        SCORES[name].better if name in SCORES else "",
        baselines.pop()
        if len(baselines) == 1 and wording.baseline_of(name) == wording.REAL
        else "",
        [
            Cell(number(scores[r.name].value) if r.name in scores else "", ranks.get(r.name, ""))
            for r in reports
        ],
    )


def in_blocks(table: list[Column], most: int) -> list[list[Column]]:
    """The columns in as few blocks of at most ``most`` as there can be, evenly filled."""
    count = math.ceil(len(table) / most)
    ends = [math.ceil(len(table) * i / count) for i in range(1, count + 1)]
    return [table[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def short_names(reports: Sequence[Report]) -> list[str]:
    """Paths less the folders that all share, then less the words if they are still long.

    A name that the caller gave stays as it is.
    """
    names = [r.name for r in reports]
    if len(names) > 1 and all(
        r.name.startswith(r.protocol.sources.get("generated", "\0")) for r in reports
    ):
        short = _differing([re.findall(r"[^/\\]+|[/\\]+", n.rstrip("/\\")) for n in names], "")
        short = [name.strip("/\\") for name in short]
        if max(map(len, short)) > LONG_NAME:
            short = _differing([re.findall(r"[^\W_]+|[\W_]", name) for name in short], "…")
        if all(short) and len(set(short)) == len(short):
            names = short
    return [plain(name) for name in names]


def _differing(pieces: list[list[str]], gap: str) -> list[str]:
    """Each list joined, with ``gap`` for the start and the end that all have. One piece stays."""
    spare = min(map(len, pieces)) - 1
    start = end = 0
    while start < spare and len({each[start] for each in pieces}) == 1:
        start += 1
    while start + end < spare and len({each[-1 - end] for each in pieces}) == 1:
        end += 1
    return [gap * bool(start) + "".join(p[start : len(p) - end]) + gap * bool(end) for p in pieces]


def smallest(reports: Sequence[Report]) -> int:
    """The size to which sets of unequal size were cut."""
    return min(
        (n for r in reports if r.matched and (n := r.protocol.counts["generated"])), default=0
    )


def cautions(reports: Sequence[Report]) -> list[str]:
    """What must be known before the best of a column is believed."""
    lines = []
    if not any(s.interval for r in reports for s in compared(r).values()):
        lines.append("There are no intervals, so a lead may be noise.")
    if any(f.kind == "copying" for r in reports for f in r.findings):
        lines.append("A set that copies its training data scores well without deserving to.")
    if len({r.protocol.counts.get("generated") for r in reports} - {None}) > 1:
        lines.append(
            f"The sets differ in size, so these are the scores of {smallest(reports):,} of each."
            if any(r.matched for r in reports)
            else "The sets differ in size, and most scores depend on it."
        )
    return lines
