"""The table of sets against scores as a file: CSV for programs, LaTeX and Markdown for papers."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..._core.text import inert, plain
from ..ranking import compared
from . import overview, wording

if TYPE_CHECKING:
    from ..results import Report

# pdfLaTeX has these only in mathematics, and stops at a name such as β-VAE.
_SYMBOLS = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠≈∞"
_COMMANDS = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega leq geq neq approx
infty"""
_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"$\\{name}$" for c, name in zip(_SYMBOLS, _COMMANDS.split(), strict=True)},
    "−": "$-$",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "…": r"\dots{}",
    # After the end of a row, the first two would be read as its options; the others ligate.
    **{c: f"{{{c}}}" for c in "[*`'\""},
}


def as_csv(reports: Sequence[Report]) -> str:
    """Whole names and unrounded numbers, with each score's interval and baseline."""
    names, size = wording.score_names(reports), overview.smallest(reports)
    headings = [inert(name + end) for name in names for end in ("", "_low", "_high", "_baseline")]
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", *headings, "samples", "findings", "measured_on"])
    for report in reports:
        numbers: list[float | None] = []
        for s in map(compared(report).get, names):
            numbers += [s.value, *(s.interval or (None, None)), s.baseline] if s else [None] * 4
        writer.writerow(
            [
                inert(report.name),
                *(float(x) if x is not None and math.isfinite(x) else None for x in numbers),
                size if report.matched else report.protocol.counts.get("generated"),
                inert(" ".join(finding.kind for finding in report.findings)),
                inert(wording.features(report.protocol)),
            ]
        )
    return file.getvalue()


def _cells(
    reports: Sequence[Report],
    text: Callable[[str], str],
    number: Callable[[overview.Cell], str],
    arrows: dict[str, str],
) -> list[list[str]]:
    """The headings, a row for each set, and one for real data."""
    columns = overview.columns(reports)
    table = [["Model", *(text(c.label) + arrows.get(c.better, "") for c in columns)]]
    for i, name in enumerate(overview.short_names(reports)):
        table.append([text(name), *(number(c.cells[i]) for c in columns)])
    if any(c.baseline for c in columns):
        table.append([wording.REAL, *(number(overview.Cell(c.baseline, "")) for c in columns)])
    return table


def _caption(reports: Sequence[Report], tied: str) -> str:
    ways = " or ".join(dict.fromkeys(wording.features(r.protocol) for r in reports))
    key = f"Bold is the best. {tied} cannot be told from it at the 95% level."
    rest = [key, *overview.cautions(reports)] if len(reports) > 1 else []
    return plain(" ".join([f"Measured on {ways}.", *rest]))


def as_latex(reports: Sequence[Report]) -> str:
    """A ``tabular`` with booktabs' rules, under a comment from which to write its caption."""

    def text(words: str) -> str:
        return re.sub("-(?=-)", "-{}", words.translate(str.maketrans(_LATEX)))

    def number(cell: overview.Cell) -> str:
        digits = cell.value.replace(",", "{,}").replace("-", "$-$")
        command = {"best": "textbf", "tied": "underline"}.get(cell.rank)
        return f"\\{command}{{{digits}}}" if command else digits

    arrows = {"lower": r" $\downarrow$", "higher": r" $\uparrow$"}
    table = _cells(reports, text, number, arrows)
    headings, *rows = (" & ".join(row) + r" \\" for row in table)
    if len(rows) > len(reports):
        rows.insert(-1, r"\midrule")
    lines = [
        r"% Needs \usepackage{booktabs}.",
        f"% {_caption(reports, 'What is underlined')}",
        rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}",
        *(r"\toprule", headings, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def as_markdown(reports: Sequence[Report]) -> str:
    """A table as GitHub draws them, and its caption."""

    def text(words: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|$~&]", r"\\\g<0>", words)

    def number(cell: overview.Cell) -> str:
        stars = {"best": "**", "tied": "*"}.get(cell.rank, "")
        return f"{stars}{cell.value}{stars}"

    table = _cells(reports, text, number, {"lower": " ↓", "higher": " ↑"})
    table.insert(1, [":--", *["--:"] * (len(table[0]) - 1)])
    lines = [f"| {' | '.join(row)} |" for row in table]
    return "\n".join([*lines, "", text(_caption(reports, "What is in italics"))]) + "\n"


WRITERS = {".csv": as_csv, ".tex": as_latex, ".md": as_markdown}
