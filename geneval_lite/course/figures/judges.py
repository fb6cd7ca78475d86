"""Figures of lesson 16: votes, ratings and model judges."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from geneval_lite import Ratings
from geneval_lite._core.checks import Array
from geneval_lite.course import style


def leaderboard(ratings: Mapping[str, float], shown: int = 8) -> Figure:
    """The top of a table of ratings, with no intervals."""
    names, values = list(ratings)[:shown], np.array(list(ratings.values())[:shown])
    figure, ax = style.panels(height=3.5)
    bars = ax.barh(names, values - 1000, left=1000, color=style.GENERATED)
    ax.bar_label(bars, [f"{value:.0f}" for value in values], padding=4)
    ax.set(xlabel=f"rating (the mean of all {len(ratings)} models is 1000)", xlim=(1000, 1200))
    ax.invert_yaxis()
    return figure


def recovered(result: Ratings, truth: Array, names: Sequence[str]) -> Figure:
    """Fitted ratings and their intervals, beside the ratings that made the votes."""
    figure, ax = style.panels(height=3.8)
    x = np.arange(len(truth))
    fitted = np.array([result.ratings[k] for k in x])
    margin = np.array([result.intervals[k][1] for k in x]) - fitted
    ax.errorbar(x, fitted, margin, fmt="o", color=style.GENERATED, label="fitted, 95% interval")
    ax.plot(x, truth, "_", color=style.THEORY, markersize=36, mew=2.5, label="true")
    ax.set(xticks=x, xticklabels=names, xlabel="model", ylabel="rating", ylim=(620, 1340))
    ax.set_xlim(-0.5, len(x) - 0.5)
    ax.legend(markerscale=0.8)
    return figure


def elo_paths(paths: Mapping[str, Array], fitted: float) -> Figure:
    """One model's running Elo rating, for several orders of the same votes."""
    figure, ax = style.panels()
    for (label, path), colour in zip(paths.items(), style.SERIES, strict=False):
        ax.plot(path, color=colour, linewidth=1.3, label=label)
        ax.plot(len(path), path[-1], "o", color=colour)
    ax.axhline(fitted, color=style.THEORY, linestyle="--", label="Bradley–Terry")
    ax.set(xlabel="votes counted so far", ylabel="rating of model A")
    legend = figure.legend(loc="outside lower center", ncols=4)
    for line in legend.get_lines():
        line.set_linewidth(3)
    return figure


def power(votes: Array, exact: Mapping[int, Array], found: Mapping[int, Array]) -> Figure:
    """How often a study finds a gap: by formula as lines, and by simulation as points."""
    figure, ax = style.panels()
    for (gap, curve), colour in zip(exact.items(), [*style.SERIES[:3], style.FLOOR], strict=True):
        ax.plot(votes, curve, color=colour, label=f"{gap} points" if gap else "twins")
        ax.plot(votes, found[gap], "o", color=colour, markersize=5)
    ax.axhline(0.8, color=style.THEORY, linestyle=":", linewidth=1.5)
    ax.set(xscale="log", xlabel="votes between the two models", ylabel="studies that find a gap")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(title="true gap", loc="outside right center")
    return figure


def coverage(prompts: Sequence[int], held: Array) -> Figure:
    """How often the interval holds the truth, ignoring prompts and grouping by them."""
    figure, ax = style.panels(height=3.8)
    ax.axhline(0.95, color=style.THEORY, linestyle=":", linewidth=1.5, label="promised")
    ax.plot(prompts, held[:, 1], "o-", color=style.TRAIN, label="grouped by prompt")
    ax.plot(prompts, held[:, 0], "s-", color=style.GENERATED, label="votes taken as independent")
    ax.set(xscale="log", xlabel="prompts that share the 2,000 votes", ylim=(0, 1.03))
    ax.set(xticks=prompts, xticklabels=prompts, ylabel="intervals that\nhold the truth")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower right")
    return figure


def schedules(results: Mapping[str, Ratings]) -> Figure:
    """The same three players, rated under each schedule of contests."""
    figure, axes = style.panels(len(results), height=3.6, sharey=True)
    for ax, (title, result) in zip(axes, results.items(), strict=True):
        for k, (low, high) in sorted(result.intervals.items()):
            ax.errorbar(k, result.ratings[k], (high - low) / 2, fmt="o", color=style.SERIES[k])
        ax.set(title=title, xticks=range(3), xticklabels=list("XYZ"), xlim=(-0.5, 2.5))
        ax.set_xlabel("model")
    axes[0].set_ylabel("rating")
    return figure


def best_of(variants: Sequence[int], published: Array, retested: Array) -> Figure:
    """The lead of the best of several equal variants, as published and on fresh votes."""
    figure, ax = style.panels(height=3.8)
    ax.plot(variants, published, "o-", color=style.GENERATED, label="on the votes that chose it")
    ax.plot(variants, retested, "s-", color=style.TRAIN, label="on fresh votes")
    style.floor(ax, 0, label="true lead")
    ax.set(xscale="log", xticks=variants, xticklabels=variants, ylabel="mean lead (points)")
    ax.set_xlabel("identical variants tried in private")
    ax.legend()
    return figure


def both_orders(odds: Mapping[str, Array], swapped: Array) -> Figure:
    """Each judge's log-odds for the right answer, when it is shown first and when second."""
    figure, axes = style.panels(len(odds), height=4.6)
    for ax, (judge, points) in zip(axes, odds.items(), strict=True):
        ax.scatter(*points[~swapped].T, s=16, color=style.REAL, alpha=0.6, label="plain story")
        ax.scatter(*points[swapped].T, s=22, marker="x", color=style.GENERATED, label="they swap")
        ax.axhline(0, color=style.THEORY, linewidth=1)
        ax.axvline(0, color=style.THEORY, linewidth=1)
        reach = 1.08 * np.abs(points).max()
        ax.set(title=judge, xlabel="when it is A", xlim=(-reach, reach), ylim=(-reach, reach))
    axes[0].set_ylabel("when it is B")
    figure.suptitle("Log-odds for the right answer")
    handles = axes[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=2, markerscale=1.8)
    return figure


def estimates(studies: Mapping[str, Array], truth: float) -> Figure:
    """The median and the middle 95% of each method's estimates."""
    figure, ax = style.panels(height=3.6)
    for name, values in studies.items():
        low, middle, high = np.quantile(values, [0.025, 0.5, 0.975])
        colour = style.TRAIN if low < truth < high else style.GENERATED
        ax.plot([low, high], [name, name], color=colour, linewidth=5)
        ax.plot(middle, name, "o", color=colour, markersize=12)
    ax.axvline(truth, color=style.THEORY, linestyle="--", label="truth")
    ax.set(xlabel="careful reader's estimated win rate", ylim=(len(studies) - 0.5, -0.7))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(loc="upper right")
    return figure


def leads(ratings: Mapping[str, float], margins: Mapping[str, Sequence[float]]) -> Figure:
    """The leader's lead over each rival, with an interval that is coloured if it reaches 0."""
    values = np.array(list(ratings.values()))
    lead, place = values[0] - values[1:], np.arange(2, len(values) + 1)
    figure, axes = style.panels(len(margins), sharey=True)
    for ax, (title, margin) in zip(axes, margins.items(), strict=True):
        low, high = lead - margin[1:], lead + margin[1:]
        ax.vlines(place, low, high, np.where(low > 0, style.FLOOR, style.GENERATED), linewidth=2)
        ax.plot(place, lead, ".", color=style.THEORY, markersize=5)
        ax.axhline(0, color=style.THEORY, linewidth=1)
        ax.set(title=f"{title}: clear of {(low > 0).sum()}", xlabel="rival's place")
    axes[0].set_ylabel("leader's lead (points)")
    return figure
