import itertools
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import geneval_lite as ge
from benchmarks.peers_topology import gudhi_living_times
from geneval_lite.topology import living_times as module
from geneval_lite.topology.living_times import living_times, witness_filtration
from geneval_lite.topology.persistence import Filtration
from geneval_lite.topology.wasserstein import stack_histograms

needs_gudhi = pytest.mark.skipif(not find_spec("gudhi"), reason="GUDHI is not installed")


def ring(n, rng, noise=0.05, radius=1.0):
    angle = rng.uniform(0, 2 * np.pi, n)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]) + rng.normal(
        0, noise, (n, 2)
    )


def draw(n, size, draws, rng):
    return np.array([rng.choice(n, size, replace=False) for _ in range(draws)])


def assert_same(ours, theirs, atol=1e-9):
    both = stack_histograms([*ours, *theirs])
    np.testing.assert_allclose(both[: len(ours)], both[len(ours) :], rtol=0, atol=atol)


CLOUDS = {
    "ring": (lambda rng: ring(700, rng), 32, 1 / 8),
    "ring, short watch": (lambda rng: ring(700, rng), 64, 1 / 128),
    "digits": (lambda rng: load_digits().data, 64, 1 / 64),
    "normals": (lambda rng: rng.normal(size=(1000, 64)), 100, 1 / 128),
    "wider than long": (lambda rng: rng.normal(size=(90, 500)), 20, 1 / 32),
    "line": (lambda rng: rng.normal(size=(100, 1)), 10, 1 / 4),
    "lattice": (lambda rng: np.indices((15, 15)).reshape(2, -1).T, 33, 1 / 16),
    "duplicates": (lambda rng: ring(25, rng)[rng.integers(25, size=400)], 32, 1 / 8),
    "far float32": (lambda rng: (ring(500, rng) + 1e4).astype(np.float32), 32, 1 / 8),
    "two far clusters": (lambda rng: np.r_[ring(200, rng), ring(200, rng) + 1e7], 32, 1e-8),
    "uint8": (lambda rng: rng.integers(256, size=(300, 9), dtype=np.uint8), 24, 1 / 16),
    "every point a landmark": (lambda rng: ring(40, rng), 40, 1 / 2),
    "the most landmarks": (lambda rng: rng.normal(size=(1100, 4)), module.MOST_LANDMARKS, 1 / 128),
}


@needs_gudhi
@pytest.mark.parametrize("name", CLOUDS)
def test_equal_to_gudhi(name):
    make, size, gamma = CLOUDS[name]
    rng = np.random.default_rng(0)
    points = make(rng)
    rows = draw(len(points), size, 6, rng)
    ours = ge.relative_living_times(points, landmarks=rows, gamma=gamma)
    assert_same(ours, gudhi_living_times(points.astype(float), rows, gamma))
    np.testing.assert_allclose(ours.sum(axis=1), 1, atol=1e-12)


@needs_gudhi
@pytest.mark.parametrize("seed", range(60))
def test_equal_to_gudhi_on_small_random_clouds(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(12, 80), rng.integers(1, 7)
    points = rng.normal(size=(n, d)) if seed % 2 else rng.integers(4, size=(n, d + 1)) * 1.0
    rows, gamma = draw(n, rng.integers(4, 13), 3, rng), 2.0 ** -rng.integers(0, 8)
    ours = ge.relative_living_times(points, landmarks=rows, gamma=gamma)
    assert_same(ours, gudhi_living_times(points, rows, gamma))


def test_every_simplex_enters_when_the_definition_says():
    points = np.random.default_rng(0).normal(size=(40, 3))
    distances = cdist(points, points[:9])

    def time(simplex):
        needed = distances[:, simplex].max(1) - np.delete(distances, simplex, 1).min(1)
        faces = itertools.combinations(simplex, 2) if len(simplex) == 3 else []
        return max(0, needed.min(), *(time(face) for face in faces))

    found = witness_filtration(points, range(9), gamma=0.1)
    assert found.alpha_max == pytest.approx(0.1 * distances.max())
    for size, simplices, times in [
        (2, found.edges, found.edge_times),
        (3, found.triangles, found.triangle_times),
    ]:
        expected = {s: time(s) for s in itertools.combinations(range(9), size)}
        expected = {s: t for s, t in expected.items() if t <= found.alpha_max}
        ours = {tuple(sorted(s)): t for s, t in zip(simplices.tolist(), times, strict=True)}
        assert ours == pytest.approx(expected)


def test_a_diagonal_splits_a_hole_and_the_younger_one_dies_first():
    edges = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]])
    triangles = np.array([[0, 1, 2], [0, 2, 3]])
    square = Filtration(4, edges, np.array([0, 0, 0, 1, 2.0]), triangles, np.array([3, 4.0]), 5.0)
    assert square.bars().tolist() == [[1, 4], [2, 3]]


def test_hundreds_of_holes_are_kept():
    points = np.random.default_rng(0).normal(size=(1000, 64))
    rlts = ge.relative_living_times(points, landmarks=100, draws=3)
    assert rlts[:, 100:].sum(axis=1) == pytest.approx(1)


def test_circle_against_disc():
    rng = np.random.default_rng(0)
    circle, disc = ring(5000, rng), ring(5000, rng, radius=np.sqrt(rng.random(5000)))
    options = {"landmarks": 32, "gamma": 1 / 8, "draws": 30}
    assert ge.geometry_score(circle, disc, **options) == pytest.approx(1.8, abs=0.15)
    assert ge.geometry_score(circle, circle, **options) == 0
    assert ge.geometry_score(circle, 7 * circle[:, ::-1] + 1e3, **options) < 1e-15


def test_threads_and_batches_change_nothing(monkeypatch):
    points = np.random.default_rng(0).normal(size=(1500, 40))
    before = points.copy()
    results = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            results.append(ge.relative_living_times(points, draws=20))
    np.testing.assert_allclose(*results, rtol=0, atol=1e-10)
    monkeypatch.setattr(module, "TABLE_ENTRIES", 1500 * 64 * 3)
    assert_same(results[0], ge.relative_living_times(points, draws=20), atol=1e-10)
    np.testing.assert_array_equal(points, before)


def test_the_seed_picks_the_landmarks():
    points = np.random.default_rng(0).normal(size=(200, 8))
    a, b, c = (
        ge.relative_living_times(points, draws=4, rng=rng)
        for rng in (1, np.random.default_rng(1), 2)
    )
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


@pytest.mark.parametrize("value", [0, 0.1, 1e12 / 3])
def test_a_constant_cloud_has_no_holes(value):
    assert ge.relative_living_times(np.full((500, 7), value), draws=2).tolist() == [[1], [1]]


def test_three_landmarks_enclose_nothing():
    points = ring(50, np.random.default_rng(0))
    assert ge.relative_living_times(points, landmarks=3, draws=1).tolist() == [[1]]


@pytest.mark.parametrize(
    ("bars", "expected"),
    [
        ([], [1]),
        (np.empty((0, 2)), [1]),
        ([[0, np.inf]], [0, 1]),
        ([[-0.0, 1], [-3, 2]], [0.5, 0.25, 0.25]),
        ([[2, 2], [5, 9]], [1]),
        ([[1, 2], [2, 3]], [0.5, 0.5]),
        (np.asfortranarray([[0, 3], [1, 2]]), [0.25, 0.5, 0.25]),
    ],
)
def test_living_times_of_bars(bars, expected):
    assert living_times(bars, 4).tolist() == expected


@pytest.mark.parametrize("bars", [[[2, 1]], [[0, np.nan]], [1, 2], [[1, 2, 3]]])
def test_bad_bars(bars):
    with pytest.raises(ValueError, match="bars must be rows"):
        living_times(bars, 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"landmarks": 601}, "601 landmarks from only 600 points"),
        ({"landmarks": 501}, "limited to 500"),
        ({"landmarks": 2}, "landmarks must be a whole number"),
        ({"landmarks": 8.5}, "landmarks must be a whole number"),
        ({"landmarks": [0, 1, 2, 3]}, r"shape \(draws, L\)"),
        ({"landmarks": [[0.0, 1.0, 2.0]]}, "whole row numbers"),
        ({"landmarks": [[0, 1, 1]]}, "none twice"),
        ({"landmarks": [[0, 1, 600]]}, "from 0 to 599"),
        ({"landmarks": [[0, 1, -1]]}, "from 0 to 599"),
        ({"gamma": 0}, "gamma"),
        ({"draws": 0}, "draws"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        ge.relative_living_times(np.arange(600.0)[:, None], **options)


def test_geometry_score_refuses_unequal_counts():
    with pytest.raises(ValueError, match="pass 80 random rows of each"):
        ge.geometry_score(np.zeros((80, 2)), np.zeros((90, 2)))
