"""Exercise checks that say what is wrong with an answer, and never stop a notebook."""

import copy
import functools
import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .output import inline_html
from .style import FLOOR, GENERATED, TRAIN

_LOOKS = {
    "not attempted": ("Not attempted.", FLOOR),
    "wrong": ("Not yet.", GENERATED),
    "correct": ("Correct.", TRAIN),
}


@dataclass(frozen=True, repr=False)
class Verdict:
    """What a check found. As the last line of a cell it displays itself.

    ``tried_on`` holds the arguments of the last call, if a function was found wrong.
    """

    status: Literal["not attempted", "wrong", "correct"]
    message: str
    tried_on: str = ""

    def __repr__(self) -> str:
        return f"{_LOOKS[self.status][0]} {self.message}".strip()

    def _repr_html_(self) -> str:
        heading, colour = _LOOKS[self.status]
        tried_on = f"<br>Your function was last given:<pre>{html.escape(self.tried_on)}</pre>"
        return (
            f'<div style="border-left: 4px solid {colour}; padding: 0.4em 0.8em">'
            f"<b>{heading}</b> {inline_html(self.message)}{self.tried_on and tried_on}</div>"
        )


class _NotAttempted(Exception):
    pass


class _Wrong(Exception):
    pass


def exercise(check: Callable[[Any], str | None]) -> Callable[[Any], Verdict]:
    """Make an exercise's check from a function that calls ``expect`` or ``require``.

    The answer is a function or a value. The check may return a remark for whoever gets it right.

    >>> @exercise
    ... def check_square(square):
    ...     expect(square(3), 9, {"That is twice the number.": 6})
    >>> check_square(lambda x: ...)
    Not attempted. Replace the `...` with your answer and run the cell again.
    >>> check_square(lambda x: 2 * x)
    Not yet. That is twice the number.
    >>> check_square(lambda x: x * x)
    Correct.
    """

    @functools.wraps(check)
    def run(answer: Any) -> Verdict:
        calls = [""]
        try:
            # A student's overflow or log(0) is reported through the value that it leads to.
            with np.errstate(all="ignore"):
                remark = check(_guarded(answer, calls) if callable(answer) else _attempted(answer))
        except _NotAttempted:
            advice = "Replace the `...` with your answer and run the cell again."
            return Verdict("not attempted", advice)
        except _Wrong as wrong:
            return Verdict("wrong", str(wrong), calls[-1])
        except (TypeError, ValueError, LookupError, AttributeError) as error:
            return Verdict("wrong", f"The answer is not of the form asked for: {error}", calls[-1])
        return Verdict("correct", remark or "")

    return run


def _attempted(value: Any) -> Any:
    parts = value if isinstance(value, tuple | list) else [value]
    if any(part is ... for part in parts):
        raise _NotAttempted
    return value


def _guarded(function: Callable[..., Any], calls: list[str]) -> Callable[..., Any]:
    """The student's function, given copies of its arguments, with its failures explained.

    The arguments of each call are added to ``calls``, as text.
    """

    def call(*args: Any, **kwargs: Any) -> Any:
        calls.append(_listing(args, kwargs))
        try:
            result = function(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        except Exception as error:
            raise _Wrong(f"Your function raised `{type(error).__name__}`: {error}") from error
        require(result is not None, "Your function returned `None`. Is a `return` missing?")
        return _attempted(result)

    return call


def _listing(args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    """One argument to a line, with long ones cut short."""
    with np.printoptions(threshold=40, edgeitems=2):
        lines = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
    return ",\n".join(line if len(line) <= 600 else f"{line[:600]}…" for line in lines)


def require(condition: Any, diagnosis: str) -> None:
    """End the check with ``diagnosis`` unless ``condition`` holds."""
    if not condition:
        raise _Wrong(diagnosis)


def expect(
    got: Any,
    right: ArrayLike,
    mistakes: Mapping[str, Any] | None = None,
    *,
    rtol: float = 1e-6,
    atol: float = 1e-9,
) -> None:
    """End the check with a diagnosis unless ``got`` is close to ``right``.

    ``mistakes`` maps a diagnosis to the value that the mistake gives, which may be of another
    shape, NaN or infinite.
    """
    try:
        got = np.asarray(got, dtype=complex if np.iscomplexobj(got) else float)
    except TypeError, ValueError:
        raise _Wrong(f"I expected numbers, and got a `{type(got).__name__}`.") from None
    right = np.asarray(right, dtype=float)

    def matches(value: Any) -> bool:
        return got.shape == np.shape(value) and np.allclose(got, value, rtol, atol, equal_nan=True)

    if matches(right):
        return
    for diagnosis, value in (mistakes or {}).items():
        require(not matches(value), diagnosis)
    require(got.shape == right.shape, f"I expected {_shape(right)}, and got {_shape(got)}.")
    require(not np.isnan(got).any(), "The result holds NaN. Look for 0/0, 0 × log 0 or ∞ − ∞.")
    require(
        np.isfinite(got[np.isfinite(right)]).all(),
        "The result is infinite. Look for an overflow, log 0 or a division by zero.",
    )
    require(not matches(-right), "The size is right and the sign is wrong.")
    first = tuple(np.argwhere(~np.isclose(got, right, rtol, atol))[0].tolist())
    where = f" at index {list(first)}" if first else ""
    raise _Wrong(f"I got {got[first]:.7g}{where}, which is not the right value. Try the hint.")


def _shape(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"
