"""Each named embedder against an independent implementation of it."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

import geneval_lite as ge
from benchmarks.folders import seeded_fid_weights
from geneval_lite._core.precision import full_precision
from geneval_lite.course import datasets
from geneval_lite.images import embedders, fashion
from geneval_lite.images.embedders import resizing, running, weights


@pytest.fixture(scope="module")
def fid_weights(tmp_path_factory):
    return seeded_fid_weights(tmp_path_factory.mktemp("weights") / "inception.pth")


@pytest.fixture(scope="module")
def seeded_dinov2(tmp_path_factory):
    """Weights in the layout of dinov2-small, with no layer left at its default."""
    shapes = {"cls_token": (1, 1, 384), "pos_embed": (1, 1370, 384)}
    layers = {"patch_embed.proj": (384, 3, 14, 14), "norm": (384,)}
    block = {"attn.qkv": (1152, 384), "attn.proj": (384, 384), "norm1": (384,)}
    block |= {"mlp.fc1": (1536, 384), "mlp.fc2": (384, 1536), "norm2": (384,)}
    for i in range(12):
        shapes |= {f"blocks.{i}.ls{j}.gamma": (384,) for j in (1, 2)}
        layers |= {f"blocks.{i}.{name}": shape for name, shape in block.items()}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng, path = torch.Generator().manual_seed(0), tmp_path_factory.mktemp("w") / "dino.safetensors"
    spreads = {name: 0.5 if len(shape) == 1 else 0.04 for name, shape in shapes.items()}
    save_file({k: spreads[k] * torch.randn(v, generator=rng) for k, v in shapes.items()}, path)
    return path


def downloaded(repository):
    try:
        return weights.from_hub(repository)
    except ValueError as error:
        pytest.skip(f"needs real weights: {error}")


def assert_close(ours, theirs, share=1e-4):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=share * float(np.abs(ours).mean()))


def test_inception_is_pytorch_fids_network(photos, write_folder, fid_weights, monkeypatch):
    from pytorch_fid import fid_score, inception

    state = torch.load(fid_weights, weights_only=False)
    monkeypatch.setattr(inception, "load_state_dict_from_url", lambda *_, **__: state)
    folder = write_folder([*photos, photos[0][::-1], photos[1][::-1]])
    files = sorted(folder.iterdir())
    theirs = fid_score.get_activations(files, inception.InceptionV3(), 1, num_workers=0)
    ours = ge.embed(folder, "inception", weights=fid_weights)
    assert_close(ours, theirs)
    assert_close(ours.logits, theirs @ state["fc.weight"].numpy().T)
    expected = ge.frechet_distance(theirs[:2], theirs[2:])
    assert ge.frechet_distance(ours[:2], ours[2:]) == pytest.approx(expected, rel=1e-4)
    assert ours.origin.weights_sha256 == hashlib.sha256(fid_weights.read_bytes()).hexdigest()
    assert not ours.origin.is_fid


def test_inception_is_also_torch_fidelitys_and_clean_fids_network(photos, fid_weights, monkeypatch):
    from cleanfid.inception_torchscript import InceptionV3W
    from cleanfid.resize import build_resizer
    from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3

    wanted, spatial = ["2048", "logits_unbiased"], []
    net = FeatureExtractorInceptionV3("", wanted, feature_extractor_weights_path=str(fid_weights))
    net.Mixed_6d.branch1x1.register_forward_hook(lambda *call: spatial.append(call[2]))
    features, logits = net(torch.tensor(photos[0]).permute(2, 0, 1)[None])
    ours = ge.embed(photos[:1], "inception-tensorflow", weights=fid_weights, spatial=True)
    assert_close(ours, features)
    assert_close(ours.logits, logits)
    assert_close(ours.spatial.reshape(17, 17, 7).transpose(2, 0, 1), spatial[0][0, :7], 1e-3)

    layers = torch.nn.Sequential(*list(net.children())[:-1])  # in place of clean-fid's download
    scripted = torch.nn.ModuleDict({"layers": layers})
    monkeypatch.setattr(torch.jit, "load", lambda _: scripted, raising=False)  # gone in torch 2.16
    x = torch.tensor(build_resizer("clean")(photos[1])).permute(2, 0, 1)[None]
    ours = ge.embed(photos[1:], "inception-clean-fid", weights=fid_weights)
    assert_close(ours, InceptionV3W("", download=False)(x))


@pytest.mark.parametrize("shape", [(1, 1), (32, 32), (299, 299), (40, 700), (1024, 600)])
def test_the_resizes_are_those_of_the_three_tools(shape):
    from cleanfid.resize import build_resizer
    from torch_fidelity import interpolate_compat_tensorflow as compat

    image = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    plain, clean = (resize.apply(image) for resize in (resizing.ALIASED, resizing.CLEAN))
    np.testing.assert_array_equal(clean, build_resizer("clean")(image))
    x = torch.tensor(image, dtype=torch.float64).permute(2, 0, 1)[None]
    old = compat.interpolate_bilinear_2d_like_tensorflow1x(x, (299, 299), align_corners=False)
    # It rounds the scale to float32, which moves a place by up to 1e-4 of a pixel.
    np.testing.assert_allclose(resizing.TENSORFLOW.apply(image), old[0].permute(1, 2, 0), atol=0.03)
    x = torch.nn.functional.interpolate(x, (299, 299), mode="bilinear", align_corners=False)
    np.testing.assert_allclose(plain, x[0].permute(1, 2, 0), atol=1e-4)


def dinov2_input(photos):
    resized = [Image.fromarray(x).resize((224, 224), Image.BICUBIC) for x in photos]
    x = (np.array(resized) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(x).float().permute(0, 3, 1, 2)


def test_dinov2_agrees_with_transformers(photos):
    import transformers

    downloaded("timm/vit_small_patch14_dinov2.lvd142m")
    state = downloaded("facebook/dinov2-small")
    config = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = transformers.Dinov2Model.from_pretrained(state.parent, config=config)
    with torch.no_grad():
        theirs = model(dinov2_input(photos)).pooler_output
    ours = ge.embed(photos)
    assert (ours.origin.embedder, ours.logits) == ("dinov2-small", None)
    assert_close(ours, theirs, 1e-3)


def test_the_hub_variant_of_dinov2_places_patches_as_its_authors_do(
    photos, seeded_dinov2, monkeypatch
):
    import timm

    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)  # as on other devices
    state = load_file(seeded_dinov2)
    first, grid = state["pos_embed"].split([1, 37 * 37], 1)
    # New place i reads the old grid at (i + 1/2) × 37 / 16.1 − 1/2.
    at = (torch.arange(16) + 0.5) / 16.1 * 2 - 1
    at = torch.stack(torch.meshgrid(at, at, indexing="xy"), 2)[None]
    grid = torch.nn.functional.grid_sample(
        grid.mT.unflatten(2, (37, 37)), at, "bicubic", "border", False
    )
    with torch.device("meta"):
        model = timm.create_model("vit_small_patch14_dinov2", img_size=224).eval()
    state["pos_embed"] = torch.cat([first, grid.flatten(2).mT], 1)
    model.load_state_dict(state, assign=True)
    with torch.no_grad():
        theirs = model(dinov2_input(photos[:1]))
    assert_close(ge.embed(photos[:1], "dinov2-small-hub", weights=seeded_dinov2), theirs)
    with pytest.raises(ValueError, match="do not load into dinov2-large"):
        ge.embed(photos, "dinov2-large", weights=seeded_dinov2)


def test_imagenet_inception_agrees_with_torchvision(photos):
    from torchvision.models import Inception3

    path = downloaded("timm/inception_v3.tv_in1k")
    model = Inception3(aux_logits=False, transform_input=True, init_weights=False).eval()
    model.load_state_dict(load_file(path))
    x = np.array([resizing.CLEAN.apply(x) for x in photos]) / 255
    x = (x - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    with torch.no_grad():
        theirs = model(torch.tensor(x).float().permute(0, 3, 1, 2))
    ours = ge.embed(photos, "inception-imagenet")
    assert ours.shape == (2, 2048)
    assert_close(ours.logits, theirs)
    assert not ours.origin.is_fid


def test_random_vgg_is_the_same_everywhere_and_leaves_the_global_seed_alone(photos):
    seed = torch.get_rng_state()
    features = ge.embed(photos, "random-vgg")
    assert features.shape == (2, 64)
    pinned = [[-3.384, 1.689, -3.872], [-3.274, 1.260, -3.968]]  # saved features rely on these
    np.testing.assert_allclose(features.values[:, :3], pinned, atol=0.005)
    assert torch.equal(torch.get_rng_state(), seed)


def test_fashion_is_the_courses_classifier():
    images, labels = datasets.images("held_out")[:300], datasets.labels("held_out")[:300]
    features = ge.embed(images, "fashion")
    assert_close(features, fashion.load_classifier().features(torch.tensor(images)[:, None] / 255))
    assert np.mean(features.logits.argmax(1) == labels) > 0.85


def test_threads_and_batch_sizes_change_nothing(seven):
    before, embedder = torch.get_num_threads(), embedders.get_embedder("fashion")
    expected = ge.embed(seven, embedder, batch_size=1)
    torch.set_num_threads(3)
    try:
        for batch_size in 1, 3, 7:
            assert_close(ge.embed(seven, embedder, batch_size=batch_size), expected)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("name", ["fashion", "random-vgg", "inception", "dinov2-small"])
def test_cuda_agrees_with_the_cpu(photos, fid_weights, seeded_dinov2, monkeypatch, name):
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", True)
    files = {"inception": fid_weights, "dinov2-small": seeded_dinov2}
    options = {"cache": False, "weights": files.get(name)}
    with torch.autocast("cuda"):
        on_gpu = ge.embed(photos, name, **options)
    assert on_gpu.origin.device == "cuda:0"
    assert torch.backends.cuda.matmul.allow_tf32 and torch.backends.cudnn.allow_tf32
    assert_close(on_gpu, ge.embed(photos, name, device="cpu", **options))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_module_on_cuda_keeps_its_space(seven):
    net = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.BatchNorm2d(4))
    on_cpu, on_gpu = ge.embed(seven, net), ge.embed(seven, net.cuda())
    assert (on_gpu.origin.device, on_gpu.space) == ("cuda:0", on_cpu.space)
    assert_close(on_gpu, on_cpu, 1e-2)  # the caller's modules may use TF32


def test_two_threads_leave_torchs_thread_count_alone(seven):
    before, embedder = torch.get_num_threads(), embedders.get_embedder("fashion")
    torch.set_num_threads(3)

    def embed(_):
        ge.embed(seven, embedder, batch_size=1)
        return running.threads()

    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(embed, range(8))) == {3}
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == 3
    finally:
        torch.set_num_threads(before)


def test_precision_flags_still_follow_their_parent_afterwards(seven):
    backends = torch.backends
    kernels = backends.cudnn.conv, backends.cuda.matmul, backends.mkldnn.conv

    def flags():
        seen = []
        for parent in "ieee", "tf32", "none":
            backends.fp32_precision = parent
            seen.append([kernel.fp32_precision for kernel in kernels])
        return seen

    before = flags()
    for parent in "none", "tf32":
        backends.fp32_precision = parent
        with full_precision(torch.device("cpu")):
            assert {kernel.fp32_precision for kernel in kernels} == {"ieee"}
        ge.embed(seven, "fashion")
        assert (backends.fp32_precision, flags()) == (parent, before)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a working GPU")
def test_a_listed_gpu_that_does_not_work_gives_way_to_the_cpu(seven, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.warns(UserWarning, match="cannot use cuda .* on the CPU"):
        assert ge.embed(seven, "fashion").origin.device == "cpu"


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a weights file ran code",)


def test_wrong_weights_get_one_line(seven, tmp_path):
    torch.save({"fc.weight": Trap()}, tmp_path / "pickled.pth")
    save_file({"fc.weight": torch.ones(3)}, tmp_path / "other.safetensors")
    (tmp_path / "page.pth").write_text("<html>Not found</html>")
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=rf"^weights .*{path.name} do not load .*tensors$"):
            ge.embed(seven, "inception", weights=path)


def test_weights_overwritten_during_a_run_are_noticed(seven, tmp_path):
    torch.save({"a": torch.ones(1)}, tmp_path / "last.pth")
    embedder = embedders.get_embedder("inception", weights=tmp_path / "last.pth")
    torch.save({"a": torch.zeros(1)}, tmp_path / "last.pth")
    with pytest.raises(ValueError, match="changed while it was in use"):
        ge.embed(seven, embedder)
