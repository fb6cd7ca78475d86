"""Real data raises no finding, and each planted failure gets its name and the right evidence."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, stats
from sklearn.datasets import load_breast_cancer

import geneval_lite as ge
from geneval_lite.course import datasets, zoo
from geneval_lite.report.findings.evidence import fisher_p_value


def kinds(report):
    return [finding.kind for finding in report.findings]


def found(real, generated, **options):
    return ge.evaluate(real, generated, scores=["precision"], **options).findings


def rows(finding, role):
    return [s.index for exhibit in finding.evidence for s in exhibit.samples if s.role == role]


def clusters(rng, n, width=16):
    labels = rng.integers(10, size=n)
    centres = np.random.default_rng(1).normal(0, 3, (10, width))
    return centres[labels] + rng.normal(size=(n, width)), labels


@pytest.fixture(scope="module")
def fashion():
    return zoo.features(datasets.images("spare")[:1000])


def test_fisher_p_value():
    rng = np.random.default_rng(0)
    for _ in range(20):
        m, n = rng.integers(1, 3000, 2)
        a, b = rng.binomial([m, n], rng.random())
        expected = stats.fisher_exact([[a, m - a], [b, n - b]], alternative="greater").pvalue
        assert fisher_p_value(a, m, b, n) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("n", "m"), [(10, 10), (200, 200), (30, 300), (300, 30)])
def test_real_against_real_rarely_raises_a_finding(fashion, n, m):
    sets = (np.split(np.random.default_rng(i).permutation(fashion), [n, n + m]) for i in range(20))
    assert sum(bool(found(real, other)) for real, other, _ in sets) <= 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(260, 1)),
        lambda rng: rng.normal(size=(260, 600)),
        lambda rng: rng.standard_t(2, size=(260, 8)),
        lambda rng: rng.integers(4, size=(260, 3)),
        lambda rng: rng.random((800, 100)) < 0.02,
        lambda rng: np.ones((260, 3)),
    ],
    ids=["one dimension", "wide", "heavy tails", "ties", "sparse", "constant"],
)
def test_so_does_plain_data(draw):
    sets = (draw(np.random.default_rng(seed)) for seed in range(5))
    assert not any(found(*np.split(x, [len(x) * (2 + i) // 8])) for i, x in enumerate(sets))


def test_shares_are_near_the_truth():
    rng = np.random.default_rng(0)
    (real, _), (fresh, labels) = clusters(rng, 1000), clusters(rng, 1000)
    noise, centres = rng.normal(size=fresh.shape), np.random.default_rng(1).normal(0, 3, (10, 16))
    for kind, share, generated in [
        ("low_fidelity", 0.3, np.r_[fresh[:300] + 3 * noise[:300], fresh[300:]]),
        ("missing_modes", 0.4, fresh[labels > 3]),
        ("collapse", 0.5, np.r_[fresh[:750], fresh[:250] + noise[:250] / 20]),
        ("repeats", 0.044, np.r_[fresh[[0] * 45], fresh[45:]]),
        ("low_diversity", 0.2, centres[labels] + 0.8 * noise),
        ("imbalance", 0.4, np.r_[centres[0] + noise[:500], fresh[labels > 0][:500]]),
    ]:
        (finding,) = found(real, generated)
        assert (finding.kind, finding.share) == (kind, pytest.approx(share, rel=0.12))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x, rng: ndimage.gaussian_filter(x, (0, 0.5, 0.5, 0)), "blurrier"),
        (lambda x, rng: 2 * x - ndimage.gaussian_filter(x, (0, 1, 1, 0)), "sharper"),
        (lambda x, rng: x + rng.normal(0, 20, (*x.shape[:3], 1)), "noisier"),
        (lambda x, rng: x + np.array([0, 0, 20]), "bluer"),
        (lambda x, rng: 2 * x - x.mean(axis=3, keepdims=True), "more saturated"),
        (lambda x, rng: 0.6 * x, "darker"),
        (lambda x, rng: 3 * x - 200, "more often clipped"),
    ],
)
def test_appearance_says_which_way_though_the_embedder_is_blind(garments, spoil, words):
    rng = np.random.default_rng(0)
    real, fresh = (
        40 + garments[split][:100, ..., None] * rng.uniform(0.4, 0.8, (100, 1, 1, 3))
        for split in ("reference", "spare")
    )
    images = (x.clip(0, 255).astype(np.uint8) for x in (real, spoil(fresh, rng)))
    (finding,) = found(*images, embedder=lambda batch: batch.new(rng.normal(size=(len(batch), 4))))
    assert finding.kind == "appearance"
    assert words in finding.message
    assert [e.samples[0].role for e in finding.evidence[:2]] == ["generated", "real"]


def test_detail_is_compared_at_one_resolution(garments):
    def enlarged(images, side):
        return [Image.fromarray(x).resize((side, side), Image.Resampling.LANCZOS) for x in images]

    sets = enlarged(garments["reference"][:100], 84), enlarged(garments["spare"][:100], 140)
    assert not found(*sets, embedder="fashion")


def test_black_frames_and_a_stuck_image_are_counted_and_shown(garments):
    samples = garments["spare"].copy()
    samples[:12], samples[12:27] = 0, samples[12]
    (finding,) = found(garments["reference"], samples, embedder="fashion")
    assert finding.message.startswith("12 of the 300 samples are blank frames. 14 of the 300")
    assert [max(s.index for s in e.samples) for e in finding.evidence] == [7, 15]


def test_wrong_labels_are_named_with_the_classes_confused():
    rng = np.random.default_rng(0)
    (real, real_labels), (generated, labels) = clusters(rng, 400), clusters(rng, 400)
    assert not found(real, generated, real_labels=real_labels, generated_labels=labels)
    asked = np.where(labels < 3, 7, labels)
    (finding,) = found(real, generated, real_labels=real_labels, generated_labels=asked)
    assert (finding.kind, finding.share) == ("wrong_class", pytest.approx(np.mean(labels < 3)))
    assert {e.caption[:23] for e in finding.evidence} == {
        f"Labelled 7, taken for {c}" for c in range(3)
    }


def test_a_table_whose_small_columns_are_lost():
    real, generated = np.array_split(
        np.random.default_rng(0).permutation(load_breast_cancer().data), 2
    )
    assert not found(real, generated)
    generated[:, np.argsort(real.std(axis=0))[:20]] = 0
    report = ge.evaluate(real, generated)
    assert kinds(report) == ["low_fidelity"]
    assert "20 of the columns" in report.findings[0].message
    assert any("of the 30 columns hold" in note for note in report.notes)


def test_sets_that_a_classifier_tells_apart_are_not_called_alike():
    real, generated = np.random.default_rng(0).normal(size=(2, 1000, 8))
    assert not ge.evaluate(real, generated, scores=["precision"]).told_apart
    report = ge.evaluate(real, generated + 0.15, scores=["precision"])
    assert (report.findings, report.departures, report.told_apart) == ((), (), True)


@pytest.mark.parametrize("width", [16, 600])
def test_planted_failures_in_plain_features(width):
    rng = np.random.default_rng(0)
    (real, real_labels), (train, _), (fresh, labels) = (clusters(rng, 500, width) for _ in "abc")
    noise = rng.normal(size=fresh.shape)
    spoilt = np.r_[fresh[:100] + 3 * noise[:100], fresh[100:]]
    reports = ge.compare(
        real,
        {
            "noisy": fresh + noise,
            "spoilt": spoilt,
            "dropped": fresh[labels > 1],
            "dozen": fresh[np.arange(500) % 12],
            "dozen with noise": fresh[np.arange(500) % 12] + noise / 20,
            "twice": fresh[:250].repeat(2, axis=0),
            "quarter": np.r_[train[125:0:-1] + noise[:125] / 100, fresh[125:]],
            "twice and dropped": fresh[labels > 1].repeat(2, axis=0),
        },
        train=train,
    )
    assert [kinds(report) for report in reports] == [
        ["low_fidelity"],
        ["low_fidelity"],
        ["missing_modes"],
        ["collapse"],
        ["collapse"],
        ["collapse"],
        ["copying"],
        ["collapse", "missing_modes"],
    ]
    assert max(rows(reports["spoilt"].findings[0], "generated")) < 100
    assert set(real_labels[rows(reports["dropped"].findings[0], "real")]) == {0, 1}
    for name in ("dozen", "dozen with noise"):
        (collapse,) = reports[name].findings
        assert "leaves 12 of 500" in collapse.message
        assert all(len({s.index % 12 for s in e.samples}) == 1 for e in collapse.evidence)
    (copying,) = reports["quarter"].findings
    assert copying.share == pytest.approx(0.25, abs=0.01)
    assert {a.index + b.index for a, b in (e.samples for e in copying.evidence)} == {125}


def test_planted_failures_in_images():
    n, train = 400, datasets.images("train")[:400]
    fresh = zoo.fresh(n)
    reports = ge.compare(
        zoo.reference(n),
        {
            "fresh": fresh,
            "noisy": zoo.add_noise(fresh, 0.1),
            "dropped": zoo.class_dropper(n, dropped=(5, 8)),
            "dozen": zoo.collapsed(n, modes=12),
            "quarter": np.concatenate([train[:100], fresh[100:]]),
            "shifted": zoo.shift(train, right=1, down=1),
        },
        train=train,
        embedder="fashion",
    )
    assert kinds(reports["fresh"]) == []
    assert kinds(reports["noisy"])[0] == "low_fidelity"
    assert kinds(reports["dropped"]) == ["missing_modes"]
    assert kinds(reports["dozen"]) == ["collapse"]
    assert kinds(reports["quarter"]) == ["copying"]
    assert kinds(reports["shifted"])[0] == "copying"
    missing = datasets.labels("reference")[rows(reports["dropped"].findings[0], "real")]
    assert np.isin(missing, (5, 8)).mean() > 0.8
    shifted = reports["shifted"].findings[0]
    assert shifted.share > 0.95
    assert rows(shifted, "generated") == rows(shifted, "train")
    assert all("1 down, 1 right" in exhibit.caption for exhibit in shifted.evidence)


def test_lost_modes_are_found_among_hundreds():
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 3, (300, 16))
    real_labels, labels = rng.integers(300, size=3000), rng.integers(60, 300, size=3000)
    real, generated = (centres[i] + rng.normal(size=(3000, 16)) for i in (real_labels, labels))
    (finding,) = found(real, generated)
    assert finding.kind == "missing_modes"
    assert finding.share == pytest.approx(0.2, abs=0.06)
    assert real_labels[rows(finding, "real")].max() < 60


def test_ten_samples_still_show_gross_failures():
    real, train, fresh = np.random.default_rng(0).normal(size=(3, 10, 8))
    sets = [fresh + 10, fresh[[0] * 10], train]
    reports = ge.compare(real, sets, train=train)
    assert [kinds(report)[0] for report in reports] == ["low_fidelity", "collapse", "copying"]
    assert "only gross failures" in str(reports[0])


def test_a_slight_difference_is_no_finding_however_sure():
    real, generated = np.random.default_rng(0).normal(size=(2, 5000, 2))
    report = ge.evaluate(real, generated + 0.15)
    assert "kernel_distance" in report.departures
    assert not report.findings


@pytest.mark.parametrize("overlap", [300, 150], ids=["the same set", "half shared"])
def test_a_real_set_that_was_trained_on_still_tells_copies_from_fresh_images(garments, overlap):
    train, fresh = garments["train"], garments["spare"][:100]
    real = np.concatenate([train[:overlap], garments["reference"][overlap:]])
    sets = [fresh, zoo.shift(train[:100], right=2)]
    honest, copier = ge.compare(real, sets, train=train, embedder="fashion")
    assert "copying" not in kinds(honest)
    assert honest.scores["copy_rate"].baseline < 0.06
    assert honest.scores["authenticity"].baseline > 0.3
    assert kinds(copier)[0] == "copying"
    assert copier.scores["copy_rate"].value > 0.8
    assert rows(copier.findings[0], "generated") == rows(copier.findings[0], "train")
    assert f"{overlap} of the 300 real samples are also in the training set" in honest.notes[0]


def test_a_shift_is_told_in_words_that_need_no_minus_sign():
    train = datasets.images("train")[:100]
    moved = zoo.shift(train[:50], right=-2, down=-1)
    report = ge.evaluate(zoo.reference(50), moved, train=train, embedder="fashion")
    assert report.findings[0].evidence[0].caption.endswith("moved 1 up, 2 left")


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_samples_that_are_only_far_away_have_not_collapsed(width, seed):
    real, generated = np.random.default_rng(seed).normal(size=(2, 300, width))
    assert [finding.kind for finding in found(real, generated + 10)] == ["low_fidelity"]


def test_a_message_quotes_no_score_that_would_contradict_it():
    grid = np.indices((15, 15)).reshape(2, -1).T
    assert "Precision" not in found(grid, grid + 0.5)[0].message
    assert "Precision is 0.00" in found(grid, grid + 50)[0].message


def test_a_few_exploded_samples_mark_the_distance_and_are_pointed_out():
    real, samples = np.random.default_rng(0).normal(size=(2, 800, 16))
    samples[100:108] *= 100
    report = ge.evaluate(real, samples)
    farthest = np.linalg.norm(samples, axis=1).argmax()
    assert "frechet_distance" in report.departures and "no score clearly" not in str(report)
    (note,) = report.notes
    assert "8 of the samples" in note and f"generated[{farthest}]" in note


def test_rounding_far_from_the_origin_is_no_departure():
    for seed in range(8):
        real, samples = np.random.default_rng(seed).normal(1.7e9, size=(2, 200, 8))
        assert not ge.evaluate(real, samples, scores=["kernel_distance"]).departures


def test_evidence_has_the_rows_that_were_given_whatever_max_samples_leaves_out():
    images = datasets.images("spare")[:1000].copy()
    real, samples = images[:500], images[500:]
    samples[440:] = 0
    reference = ge.Reference(real, embedder="fashion", max_samples=250, scores=["precision"])
    (stream := reference.stream()).update(samples)
    for report in reference.evaluate(samples), stream.compute():
        (blank,) = report.findings
        assert min(rows(blank, "generated")) >= 440
        drawn = report.examples[0].samples[0]
        pixels = base64.b64decode(drawn.thumbnail.partition(",")[2])
        assert np.array_equal(Image.open(io.BytesIO(pixels)).convert("L"), real[drawn.index])


def test_a_handful_of_real_points_raises_no_warning():
    for rng in map(np.random.default_rng, range(80)):
        n, d = rng.integers(4, 9), rng.integers(1, 6)
        real = rng.normal(size=(n, d))
        samples = rng.normal(rng.uniform(0, 2), rng.uniform(0.1, 2), (200, d))
        assert ge.evaluate(real, samples, scores=["precision"]).diagnosed
