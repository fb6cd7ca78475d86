"""What a ``Reference`` keeps, and the way from generated sets to their reports."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._pairs.nearest import check_neighbors_fit
from .._pairs.tiles import Pairs
from ..images.clip_score import ClipScore, clip_score
from ..images.embedders import Embedder, get_embedder
from ..metrics.prdc import choose_k
from ..scores.conventions import Conventions
from ..scores.score import Estimate
from ..scores.sets import Memo, Sets, Side
from ..scores.table import SCORES
from .assembly import Measurement, scores_of, with_differences
from .copying import TrainingSet
from .inputs import Reader, Set
from .needs import choose_scores, text_reader
from .presets import PRESETS
from .protocol import handling_notes, protocol_of
from .results import Comparison, Report

LEAST_ROWS = 4  # in each set, for intervals, baselines and findings


@dataclass(eq=False)
class Prepared(Memo):
    """The real and the training set, which are embedded once nothing is left to refuse."""

    real: Set
    train: Set | None
    reader: Reader
    conventions: Conventions
    preset: str | None

    def finish(self, wanted: list[str] | None) -> None:
        """Embed now, with no generated set in sight."""
        if "side" not in self.__dict__:
            self.reader.check(self._with([]))
            self._embed([], [wanted or (PRESETS[self.preset].scores if self.preset else [])])
            # The caller may go on to change the array, and what is kept must stay true of it.
            self.real = replace(self.real, features=deepcopy(self.real.features))
            _ = self.side, self.real.count and self.training

    def compare(
        self, named: dict[str, Set], wanted: list[str] | None, uncertainty: bool
    ) -> Comparison:
        """Refuse, embed and report. Sets of unequal size are compared at that of the smallest."""
        sets = self._embed(list(named.values()), self._check(list(named.values()), wanted))
        counts = {s.count for s in sets if s.count}
        size = min(counts) if len(counts) > 1 else None
        reports, estimates = [], []
        for name, generated, names in zip(named, sets, self._check(sets, wanted), strict=True):
            report, found = self._report(name, generated, names, uncertainty)
            if self.preset and not wanted and (lost := {*PRESETS[self.preset].scores} - {*names}):
                note = f"These inputs cannot give the preset's {', '.join(sorted(lost))}."
                report = replace(report, notes=(*report.notes, note))
            if size and generated.count and size < generated.count:
                cut = replace(generated.sample(size, self.reader.seed), moments=None)
                names = self._check([cut], wanted)[0]
                found = self._report(name, cut, names, uncertainty, diagnose=False)[1]
            reports.append(report)
            estimates.append(found)
        return Comparison(tuple(with_differences(reports, estimates, size)))

    @cached_property
    def side(self) -> Side:
        return self._side(self.real)

    @cached_property
    def training(self) -> TrainingSet | None:
        return TrainingSet(self.train, self.real, self.reader.seed) if self.train else None

    def _with(self, generated: list[Set]) -> list[Set]:
        return [self.real, *generated, *([self.train] if self.train else [])]

    def _check(self, generated: list[Set], wanted: list[str] | None) -> list[list[str]]:
        """The scores of each set. Whatever can be refused before embedding is refused here."""
        self.reader.check(self._with(generated))
        how = bool(self.train), self.reader, wanted, self.preset
        chosen = [choose_scores(self.real, each, *how) for each in generated]
        for each, names in zip(generated, chosen, strict=True):
            if self.real.count and each.count and "features" in _needs(names):
                k = choose_k(self.conventions.k, self.real.count, each.count)[1]
                check_neighbors_fit(self.real.count, k)
            if "prompts" in _needs(names):
                self._text_reader(each).embed_text(["a missing extra or download shows now"])
        return chosen

    def _embed(self, generated: list[Set], chosen: Sequence[Sequence[str]]) -> list[Set]:
        wanted = any("spatial" in _needs(names) for names in chosen)
        self.reader.spatial = wanted or self.real.features.spatial is not None
        self.real = self.reader.embed(self.real)
        self.train = self.train and self.reader.embed(self.train)
        return [self.reader.embed(each) for each in generated]

    def _report(
        self, name: str, generated: Set, names: list[str], uncertainty: bool, diagnose: bool = True
    ) -> tuple[Report, dict[str, Estimate]]:
        used, rows = self._with([generated]), min(self.real.count or 0, generated.count or 0)
        notes = handling_notes(self.real, generated) + [n for each in used for n in each.notes]
        if not rows:
            notes.append(
                "Statistics give the Fréchet distance alone; the rest needs images or features."
            )
        elif uncertainty and rows < LEAST_ROWS:
            notes.append(
                f"Intervals, baselines and findings need at least {LEAST_ROWS} samples in each set."
            )
        uncertainty = uncertainty and rows >= LEAST_ROWS
        sets = Sets(self.side, self._side(generated), self.conventions, uncertainty, notes=notes)
        measured = Measurement(self.real, generated, sets, names)
        embed, copying = self.reader.embed_spoilt if self.reader.model else None, None
        diagnosis = measured.diagnosis(embed) if uncertainty and diagnose else None
        if self.training and (diagnosis or "train" in _needs(names)):
            distinct = diagnosis.distinct if diagnosis else np.ones(sets.m, bool)
            memorization, copying, remarks = self.training.examine(generated, distinct)
            sets.given |= memorization | {"training": self.training}
            notes += remarks
        if "prompts" in _needs(names):
            sets.given |= {"alignment": self._alignment(generated), "prompts": generated.prompts}
        estimates = measured.estimates()
        settings = {k: v for score in names for k, v in SCORES[score].settings(sets).items()}
        protocol = protocol_of(used, self.reader, self.preset, settings)
        report = Report(name, scores_of(estimates), protocol, per_class=measured.per_class())
        if diagnosis:
            notes += diagnosis.notes
            report = replace(
                report,
                findings=((copying,) if copying else ()) + diagnosis.findings,
                departures=measured.departures(),
                examples=measured.examples(),
                charts=diagnosis.charts,
                diagnosed=True,
                told_apart=diagnosis.told_apart,
            )
        return replace(report, notes=tuple(notes)), estimates

    def _side(self, each: Set) -> Side:
        features, side = each.features, partial(Side, each.role, seed=self.reader.seed)
        spatial = None
        if features.spatial is not None or each.spatial_moments:
            rows = np.empty((0, 0)) if features.spatial is None else features.spatial
            spatial = side(rows, moments=each.spatial_moments)
        extras: dict[str, Any] = {
            "logits": features.logits,
            "labels": each.labels,
            "spatial": spatial,
        }
        return side(features.values, moments=each.moments, pairs=self._pairs, **extras)

    @cached_property
    def _pairs(self) -> Callable[..., Pairs]:
        """Those of the GPU, if it was asked for or the embedder ran there. MPS lacks float64."""
        ran = self.reader.model and vars(self.reader.model).get("device")
        device = str(self.reader.device or ran or "cpu")
        if not device.startswith("cuda"):
            return Pairs
        from .._pairs.device import DevicePairs
        from ..images.embedders.running import choose_device

        return partial(DevicePairs, device=choose_device(device))

    def _text_reader(self, generated: Set) -> Embedder:
        name, reader = text_reader(generated, self.reader), self.reader
        if reader.model and reader.model.name == name:
            return reader.model
        weights = reader.weights if name == reader.embedder or generated.images is None else None
        return self.kept(name, lambda: get_embedder(name, weights=weights, device=reader.device))

    def _alignment(self, generated: Set) -> ClipScore:
        clip, reader = self._text_reader(generated), self.reader
        images = generated.features if generated.features.space == clip.space else generated.images
        how: dict[str, Any] = {
            "batch_size": reader.batch_size,
            "cache": reader.cache,
            "progress": reader.progress,
        }
        return clip_score(
            images or generated.features, generated.prompts or (), embedder=clip, **how
        )


def _needs(names: Sequence[str]) -> set[str]:
    return {need for name in names for need in SCORES[name].needs}
