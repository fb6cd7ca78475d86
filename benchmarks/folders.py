"""Two folders of images to a Fréchet distance, through our command line and pytorch-fid's.

Both load one file of seeded weights in the standard format, which cost what the real ones do.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.datasets import load_sample_images
from torchvision.models import Inception3

from geneval_lite.images.embedders.weights import FID_FILE

Contestant = Callable[[], dict[str, float]]


def seeded_fid_weights(path: Path) -> Path:
    """Write a state dict in the format of the standard file, with no layer left at its default."""
    with torch.device("meta"):
        blanks = Inception3(1008, aux_logits=False, init_weights=False).state_dict()
    rng, state = torch.Generator().manual_seed(0), {}
    for name, blank in blanks.items():
        if blank.ndim > 1:
            state[name] = torch.randn(blank.shape, generator=rng) * (2 / blank[0].numel()) ** 0.5
        elif blank.ndim == 1:
            centre = 1 if name.endswith(("weight", "var")) else 0
            state[name] = centre + 0.4 * (torch.rand(blank.shape, generator=rng) - 0.5)
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, path, _use_new_zipfile_serialization=False)
    return path


def folder_contestants(images: int) -> tuple[Contestant, Contestant]:
    """Ours and theirs, each a new process with an empty feature cache, on 128×128 photo crops."""
    scratch = tempfile.TemporaryDirectory()  # lives as long as the two functions do
    root, rng = Path(scratch.name), np.random.default_rng(0)
    weights = seeded_fid_weights(root / "hub" / "checkpoints" / FID_FILE)
    for name, photo in zip("ab", load_sample_images().images, strict=True):
        (root / name).mkdir()
        for i, (top, left) in enumerate(rng.integers([299, 512], size=(images, 2))):
            Image.fromarray(photo[top : top + 128, left : left + 128]).save(
                root / name / f"{i}.png"
            )

    def run(*arguments: str) -> str:
        places = {"TORCH_HOME": scratch.name, "GENEVAL_LITE_CACHE": tempfile.mkdtemp(dir=root)}
        command = [sys.executable, *arguments, "--device", "cpu"]
        options = {"cwd": root, "env": os.environ | places, "stderr": subprocess.DEVNULL}
        return subprocess.check_output(command, text=True, **options)  # type: ignore[call-overload]

    def ours() -> dict[str, float]:
        options = "--embedder", "inception", "--weights", str(weights), "--json"
        (report,) = json.loads(run("-m", "geneval_lite", "score", "a", "b", *options))
        return {"fd": report["scores"]["frechet_distance"]["value"]}

    theirs = str(Path(__file__).with_name("pytorch_fid_today.py"))
    return ours, lambda: {"fd": float(run(theirs, "a", "b").split()[-1])}
