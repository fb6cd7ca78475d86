"""Sphinx settings for `make site`.

The source folder is the whole repository, so that a relative link means on the site what it means
in a checkout.
"""

import json
import re
from pathlib import Path
from typing import Any

import geneval_lite
from tools.equations import wrappable

project = html_title = "geneval-lite"
release = geneval_lite.__version__
root_doc = "docs/index"
include_patterns = ["README.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb"]
exclude_patterns = [".*", "build", "tools", "my-course"]  # not worth walking through

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]
nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_show_copyright = False
html_copy_source = False
# MathJax with all its glyphs, so that maths needs no network.
mathjax_path = "tex-mml-svg-mathjax-tex.js"
mathjax4_config = {
    "output": {"linebreaks": {"inline": False}},  # tools/equations.py knows the clauses
    # Its speech engine would fetch more files. Screen readers get MathML.
    "options": {"menuOptions": {"settings": {"enrich": False, "assistiveMml": True}}},
    "loader": {"source": {"a11y/assistive-mml": "[mathjax]/assistive-mml.js"}},
}
html_static_path = [
    f"../tools/node_modules/@mathjax/mathjax-tex-font/{mathjax_path}",
    "../tools/node_modules/mathjax/a11y/assistive-mml.js",
    "site.css",
]
html_css_files = ["site.css"]

UNCHECKED = (
    '<p class="unchecked">Work it out, then unfold the solution. '
    '<a href="../README.html">In JupyterLab</a>, this cell checks your answer.</p>'
)
RUN_AGAIN = re.compile(r"<p>Replace .*? run the cell again\.</p>")
TOPICS = {
    "report": "Scoring a model",
    "images": "Images and features",
    "metrics": "Metrics",
    "topology": "Topology",
    "disentanglement": "Disentanglement",
}


def list_public_names(app: Any, page: str, source: list[str]) -> None:
    """Append every public name to the API page, under the heading of its subpackage."""
    if page != "docs/api":
        return
    entries: dict[str, list[str]] = {topic: [] for topic in TOPICS}
    for name in sorted(dir(geneval_lite), key=str.swapcase):  # its __all__, functions first
        value = getattr(geneval_lite, name)
        entry = "autoclass" if isinstance(value, type) else "autofunction"
        members = "   :members:\n   :inherited-members: Sequence, tuple\n"
        options = members if entry == "autoclass" else ""
        entries[value.__module__.split(".")[1].replace("scores", "report")].append(
            f".. {entry}:: geneval_lite.{name}\n{options}"
        )
    for topic, heading in TOPICS.items():
        source[0] += f"\n## {heading}\n\n```{{eval-rst}}\n" + "\n".join(entries[topic]) + "```\n"


def adapt_for_readers(app: Any, page: str, source: list[str]) -> None:
    """Reword the outputs that ask for a cell to be run, since on the site none can be."""
    if not page.startswith("notebooks/"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if "".join(data.get("text/plain", "")).startswith("Not attempted."):
                output["data"] = {"text/html": UNCHECKED}
            elif "text/html" in data:
                data["text/html"] = RUN_AGAIN.sub("", "".join(data["text/html"]))
        if any(tag.startswith("fig-slider-") for tag in cell["metadata"].get("tags", [])):
            cell["metadata"]["mystnb"]["image"]["alt"] = "The figure at its slider's first setting."
    source[0] = json.dumps(notebook)


def number_lesson(app: Any, tree: Any) -> None:
    """Put a lesson's number before its title, since the prose refers to lessons by number."""
    from docutils import nodes

    folder, _, name = app.env.docname.partition("/")
    if folder == "notebooks":
        tree.next_node(nodes.title).insert(0, nodes.Text(f"{name[:2]} · "))


def add_wrappable_equations(app: Any, tree: Any, page: str) -> None:
    """Follow each displayed equation with the copy that site.css shows on a phone."""
    from docutils import nodes

    for block in list(tree.findall(nodes.math_block)):
        copy = nodes.raw("", wrappable(block.astext()), format="html")
        block.parent.insert(block.parent.index(block) + 1, copy)


def add_front_door(app: Any, error: Exception | None) -> None:
    """Send a visitor from the top of the site to its first page."""
    redirect = f'<!doctype html><meta http-equiv="refresh" content="0; url={root_doc}.html">'
    Path(app.outdir, "index.html").write_text(redirect)


def setup(app: Any) -> None:
    app.connect("source-read", list_public_names)
    app.connect("source-read", adapt_for_readers)
    app.connect("doctree-read", number_lesson, priority=400)  # before titles are collected
    app.connect("doctree-resolved", add_wrappable_equations)
    app.connect("build-finished", add_front_door)
