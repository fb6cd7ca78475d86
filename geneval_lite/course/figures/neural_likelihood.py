"""Figures of lesson 13: the likelihood of neural networks."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import norm

from geneval_lite._core.checks import Array
from geneval_lite.course import style
from geneval_lite.course.grids import draw_grid

BITS = "bits per dimension"


def forecast(image: Array, table: Array, row: int, column: int) -> Figure:
    """An image up to one pixel, the forecast for that pixel, and what every pixel costs."""
    figure, (left, middle, right) = style.panels(3, height=3.4, width_ratios=[1, 1.3, 1.2])
    place, levels = 28 * row + column, image.ravel()
    so_far = np.repeat(levels[:, None] / 255, 3, axis=1)
    so_far[place:] = 0.72, 0.82, 0.92
    left.imshow(so_far.reshape(28, 28, 3))
    left.plot(column, row, "s", color=style.HIGHLIGHT, markersize=8)
    left.set(title="The pixels so far", xticks=[], yticks=[], frame_on=False)
    middle.fill_between(range(256), table[place], step="mid", color=style.GENERATED, linewidth=0)
    middle.axvline(levels[place], 0, 0.85, color=style.REAL, linestyle=":", label="true level")
    middle.set(title="The next one", xlabel="grey level", ylabel="probability")
    middle.set_ylim(0, 1.3 * table[place].max())
    middle.legend(loc="upper left", handlelength=1, borderaxespad=0)
    costs = -np.log2(table[range(784), levels]).reshape(28, 28)
    figure.colorbar(right.imshow(costs, vmin=0, vmax=10), label="bits", shrink=0.7)
    right.set(title="Each pixel's cost", xticks=[], yticks=[], frame_on=False)
    return figure


def one_latent(width: float, draws: int) -> Figure:
    """Importance sampling where the posterior is N(0, 1), the encoder N(1, width²), p(x) = 1."""
    z = np.linspace(-4, 5, 400)
    drawn = np.random.default_rng(0).normal(1, width, (1000, draws))
    weights = np.exp(norm.logpdf(drawn) - norm.logpdf(drawn, 1, width))
    errors = np.log(weights.mean(axis=1))

    figure, (left, right) = style.panels(2, height=3.8)
    left.plot(z, norm.pdf(z), color=style.THEORY, label="posterior")
    left.plot(z, norm.pdf(z, 1, width), color=style.GENERATED, label="encoder")
    left.set(xlabel="latent z", ylabel="density", xlim=(-4, 5))
    left.legend(loc="upper left", handlelength=1)
    right.hist(errors.clip(-3, 2), np.linspace(-3, 2, 51), color=style.GENERATED)
    right.axvline(0, color=style.THEORY)
    right.set(
        title=f"mean error {errors.mean():z.2f}",
        xlabel="estimate − truth (nats)\nthe end bars hold all beyond",
    )
    right.set_ylabel("repeats")
    return figure


def bounds(sizes: Sequence[int], curves: Mapping[str, Array], exact: float) -> Figure:
    """Importance-weighted bounds against the number of draws, under the exact value."""
    figure, ax = style.panels(height=4)
    ax.axhline(exact, color=style.THEORY, linewidth=5, alpha=0.3, label="exact log p(x)")
    for (name, curve), marker in zip(curves.items(), "os^", strict=True):
        ax.semilogx(sizes, curve, marker=marker, label=name)
    ax.set(xlabel="draws K (the ELBO is K = 1)", ylabel="bound (nats)")
    ax.legend(loc="lower right")
    return figure


def two_encoders(sizes: Sequence[int], curves: Mapping[tuple[str, str], Array]) -> Figure:
    """Bounds for each pair of a model and an encoder. Colour is the model, dashes the encoder."""
    figure, ax = style.panels(height=4.2)
    for (model, encoder), curve in curves.items():
        colour = style.GENERATED if model == "A" else style.OTHER
        line = "o-" if encoder == "large" else "s--"
        ax.semilogx(sizes, curve, line, color=colour, label=f"model {model}, {encoder} encoder")
    ax.set(xlabel="draws K (the ELBO is K = 1)", ylabel="bound (nats an image) ↑")
    ax.legend(loc="lower right")
    return figure


def transport(paths: Array, covariance: Array) -> Figure:
    """A patch on its way from noise to a Gaussian. ``paths`` is ``(times, corners, 2)``."""
    figure, axes = style.panels(3, height=3.3, sharex=True, sharey=True)
    for ax, t in zip(axes, (0, 0.5, 1), strict=True):
        now = paths[round(t * (len(paths) - 1))]
        spread = t**2 * covariance + (1 - t) ** 2 * np.eye(2)
        cloud = np.random.default_rng(0).multivariate_normal([0, 0], spread, 600, method="cholesky")
        ax.plot(*cloud.T, ".", color=style.REAL, alpha=0.3, markersize=4)
        ax.fill(*now.T, facecolor=style.HIGHLIGHT, edgecolor=style.THEORY, alpha=0.9, zorder=3)
        area = [abs(np.linalg.det([p[1] - p[0], p[-1] - p[0]])) for p in (now, paths[0])]
        ax.set(title=f"t = {t:g}: area × {area[0] / area[1]:.2f}", aspect="equal")
        ax.set(xlim=(-3, 3), ylim=(-3, 3), xticks=[], yticks=[], frame_on=False)
    return figure


def solver(steps: Sequence[int], costs: Array) -> Figure:
    """The flow's cost as the number of solver steps grows."""
    figure, ax = style.panels(height=3.8)
    ax.semilogx(steps, costs, "o-")
    ax.set(xlabel="solver steps", ylabel=f"{BITS} ↓")
    ax.set_xticks(steps, map(str, steps))
    ax.minorticks_off()
    return figure


def league(costs: Mapping[str, float]) -> Figure:
    """One bar for each model, grey for those that are not networks."""
    figure, ax = style.panels(height=3.8)
    networks = ("autoregressive", "VAE", "flow")
    colours = [style.GENERATED if name in networks else style.FLOOR for name in costs]
    bars = ax.barh(list(costs), list(costs.values()), color=colours)
    ax.bar_label(bars, fmt="%.2f", padding=4)
    ax.invert_yaxis()
    ax.set(xlabel=f"{BITS} ↓", xlim=(0, 8.8))
    return figure


def _beside_images(images: Mapping[str, Array]) -> tuple[Figure, list[Axes]]:
    """A row for each set, with three of its images on the left. Returns the axes on the right."""
    figure, axes = style.panels(2, len(images), height=4.4, width_ratios=[1, 1.7], sharex="col")
    for (left, right), name in zip(axes, images, strict=True):
        draw_grid(left, images[name][:3], columns=3)
        left.set_ylabel(name, rotation=0, ha="right", va="center")
        right.set_yticks([])
        right.spines["left"].set_visible(False)
    return figure, list(axes[:, 1])


def strangers(images: Mapping[str, Array], costs: Mapping[str, Array]) -> Figure:
    """For each set, a few of its images beside the spread of their costs."""
    figure, axes = _beside_images(images)
    for index, (right, name) in enumerate(zip(axes, images, strict=True)):
        colour = style.GENERATED if index else style.REAL
        right.hist(costs[name], bins=40, range=(0, 6), color=colour)
    axes[-1].set_xlabel(f"{BITS} (left is likelier)")
    return figure


def typicality(
    images: Mapping[str, Array], means: Mapping[str, Array], low: float, high: float
) -> Figure:
    """The mean cost of each batch of each set, against the band that real batches keep to."""
    figure, axes = _beside_images(images)
    for index, (right, name) in enumerate(zip(axes, images, strict=True)):
        right.axvspan(low, high, color=style.FLOOR, alpha=0.3, linewidth=0)
        colour = style.GENERATED if index else style.REAL
        right.plot(means[name], np.arange(len(means[name])), "o", color=colour)
        right.set_ymargin(0.3)
    axes[0].set_title("batches in the grey band pass")
    axes[-1].set_xlabel(f"mean {BITS} of a batch")
    return figure
