"""Time the library beside its peers on the same work, and check that the values agree.

``python -m benchmarks.peers [JOB…]`` prints a Markdown table. Run nothing else meanwhile.
"""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import ot
import scipy.linalg
import torch
from prdc import compute_prdc
from pytorch_fid.fid_score import calculate_frechet_distance
from scipy.special import logsumexp
from scipy.stats import uniform_direction
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KernelDensity
from torch_fidelity import metric_fid, metric_kid, metric_prc
from torchmetrics.image.fid import FrechetInceptionDistance, _compute_fid
from torchmetrics.image.kid import KernelInceptionDistance

import geneval_lite as ge
from geneval_lite._core.checks import Array

from .folders import folder_contestants
from .peers_topology import gudhi_living_times, sorted_barcode_scores
from .pytorch_fid_today import sqrtm_as_before
from .timing import features, timed

Values = dict[str, Any]
Contestant = Callable[[], Values]
KNN = ("precision", "recall", "density", "coverage")


class Job(NamedTuple):
    """Every value that one of ``ours`` and a peer both name must agree within ``tolerance``."""

    ours: dict[str, Contestant]
    peers: dict[str, Contestant]
    tolerance: float
    flops: float = 0  # in float32, for the products that no exact method can avoid


def frechet(n: int) -> Job:
    a, b = (ge.Moments.of(features(n, 2048, seed=i, shift=0.1 * i)) for i in (1, 2))
    arrays = a.mean, a.covariance, b.mean, b.covariance
    first, second = ({"mu": m.mean, "sigma": m.covariance} for m in (a, b))
    peers: dict[str, Contestant] = {
        "torch-fidelity": lambda: _fidelity_fid(first, second),
        "torchmetrics": lambda: {"fd": float(_compute_fid(*map(torch.from_numpy, arrays)))},
        "pytorch-fid": lambda: {"fd": calculate_frechet_distance(*arrays)},
    }
    work = f"Fréchet distance from 2048-D moments of {n:,} samples"
    return Job({work: lambda: {"fd": ge.frechet_distance(a, b)}}, peers, 1e-6 if n > 2048 else 1e-5)


def _fidelity_fid(first: Values, second: Values) -> Values:
    return {"fd": metric_fid.fid_statistics_to_metric(first, second, False).popitem()[1]}


def _large_sets() -> tuple[Array, Array]:
    return features(10_000, 2048, seed=1), features(10_000, 2048, seed=2, shift=0.2)


def balls() -> Job:
    x, y = _large_sets()
    tensors = torch.from_numpy(y), torch.from_numpy(x)
    peers: dict[str, Contestant] = {
        "torch-fidelity (P&R only)": lambda: metric_prc.prc_features_to_metric(
            *tensors, prc_neighborhood=5, verbose=False
        ),
        "prdc": lambda: compute_prdc(x, y, 5),
    }
    ours = {"P&R and D&C, 10,000 × 2048 a side": lambda: vars(ge.prdc(x, y, k=5))}
    return Job(ours, peers, 1e-3, 4 * x.size * len(y))


def together() -> Job:
    x, y = _large_sets()

    def theirs() -> Values:
        a, b = torch.from_numpy(x), torch.from_numpy(y)
        metric_kid.kid_features_to_metric(a, b, verbose=False)  # on random subsets: not compared
        statistics = map(metric_fid.fid_features_to_statistics, (a, b))
        return _fidelity_fid(*statistics) | compute_prdc(x, y, 5)

    def ours(uncertainty: bool) -> Values:
        scores = ge.evaluate(x, y, k=5, uncertainty=uncertainty).scores
        return {"fd": scores["frechet_distance"].value} | {key: scores[key].value for key in KNN}

    return Job(
        {
            "FD, KID and PRDC together, same sets": partial(ours, False),
            "The same with intervals, baselines and findings": partial(ours, True),
        },
        {"torch-fidelity's FID and KID, plus prdc": theirs},
        1e-3,
    )


def prepared() -> Job:
    x, y = features(8000, 2048, seed=1), features(2000, 2048, seed=2, shift=0.2)
    network: Any = torch.nn.Identity()
    network.num_features = 2048
    fid: Any
    kid: Any
    fid, kid = (
        m(network, reset_real_features=False)
        for m in (FrechetInceptionDistance, KernelInceptionDistance)
    )
    for metric in fid, kid:
        metric.update(torch.from_numpy(x), real=True)
    reference = ge.Reference(x)
    reference.evaluate(features(2000, 2048, seed=3))

    def theirs() -> Values:
        for metric in fid, kid:
            metric.reset()
            metric.update(torch.from_numpy(y), real=False)
        return {"fd": float(fid.compute()), "KID on random subsets": kid.compute()}

    def ours(uncertainty: bool) -> Values:
        return {"fd": reference.evaluate(y, uncertainty=uncertainty).to_dict()["frechet_distance"]}

    return Job(
        {
            "Six scores of 2,000 samples against a prepared 8,000 × 2048": partial(ours, False),
            "The same with intervals, baselines and findings": partial(ours, True),
        },
        {"torchmetrics' FID and KID, real features kept": theirs},
        1e-3,
    )


def gaussian_mmd() -> Job:
    x, y = features(10_000, 768, seed=1), features(10_000, 768, seed=2, shift=0.2)
    x, y = (z / np.linalg.norm(z, axis=1, keepdims=True) for z in (x, y))

    def theirs() -> Values:
        pairs = (x, None), (y, None), (x, y)
        xx, yy, xy = (rbf_kernel(a, b, gamma=0.005).mean(dtype=np.float64) for a, b in pairs)
        return {"cmmd": 1000 * (xx + yy - 2 * xy)}

    def ours() -> Values:
        return ge.evaluate(x, y, scores=["cmmd"], uncertainty=False).to_dict()

    work = "CMMD (a Gaussian MMD), 10,000 × 768 a side"
    return Job({work: ours}, {"scikit-learn's rbf_kernel": theirs}, 1e-2, 4 * x.size * len(y))


def sliced() -> Job:
    x, y = _large_sets()
    u = uniform_direction(2048).rvs(1000, 0).astype(np.float32)
    tensors = [torch.from_numpy(z) for z in (x, y, u.T.copy())]
    peers: dict[str, Contestant] = {
        "POT": lambda: {"sw": ot.sliced_wasserstein_distance(x, y, projections=u.T)},
        "POT on torch": lambda: {
            "sw": float(ot.sliced_wasserstein_distance(*tensors[:2], projections=tensors[2]))
        },
    }
    work = "Sliced Wasserstein (MIND), 10,000 × 2048 a side"
    ours = {work: lambda: {"sw": ge.sliced_wasserstein(x, y, directions=u)}}
    return Job(ours, peers, 1e-3, 4 * x.size * len(u))


def living_times(n: int, d: int, landmarks: int, *, normal: bool = False) -> Job:
    rng = np.random.default_rng(0)
    points = rng.normal(size=(n, d)) if normal else features(n, d, seed=1)
    rows = np.array([rng.choice(n, landmarks, replace=False) for _ in range(100)])

    def mean_holes(rlts: Array) -> Values:
        return {"holes": rlts @ np.arange(rlts.shape[1])}

    work = f"100 living-time draws, {n:,} × {d}{' normals' * normal}, {landmarks} landmarks"
    return Job(
        {work: lambda: mean_holes(ge.relative_living_times(points, landmarks=rows))},
        {"cdist, argsort and GUDHI": lambda: mean_holes(gudhi_living_times(points, rows))},
        1e-6,
    )


def parzen() -> Job:
    x, y = (features(n, 784, seed=n).astype(np.float64) for n in (500, 5000))
    # scikit-learn's tree is wrong in this many dimensions, so the definition checks the value.
    squared = np.array([np.sum((y - row) ** 2, axis=1) for row in x])
    truth = np.mean(logsumexp(-squared / 0.08, axis=1)) - np.log(5000) - 392 * np.log(0.08 * np.pi)

    def theirs() -> Values:
        KernelDensity(bandwidth=0.2).fit(y).score_samples(x)
        return {"nats": truth}

    ours = partial(ge.parzen_log_likelihood, x, y, bandwidth=0.2)
    work = "Parzen, 500 against 5,000 × 784"
    peers = {"scikit-learn's KernelDensity": theirs}
    return Job({work: lambda: {"nats": ours()}}, peers, 1e-9, 4 * x.size * len(y))


def barcode() -> Job:
    x, y = features(5000, 2048, seed=1), features(5000, 2048, seed=2, shift=0.2)

    def ours() -> Values:
        scores = ge.barcode_scores(x, y)
        return {"both": (scores.relative_fidelity, scores.relative_diversity)}

    peers = {"scikit-learn and a NumPy sort": lambda: {"both": sorted_barcode_scores(x, y)}}
    return Job({"Barcode metric, 5,000 × 2048 a side": ours}, peers, 1e-4, 4 * x.size * len(y))


def folders() -> Job:
    ours, theirs = folder_contestants(images=200)
    return Job(
        {"Two folders of 200 PNGs to FID, whole process": ours}, {"pytorch-fid": theirs}, 1e-4
    )


JOBS: dict[str, Callable[[], Job]] = {
    "frechet": partial(frechet, 10_000),
    "singular": partial(frechet, 876),
    "prdc": balls,
    "together": together,
    "prepared": prepared,
    "cmmd": gaussian_mmd,
    "sliced": sliced,
    "folders": folders,
    "rlt-wide": partial(living_times, 5000, 784, 64),
    "rlt-narrow": partial(living_times, 1000, 64, 100),
    "rlt-normal": partial(living_times, 1200, 50, 100, normal=True),
    "rlt-many": partial(living_times, 2500, 24, 80, normal=True),
    "rlt-few": partial(living_times, 1800, 36, 72, normal=True),
    "parzen": parzen,
    "barcode": barcode,
}


def rows(job: Job, limit: float) -> Iterator[str]:
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        peers = {name: timed(call) for name, call in job.peers.items()}
    fastest = min(peer.seconds for peer in peers.values())
    for work, call in job.ours.items():
        ours = timed(call, budget=12)
        for name, peer in peers.items():
            shared = ours.result.keys() & peer.result.keys()
            assert shared, f"{name} gave nothing to compare"
            for key in shared:
                np.testing.assert_allclose(ours.result[key], peer.result[key], job.tolerance, 1e-12)
        listed = "; ".join(f"{name} {_cost(*peer[:2])}" for name, peer in peers.items())
        share = f"{job.flops / ours.seconds / limit:.0%}" if job.flops else ""
        ratio = fastest / ours.seconds
        yield f"| {work} | {_cost(*ours[:2])} | {listed} | {ratio:.1f}× | {share} |"


def _cost(seconds: float, megabytes: float) -> str:
    return f"{seconds:.3g} s" + (f", {megabytes:,.0f} MB" if megabytes >= 5 else "")


def main(names: list[str]) -> None:
    if unknown := set(names) - JOBS.keys():
        sys.exit(f"no job {unknown.pop()}; choose from {', '.join(JOBS)}")
    scipy.linalg.sqrtm = sqrtm_as_before
    x, y = features(4096, 2048, seed=1), features(4096, 2048, seed=2)
    limit = 2 * x.size * len(y) / timed(lambda: x @ y.T).seconds
    ge.evaluate(x[:600], y[:600])  # imports and compilation are not what is being timed
    ge.barcode_scores(x[:600], y[:600])
    ge.relative_living_times(x[:600], draws=2)
    print(f"One large float32 product runs at {limit / 1e9:.0f} GFLOP/s.\n")
    print("| Work | Ours | Peers | Against the fastest | Of the limit |\n|---|---|---|---|---|")
    for name in names or JOBS:
        for row in rows(JOBS[name](), limit):
            print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
