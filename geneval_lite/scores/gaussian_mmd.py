"""The MMD under a Gaussian kernel as wide as the real set's median distance."""

from .._pairs.kernels import median_distance
from ..metrics.kernel import gaussian_kernel
from ._kernels import MMD
from .score import Definition

mmd = MMD("gaussian", lambda real: gaussian_kernel(median_distance(real.x)))

SCORE = Definition(
    label="Gaussian MMD",
    question="Do the two distributions differ in any way?",
    better="lower",
    floor=0,
    reads=mmd.reads,
    value=mmd.value,
    spread=mmd.spread,
    baseline=mmd.baseline,
)
