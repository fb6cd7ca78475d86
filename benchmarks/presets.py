"""Each preset beside its tool, from two folders to the scores, with one state dict in both.

    python -m benchmarks.presets REAL GENERATED

The folders are flat, and hold equally many images of one size. The standard FID file is not needed:
ImageNet's Inception weights are put into its format.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import torch_fidelity
from cleanfid import fid as clean_fid
from pytorch_fid import fid_score
from safetensors.torch import load_file
from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

import geneval_lite as ge
from geneval_lite.images.embedders.weights import from_hub

from .pytorch_fid_today import sqrtm_as_before


def pytorch_fid_scores(real: str, generated: str, weights: Path) -> dict[str, float]:
    state = torch.load(weights, weights_only=False)  # the file that this script wrote
    with mock.patch("pytorch_fid.inception.load_state_dict_from_url", return_value=state):
        value = fid_score.calculate_fid_given_paths([real, generated], 4, "cpu", 2048, 0)
    return {"frechet_distance": value}


def torch_fidelity_scores(real: str, generated: str, weights: Path) -> dict[str, float]:
    found = torch_fidelity.calculate_metrics(
        input1=generated,
        input2=real,
        feature_extractor="inception-v3-compat",
        feature_extractor_weights_path=str(weights),
        kid_subset_size=min(1000, len(list(Path(real).iterdir()))),
        **dict.fromkeys(["isc", "fid", "kid", "prc", "save_cpu_ram"], True),
        **dict.fromkeys(["cuda", "cache", "verbose"], False),
    )
    return {
        "frechet_distance": found["frechet_inception_distance"],
        "kernel_distance": found["kernel_inception_distance_mean"],
        "inception_score": found["inception_score_mean"],
        "precision": found["precision"],
        "recall": found["recall"],
    }


def clean_fid_network(weights: Path) -> Any:
    """A stand-in for the TorchScript file that clean-fid downloads: torch-fidelity's layers."""
    net = FeatureExtractorInceptionV3("", ["2048"], feature_extractor_weights_path=str(weights))
    layers = torch.nn.Sequential(*list(net.children())[:-1])
    return mock.Mock(**{"eval.return_value.layers": layers})


def clean_fid_scores(real: str, generated: str, weights: Path) -> dict[str, float]:
    how = {"num_workers": 0, "device": "cpu", "verbose": False, "use_dataparallel": False}
    with (
        mock.patch("cleanfid.inception_torchscript.check_download_inception"),
        mock.patch("torch.jit.load", return_value=clean_fid_network(weights), create=True),
    ):
        return {
            "frechet_distance": clean_fid.compute_fid(real, generated, **how),
            "kernel_distance": clean_fid.compute_kid(real, generated, **how),
        }


def compare(preset: str, real: str, generated: str, weights: Path, theirs: dict[str, Any]) -> None:
    how: dict[str, Any] = {
        "preset": preset,
        "weights": weights,
        "device": "cpu",
        "uncertainty": False,
    }
    ours = ge.evaluate(real, generated, scores=list(theirs), **how).scores
    for name, value in theirs.items():
        error = abs(ours[name].value - value) / (abs(value) or 1)
        print(f"| {preset} | {name} | {ours[name].value:.7g} | {value:.7g} | {error:.0e} |")


def main(real: str, generated: str) -> None:
    state = load_file(from_hub("timm/inception_v3.tv_in1k"))
    state = {name: value for name, value in state.items() if "AuxLogits" not in name}
    for name in "fc.weight", "fc.bias":
        state[name] = torch.cat([state[name], state[name][:8]])  # 1008 classes
    tools = {
        "pytorch-fid": pytorch_fid_scores,
        "torch-fidelity": torch_fidelity_scores,
        "clean-fid": clean_fid_scores,
    }
    print("| Preset | Score | Ours | Theirs | Relative error |\n|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("scipy.linalg.sqrtm", sqrtm_as_before),
    ):
        torch.save(state, weights := Path(folder, "inception.pth"))
        for preset, tool in tools.items():
            compare(preset, real, generated, weights, tool(real, generated, weights))


if __name__ == "__main__":
    main(*sys.argv[1:])
