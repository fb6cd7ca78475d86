"""The views of a report: terminal, notebook, page and tables."""

import csv
import json
import math
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt

import geneval_lite as ge
from geneval_lite.course import zoo
from geneval_lite.report.views.overview import short_names

HOSTILE = ["=1+1", " @SUM(A1)", "-2", "[a]*b_c$ & 5% #{x}~^\\", "a\\|b <i>`c`</i>", 'x;"y",\nz']


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.addresses, self.words = [], [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.words += data


@pytest.fixture(scope="module")
def reports(garments):
    train = garments["train"][:100]
    sets = {"copier": train, "collapsed": zoo.collapsed(100)}
    return ge.compare(garments["reference"][:100], sets, train=train, embedder="fashion", rng=7)


def test_every_view_carries_the_protocol_the_findings_and_the_sentence(reports):
    report = reports["copier"]
    p = report.protocol
    stored = json.loads(report.to_json())[0]
    for view in (str(report), Page(report.to_html()).words, Page(report._repr_html_()).words):
        words = " ".join(view.split())
        for fact in (p.weights_sha256, p.resize, report.sentence, report.findings[0].message):
            assert fact in words
    for fact in (
        "fashion",
        "100 real",
        f"k = {p.k}",
        "seed 7",
        ge.__version__,
        p.weights_sha256[:12],
    ):
        assert fact in stored["sentence"]
    assert stored["protocol"]["weights_sha256"] == p.weights_sha256
    assert stored["scores"]["copy_rate"]["value"] == 1
    assert "base64" not in report.to_json()


def test_only_the_standard_weights_are_called_fid(reports):
    report = reports[0]
    assert "FID" not in str(report)
    assert "FID" in replace(report, protocol=replace(report.protocol, is_fid=True)).sentence


def test_the_page_holds_its_plots_and_images_and_fetches_nothing(reports):
    page = Page(reports.to_html())
    shown = [
        e for r in reports for e in (*r.examples, *(e for f in r.findings for e in f.evidence))
    ]
    assert page.tags.count("img") == sum(len(exhibit.samples) for exhibit in shown) > 40
    assert page.tags.count("svg") == sum(len(r.scores) + len(r.charts) for r in reports)
    assert all(address.startswith(("data:image/", "#")) for address in page.addresses)


def test_names_stay_text(reports):
    name = '"><script>{{ 7 * 7 }}</script>\x1b[2J\udcff'
    report = reports["copier"]
    exhibit = report.findings[0].evidence[0]
    samples = (
        replace(exhibit.samples[0], name=name),
        replace(exhibit.samples[1], name=name, thumbnail=None),
    )
    finding = replace(report.findings[0], evidence=(replace(exhibit, samples=samples),))
    protocol = replace(report.protocol, sources={"real": name})
    report = replace(report, name=name, findings=(finding,), protocol=protocol)
    report = replace(report, per_class={name: {"real_share": 1.0}}, notes=(name,))
    for markup in (report.to_html(), report._repr_html_()):
        page = Page(markup.encode().decode())
        assert "\x1b" not in markup
        assert "script" not in page.tags
        assert page.words.count("<script>{{ 7 * 7 }}</script>") >= 3
    assert "\x1b" not in str(report).encode().decode()
    assert json.loads(report.to_json())[0]["name"] == name


def views(viewed):
    texts = str(viewed), Page(viewed.to_html()).words, Page(viewed._repr_html_()).words
    return [" ".join(text.split()) for text in texts]


def test_the_file_names_of_evidence_can_be_read(reports):
    report = reports["copier"]
    exhibit = report.findings[0].evidence[0]
    named = replace(exhibit, samples=tuple(replace(s, name="cats/7.png") for s in exhibit.samples))
    report = replace(report, findings=(replace(report.findings[0], evidence=(named,)),))
    assert all("cats/7.png" in view for view in views(report))


def test_an_interval_or_a_baseline_may_stand_alone(reports):
    scores = {
        "recall": ge.Score(0.5, interval=(0.41, 0.62)),
        "density": ge.Score(0.7, baseline=0.9),
        "from_the_future": ge.Score(math.nan),
    }
    report = replace(reports[0], scores=scores, departures=("density",), differences={})
    assert "recall 0.50 (0.41 to 0.62), density 0.7000 (0.9000)" in report.sentence
    for viewed in (report, ge.Comparison((report, reports[1]))):
        for view in views(viewed):
            assert "0.41 to 0.62" in view
            assert "0.9000 below real data" in view
            assert "from the future undefined" in view


def test_shuffled_prompts_are_not_called_real_data(reports):
    scores = {"clip_score": ge.Score(30, (29, 31), 21.5)}
    pair = ge.Comparison(tuple(replace(r, scores=scores, differences={}) for r in reports))
    for view in views(pair):
        assert view.count("21.5") == view.count("21.5 for shuffled prompts") == 4


def test_sets_that_can_be_told_apart_are_never_called_alike(reports):
    clean = replace(reports[0], findings=(), departures=(), told_apart=False)
    assert all("No findings" in view for view in views(clean))
    for change in ({"told_apart": True}, {"departures": ("recall",)}, {"diagnosed": False}):
        assert not any("No findings" in view for view in views(replace(clean, **change)))


def test_the_sentence_keeps_what_was_stated_apart_from_what_was_run(reports):
    protocol = replace(reports[0].protocol, embedder=None, stated_embedder="inception")
    protocol = replace(protocol, preset="adm", settings={"sample cap": "10,000"})
    sentence = replace(reports[0], protocol=protocol).sentence
    for fact in ("64-dimensional features said to be from inception", "preset adm", "cap: 10,000"):
        assert fact in sentence


def test_of_many_classes_the_page_has_all_and_the_terminal_the_worst(reports):
    classes = {f"c{i:02}": {"real_share": 0.05, "label_accuracy": 1 - i / 20} for i in range(20)}
    text, page, _ = views(replace(reports[0], per_class=classes))
    assert "worst 12 of 20 share of real label accuracy c19 5.0% 5.0%" in text
    assert "c00" not in text
    assert "c00" in page


def test_the_comparison_comes_first_and_fits_a_terminal(reports):
    table = str(reports).partition("\ncopier\n=")[0]
    assert max(map(len, table.splitlines())) <= 88
    assert table.count("*") > len(reports[0].scores)
    for view in views(reports):
        assert view.index("is the best") < view.index("95% interval")
        assert "copies its training data" in view


@pytest.mark.parametrize(
    ("paths", "short"),
    [
        (["/runs/a/step_100/samples/", "/runs/a/step_1000/samples"], ["step_100", "step_1000"]),
        (["out/gan/x.npz", "out/vae/y.npz"], ["gan/x.npz", "vae/y.npz"]),
        (["out/a", "out/a/b"], ["a", "a/b"]),
        (["C:\\out\\a", "C:\\out\\b"], ["a", "b"]),
        ([f"stylegan2-ffhq-256-kimg-{n}.npz" for n in (100, 120)], ["…100…", "…120…"]),
        (["a", "a/"], ["a", "a/"]),
    ],
)
def test_paths_are_shortened_and_stay_distinct(reports, paths, short):
    given = [replace(reports[0], name=path) for path in paths]
    assert short_names(given) == paths
    read = [replace(r, protocol=replace(r.protocol, sources={"generated": r.name})) for r in given]
    assert short_names(read) == short


@pytest.fixture
def saved(reports, tmp_path):
    """The text of a table of sets with awkward names, of which the second is the best."""
    renamed = [
        replace(reports[0], name=name, differences={}, scores={"coverage": score})
        for name, value in zip(HOSTILE, [0.5, 0.9, 0.85, 0.1, 0.2, 1 / 3], strict=True)
        for score in [ge.Score(value, (value - 0.06, value + 0.06), 0.97)]
    ]

    def save(suffix):
        ge.Comparison(tuple(renamed)).save(tmp_path / f"table{suffix}")
        return (tmp_path / f"table{suffix}").read_text(encoding="utf-8")

    return save


def test_csv_has_whole_numbers_and_no_formula(saved):
    rows = list(csv.DictReader(saved(".csv").splitlines()))
    names = ["'=1+1", "' @SUM(A1)", "'-2", *HOSTILE[3:5], 'x;"y",\\nz']
    assert [row["name"] for row in rows] == names
    assert float(rows[5]["coverage"]) == 1 / 3
    assert (rows[0]["coverage_low"], rows[0]["coverage_baseline"]) == ("0.44", "0.97")


def test_markdown_draws_the_names_as_they_are(saved):
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(saved(".md"))
    cells = [Page(cell).words for cell in re.findall(r"<td.*?</td>", markup)]
    assert cells[::2] == [*map(str.strip, HOSTILE[:5]), 'x;"y",\\nz', "real data"]
    assert "<strong>0.90</strong>" in markup
    assert "<em>0.85</em>" in markup
    assert "coverage ↑" in markup


def test_latex_escapes_the_names(saved):
    lines = saved(".tex").splitlines()
    assert r" @SUM(A1) & \textbf{0.90} \\" in lines
    assert r"-2 & \underline{0.85} \\" in lines
    escaped = r"{[}a]{*}b\_c\$ \& 5\% \#\{x\}\textasciitilde{}\textasciicircum{}\textbackslash{}"
    assert rf"{escaped} & 0.10 \\" in lines


def test_latex_sets_greek_names_in_mathematics(tmp_path):
    real, samples = np.random.default_rng(0).normal(size=(2, 20, 3))
    ge.compare(real, {"β-VAE, Ω≥−1": samples}, uncertainty=False).save(tmp_path / "t.tex")
    assert r"$\beta$-VAE, $\Omega$$\geq$$-$1 &" in (tmp_path / "t.tex").read_text("utf-8")


def test_another_ending_is_refused(saved):
    with pytest.raises(ValueError, match=r"\.html, \.json, \.csv, \.tex, \.md"):
        saved(".png")
