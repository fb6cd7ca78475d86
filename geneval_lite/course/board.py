"""The zoo's scoreboard, to which each lesson adds a column.

A lesson computes its own columns. Those of earlier lessons are read from ``data/scoreboard/``,
where ``tools/execute.py`` stores the first column of each lesson that it runs.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from .._paths import DATA
from .output import show
from .style import HIGHLIGHT, panels

STORE = DATA / "scoreboard"
VERSION = 1
_SHADES = LinearSegmentedColormap.from_list("shortfall", ["#FFFFFF", "#F0A068"])
_COLUMNS = 8  # as many as fit a figure nine inches wide


@dataclass(frozen=True)
class Column:
    """One score for each model; None, or no entry, where a model cannot be scored.

    ``better`` is "high", "low", or the ideal value, as 1 is for density.
    """

    title: str
    values: Mapping[str, float | None]
    better: Literal["high", "low"] | float
    digits: int = 2

    def __post_init__(self) -> None:
        if isinstance(self.better, str) and self.better not in ("high", "low"):
            raise ValueError(f'better must be "high", "low" or a number; got {self.better!r}')

    def rounded(self) -> Column:
        """The column with no more digits than it shows."""
        values = {
            model: None if value is None else round(float(value), self.digits) + 0.0
            for model, value in self.values.items()
        }
        return replace(self, values=values)

    def text(self, model: str) -> str:
        """A model's entry as it is printed."""
        value = self.values.get(model)
        return "n/a" if value is None else f"{value:.{max(self.digits, 0)}f}".replace("-", "−")

    def shortfall(self, models: Sequence[str]) -> NDArray[np.float64]:
        """How far each score is behind the best, as a share of the worst's gap; NaN with no score.

        Unlike a rank, this is nearly the same for two scores that differ only by chance.
        """
        values = np.array([self.values.get(model) for model in models], dtype=float)
        if isinstance(self.better, str):
            gaps = -values if self.better == "high" else values
        else:
            gaps = abs(values - self.better)
        gaps = gaps - np.fmin.reduce(gaps)
        return gaps / (np.fmax.reduce(gaps) or 1)


def stored_columns(before: int) -> dict[int, Column]:
    """The column that each lesson numbered below ``before`` left on the board."""
    records = [json.loads(path.read_text("utf-8")) for path in sorted(STORE.glob("*.json"))]
    return {r["lesson"]: Column(**r["column"]) for r in records if r["lesson"] < before}


def draw_board(stored: Mapping[int, Column], live: Sequence[Column]) -> Figure:
    """The board as a table: the darker a cell, the further it is behind its column's best."""
    columns = [*stored.values(), *live]
    models = list(dict.fromkeys(model for column in [*live, *columns] for model in column.values))
    width = max(5.5, 1.9 + 0.88 * len(columns))
    figure, ax = panels(width=width, height=1.5 + 0.275 * len(models))
    shortfalls = np.column_stack([column.shortfall(models) for column in columns])
    ax.imshow(shortfalls, cmap=_SHADES, vmin=0, vmax=1, aspect="auto")
    for x, column in enumerate(columns):
        weight = "normal" if x < len(stored) else "bold"
        for y, model in enumerate(models):
            ax.text(x, y, column.text(model), ha="center", va="center", size=13, weight=weight)
    aims = [{"high": "↑", "low": "↓"}.get(str(c.better), f"→{c.better}") for c in columns]
    titles = [f"{column.title}\n{aim}" for column, aim in zip(columns, aims, strict=True)]
    ax.set_xticks(range(len(columns)), titles, size=13)
    ax.set_yticks(range(len(models)), models)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    origins = [f"stored,\nlesson {lesson:02}" for lesson in stored] + ["this\nlesson"] * len(live)
    for x, origin in enumerate(origins):
        ax.text(x, len(models) - 0.3, origin, ha="center", va="top", size=13, color="#555555")
    frame = Rectangle((len(stored) - 0.5, -0.5), len(live), len(models), fill=False, clip_on=False)
    frame.set(edgecolor=HIGHLIGHT, linewidth=3)
    ax.add_patch(frame)
    figure.supxlabel("darker: further behind the best in its column", size=13, color="#555555")
    return figure


def scoreboard(lesson: int, *columns: Column) -> None:
    """Show this lesson's columns beside as many of the latest stored ones as fit the page.

    The first column is the one that later lessons show. The figure's description lists this
    lesson's values, and so nbval holds them to the digits shown.
    """
    stored, live = stored_columns(before=lesson), [column.rounded() for column in columns]
    latest = list(stored.items())[max(0, len(stored) + len(live) - _COLUMNS) :]
    listing = " ".join(
        f"{column.title}: {', '.join(f'{m} {column.text(m)}' for m in column.values)}."
        for column in live
    )
    show(
        draw_board(dict(latest), live),
        "scoreboard",
        f"The zoo's scoreboard, with a row for each model. New in this lesson: {listing}",
        scoreboard={"version": VERSION, "lesson": lesson, "column": asdict(live[0])},
        earlier=[asdict(column) for column in stored.values()],
    )
