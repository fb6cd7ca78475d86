"""How often does each planted fault get its right name? Prints the tables of docs/findings.md.

    python -m benchmarks.findings                   # Fashion-MNIST, and a trivial difference
    python -m benchmarks.findings FOLDER --cache CACHE

FOLDER holds 2,000 or more images of one size, in a subfolder for each class. CACHE keeps their
DINOv2 features, and those of 14,000 spoilt images. No finding rests on a score, so none is
computed.
"""

import argparse
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

import geneval_lite as ge
from geneval_lite._core.checks import Array
from geneval_lite._pairs.nearest import nearest
from geneval_lite.course import datasets
from geneval_lite.report.findings import Diagnosis, diagnose
from geneval_lite.report.findings.case import Case, K, Neighbors
from geneval_lite.report.inputs import Set

from .findings_pixels import SPOILERS, SPOILT, features, read, spoil

Drawn = tuple[Array, Any]  # features, and images or None
Faults = Iterator[tuple[str, set[str], Drawn]]

SPOILS = {"low_fidelity", "appearance"}  # spoilt pixels may earn both names; nothing else may
WORDS = {
    "blur": "blurrier",
    "slight blur": "blurrier",
    "noise": "noisier",
    "saturation": "more saturated",
    "cast": "redder",
    "dark": "darker",
    "contrast": "higher in contrast",
}


class Pool:
    """Images and their classes, with their features under "none" and under each pixel fault."""

    def __init__(
        self, images: Array, classes: Array, values: dict[str, Array], embedder: str
    ) -> None:
        self.classes, self.values = classes, values
        self.embed = lambda more: ge.embed(more, embedder, progress=False).values
        self.pixels = cache(lambda way: images if way == "none" else spoil(images, way))

    def take(self, rows: Array, way: str = "none") -> Drawn:
        return self.values[way][rows], self.pixels(way)[rows]

    def mix(self, rows: Array, way: str, clean: Array) -> Drawn:
        (x, images), (y, others) = self.take(rows, way), self.take(clean)
        return np.concatenate([x, y]), np.concatenate([images, others])

    def kept(self, rows: Array, rng: Generator) -> Array:
        """Which rows are left when random classes that hold a fifth of the images are dropped."""
        order = rng.permutation(self.classes.max() + 1)
        shares = np.cumsum(np.bincount(self.classes)[order]) / len(self.classes)
        return ~np.isin(self.classes[rows], order[: np.argmin(np.abs(shares - 0.2)) + 1])


def pixel_faults(pool: Pool, rows: Array, n: int, rng: Generator) -> Faults:
    """The name, right kinds, and (features, images) of each fault. No row is in the real set."""
    first = rows[:n]
    yield "none", set(), pool.take(first)
    coloured = np.ptp(pool.pixels("none")[0], axis=2).any()
    for way in WORDS:
        if coloured or way != "saturation":
            yield way, {"appearance"}, pool.take(first, way)
    yield "warp", {"low_fidelity"}, pool.take(first, "warp")
    cut = 3 * n // 10
    yield "30% jigsaw", {"low_fidelity"}, pool.mix(first[:cut], "jigsaw", first[cut:])
    yield "4% black", {"repeats"}, pool.mix(first[: n // 25], "black", first[n // 25 :])
    yield "50% near twins", {"collapse"}, pool.mix(first[: n // 4], "twin", first[: 3 * n // 4])
    yield "30 images, varied", {"collapse"}, pool.take(rng.permutation(SPOILT)[:n], "collapse")
    left = rows[pool.kept(rows, rng) & (rows < SPOILT)][:n]
    for way in "blur", "noise":
        yield f"{way}, and classes dropped", {"appearance", "missing_modes"}, pool.take(left, way)


def set_faults(pool: Pool, rows: Array, n: int, rng: Generator) -> Faults:
    """Faults in which images are drawn. They give fewer than ``n`` where the rows run out."""
    values, classes, kept = pool.values["none"], pool.classes[rows], pool.kept(rows, rng)
    yield "none", set(), pool.take(rows[:n])
    yield "4% one image", {"repeats"}, pool.take(np.r_[[rows[0]] * (n // 25), rows[n // 25 : n]])
    yield "classes dropped", {"missing_modes"}, pool.take(rows[kept][:n])
    favourite = classes == rng.choice(np.argsort(np.bincount(pool.classes))[-3:])
    half = min(favourite.sum(), n // 2)
    chosen = np.r_[rows[favourite][:half], rows[~favourite][:half]]
    yield "one class is half", {"imbalance"}, pool.take(chosen)

    means = np.stack([values[pool.classes == c].mean(axis=0) for c in np.unique(pool.classes)])
    offsets = values[rows] - means[classes]
    gaps, typical = np.linalg.norm(offsets, axis=1), np.zeros(len(rows), bool)
    for c in np.unique(classes):
        typical[classes == c] = gaps[classes == c] <= np.median(gaps[classes == c])
    yield "the typical half of each class", {"low_diversity"}, pool.take(rows[typical][:n])
    for scale in 0.8, 0.6:
        narrow = means[classes] + scale * offsets
        yield f"spread × {scale}", {"low_diversity"}, (narrow[:n], None)
    both = {"low_diversity", "missing_modes"}
    yield "spread × 0.6, and classes dropped", both, (narrow[kept][:n], None)


def judge(real: Drawn, seed: int, embed: Any = None) -> Callable[[Drawn], Diagnosis]:
    """A function from (features, images) to the diagnosis against ``real``."""
    store: dict[str, Any] = {}

    def kept(key: str, make: Callable[[], Any]) -> Any:
        return store[key] if key in store else store.setdefault(key, make())

    def run(generated: Drawn) -> Diagnosis:
        x, y = real[0], generated[0]
        own = kept("neighbours", lambda: Neighbors(*nearest(x, None, K)))
        a, b, c = (Neighbors(*nearest(p, q, K)) for p, q in ((y, None), (y, x), (x, y)))
        first = Set("real", None, ge.Features(x), real[1])
        second = Set("generated", None, ge.Features(y), generated[1])
        return diagnose(Case(first, second, own, a, b, c, {}, seed, kept, embed=embed))

    return run


def trial(pool: Pool, faults: Callable[..., Faults], n: int, seed: int) -> Iterator[Any]:
    """One random split: each fault, and a function that diagnoses it."""
    rng = np.random.default_rng([n, seed, 1])
    first = rng.permutation(SPOILT)[:n]
    real, rest = np.split(rng.permutation(np.setdiff1d(np.arange(len(pool.classes)), first)), [n])
    run = judge(pool.take(real), seed, pool.embed)
    for name, right, generated in faults(pool, np.r_[first, rest], n, rng):
        yield name, right, partial(run, generated)


def outcome(name: str, right: set[str], findings: tuple[ge.Finding, ...]) -> str:
    """Right: the fault's name and no other. Extra: that name, and another too."""
    kinds = {f.kind for f in findings}
    named = right <= kinds and any(WORDS.get(name, "") in f.message for f in findings)
    allowed = right | SPOILS if right & SPOILS else right
    if not kinds:
        return "none"
    return "wrong" if not (right and named) else "right" if kinds <= allowed else "extra"


def table(pool: Pool, faults: Callable[..., Faults], sizes: list[int], trials: int) -> None:
    counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for n in sizes:
        for seed in range(2 * trials):
            for name, right, run in trial(pool, faults, n, seed):
                counts[name, n][outcome(name, right, run().findings)] += 1
                if seed >= trials:  # false alarms are rare, so they get more trials
                    break
    print("right/extra/wrong/none at", sizes)
    for name in dict.fromkeys(name for name, _ in counts):
        cells = (
            "/".join(str(counts[name, n][key]) for key in ("right", "extra", "wrong", "none"))
            for n in sizes
        )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def pool_of(source: Path | None, folder: Path) -> Pool:
    """The photographs in ``source`` under the default embedder, or else the course's garments."""
    folder.mkdir(parents=True, exist_ok=True)
    if source is None:
        images = datasets.images("spare")[:5000, ..., None].repeat(3, axis=3)
        classes, embedder, stem = datasets.labels("spare")[:5000], "fashion", folder / "fashion"
        clean = ge.embed(images, embedder).values
    else:
        (images, classes, order), embedder, stem = (
            read(source),
            "dinov2-small",
            folder / source.name,
        )
        if not (file := folder / f"{source.name}.npz").exists():
            ge.embed(source, embedder).save(file)
        clean = np.asarray(ge.load_features(file))[order]
    spoilt = {way: features(images, way, stem, embedder) for way in SPOILERS}
    return Pool(images, classes, {"none": clean} | spoilt, embedder)


def trivial() -> None:
    """Ten clusters in 8 dimensions, each 2% narrower and 0.05 of its width off along every axis."""
    rng = np.random.default_rng(0)
    real, generated = rng.normal(0, 3, (10, 8))[rng.integers(10, size=(2, 50_000))]
    real += rng.normal(size=real.shape)
    generated += rng.normal(0.05, 0.98, size=real.shape)
    found = judge((real, None), 0)((generated, None))
    print("A trivial difference at 50,000:", [f.kind for f in found.findings])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--cache", type=Path, default=Path("build/findings"))
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 1000])
    parser.add_argument("--trials", type=int, default=20)
    given = parser.parse_args()
    warnings.filterwarnings("ignore", "the images hold only")  # the black frames
    pool = pool_of(given.folder, given.cache)
    for faults in set_faults, pixel_faults:
        table(pool, faults, given.sizes, given.trials)
    if not given.folder:
        trivial()
