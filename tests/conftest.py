import pytest


@pytest.fixture(autouse=True)
def feature_cache(tmp_path_factory, monkeypatch):
    """Give each test an empty cache of its own, so that none reads or writes the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("GENEVAL_LITE_CACHE", str(folder))
    return folder


@pytest.fixture
def pytorch_fid_distance(monkeypatch):
    """pytorch-fid's formula. It passes ``sqrtm`` an argument that SciPy 1.18 no longer takes."""
    from pytorch_fid import fid_score

    from benchmarks.pytorch_fid_today import sqrtm_as_before

    monkeypatch.setattr(fid_score.linalg, "sqrtm", sqrtm_as_before)
    return fid_score.calculate_frechet_distance
