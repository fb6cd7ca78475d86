"""How often intervals cover the mean, how wide they are, and how true the baselines are.

``python -m benchmarks.intervals [--trials N] [--scores A,B] [FEATURES.npz …]`` prints a row a
case, with "coverage in %, width" for each score. The width is that of the mean interval over the
least that would do: 3.92 times the true spread. Three times as many trials again give
values alone, for the true mean and spread. Each feature file adds cases of real data.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import geneval_lite as ge
from geneval_lite._core.checks import Array
from geneval_lite.report.assembly import departs
from geneval_lite.scores.intervals import to_score
from geneval_lite.scores.score import Estimate
from geneval_lite.scores.sets import Sets, Side
from geneval_lite.scores.table import SCORES

Draw = Callable[[np.random.Generator], tuple[Array, Array]]
DEFAULT = "frechet_distance,kernel_distance,precision,recall,density,coverage"


def clusters(
    rng: np.random.Generator, n: int, d: int = 16, count: int = 10, used: int = 0
) -> Array:
    """Clustered, non-negative and skewed, like a classifier's features."""
    centres = 2 * np.random.default_rng(1).normal(size=(count, d))
    return np.maximum(centres[rng.integers(used or count, size=n)] + rng.normal(size=(n, d)), 0)


def with_twins(x: Array, rng: np.random.Generator, noise: float = 0.0) -> Array:
    """The same set, but 30% of its rows have a twin."""
    count = int(0.15 * len(x))
    return np.vstack([x[:-count], x[:count] + noise * rng.normal(size=x[:count].shape)])


ALIKE: dict[str, Draw] = {
    "clusters, 200 a side": lambda r: (clusters(r, 200), clusters(r, 200)),
    "clusters, 600 and 60": lambda r: (clusters(r, 600), clusters(r, 60)),
    "100 clusters, 150 and 1,200": lambda r: (
        clusters(r, 150, 16, 100),
        clusters(r, 1200, 16, 100),
    ),
    "100-D normals, 60 a side": lambda r: (r.normal(size=(60, 100)), r.normal(size=(60, 100))),
    "t(3), 400 and 200": lambda r: (r.standard_t(3, (400, 12)), r.standard_t(3, (200, 12))),
    "offset by 10⁴": lambda r: (clusters(r, 200) + 1e4, clusters(r, 200) + 1e4),
    "sparse 0/1": lambda r: (r.random((200, 40)) < 0.08, r.random((200, 40)) < 0.08),
    "twins in the real set": lambda r: (with_twins(clusters(r, 400), r), clusters(r, 400)),
}
UNLIKE: dict[str, Draw] = {
    "3 of 10 clusters dropped": lambda r: (clusters(r, 300), clusters(r, 200, used=7)),
    "narrowed to 0.8": lambda r: (r.normal(size=(300, 16)), 0.8 * r.normal(size=(300, 16))),
    "noise added": lambda r: (clusters(r, 300), clusters(r, 300) + 0.7 * r.normal(size=(300, 16))),
    "100-D, shifted": lambda r: (r.normal(size=(60, 100)), r.normal(0.2, size=(80, 100))),
}


def real_cases(path: Path) -> Iterator[tuple[str, Draw, bool]]:
    """Small disjoint draws from one file, and the same with the samples pulled to the mean."""
    x = np.asarray(ge.load_features(path))

    def draw(rng: np.random.Generator, pull: float) -> tuple[Array, Array]:
        real, other = x[rng.permutation(len(x))[:300].reshape(2, -1)]
        return real, other + pull * (x.mean(axis=0) - other)

    yield f"{path.stem}, 150 a side", lambda rng: draw(rng, 0), True
    yield f"{path.stem}, narrowed", lambda rng: draw(rng, 0.1), False


def estimates(
    x: Array, y: Array, names: list[str], seed: int = 0, uncertainty: bool = True
) -> dict[str, Estimate]:
    """Those scores, as a report measures them, without its findings."""
    sets = Sets(
        Side("real", 1.0 * x, seed), Side("generated", 1.0 * y, seed), uncertainty=uncertainty
    )
    for name in names:
        SCORES[name].reads(sets)
    return {name: SCORES[name].estimate(sets) for name in names}


def calibration(trials: list[dict[str, Estimate]], name: str) -> tuple[float, float, float]:
    """The share of intervals that cover, their relative width, and the share marked."""
    values = np.array([trial[name].value for trial in trials])
    found = [trial[name] for trial in trials if trial[name].spread]
    low, high = np.array([to_score(each, SCORES[name].bounds).interval for each in found]).T
    marked = [departs(name, each) for each in found]
    covered = np.mean((low <= values.mean()) & (values.mean() <= high))
    return (
        covered,
        np.mean(high - low) / (3.92 * values.std(ddof=1) or np.nan),
        sum(map(bool, marked)) / len(found),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--scores", default=DEFAULT)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", default="", help="only those whose title holds this")
    args = parser.parse_args()
    names, rng = args.scores.split(","), np.random.default_rng(args.seed)
    cases = [(title, draw, draw in ALIKE.values()) for title, draw in (ALIKE | UNLIKE).items()]
    cases += [case for path in args.files for case in real_cases(path)]
    print(f"| Case | {' | '.join(names)} | most often marked |\n{'|---' * (len(names) + 2)}|")
    for title, draw, alike in (case for case in cases if args.case in case[0]):
        trials = [estimates(*draw(rng), names, seed) for seed in range(args.trials)]
        trials += [estimates(*draw(rng), names, uncertainty=False) for _ in range(3 * args.trials)]
        rows = [calibration(trials, name) for name in names]
        cells = " | ".join(f"{100 * covered:.0f}, {width:.2f}" for covered, width, _ in rows)
        worst = max(zip((row[2] for row in rows), names, strict=True))
        marked = f"{worst[0]:.1%} {worst[1] if worst[0] else ''}" if alike else ""
        print(f"| {title} | {cells} | {marked} |", flush=True)


if __name__ == "__main__":
    main()
