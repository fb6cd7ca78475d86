"""A report's JSON, in every format that there has been."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import geneval_lite as ge
from geneval_lite.report.results import FORMAT

FORMAT_1 = Path(__file__).with_name("format_1.json")


def holds(new, old):
    """Whether all that ``old`` has is in ``new``."""
    if isinstance(old, dict):
        return all(holds(new[key], old[key]) for key in old.keys() - {"format", "sentence"})
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == old


@pytest.fixture
def opened(tmp_path):
    """Opens the stored file of format 1, after a change to its first report."""

    def open_(change):
        stored = json.loads(FORMAT_1.read_bytes())
        change(stored[0])
        (tmp_path / "report.json").write_text(json.dumps(stored))
        return ge.load_reports(tmp_path / "report.json")

    return open_


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_opens_whole(version):
    path = FORMAT_1.with_name(f"format_{version}.json")
    stored, reports = json.loads(path.read_bytes()), ge.load_reports(path)
    assert {report["format"] for report in stored} == {version}
    assert holds(json.loads(reports.to_json()), stored)
    assert all(report.diagnosed for report in reports)
    assert "collapse" in [finding.kind for finding in reports["repeated"].findings]
    assert reports["fresh"].differs_from("repeated", "recall")
    assert reports["repeated"].findings[0].evidence[0].caption in reports.to_html()


def test_values_alone_in_format_1_were_not_diagnosed(opened):
    alone = {"value": 1, "interval": None, "baseline": None, "standard_error": None}
    assert not opened(lambda report: report.update(scores={"recall": alone}))[0].diagnosed


def test_a_new_report_opens_again(tmp_path):
    real, near = np.random.default_rng(0).normal(size=(2, 60, 4))
    reports = ge.compare(real, {"near": near, "repeated": near[:3].repeat(20, axis=0)})
    reports.save(tmp_path / "report.json")
    assert ge.load_reports(tmp_path / "report.json") == reports


def test_a_number_that_is_not_finite_is_null_in_json_and_undefined_in_print(tmp_path):
    scores = {"recall": ge.Score(math.nan, (math.nan, math.inf), np.float32(0.5))}
    replace(ge.load_reports(FORMAT_1)[0], scores=scores).save(tmp_path / "report.json")
    (stored,) = json.loads((tmp_path / "report.json").read_bytes(), parse_constant=pytest.fail)
    assert stored["scores"]["recall"]["value"] is None
    assert "recall undefined" in ge.load_reports(tmp_path / "report.json")[0].sentence


def test_an_unknown_score_and_a_null_value_are_shown(opened, tmp_path):
    def change(report):
        report["scores"]["new_score"] = report["scores"]["density"]
        report["scores"]["coverage"]["value"] = None

    reports = opened(change)
    assert reports.best("coverage") == "repeated"
    for suffix in (".html", ".md", ".tex"):
        reports.save(view := tmp_path / f"view{suffix}")
        assert all(word in view.read_text("utf-8") for word in ("new score", "undefined"))


def test_a_file_cannot_name_an_image_to_fetch(opened):
    sample = {"role": "real", "index": 0, "thumbnail": "elsewhere.png"}
    reports = opened(lambda report: report.update(examples=[{"caption": "", "samples": [sample]}]))
    assert "elsewhere" not in reports._repr_html_()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda report: report.update(format=FORMAT + 1), "upgrade geneval-lite"),
        (lambda report: report.clear(), "no report"),
        (lambda report: report.pop("protocol"), "protocol"),
        (lambda report: report.update(name=None), r"report\.name cannot be None"),
        (lambda report: report["scores"]["recall"].update(value="1"), r"recall\.value"),
        (lambda report: report["scores"]["recall"].update(interval=[1]), r"recall\.interval"),
    ],
)
def test_other_files_are_refused_on_loading(opened, change, message):
    with pytest.raises(ValueError, match=message):
        opened(change)
