"""What an evaluation returns, and how it is stored and opened again."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._core.writing import replacing
from ..scores.score import Score
from .ranking import Standing, standing
from .stored import decode, encode
from .views import html, tables, terminal, wording

FORMAT = 2


@dataclass(frozen=True)
class Sample:
    """One image that serves as evidence.

    Attributes
    ----------
    role
        Its set: ``"real"``, ``"generated"`` or ``"train"``.
    index
        Its row in that set as it was given, whatever ``max_samples`` left out.
    name
        Its file's name within the set, if it has one.
    thumbnail
        A small copy as a ``data:`` address. Features and stored reports have none.
    """

    role: str
    index: int
    name: str | None = None
    thumbnail: str | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Exhibit:
    """A few images that belong together.

    Attributes
    ----------
    caption
        What they show.
    samples
        The images, each a ``Sample``.
    """

    caption: str
    samples: tuple[Sample, ...]


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a generated set.

    Attributes
    ----------
    kind
        Its name, such as ``"copying"`` or ``"missing_modes"``. The manual lists them all.
    message
        What was seen, in words.
    share
        The part of the generated set that is affected; for missing modes, of the real set.
    evidence
        The images that show it, as ``Exhibit`` objects.
    """

    kind: str
    message: str
    share: float
    evidence: tuple[Exhibit, ...] = field(repr=False)


@dataclass(frozen=True)
class Chart:
    """Real beside generated samples, in a row of bins.

    Attributes
    ----------
    title
        What to read from it.
    axis
        What the bins measure.
    ends
        Labels for the first bin and the last.
    real, generated
        The share of each set in each bin.
    """

    title: str
    axis: str
    ends: Sequence[str]
    real: Sequence[float]
    generated: Sequence[float]


@dataclass(frozen=True)
class Protocol:
    """What a reader needs to repeat the numbers.

    The five dictionaries from ``counts`` on are keyed by ``"real"``, ``"generated"``, ``"train"``.

    Attributes
    ----------
    embedder
        The embedder that ran, or that the features record; ``None`` for bare numbers.
    weights_sha256
        The hash of its weights.
    resize
        How images were brought to its size, in words.
    is_fid
        Whether these were the standard Inception weights, so that the names FID and KID apply.
    dimensions
        The number of features of a sample.
    k
        The neighbours in a ball, if a score used any.
    seed
        The seed of every random choice.
    version
        That of geneval-lite.
    counts
        The samples in each set; ``None`` for statistics that do not say.
    sources
        The path of each set that was given as one.
    left_out
        The number of files beside the images that were not read.
    formats, resolutions
        The number of images of each file format, and of each size.
    preset
        The name of the preset, if one was used.
    settings
        Further choices in words, such as ``{"sample cap": "10,000"}``.
    stated_embedder
        The embedder that the caller named for numbers that record none. Only their width could
        be checked against it.
    """

    embedder: str | None
    weights_sha256: str | None
    resize: str | None
    is_fid: bool
    dimensions: int
    k: int | None
    seed: int
    version: str
    counts: dict[str, int | None]
    sources: dict[str, str]
    left_out: dict[str, int]
    formats: dict[str, dict[str, int]]
    resolutions: dict[str, dict[str, int]]
    preset: str | None = None
    settings: dict[str, str] = field(default_factory=dict)
    stated_embedder: str | None = None


class _Viewable:
    """The views that one report and several share."""

    def __iter__(self) -> Iterator[Report]:
        raise NotImplementedError

    def to_json(self) -> str:
        """A JSON list with one object a report. It names the images but does not hold them."""
        return json.dumps([_stored(report) for report in self], indent=2, allow_nan=False)

    def to_html(self) -> str:
        """One HTML page that holds its own plots and images, and fetches nothing."""
        return html.render(list(self), page=True)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file, which replaces one of the same name only once it is complete.

        Parameters
        ----------
        path
            Its ending chooses the view: ``.html`` for the page, ``.json`` for what
            ``load_reports`` opens, and ``.csv``, ``.tex`` or ``.md`` for a table with a row for
            each generated set.
        """
        suffix = Path(path).suffix.lower()
        if suffix in tables.WRITERS:
            content = tables.WRITERS[suffix](list(self))
        elif suffix in (".html", ".json"):
            content = self.to_html() if suffix == ".html" else self.to_json()
        else:
            endings = ", ".join([".html", ".json", *tables.WRITERS])
            raise ValueError(f"path must end in one of {endings}, got {os.fspath(path)!r}")
        with replacing(path) as file:
            file.write(content.encode())

    def __repr__(self) -> str:
        return terminal.render(list(self))

    def _repr_html_(self) -> str:
        return html.render(list(self), page=False)


@dataclass(frozen=True, repr=False)
class Report(_Viewable):
    """The evaluation of one generated set. Print it, or leave it as the last line of a cell.

    Attributes
    ----------
    name
        The set's path, or the name that it was given.
    scores
        A ``Score`` for each score's name.
    protocol
        How they were measured.
    findings
        What is wrong, each a ``Finding``.
    departures
        The names of the scores that lie beyond the noise of their baselines.
    differences
        For each set evaluated alongside, by its name: this set's scores minus that set's.
    notes
        Cautions about the inputs and the numbers.
    examples
        A random draw from each set, as ``Exhibit`` objects.
    charts
        The bars of the page's plots, each a ``Chart``.
    per_class
        With labels, for each class: ``real_share``, ``generated_share``, and where they could be
        measured, ``frechet_distance`` and ``label_accuracy``.
    diagnosed
        Whether failures were looked for. If not, having no findings means nothing.
    told_apart
        Whether a two-sample test tells the samples from real data, however slight the difference.
    matched
        Beside sets of other sizes: the scores of a random part, as large as the smallest set.
        ``differences``, ``best`` and the table of a comparison use these. Otherwise empty.
    """

    name: str
    scores: dict[str, Score]
    protocol: Protocol
    findings: tuple[Finding, ...] = ()
    departures: tuple[str, ...] = ()
    differences: dict[str, dict[str, Score]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    examples: tuple[Exhibit, ...] = ()
    charts: tuple[Chart, ...] = ()
    per_class: dict[str, dict[str, float]] = field(default_factory=dict)
    diagnosed: bool = False
    told_apart: bool = False
    matched: dict[str, Score] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Report]:
        yield self

    @property
    def sentence(self) -> str:
        """The scores and the protocol in prose, to paste into a paper."""
        return wording.sentence(self)

    def differs_from(self, other: str, score: str) -> bool:
        """Whether the 95% interval of the difference between two sets excludes 0.

        Parameters
        ----------
        other
            The name of another set in the same comparison.
        score
            The name of a score.
        """
        low, high = self.differences[other][score].interval or (0, 0)
        return low > 0 or high < 0

    def to_dict(self) -> dict[str, float]:
        """Each score's value under its name, as a logger takes them."""
        return {name: float(score.value) for name, score in self.scores.items()}


@dataclass(frozen=True, repr=False)
class Comparison(_Viewable):
    """Reports against one real set. Iterate over it, or index it by name or by position.

    Attributes
    ----------
    reports
        One ``Report`` for each generated set, in the order given.
    """

    reports: tuple[Report, ...]

    def __iter__(self) -> Iterator[Report]:
        return iter(self.reports)

    def __len__(self) -> int:
        return len(self.reports)

    def __getitem__(self, key: int | str) -> Report:
        return {r.name: r for r in self.reports}[key] if isinstance(key, str) else self.reports[key]

    def best(self, score: str) -> str:
        """The name of the best set by one score; of several with the same value, the first.

        Its lead may be luck: see ``tied_with_best``, and lesson 12.

        Parameters
        ----------
        score
            The name of a score, which knows whether lower, higher or nearer real data is better.
        """
        return self._standing(score).best

    def tied_with_best(self, score: str) -> tuple[str, ...]:
        """The names of the other sets that cannot be told from the best at the 95% level.

        This allows for the best having been picked from many, so among three or more sets it asks
        for a wider gap than ``differs_from`` does. Without intervals, only equal values are tied.

        Parameters
        ----------
        score
            The name of a score.
        """
        return self._standing(score).tied

    def _standing(self, score: str) -> Standing:
        measured = wording.score_names(self.reports)
        if score not in measured:
            raise ValueError(f"score must be one of {', '.join(measured)}, got {score!r}")
        if (found := standing(self.reports, score)) is None:
            raise ValueError(
                f"no set is best by {score} without a value and the baseline to hold it against; "
                "compare with uncertainty=True, and with at least 4 samples in every set"
            )
        return found


def _stored(report: Report) -> dict[str, Any]:
    stored = encode(report)
    for other, scores in stored["differences"].items():
        for name, score in scores.items():
            score["exceeds_noise"] = bool(report.differs_from(other, name))
    return {"format": FORMAT, **stored, "sentence": report.sentence}


def _opened(stored: dict[str, Any]) -> Report:
    if stored["format"] not in range(1, FORMAT + 1):
        raise ValueError(f"it has format {stored['format']!r}; upgrade geneval-lite")
    if stored["format"] == 1:  # the other fields of format 2 have defaults that were true then
        stored["diagnosed"] = any(score["interval"] for score in stored["scores"].values())
    return decode(Report, stored, "report")


def load_reports(path: str | os.PathLike[str]) -> Comparison:
    """Open the JSON that ``save`` or ``geneval-lite score --json`` wrote, in any release.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    Comparison
        Its reports, whole but for the thumbnails, which JSON does not hold.
    """
    try:
        return Comparison(tuple(map(_opened, json.loads(Path(path).expanduser().read_bytes()))))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(
            f"path {os.fspath(path)!r} is no report that can be opened: {error}"
        ) from error
