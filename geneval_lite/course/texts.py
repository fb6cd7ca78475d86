"""The real text of lesson 17, and what is planted in it: four novels by Jane Austen."""

import re
from functools import cache

import numpy as np

from geneval_lite.course import datasets

PASSAGES = 150  # in each of the three parts of the test set
CANARY_COPIES = (0, 1, 2, 4, 8, 16, 32)


def novels(split: str) -> str:
    """``"train"`` is three novels and ``"test"`` is *Persuasion*, each as one line of ASCII."""
    return datasets.load("austen")[split].tobytes().decode()


@cache
def passages() -> tuple[str, ...]:
    """Stretches of *Persuasion* that open a sentence, in a fixed random order.

    Each has about 200 bytes, and no two overlap.
    """
    found = re.findall(r"(?<=[.?!] )(?<!Mr\. )(?<!Mrs\. )[A-Z].{190}\S*", novels("test"))
    return tuple(found[i] for i in np.random.default_rng(0).permutation(len(found)))


def benchmark() -> dict[str, tuple[str, ...]]:
    """The test passages, in three parts by what the lesson does to them."""
    parts = ("unseen", "leaked", "leaked with edits")
    return {part: passages()[i * PASSAGES : (i + 1) * PASSAGES] for i, part in enumerate(parts)}


def canaries(seed: int) -> list[tuple[str, int, int]]:
    """Twelve secrets for each number of copies: the words before it, its value and its copies."""
    rng = np.random.default_rng(seed)
    planted = []
    for copies in np.repeat(CANARY_COPIES, 12).tolist():
        name = "".join(str(rng.choice(list(each))) for each in ["bdfgklmnprstvz", "aeiou"] * 3)
        planted.append((f"The code of {name.title()} is ", int(rng.integers(1000)), copies))
    return planted
