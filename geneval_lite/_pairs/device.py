"""The same tiles on a torch device. Only the few pairs that matter come back to the CPU.

There, doubtful comparisons are settled in float64 as ever, so the counts are the CPU's.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from .._core.arrays import blocks
from .._core.checks import Array
from .._core.precision import full_precision
from .loops import offer
from .tiles import Kernel, Pairs, Tile

TILE_ROWS = 8192  # such a tile takes 270 MB, and its reductions about as much again


@dataclass(frozen=True)
class DeviceTile(Tile):
    """A tile whose squared distances are a tensor."""

    squared: Any

    def _here(self, array: Array) -> torch.Tensor:
        return torch.tensor(array, device=self.squared.device)

    def below(self, limits: Array) -> tuple[Array, Array]:
        places = (self.squared <= self._here(limits)).ravel().nonzero().ravel()
        return places.cpu().numpy(), self.squared.take(places).cpu().numpy()

    def keep_least(self, by_row: bool, by_column: bool, eligible: Array, *heaps: Array) -> None:
        views = [(self.squared, self.rows, self.columns)] * by_row
        for squared, own, others in views + [(self.squared.T, self.columns, self.rows)] * by_column:
            squared = squared.contiguous().masked_fill(~self._here(eligible[others]), torch.inf)
            count = min(heaps[0].shape[1], squared.shape[1])
            values, index = (x.cpu().numpy() for x in squared.topk(count, largest=False))
            offer(values, index + others.start, own.start, *heaps)

    def sums(self, kernel: Kernel, a_lengths: Array, b_lengths: Array) -> tuple[Array, Array]:
        a, b, by_row, by_column = self._here(a_lengths), self._here(b_lengths), [], []
        for part in blocks(len(a), 2**23 // len(b)):
            values = kernel(self.squared[part], a[part, None], b, torch)
            if self.diagonal:
                values.diagonal(part.start).zero_()
            by_row.append(values.sum(1, dtype=torch.float64))
            by_column.append(values.sum(0, dtype=torch.float64))
        return torch.cat(by_row).cpu().numpy(), torch.stack(by_column).sum(0).cpu().numpy()


class DevicePairs(Pairs):
    """``Pairs`` whose products and reductions run on ``device``, which holds a tile at a time."""

    def __init__(self, a: Array, b: Array | None = None, *, device: Any, **options: Any) -> None:
        super().__init__(a, b, tile_rows=TILE_ROWS, **options)
        self.device = torch.device(device)

    def map[Result](self, function: Callable[[Tile], Result]) -> Iterator[Result]:
        rows, columns = (blocks(len(x), self.tile_rows) for x in (self.a, self.b))
        for r in rows:
            a, a_norms = self._sent(self.a[r])
            for c in (c for c in columns if not self.within or r.start <= c.start):
                diagonal = self.within and r == c
                b, b_norms = (a, a_norms) if diagonal else self._sent(self.b[c])
                with full_precision(self.device):  # TF32 would break the bound on the rounding
                    squared = (a @ b.T).mul_(-2).add_(a_norms[:, None]).add_(b_norms)
                norms = a_norms.cpu().numpy(), b_norms.cpu().numpy()
                mirrored = self.within and not diagonal
                yield function(DeviceTile(r, c, squared, *norms, mirrored, diagonal))

    def _sent(self, points: Array) -> tuple[torch.Tensor, torch.Tensor]:
        dtype = torch.float32 if self.dtype is np.float32 else torch.float64
        x, centre = (torch.tensor(z, device=self.device) for z in (points, self.centre))
        wide = torch.promote_types(torch.result_type(x, centre), dtype)
        centred = (x.to(wide) - centre).to(dtype)
        return centred, (centred * centred).sum(1)
