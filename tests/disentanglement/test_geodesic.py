import numpy as np
import pytest
from ripser import ripser
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from scipy.special import ndtr

import geneval_lite as ge
from geneval_lite._pairs.nearest import nearest
from geneval_lite.course import sprites
from geneval_lite.topology.geodesic import rips_filtration, spread_landmarks, trust_in_steps


def ring(count, seed=0, turns=1.0):
    angle = np.random.default_rng(seed).uniform(0, 2 * np.pi * turns, count)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def holes(points, **options):
    return ge.geodesic_barcode(points, **options).long.sum()


def test_rips_bars_are_those_of_ripser():
    points = np.random.default_rng(0).normal(size=(60, 3))
    distances = cdist(points, points)
    ours = rips_filtration(distances, 1.3).bars()
    theirs = ripser(distances, distance_matrix=True, thresh=1.3)["dgms"][1].clip(max=1.3)
    assert len(ours) > 5 and ours == pytest.approx(theirs[theirs[:, 0].argsort()], abs=1e-6)


def test_landmarks_are_each_the_farthest_and_their_paths_are_dijkstras():
    points = np.random.default_rng(0).normal(size=(300, 5))
    lengths = sparse.csr_array(cdist(points, points) * (cdist(points, points) < 3.5))
    expected = dijkstra(lengths)
    rows, distances, spacing = spread_landmarks(lengths, np.zeros(300, bool), 20)
    assert all(rows[i] == expected[rows[:i]].min(axis=0).argmax() for i in range(1, 20))
    assert distances == pytest.approx(expected[rows][:, rows], rel=1e-5)
    assert spacing == pytest.approx(expected[rows].min(axis=0).max(), rel=1e-5)


def test_steps_between_two_close_sheets_are_doubted():
    rng = np.random.default_rng(0)
    points, upper = rng.random((2000, 3)), np.arange(2000) % 2
    points[:, 2] = 0.045 * upper
    neighbors, gaps = nearest(points, k=10)
    trust, across = trust_in_steps(points, neighbors, gaps), upper[neighbors] != upper[:, None]
    doubted = trust < 0.55 * trust.mean()
    assert across.mean() > 0.05
    assert doubted[across].mean() > 0.9 > 0.5 > doubted[~across].mean()


@pytest.mark.parametrize("seed", range(3))
def test_the_loop_of_a_shape_that_resembles_itself_needs_the_detours(seed):
    scale, rotation, y = np.random.default_rng(seed).random((3, 3000))
    cloud = sprites.render("heart", scale=scale, rotation=rotation, y=y).reshape(3000, -1)
    assert (holes(cloud), holes(cloud, detour=1)) == (1, 0)


@pytest.mark.parametrize("count", [300, 750, 3000])
@pytest.mark.parametrize("width", [2, 3, 5])
def test_gaps_in_a_sparse_cloud_do_not_pass_for_holes(count, width):
    clouds = np.random.default_rng(0).random((4, count, width))
    assert not any(map(holes, clouds))


def test_known_shapes_have_their_holes():
    count = 3000
    square = np.random.default_rng(0).random((count, 2))
    assert holes(ring(count)) == 1
    assert holes(ring(count, turns=0.9)) == 0
    assert holes(np.vstack([ring(count // 2), ring(count // 2, seed=1) + 5])) == 2
    assert holes(np.column_stack([ring(count, seed=1), square[:, 0]])) == 1
    assert holes(square) == 0


def test_a_torus_has_two_holes_and_a_ring_fills_at_a_third_of_its_length():
    assert holes(np.hstack([ring(3000), ring(3000, seed=1)])) == 2
    bars = ge.geodesic_barcode(ring(1000), landmarks=60, gamma=1).bars
    assert bars[0, 1] == pytest.approx(2 / 3, abs=0.03)  # the diameter is half the length


def test_units_copies_and_spare_dimensions_change_nothing():
    points = ring(600)
    expected = ge.geodesic_barcode(points).living_times
    wide = points @ np.linalg.qr(np.random.default_rng(0).normal(size=(200, 2)))[0].T
    for same in (points * 1e-12, points * 1e12, points + 1e6, points.repeat(10, axis=0), wide):
        assert ge.geodesic_barcode(same).living_times == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("points", [np.ones((50, 3)), np.eye(2), np.eye(70)[:3].repeat(9, axis=0)])
def test_too_few_distinct_points_have_no_holes(points):
    assert ge.geodesic_barcode(points).living_times.tolist() == [1]


def test_a_turning_sprite_leaves_one_hole_and_a_still_one_none():
    scale, rotation, x, y = np.random.default_rng(0).random((4, 6000))
    assert holes(sprites.render(scale=scale, rotation=rotation, y=y).reshape(6000, -1)) == 1
    assert holes(sprites.render(scale=scale, x=x, y=y).reshape(6000, -1)) == 0


@pytest.mark.parametrize("samples", [750, 6000])
def test_the_score_of_a_tube_is_near_one_at_any_size(samples):
    def tube(z):
        angle = 2 * np.pi * ndtr(z[:, 0])
        return np.column_stack([np.cos(angle), np.sin(angle), ndtr(z[:, 1])])

    result = ge.disentanglement_score(tube, 2, distance="geodesic", samples=samples, values=2)
    assert 0.8 < result.score < 1  # the ring counts only once it has outlived the gaps


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distance": "cosine"}, "distance must be"),
        ({"distance": ["geodesic"]}, "distance must be"),
        ({"landmarks": 301}, "limited to 300"),
        ({"draws": 0}, "draws"),
        ({"gamma": 0}, "gamma"),
    ],
)
def test_bad_settings_are_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        ge.disentanglement_score(lambda z: z, 2, **{"distance": "geodesic"} | options)
