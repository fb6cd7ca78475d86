"""Cut a displayed equation into pieces that a narrow page can wrap."""

import html
import re

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|&&|.", re.DOTALL)
_ALIGNED = re.compile(r"\s*\\begin\{aligned\}(.*)\\end\{aligned\}\s*", re.DOTALL)
_OPENING, _CLOSING = {"{", "(", "[", r"\left", r"\begin"}, {"}", ")", "]", r"\right", r"\end"}
_SIGNS = {"=", "+", r"\le", r"\ge", r"\approx"}


def _cut(tex: str, marks: set[str], keep: bool = False) -> list[str]:
    r"""Cut at each mark that stands outside all brackets. ``keep`` starts the next piece with it.

    >>> _cut("a = f(b + c) + d", {"=", "+"}, keep=True)
    ['a ', '{}= f(b + c) ', '{}+ d']
    """
    pieces, depth = [""], 0
    for token in _TOKEN.findall(tex):
        depth += (token in _OPENING) - (token in _CLOSING)
        if depth == 0 and token in marks:
            pieces.append("{}" + token if keep else "")
        else:
            pieces[-1] += token
    return [piece for piece in pieces if piece.strip()]


def wrappable(tex: str) -> str:
    """HTML with a line for each row, which wraps between clauses first, and then before signs."""
    if aligned := _ALIGNED.fullmatch(tex):
        tex = aligned[1]
    lines = []
    for row in _cut(tex, {r"\\"}):
        clauses = []
        for clause in _cut(row, {r"\qquad", "&&"}):
            terms = _cut(" ".join(_cut(clause, {"&"})), _SIGNS, keep=True)
            maths = "<wbr>".join(rf"\(\displaystyle {html.escape(term)}\)" for term in terms)
            clauses.append(f"<span>{maths}</span>")
        lines.append(f"<div>{''.join(clauses)}</div>")
    return f'<div class="mathjax_process wrappable">{"".join(lines)}</div>'
