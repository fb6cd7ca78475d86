"""Reports as plain text, 88 columns wide."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..._core.text import plain
from . import overview, wording

if TYPE_CHECKING:
    from ..results import Report

WIDTH = 88
MARKS = {"best": "*", "tied": "~", "": " "}
BETTER = {"lower": "lower", "higher": "higher", "baseline": "as real", "": ""}


def render(reports: Sequence[Report]) -> str:
    """The comparison, if there are several, and then each report."""
    lines = _comparison(reports) if len(reports) > 1 else []
    return "\n".join(lines + [line for report in reports for line in _report(report)]).rstrip()


def _paragraph(words: str, lead: str = "") -> str:
    return textwrap.fill(
        plain(words), WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead),
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def _aligned(table: Sequence[Sequence[str]], gap: str = "   ") -> list[str]:
    """The first column to the left, and the others to the right."""
    table = [[plain(cell) for cell in row] for row in table]
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return [
        gap.join([row[0].ljust(first), *map(str.rjust, row[1:], others, strict=True)])
        for row in table
    ]


def _block(names: list[str], block: list[overview.Column]) -> list[str]:
    labels = [column.label.rpartition(" ") for column in block]
    table = [
        ["", *(f"{above} " for above, _, _ in labels)],
        ["", *(f"{below} " for _, _, below in labels)],
        ["better is", *(f"{BETTER[column.better]} " for column in block)],
        *(
            [name, *(column.cells[i].value + MARKS[column.cells[i].rank] for column in block)]
            for i, name in enumerate(names)
        ),
    ]
    if any(column.baseline for column in block):
        table.append([f"({wording.REAL})", *(f"{column.baseline} " for column in block)])
    return [*(line.rstrip() for line in _aligned(table, " ") if line.strip()), ""]


def _comparison(reports: Sequence[Report]) -> list[str]:
    names, columns = overview.short_names(reports), overview.columns(reports)
    lines: list[str] = []
    for most in range(len(columns), 0, -1):
        lines = [line for b in overview.in_blocks(columns, most) for line in _block(names, b)]
        if max(map(len, lines)) <= WIDTH:
            break
    key = "* is the best. ~ cannot be told from it at the 95% level."
    lines += [_paragraph(" ".join([key, *overview.cautions(reports)])), ""]
    if any(report.diagnosed for report in reports):
        width = max(map(len, names))
        for name, report in zip(names, reports, strict=True):
            lines.append(_paragraph(wording.summary(report), f"{name:{width}}  "))
        lines.append("")
    return lines


def _scores(report: Report) -> list[str]:
    rows = wording.rows(report)
    table = [("", "value", "95% interval", "real vs real")]
    table += [(row.label, row.value, row.interval, row.baseline) for row in rows]
    filled = [i for i in range(4) if i < 2 or any(row[i] for row in table[1:])]
    lines = _aligned([[row[i] for i in filled] for row in table])
    verdicts = ["", *(row.verdict or row.aside for row in rows)]
    return [f"{line}  {verdict}".rstrip() for line, verdict in zip(lines, verdicts, strict=True)]


def _report(report: Report) -> list[str]:
    lines = [plain(report.name), "=" * min(len(report.name), WIDTH), *_scores(report)]
    if report.per_class:
        lines += ["", *map(str.rstrip, _aligned(wording.class_table(report)))]
    lines += ["", _paragraph(wording.summary(report))]
    for finding in report.findings:
        lines.append(_paragraph(finding.message, "* "))
        for exhibit in finding.evidence[:2]:
            names = (f"{s.role}[{s.name or s.index}]" for s in exhibit.samples[:3])
            lines.append(_paragraph(f"{exhibit.caption}: {', '.join(names)}", "    "))
    lines += [_paragraph(note, "Note: ") for note in report.notes]
    protocol = wording.protocol_lines(report.protocol)
    lines += ["", *(_paragraph(line, f"{plain(key):11}") for key, line in protocol.items())]
    return [*lines, "", "For a paper:", _paragraph(report.sentence, "  "), ""]
