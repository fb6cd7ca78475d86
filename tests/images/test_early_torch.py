"""Files in torch's early format, as the standard FID weights are, open without running anything."""

import pickle

import pytest
import torch

from geneval_lite.images.early_torch import DTYPES, load_early


def saved(thing, path):
    torch.save(thing, path, _use_new_zipfile_serialization=False)
    return path


def test_tensors_come_back_as_they_were(tmp_path):
    table = torch.arange(24.0).reshape(4, 6)
    state = torch.nn.BatchNorm2d(3).state_dict()
    state |= {str(dtype): table.to(dtype) for dtype in DTYPES.values()}
    state |= {"view": table[1:, ::2].T, "shared": table, "empty": table.new_empty(0, 3)}
    state["parameter"] = torch.nn.Parameter(table + 1)
    torch.testing.assert_close(load_early(saved(state, tmp_path / "a.pth")), state, rtol=0, atol=0)


def test_code_is_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return pytest.fail, ("the file ran code",)

    (tmp_path / "first.pth").write_bytes(pickle.dumps(Trap()))
    for path in tmp_path / "first.pth", saved({"a": Trap()}, tmp_path / "inside.pth"):
        with pytest.raises(pickle.UnpicklingError, match="is no tensor"):
            load_early(path)


@pytest.mark.parametrize("lost", [1, 8, 3000])
def test_a_file_that_is_cut_short_is_refused(tmp_path, lost):
    path = saved(torch.ones(1000), tmp_path / "a.pt")
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(pickle.UnpicklingError):
        load_early(path)
