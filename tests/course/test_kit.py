"""The teaching kit's parts, one at a time."""

import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from geneval_lite.course import Column, Question, Quiz, board, exercise, expect, show, style
from geneval_lite.course.grids import mosaic, sample_rows
from geneval_lite.course.output import METADATA_KEY, smallest_label, to_png
from geneval_lite.course.saving import keep_stills
from geneval_lite.course.sliders import WIDGET_VIEW, slider_box


@exercise
def check_double(double):
    x = np.array([1.0, 2.0, 3.0])
    expect(double(x), 2 * x, {"That is the square.": x**2})


@pytest.mark.parametrize(
    ("answer", "status", "phrase"),
    [
        (lambda x: ..., "not attempted", "Replace"),
        (lambda x: (..., ...), "not attempted", "Replace"),
        (lambda x: x + x, "correct", ""),
        (lambda x: [2, 4, 6], "correct", ""),
        (lambda x: np.multiply(x, 2, out=x), "correct", ""),
        (lambda x: x * x, "wrong", "the square"),
        (lambda x: None, "wrong", "`return` missing"),
        (lambda x: x[7], "wrong", "IndexError"),
        (lambda: 1, "wrong", "TypeError"),
        (lambda x: 2 * x[:, None], "wrong", "shape (3, 1)"),
        (lambda x: 12.0, "wrong", "a single number"),
        (lambda x: np.log(-x), "wrong", "NaN"),
        (lambda x: x / 0, "wrong", "infinite"),
        (lambda x: -2 * x, "wrong", "sign"),
        (lambda x: "six", "wrong", "`str`"),
        (lambda x: 2 * x + 1j, "wrong", "not the right value"),
        (lambda x: [2, 4, 7], "wrong", "7 at index [2]"),
        (np.array([2, 4, 6]), "wrong", "not of the form"),
    ],
)
def test_check_diagnoses(answer, status, phrase):
    verdict = check_double(answer)
    assert verdict.status == status and phrase in verdict.message


def test_students_text_stays_text():
    def answer(x):
        raise ValueError("<script>")

    assert "&lt;script&gt;" in check_double(answer)._repr_html_()


def test_failure_shows_the_input_that_failed_as_it_was_given():
    @exercise
    def check_total(total):
        expect(total([1, 2]), 3)
        expect(total([4, -5], label="<b>"), -1)

    def emptying(x, label=""):
        return sum(abs(x.pop()) for _ in range(2))

    assert "<pre>[4, -5],\nlabel=&#x27;&lt;b&gt;&#x27;</pre>" in check_total(emptying)._repr_html_()
    assert "<pre>" not in check_total(lambda x, label="": sum(x))._repr_html_()


def test_quiz_pairs_each_option_with_its_explanation():
    question = Question("Is 1 < 2?", right={"yes": "because"}, wrong={"no": "look", "both": "hm"})
    page = Quiz(question)._repr_html_()
    found = re.findall(r">([^<]*)</summary>.*?<b>(\w+)\.</b> ([^<]*)", page)
    assert sorted(found) == [
        ("both", "Wrong", "hm"),
        ("no", "Wrong", "look"),
        ("yes", "Correct", "because"),
    ]
    assert "1 &lt; 2" in page


def test_right_option_has_no_usual_place():
    questions = [Question(str(n), {"a": "."}, {"b": ".", "c": "."}) for n in range(300)]
    assert np.bincount([question.options.index("a") for question in questions]).min() > 70


def test_question_needs_one_right_option():
    with pytest.raises(ValueError, match="right needs one option"):
        Question("?", right={}, wrong={"a": "."})


def line(slope):
    figure, ax = style.panels(width=3, height=2)
    ax.plot([0, 1], [0, slope])
    return figure


def test_a_slider_can_start_in_the_middle():
    control, picture = slider_box(line, {"slope": 1}, slope=[0, 1, 2]).children
    assert control.value == 1
    assert picture.value == slider_box(line, slope=[1, 2]).children[1].value


def test_slider_repaints_when_it_moves():
    control, picture = slider_box(line, slope=np.linspace(0, 2, 3)).children
    assert bytes(picture.value) == to_png(line(0))
    control.index = 2
    assert bytes(picture.value) == to_png(line(2)) != to_png(line(0))


def test_saving_stills_the_courses_sliders_and_no_other_widget():
    ours, theirs = (
        {"data": {WIDGET_VIEW: {}, "image/png": "still"}, "metadata": metadata}
        for metadata in ({METADATA_KEY: {}}, {})
    )
    cells = [{"source": "# Title"}, {"outputs": [{"text": "printed"}, ours, theirs]}]
    keep_stills({"type": "notebook", "content": {"cells": cells}}, path="a.ipynb")
    keep_stills({"type": "file", "content": "text"}, path="a.txt")
    assert ours["data"] == {"image/png": "still"} and WIDGET_VIEW in theirs["data"]


def test_png_keeps_white_paper_and_a_lone_marker_beside_an_image():
    figure, (left, right) = style.panels(2)
    left.imshow(np.random.default_rng(0).random((50, 50)), cmap="gray")
    right.plot(0, 0, "o", color=style.REAL)
    pixels = np.asarray(Image.open(io.BytesIO(to_png(figure))).convert("RGB"), dtype=int)
    assert pixels[0, 0].tolist() == [255, 255, 255]
    assert abs(pixels - [0x00, 0x72, 0xB2]).max(axis=2).min() <= 4


def test_long_label_is_not_cut_off():
    figure = sample_rows({"a label that is far longer than most": np.zeros((4, 28, 28))}, columns=4)
    pixels = np.asarray(Image.open(io.BytesIO(to_png(figure))).convert("L"))
    assert pixels[:, [0, -1]].min() == pixels[[0, -1]].min() == 255


def test_smallest_label_counts_only_text_that_is_drawn():
    figure = line(1)
    figure.text(0, 0, "hidden", size=2, visible=False)
    figure.axes[0].set_title("title", size=36)
    to_png(figure)
    assert smallest_label(figure) == 25.3  # the ticks: 13 points at 140 dots to the inch
    figure = style.panels()[0]
    figure.axes[0].axis("off")
    to_png(figure)
    assert smallest_label(figure) is None


def test_figure_name_must_suit_a_tag():
    with pytest.raises(ValueError, match="name must be"):
        show(line(1), "Two words", "A line.")


def test_mosaic_fills_rows_first_and_never_stretches_contrast():
    images = np.array([0, 51, 102], dtype=np.uint8).reshape(3, 1, 1)
    expected = [[0, 1, 0.2], [1, 1, 1], [0.4, 1, 1]]
    np.testing.assert_allclose(mosaic(images, 2), expected)
    np.testing.assert_allclose(mosaic(images / 255, 2), expected)
    assert mosaic(np.zeros((2, 6, 6, 3)), 2).shape == (6, 13, 3)
    with pytest.raises(ValueError, match="Reshape flat rows"):
        mosaic(np.zeros((4, 784)), 2)


@pytest.mark.parametrize(
    ("better", "shades"), [("high", [1, 0.8, 0]), ("low", [0, 0.2, 1]), (1, [0.25, 0, 1])]
)
def test_column_shades_by_value_and_not_by_rank(better, shades):
    column = Column("t", {"a": 0.25, "b": 1.0, "c": 4.0, "d": None}, better)
    np.testing.assert_allclose(column.shortfall("abcde"), [*shades, np.nan, np.nan])


def test_board_shows_earlier_lessons_only_and_says_they_are_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(board, "STORE", tmp_path)
    for lesson in (1, 3, 5):
        column = {"title": "t", "values": {"a": lesson}, "better": "low", "digits": 1}
        (tmp_path / f"0{lesson}.json").write_text(json.dumps({"lesson": lesson, "column": column}))
    live = Column("new", {"a": -0.001, "b": 2}, "high").rounded()
    figure = board.draw_board(board.stored_columns(before=3), [live])
    texts = [text.get_text() for text in figure.axes[0].texts]
    assert texts == ["1.0", "n/a", "0.00", "2.00", "stored,\nlesson 01", "this\nlesson"]
