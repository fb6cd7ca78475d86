"""Prepared sets, and the passes over pairs that the scores share.

Asking for something gives a function. Calling it runs one pass for everything that has been asked
for by then. What concerns one set alone is kept on its ``Side``, for as long as that lives.
"""

import zlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._core.arrays import first_twins
from .._core.checks import Array
from .._pairs.nearest import Shortlist
from .._pairs.tiles import Pairs
from ..metrics.moments import Moments
from .conventions import Conventions

type Near = tuple[Array, Array]  # row numbers and distances, (n, k), the nearest first

NEAREST = 5  # neighbours in the other set, for the baselines and the findings


class Memo:
    """Work that is done once."""

    def kept[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What ``make()`` gave the first time that ``key`` was asked for."""
        done = self.__dict__.setdefault("_done", {})
        if key not in done:
            done[key] = make()
        return done[key]


class Pass:
    """Readers that wait for a pass over the same pairs."""

    def __init__(self, pairs: Callable[[], Pairs]) -> None:
        self._pairs = pairs
        self._waiting: dict[Hashable, Callable[[Pairs], Any]] = {}
        self._done: dict[Hashable, Any] = {}

    def ask[T](self, key: Hashable, reader: Callable[[Pairs], T]) -> Callable[[], T]:
        """A function that gives ``reader(pairs)``, once that has seen every tile."""
        if key not in self._done:
            self._waiting[key] = reader

        def later() -> T:
            if key not in self._done:
                pairs = self._pairs()
                readers = {name: make(pairs) for name, make in self._waiting.items()}
                pairs.run(*readers.values())
                self._done, self._waiting = self._done | readers, {}
            return self._done[key]

        return later

    def forget(self, key: Hashable) -> None:
        """Let the next pass read this again."""
        self._done.pop(key, None)


@dataclass(eq=False)
class Side(Memo):
    """One set. ``x`` has no rows if only its ``moments`` are known."""

    role: str
    x: Array
    seed: int
    moments: Moments | None = None
    logits: Array | None = None
    labels: Array | None = None
    spatial: Side | None = None
    pairs: Callable[..., Pairs] = Pairs  # or those of a device

    def __post_init__(self) -> None:
        self.within = Pass(lambda: self.pairs(self.x, twins=(self.twins, self.twins)))
        self._depth = 0

    @cached_property
    def twins(self) -> Array:
        """For each row, the first that is identical to it."""
        return first_twins(self.x)

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for one purpose alone, so that no draw depends on what ran before it."""
        return np.random.default_rng([self.seed, zlib.crc32(f"{self.role} {purpose}".encode())])

    def neighbors(self, k: int) -> Callable[[], Near]:
        """Each point's ``k`` nearest in its own set, or all that there are."""
        if (k := min(k, len(self.x) - 1)) > self._depth:
            self._depth = k
            self.within.forget("nearest")
        self._shortlist()

        def later() -> Near:
            index, distance = self._shortlist()().found
            return index[:, :k], distance[:, :k]

        return later

    def _shortlist(self) -> Callable[[], Shortlist]:
        return self.within.ask("nearest", lambda pairs: Shortlist(pairs, self._depth))


@dataclass(eq=False)
class Sets(Memo):
    """All that a score may look at.

    ``given`` holds what the report has worked out for the scores that need more than features:
    the agreement with the prompts, and the comparison with the training set.
    """

    real: Side
    generated: Side
    conventions: Conventions = field(default_factory=Conventions)
    uncertainty: bool = True
    given: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for the report

    def __post_init__(self) -> None:
        a, b = self.real, self.generated
        self.n, self.m = len(a.x), len(b.x)
        self.across = Pass(lambda: a.pairs(a.x, b.x, twins=(a.twins, b.twins)))

    def nearest(self, *, of: str) -> Callable[[], Near]:
        """The neighbours, in the other set, of each point ``of`` "real" or "generated"."""
        side, k = ("a", min(NEAREST, self.m)) if of == "real" else ("b", min(NEAREST, self.n))
        later = self.across.ask(("nearest", of), lambda pairs: Shortlist(pairs, k, of=side))
        return lambda: later().found

    def view(self, name: str, of: Callable[[Side], Side]) -> Sets:
        """The same two sets in other features."""
        real, generated = (s.kept(name, partial(of, s)) for s in (self.real, self.generated))
        return self.kept(name, lambda: replace(self, real=real, generated=generated))
