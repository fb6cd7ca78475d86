"""Sliders over a pure drawing function."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from matplotlib.figure import Figure

from .output import bundle, screen_width, to_png

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def _label(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def slider_box(
    draw: Callable[..., Figure], start: dict[str, Any] | None = None, **choices: Iterable[Any]
) -> widgets.VBox:
    """One slider for each keyword, above a picture that ``draw`` repaints when one moves."""
    controls = {
        name: widgets.SelectionSlider(
            options=[(_label(value), value) for value in values],
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "32em", "max_width": "95%"},
        )
        for name, values in choices.items()
    }
    for name, value in (start or {}).items():
        controls[name].value = value
    # An Image and not an Output widget: what is drawn in an Output would count as cell output.
    picture = widgets.Image(format="png", layout={"max_width": "100%"})

    def repaint(_change: object = None) -> None:
        png = to_png(draw(**{name: control.value for name, control in controls.items()}))
        picture.value, picture.width = png, screen_width(png)

    for control in controls.values():
        control.observe(repaint, "value")
    repaint()
    return widgets.VBox([*controls.values(), picture])


def slider(
    draw: Callable[..., Figure], start: dict[str, Any] | None = None, **choices: Iterable[Any]
) -> None:
    """Display sliders that call ``draw`` with one value for each keyword.

    Each begins at its value in ``start``, or else at its first. A stored notebook keeps a still
    picture of that, with the tag ``fig-slider-<keywords>``.
    """
    values = {name: list(options) for name, options in choices.items()}
    start = {name: options[0] for name, options in values.items()} | (start or {})
    words = [name.replace("_", " ") for name in values]
    settings = ", ".join(f"{w} = {_label(v)}" for w, v in zip(words, start.values(), strict=True))
    still = draw(**start)
    caption = f"A still picture, at {settings}.\nIn a running notebook, a slider moves it."
    still.text(0.5, -0.02, caption, ha="center", va="top", color="#555555")
    data, metadata = bundle(
        still,
        "-".join(["slider", *values]).replace("_", "-"),
        f"Run this cell in JupyterLab to get a slider for {' and '.join(words)}.",
    )
    view = slider_box(draw, start, **values).get_view_spec()
    display({WIDGET_VIEW: view, **data}, metadata=metadata, raw=True)
