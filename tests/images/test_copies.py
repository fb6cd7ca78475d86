import tracemalloc
from itertools import product

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_sample_images

import geneval_lite as ge
from geneval_lite.course import datasets, edits, zoo
from geneval_lite.images.copies import search, warps


def disguise(images, rng, noise=0, max_shift=4):
    """Mirror half, shift each, fill the border in one of five ways, and add noise."""
    shifts = rng.integers(-max_shift, max_shift + 1, (len(images), 2))
    flips = rng.random(len(images)) < 0.5
    fills = [{"mode": m} for m in ("constant", "edge", "wrap", "reflect")]
    fills.append({"constant_values": 255})
    moved = []
    for image, (down, right), flip in zip(images, shifts, flips, strict=True):
        margins = [(max_shift, max_shift)] * 2 + [(0, 0)] * (image.ndim - 2)
        padded = np.pad(image[:, ::-1] if flip else image, margins, **fills[rng.integers(5)])
        window = padded[max_shift - down :, max_shift - right :]
        moved.append(window[: image.shape[0], : image.shape[1]])
    return np.rint(rng.normal(moved, noise)).clip(0, 255).astype(np.uint8), shifts, flips


def photograph_patches(side, rng):
    patches = [
        photo[y : y + side, x : x + side]
        for photo in load_sample_images().images
        for y in range(0, photo.shape[0] - side + 1, side)
        for x in range(0, photo.shape[1] - side + 1, side)
    ]
    return rng.permutation(patches)


def clouds(n, shape, seed=0):
    x = np.random.default_rng(seed).normal(size=(n, *shape))
    x = gaussian_filter(x, (0, 1.5, 1.5, 0)[: x.ndim])
    return (128 + 40 * x / x.std()).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def garments():
    return datasets.images("train")[:3000], datasets.images("held_out"), datasets.images("spare")


@pytest.fixture(scope="module")
def find(garments):
    train, held_out, _ = garments
    prepared = search.CopySearch(*map(ge.load_images, (train, held_out[:500])), (28, 28), 4)
    return lambda images: prepared.find(ge.load_images(np.array(images)))


@pytest.mark.parametrize("noise", [0, 5, 13])
def test_disguised_garments_are_traced_and_fresh_ones_pass(garments, find, noise):
    train, _, fresh = garments
    rng = np.random.default_rng(noise)
    source = rng.choice(len(train), 100)
    disguised, shifts, flips = disguise(train[source], rng, noise)
    found = find([*disguised, *disguise(fresh[:200], rng, noise)[0]])
    traced = (found.source[:100] == source) & (found.shift[:100] == shifts).all(axis=1)
    assert np.mean(found.is_copy[:100] & traced & (found.flipped[:100] == flips)) >= 0.97
    assert found.is_copy[100:].mean() <= 0.015


def test_garments_with_every_edit_at_once_are_traced_and_edited_fresh_ones_pass(garments, find):
    train, _, fresh = garments
    innocent = [*edits.disguised(fresh[:150]), *zoo.blur(fresh[150:250], 1.5)]
    found = find([*edits.disguised(train[:150]), *innocent])
    assert np.mean(found.is_copy[:150] & (found.source[:150] == np.arange(150))) >= 0.95
    assert found.is_copy[150:].mean() <= 0.02


SCENES = clouds(100, (40, 56, 3))


def among_scenes(generated, train=SCENES[:70], held_out=SCENES[70:]):
    return ge.find_copies(train, generated, held_out=held_out)


@pytest.mark.parametrize(("mirror", "angle"), [(False, 4), (True, 4), (True, -3)])
def test_the_moves_are_told_as_they_were_made(mirror, angle):
    source = Image.fromarray(SCENES[5, :, ::-1] if mirror else SCENES[5])
    zoomed = source.resize((70, 50), Image.Resampling.BICUBIC)
    moved = zoomed.rotate(angle, Image.Resampling.BICUBIC, translate=(-3, 2)).crop((7, 5, 63, 45))
    found = among_scenes([moved])
    assert (found.is_copy[0], found.source[0], found.flipped[0]) == (True, 5, mirror)
    assert found.shift.tolist() == [[2, -3]] and found.distance[0] < 0.02
    assert found.zoom[0] == pytest.approx(1.25, abs=0.02)
    assert found.angle[0] == pytest.approx(angle, abs=0.5)


@pytest.mark.parametrize("size", [(28, 20), (112, 80), (48, 48)])
def test_samples_of_another_size_are_traced(size):
    found = among_scenes([Image.fromarray(x).resize(size) for x in edits.disguised(SCENES[:8])])
    assert found.is_copy.all() and found.source.tolist() == list(range(8))


@pytest.mark.parametrize(("repeats", "noise"), [(200, 0), (10, 1)])
def test_a_source_that_the_training_set_repeats_is_not_its_own_rival(repeats, noise):
    again = np.random.default_rng(0).normal(SCENES[[0] * repeats], noise).clip(0, 255)
    found = among_scenes(edits.disguised(SCENES[[0] * 5]), [*SCENES[:70], *again.astype(np.uint8)])
    assert found.is_copy.all()


def test_twins_among_held_out_images_are_reported_and_hide_no_copies():
    twins = [edits.edited(x, keep=0.9, brightness=0.9) for x in SCENES[[3, 8]]]
    found = among_scenes(edits.disguised(SCENES[:8], utmost=True), held_out=[*twins, *SCENES[70:]])
    assert found.twins.tolist() == [[0, 3], [1, 8]]
    assert found.is_copy.all() and found.baseline == 2 / 32


def test_held_out_images_unlike_any_in_training_do_not_lift_the_threshold_far():
    images = np.random.default_rng(0).random((300, 12, 12))
    assert ge.find_copies(images[:40], images[:1], held_out=images[40:]).threshold <= 0.65


@pytest.mark.parametrize(
    ("gain", "pose"),
    [
        (0.4, [[0.9, 0], [0, 0.9]]),
        (2.2, [[0.9, 0], [0, 0.9]]),
        (1, [[0.6, 0], [0, 0.9]]),
        (1, [[0.9, 0], [0, -1.1]]),
        (1, [[0.9, 0.16], [-0.16, 0.9]]),
    ],
)
def test_a_fit_that_no_edit_would_need_is_no_match(gain, pose):
    poses = np.array([pose, [[0.75, 0.07], [0.07, -0.75]]])
    assert warps._is_edit(np.array([gain, 0.8]), poses).tolist() == [False, True]


@pytest.mark.parametrize(("side", "noise"), [(18, 2), (24, 3)])
def test_patches_of_photographs_though_half_are_plain(side, noise):
    rng, caught, false_alarms = np.random.default_rng(0), [], []
    for _ in range(4):  # the threshold is an estimate, so one split says little about its rate
        train, held_out, fresh = np.array_split(photograph_patches(side, rng), 3)
        disguised = disguise(train[:200], rng, noise)[0]
        found = ge.find_copies(train, [*disguised, *fresh], held_out=held_out)
        caught.append(found.is_copy[:200] & (found.source[:200] == np.arange(200)))
        false_alarms.append(found.is_copy[200:])
    assert np.mean(caught) >= 0.97 and np.mean(false_alarms) <= 0.01


def test_the_match_equals_a_search_of_every_source_shift_and_flip():
    images = clouds(60, (13, 17, 3))
    train = images[:30]
    generated = disguise(train[:8], np.random.default_rng(2), noise=6, max_shift=2)[0]
    found = ge.find_copies(train, generated, held_out=images[30:], max_shift=2)
    canvas = np.pad(train / 255, [(0, 0), (2, 2), (2, 2), (0, 0)], constant_values=np.nan)
    for i, image in enumerate(generated / 255):
        options = []
        for flip, down, right in product([False, True], range(-2, 3), range(-2, 3)):
            moved = np.roll(canvas[:, :, ::-1] if flip else canvas, (down, right), (1, 2))
            errors = np.nanmean((moved[:, 2:-2, 2:-2] - image) ** 2, axis=(1, 2, 3))
            options.append((errors.min(), errors.argmin(), flip, [down, right]))
        error, *match = min(options)
        assert [found.source[i], found.flipped[i], found.shift[i].tolist()] == match
        assert found.distance[i] == pytest.approx(np.sqrt(error))


def test_an_exact_copy_of_a_symmetric_repeated_image_is_the_first_unmoved_and_unflipped():
    images = clouds(80, (16, 16))
    images[[3, 9]] = np.minimum(images[3], images[3, :, ::-1])
    found = ge.find_copies(images[:40], images[9:10], held_out=images[40:])
    assert (found.source[0], found.flipped[0], found.distance[0], found.score[0]) == (3, 0, 0, 0)
    assert found.shift.tolist() == [[0, 0]] and found.rate == 1


@pytest.mark.parametrize("n", [20, 60, 250, 2000])
def test_the_threshold_keeps_its_rate_for_any_size_of_held_out_set(n):
    # The share of these scores below s is s², so each threshold's true rate is known.
    rng = np.random.default_rng(n)
    rates = [search.threshold(np.sqrt(rng.random(n)) * 99, 0.01) ** 2 / 99**2 for _ in range(400)]
    assert np.mean(np.array(rates) > 0.01) <= 0.14
    assert np.mean(rates) > 0.003


def test_a_small_held_out_set_will_do(garments):
    train, held_out, fresh = garments
    disguised = disguise(train[:100], np.random.default_rng(3), noise=5)[0]
    found = ge.find_copies(train, [*disguised, *fresh[:300]], held_out=held_out[:30])
    assert found.is_copy[:100].mean() >= 0.97 and found.is_copy[100:].mean() <= 0.015


def test_blank_images_are_nobodys_copies_and_hide_none(garments):
    rng = np.random.default_rng(4)
    grain = rng.choice([0, 1], (3, 100, 1, 1))
    blank = rng.normal(rng.integers(10, 20, grain.shape), grain, (3, 100, 28, 28)).round()
    train, held_out, fresh = (
        np.concatenate([x[:300], extra.astype(np.uint8)])
        for x, extra in zip(garments, blank, strict=True)
    )
    disguised = disguise(train[:100], rng, noise=8)[0]
    found = ge.find_copies(train, [*disguised, *fresh], held_out=held_out)
    assert found.is_copy[:100].mean() >= 0.97 and found.is_copy[100:].mean() <= 0.015
    assert not found.is_copy[-100:].any()


def test_duplicates_in_real_data_hide_no_copies_and_show_in_the_baseline(garments):
    train, held_out, _ = garments
    rng = np.random.default_rng(5)
    repeats = disguise(train[:5].repeat(40, axis=0), rng, noise=1, max_shift=0)[0]
    leaks = disguise(train[200:220], rng, noise=2)[0]
    disguised = disguise(train[:100], rng, noise=10)[0]
    found = ge.find_copies([*train[:1000], *repeats], disguised, held_out=[*held_out[:380], *leaks])
    assert found.is_copy[:5].all() and found.rate >= 0.97
    assert found.baseline == pytest.approx(20 / 400, abs=0.01)


def test_every_form_of_the_same_images_gives_the_same_result(monkeypatch):
    import torch

    images = clouds(70, (14, 12))
    train, held_out = images[:40], images[40:]
    generated = disguise(train[:10], np.random.default_rng(6), noise=4)[0]
    expected = ge.find_copies(train, generated, held_out=held_out)
    monkeypatch.setattr("geneval_lite.images.copies.shifts.WINDOWS_AT_ONCE", 1000)
    palette = [Image.fromarray(255 - image).convert("P") for image in generated]
    for image in palette:
        image.putpalette(np.arange(255, -1, -1).repeat(3).tolist())
    for form in [
        generated / 255,
        generated.tolist(),
        generated[..., None].repeat(3, axis=3),
        torch.tensor(generated[:, None] / 255, dtype=torch.float32, requires_grad=True),
        (generated / 255).astype(np.float16),
        palette,
    ]:
        found = ge.find_copies(train, form, held_out=held_out)
        for name in ("source", "shift", "flipped", "score"):
            np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


def test_large_colour_images_stream():
    class Lazy:
        def __init__(self, seeds):
            self.seeds = seeds

        def __len__(self):
            return len(self.seeds)

        def __getitem__(self, i):
            coarse = np.random.default_rng(self.seeds[i]).integers(256, size=(32, 32, 3))
            return np.array(Image.fromarray(coarse.astype(np.uint8)).resize((256, 256)))

    train = Lazy(range(300))
    generated, shifts, _ = disguise([train[7], train[299]], np.random.default_rng(7), noise=10)
    ge.find_copies(Lazy([0]), generated, held_out=Lazy(range(300, 320)), max_shift=0)  # compiles
    tracemalloc.start()
    found = ge.find_copies(train, generated, held_out=Lazy(range(300, 320)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.is_copy.all() and found.source.tolist() == [7, 299]
    np.testing.assert_array_equal(found.shift, shifts)
    assert peak < 300 * 256 * 256 * 3 / 3


IMAGES = clouds(60, (12, 12))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"train": "some/folder"}, "train: .*does not exist"),
        ({"generated": []}, "generated: .*empty"),
        ({"generated": np.zeros((5, 64))}, r"generated: .*\(5, 64\)"),
        ({"generated": IMAGES / 127.5 - 1}, "value_range"),
        ({"generated": IMAGES * np.nan}, "NaN"),
        ({"held_out": IMAGES[:5]}, "at least 20"),
        ({"held_out": IMAGES[:30]}, "also in train"),
        ({"max_shift": 5}, "lower max_shift"),
        ({"max_shift": -1}, "max_shift"),
        ({"false_alarm_rate": 5}, "false_alarm_rate"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    arguments = {"train": IMAGES[:30], "generated": IMAGES[:3], "held_out": IMAGES[30:]}
    with pytest.raises(ValueError, match=message):
        ge.find_copies(**arguments | change)


def test_binary_images_are_searched_as_booleans_and_warned_of_as_integers():
    binary = datasets.images("train")[:120] > 100
    assert ge.find_copies(binary[:50], binary[:10], held_out=binary[50:]).is_copy.all()
    with pytest.warns(UserWarning, match="only 0 and 1"):
        ge.find_copies(binary[:50], binary[:10].astype(np.uint8), held_out=binary[50:])
