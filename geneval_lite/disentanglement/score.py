"""Disentanglement from the topology of conditional samples (Zhou et al. 2021)."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform
from scipy.special import ndtri

from .._core.checks import Array, Seed, as_array, check_count, check_rng, check_same_width
from ..topology.geodesic import barcodes
from ..topology.living_times import relative_living_times
from ..topology.wasserstein import rlt_barycenter, rlt_distance, stack_histograms
from .coclustering import CoClusters, cocluster
from .sampling import Function, check_factors, features, rows_near

MOST_CLOUDS = 6_000  # every pair of clouds is compared: 18 million pairs at the limit
COLLAPSED_BELOW = 1e-3  # of the mean squared change that the strongest latent makes
SHUFFLES = 199
# Each detour and its weight. A loop that only a high one finds is as often a broken ring.
DETOURS = {3: 0.75, 20: 0.25}


def _geodesic_living_times(cloud: Array, *, draws: int, **options: Any) -> list[Array]:
    weights = list(DETOURS.values())
    found = (barcodes(cloud, list(DETOURS), **options) for _ in range(check_count(draws, "draws")))
    return [weights @ stack_histograms([b.living_times for b in each]) for each in found]


# For each distance: a cloud's living times, and the default samples, landmarks, gamma and draws.
DISTANCES: dict[str, tuple[Callable[..., Any], tuple[Any, ...]]] = {
    "euclidean": (relative_living_times, (750, 64, 1 / 64, 10)),
    "geodesic": (_geodesic_living_times, (3000, 150, 0.4, 1)),
}


@dataclass(frozen=True, eq=False)
class Disentanglement:
    """The score μ and what it was made from. Scores and distances are in holes.

    Attributes
    ----------
    score
        μ: the similarity within groups less that between them.
    null, p_value, null_scores
        What 1 shuffle in 20 exceeds, so that a score at or below it shows nothing; the share of
        shuffles that do as well; and the scores of all the shuffles.
    groups
        The group of each latent, or −1 for a collapsed one, which takes no part in the score.
    factor_groups
        The group of each true factor, if those were given.
    distances
        Latents × latents, or latents × true factors.
    living_times
        The W. RLTs: (latents and then factors, values, hole counts).
    variances
        What each number of groups leaves unexplained. The least won.
    """

    score: float
    null: float
    p_value: float
    groups: Array
    factor_groups: Array | None
    distances: Array = field(repr=False)
    living_times: Array = field(repr=False)
    variances: dict[int, float] = field(repr=False)
    null_scores: Array = field(repr=False)


def disentanglement_score(
    generate: Function,
    latent_dim: int,
    *,
    distance: str = "euclidean",
    embedder: Function | None = None,
    real: ArrayLike | None = None,
    factors: ArrayLike | None = None,
    values: int = 5,
    samples: int | None = None,
    landmarks: int | None = None,
    gamma: float | None = None,
    draws: int | None = None,
    batch_size: int = 250,
    rng: Seed = 0,
    progress: Callable[[list[Any]], Iterable[Any]] = iter,
) -> Disentanglement:
    """Does holding a latent still leave one shape at any value, and another latent another shape?

    Lesson 11 derives it. Scores are comparable only under the same embedder and settings.

    Parameters
    ----------
    generate
        Maps a float32 array ``(n, latent_dim)`` of standard normals to n samples.
    latent_dim
        The number of latents.
    distance
        ``"euclidean"`` is the paper's witness complex, in which most holes are gaps between
        samples. ``"geodesic"`` is our variant: it counts only the long bars of
        :func:`geodesic_barcode`, so it holds as ``samples`` grows. Those under ``detour=3`` have
        three quarters of the weight, and those under 20 the rest.
    embedder
        Maps samples to features. By default they are flattened.
    real, factors
        Real samples and their true factors, a column each. With them, latents are compared with
        factors instead of with each other.
    values, samples
        Each latent is held at ``values`` quantiles in turn, for a cloud of ``samples`` points:
        by default 750, or 3,000 if geodesic.
    landmarks, gamma, draws
        As for :func:`relative_living_times`, by default 64, 1/64 and 10; or as for ``draws`` calls
        of :func:`geodesic_barcode`, by default 150, 0.4 and 1.
    batch_size
        How many samples to generate at once.
    rng
        A seed or a NumPy ``Generator``.
    progress
        Wraps the list of clouds: pass ``tqdm`` for a bar.

    Returns
    -------
    Disentanglement
        The score μ, its null level, and what it was made from.

    References
    ----------
    Zhou et al. (2021), arXiv:2006.03680.
    """
    if not isinstance(distance, str) or distance not in DISTANCES:
        raise ValueError(f"distance must be 'euclidean' or 'geodesic', got {distance!r}")
    living_times, defaults = DISTANCES[distance]
    given = samples, landmarks, gamma, draws
    settings: list[Any] = [d if g is None else g for g, d in zip(given, defaults, strict=True)]
    samples, landmarks, gamma, draws = settings
    latent_dim = check_count(latent_dim, "latent_dim", least=2)
    values = check_count(values, "values", least=2)
    if (samples := check_count(samples, "samples")) < check_count(landmarks, "landmarks", least=3):
        raise ValueError(f"samples={samples} is fewer than landmarks={landmarks}; raise samples")
    real, truth = _check_real(real, factors, values * samples)
    supervised = real is not None
    if (clouds := (latent_dim + truth.shape[1]) * values) > MOST_CLOUDS:
        raise ValueError(
            f"{clouds} clouds is past the limit of {MOST_CLOUDS}; lower values or latent_dim"
        )
    jobs = [divmod(cloud, values) for cloud in range(clouds)]
    random = check_rng(rng)
    embed = partial(features, batch_size=batch_size, embedder=embedder)
    levels = (np.arange(values) + 0.5) / values
    # All that can be refused is looked at before the long loop.
    slices = {
        (j, i): rows_near(truth, j - latent_dim, levels[i], samples, random)
        for j, i in jobs[latent_dim * values :]
    }
    if real is not None:
        probe = embed(np.zeros((2, latent_dim)), generate=generate)
        first_two = real[[0, 1]]  # not a slice, which an embedder that works in place would spoil
        check_same_width(real=embed(first_two).shape[1], generated=probe.shape[1])
    active = _active_latents(partial(embed, generate=generate), latent_dim, random)

    histograms = []
    for j, i in progress(jobs):
        if j < latent_dim:
            latents = random.normal(size=(samples, latent_dim))
            latents[:, j] = ndtri(levels[i])
            cloud = embed(latents, generate=generate)
        else:
            cloud = embed(real[slices[j, i]])
        rlts = living_times(cloud, landmarks=landmarks, gamma=gamma, draws=draws, rng=random)
        histograms.append(rlt_barycenter(rlts))
    apart = itertools.starmap(rlt_distance, itertools.combinations(histograms, 2))
    pairs = squareform(np.fromiter(apart, float))

    # owned[j] lists the W. RLTs of latent or factor j. Shuffling them makes the null.
    owned = np.arange(clouds).reshape(-1, values)
    of_latents, of_factors = owned[:latent_dim], owned[latent_dim:] if supervised else None
    live = of_latents[active]
    score, clusters = _mu(_mean_distances(pairs, live, of_factors), supervised)
    shuffles = (random.permutation(live.ravel()).reshape(live.shape) for _ in range(SHUFFLES))
    null = np.array([_mu(_mean_distances(pairs, s, of_factors), supervised)[0] for s in shuffles])
    groups = np.full(latent_dim, -1)
    groups[active] = clusters.rows
    return Disentanglement(
        score=score,
        null=float(np.quantile(null, 0.95, method="higher")),
        p_value=float(1 + np.sum(null >= score - 1e-9)) / (1 + SHUFFLES),
        groups=groups,
        factor_groups=clusters.columns if supervised else None,
        distances=_mean_distances(pairs, of_latents, of_factors),
        living_times=stack_histograms(histograms).reshape(*owned.shape, -1),
        variances=clusters.variances,
        null_scores=null,
    )


def block_contrast(distances: Array, rows: Array, columns: Array) -> float:
    """The mean distance between groups minus that within groups; 0 if either has no entry.

    That is similarity within minus similarity between, for similarity = constant − distance.

    >>> block_contrast(np.array([[1, 5], [5, 3]]), np.array([0, 1]), np.array([0, 1]))
    3.0
    """
    within = rows[:, None] == columns
    if within.all() or not within.any():
        return 0.0
    return float(distances[~within].mean() - distances[within].mean())


def _mu(distances: Array, supervised: bool) -> tuple[float, CoClusters]:
    found = cocluster(distances, square=not supervised)
    if not supervised:
        return block_contrast(distances, found.rows, found.columns), found
    # Each true factor counts equally, and one whose group holds no latent adds nothing.
    each = np.arange(distances.shape[1])[:, None]
    contrasts = [block_contrast(distances[:, k], found.rows, found.columns[k]) for k in each]
    return float(np.mean(contrasts)), found


def _mean_distances(pairs: Array, rows: Array, columns: Array | None) -> Array:
    """The mean distance from the W. RLTs in each of ``rows`` to those in each of ``columns``."""
    values = rows.shape[1]
    sums = pairs[rows].sum(axis=1)[:, rows if columns is None else columns].sum(axis=2)
    if columns is None:  # a W. RLT against itself is left out
        return (sums + sums.T) / 2 / (values**2 - values * np.eye(len(rows)))
    return sums / values**2


def _active_latents(sample: Function, latent_dim: int, random: np.random.Generator) -> Array:
    """Which latents change the output. The others all leave one shape, and would pass for tidy."""
    latents, redrawn = random.normal(size=(2, 64, latent_dim))
    before = sample(latents).astype(np.float64)
    changed = (np.where(only, redrawn, latents) for only in np.eye(latent_dim, dtype=bool))
    effect = np.array([np.mean((sample(z) - before) ** 2) for z in changed])
    active = effect > COLLAPSED_BELOW * effect.max()
    if active.sum() < 2:
        raise ValueError(
            f"generate responds to {active.sum()} of its {latent_dim} latents and the rest have "
            "collapsed; there is nothing to disentangle until at least 2 change the output"
        )
    return active


def _check_real(real: Any, factors: ArrayLike | None, least: int) -> tuple[Any, Array]:
    if real is None and factors is None:
        return None, np.empty((0, 0))
    if real is None or factors is None:
        raise ValueError("real and factors go together; pass both, or neither")
    if not hasattr(real, "detach"):  # a tensor stays one, for the embedder's sake
        real = np.atleast_1d(as_array(real, "real"))
    truth = check_factors(factors, len(real), "real")
    if truth.shape[1] < 2:
        raise ValueError("factors has 1 column; pass at least 2 factors to tell apart")
    if len(real) < least:
        raise ValueError(
            f"real has {len(real)} rows, too few to hold a factor still; pass at least "
            f"values × samples = {least}, or lower those"
        )
    return real, truth
