"""Which set is best, and which cannot be told from it."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import geneval_lite as ge

BLANK = ge.load_reports(Path(__file__).with_name("format_1.json"))[0]


def comparison(name, values, error=1.0, baseline=None):
    """Sets "0", "1", … with these values, and independent errors of one size."""

    def score(value, error):
        return ge.Score(value, (value - 1.96 * error, value + 1.96 * error), baseline, error)

    reports = []
    for i, value in enumerate(values):
        others = {str(j): other for j, other in enumerate(values) if j != i}
        gaps = {j: {name: score(value - other, error * 2**0.5)} for j, other in others.items()}
        scores = {name: score(value, error)}
        reports.append(replace(BLANK, name=str(i), scores=scores, differences=gaps))
    return ge.Comparison(tuple(reports))


def test_each_of_six_improving_checkpoints_is_held_against_the_best():
    reports = comparison("frechet_distance", [30, 28, 26, 24, 22, 20])
    assert not any(reports[i].differs_from(str(i + 1), "frechet_distance") for i in range(5))
    assert reports.best("frechet_distance") == "5"
    assert reports.tied_with_best("frechet_distance") == ("4",)
    table = re.findall(r"^\d +(\S+)$", str(reports), re.MULTILINE)
    assert table == ["30.0", "28.0", "26.0", "24.0", "22.0~", "20.0*"]


def test_the_better_direction_is_the_score_s_own():
    assert comparison("coverage", [0.2, 0.9, 0.5], 0.01).best("coverage") == "1"
    reports = comparison("data_copying", [-4.9, 1, -2, 12], baseline=0)
    assert reports.best("data_copying") == "1"
    assert reports.tied_with_best("data_copying") == ("2",)


def test_a_wild_set_does_not_win_by_a_negative_kernel_distance():
    negative = 0
    for seed in range(20):
        real, good, wild = np.random.default_rng(seed).normal(size=(3, 60, 8))
        reports = ge.compare(real, {"wild": 30 * wild, "good": good}, uncertainty=False)
        negative += reports["wild"].scores["kernel_distance"].value < 0
        assert reports.best("kernel_distance") == "good"
    assert negative >= 3
    assert comparison("fld", [-7, 1]).best("fld") == "0"


@pytest.mark.parametrize("gap", [2.7, 2.8])
def test_two_sets_are_tied_unless_they_differ(gap):
    reports = comparison("recall", [0, gap])
    assert bool(reports.tied_with_best("recall")) != reports[0].differs_from("1", "recall")


def test_equal_models_are_seldom_told_from_the_luckiest():
    draws = np.random.default_rng(0).normal(size=(200, 8))
    behind = [7 - len(comparison("recall", row).tied_with_best("recall")) for row in draws]
    assert np.mean(behind) / 7 < 0.05


def test_values_alone_have_a_best_and_a_logger_gets_floats():
    real, a, b = np.random.default_rng(0).normal(size=(3, 60, 4))
    reports = ge.compare(real, {"far": a + 2, "near": b}, uncertainty=False)
    assert reports.best("frechet_distance") == reports.best("coverage") == "near"
    assert reports.tied_with_best("coverage") == ()
    assert "no intervals" in str(reports)
    with pytest.raises(ValueError, match="one of frechet_distance"):
        reports.best("fid")
    logged = reports["near"].to_dict()
    assert logged["frechet_distance"] == pytest.approx(ge.frechet_distance(real, b))
    assert {type(value) for value in logged.values()} == {float}


def test_sets_of_unequal_size_are_ranked_and_tabled_at_one_size(tmp_path):
    real, small, large = np.split(np.random.default_rng(0).normal(size=(850, 16)), [400, 450])
    reports = ge.compare(real, {"small": small, "large": large}, scores=["frechet_distance"])
    assert len(reports.tied_with_best("frechet_distance")) == 1
    assert "the scores of 50 of each" in " ".join(str(reports).split())
    reports.save(tmp_path / "table.csv")
    _, row = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert row["samples"] == "50"
    assert float(row["frechet_distance"]) > 2 * reports["large"].scores["frechet_distance"].value


@pytest.mark.parametrize("seed", range(5))
def test_a_diverged_set_does_not_tie_by_its_own_noise(seed):
    real, good, other = np.random.default_rng(seed).normal(size=(3, 200, 8))
    one_row = np.r_[1000 * other[:1], other[1:]]
    reports = ge.compare(real, {"good": good, "diverged": 1000 * other, "one row": one_row})
    for name in "frechet_distance", "kernel_distance":
        assert reports.best(name) == "good" and "diverged" not in reports.tied_with_best(name)
    assert reports.tied_with_best("frechet_distance") == ()
