"""Reports as a whole page, or as the shorter view for a notebook, which has no plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import jinja2

from ..._core.text import plain
from . import overview, wording

if TYPE_CHECKING:
    from ..results import Report

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("geneval_lite.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    # Every string is spelt out but a macro's markup, whose strings already were.
    finalize=lambda value: plain(value) if type(value) is str else value,
)
_TEMPLATES.globals.update(overview=overview, wording=wording)


def render(reports: Sequence[Report], *, page: bool) -> str:
    """The markup."""
    template = _TEMPLATES.get_template("page.html" if page else "reports.html")
    return template.render(reports=reports, page=page)
