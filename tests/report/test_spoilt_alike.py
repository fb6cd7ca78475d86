"""Gross damage neither hides lost classes nor passes for them, where the embedder is at hand."""

import numpy as np
import pytest
from scipy import ndimage

import geneval_lite as ge
from geneval_lite.course import datasets, zoo
from geneval_lite.report.findings import spoilt_alike
from geneval_lite.report.inputs import Reader

REAL, LOST = 1200, (1, 8)  # more real images than are spoilt, so that their rows must be mapped
WAYS = {
    "blurrier": lambda x: zoo.blur(x, 1),
    "noisier": lambda x: x + np.random.default_rng(0).uniform(-60, 60, x.shape),
    "darker": lambda x: 0.5 * x,
}
IMAGES, CLASSES = datasets.images("spare")[:2200], datasets.labels("spare")[:2200]


@pytest.fixture(scope="module")
def reference():
    return ge.Reference(IMAGES[:REAL], embedder="fashion", cache=False)


def diagnosis(reference, samples):
    samples = np.rint(samples).clip(0, 255).astype(np.uint8)
    found = reference.evaluate(samples, scores=["precision"]).findings
    return {finding.kind: finding for finding in found}


def shown(finding, role):
    return [s for exhibit in finding.evidence for s in exhibit.samples if s.role == role]


@pytest.mark.parametrize("word", WAYS)
def test_damage_alone_loses_no_class(reference, word):
    found = diagnosis(reference, WAYS[word](IMAGES[REAL:]))
    assert word in found["appearance"].message
    assert found.keys() <= {"appearance", "low_fidelity"}


@pytest.mark.parametrize("word", WAYS)
def test_lost_classes_are_named_behind_damage(reference, word):
    found = diagnosis(reference, WAYS[word](IMAGES[REAL:][~np.isin(CLASSES[REAL:], LOST)]))
    assert word in found["appearance"].message
    assert found["missing_modes"].share == pytest.approx(np.isin(CLASSES, LOST).mean(), abs=0.05)
    evidence = shown(found["missing_modes"], "real")
    assert np.isin(CLASSES[[s.index for s in evidence]], LOST).mean() > 0.9
    assert all(s.thumbnail for s in evidence)


def test_a_crowded_class_is_named_behind_blur(reference):
    bags = CLASSES[REAL:] == 8
    rows = REAL + np.r_[np.flatnonzero(bags), np.flatnonzero(~bags)[:150]]
    evidence = shown(diagnosis(reference, zoo.blur(IMAGES[rows], 1))["imbalance"], "generated")
    assert np.mean(CLASSES[rows[[s.index for s in evidence]]] == 8) > 0.9


def test_real_images_are_spoilt_once_and_only_where_groups_are_in_doubt(monkeypatch):
    calls, embed = [], Reader.embed_spoilt
    monkeypatch.setattr(Reader, "embed_spoilt", lambda *given: calls.append(1) or embed(*given))
    reference = ge.Reference(IMAGES[:400], embedder="fashion", cache=False)
    diagnosis(reference, IMAGES[400:800])
    assert not calls
    first, _, again = (
        diagnosis(reference, zoo.blur(IMAGES[i : i + 400], 1)) for i in (400, 800, 400)
    )
    assert len(calls) == 1 and first == again


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda x: ndimage.gaussian_filter(x, (0, 1.4, 1.4), mode="nearest"), {"blurrier": 1.41}),
        (lambda x: 0.4 * x, {"darker": 0.4}),  # which lowers the contrast as well
        (lambda x: x + np.random.default_rng(0).normal(0, 35, x.shape), {"noisier": 35.4}),
    ],
)
def test_the_fitted_damage_is_the_planted_one(reference, monkeypatch, spoil, expected):
    steps, fitted = [], spoilt_alike._fitted
    monkeypatch.setattr(spoilt_alike, "_fitted", lambda *a: steps.append(fitted(*a)) or steps[-1])
    diagnosis(reference, spoil(IMAGES[REAL:][CLASSES[REAL:] < 7].astype(float)))
    assert steps == [pytest.approx(expected, rel=0.01)]


def test_real_images_of_other_sizes_are_spoilt_at_the_samples_resolution():
    real = [
        x.repeat(2 + i % 2, axis=0).repeat(2 + i % 2, axis=1) for i, x in enumerate(IMAGES[:600])
    ]
    reference = ge.Reference(real, embedder="fashion", cache=False)
    samples = zoo.blur(IMAGES[REAL:], 1)
    assert "missing_modes" not in diagnosis(reference, samples)
    assert "missing_modes" in diagnosis(reference, samples[~np.isin(CLASSES[REAL:], LOST)])


def test_blur_is_no_collapse_and_hides_none(reference):
    samples = zoo.blur(IMAGES[REAL:], 2)
    assert "collapse" not in diagnosis(reference, samples)
    assert "collapse" in diagnosis(reference, samples[:400].repeat(2, axis=0))


def test_a_recount_that_settles_nothing_says_so(reference):
    report = reference.evaluate(zoo.blur(IMAGES[REAL:], 1), scores=["precision"])
    assert any("can also hide kinds" in note for note in report.notes)


@pytest.mark.parametrize(("gain", "lift"), [(0.7, 0), (0.5, 64), (0.5, 127.5)])
def test_dim_and_washed_out_samples_lose_nothing_where_groups_follow_brightness(gain, lift):
    rng = np.random.default_rng(0)
    clouds = ndimage.gaussian_filter(rng.normal(0, 150, (1200, 16, 16, 3)), (0, 1, 1, 0))
    images = (clouds + rng.normal(130, 30, (1200, 1, 1, 1))).clip(0, 255).astype(np.uint8)
    reference = ge.Reference(images[:600], embedder="pixels")
    assert "missing_modes" not in diagnosis(reference, gain * images[600:] + lift)
