"""Read the tensors of a file in the format that PyTorch wrote before 1.6, and run nothing in it.

The standard FID weights are such a file. Recent releases of torch open one only as a full pickle,
which may run any code. The format is five pickles: a magic number, a version, facts about the
machine, the object, and the keys of its storages. Each storage follows, after its length.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any

import torch

MAGIC = 0x1950A86A20F9469CFC6C
DTYPES = {
    "DoubleStorage": torch.float64,
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "BFloat16Storage": torch.bfloat16,
    "LongStorage": torch.int64,
    "IntStorage": torch.int32,
    "ShortStorage": torch.int16,
    "CharStorage": torch.int8,
    "ByteStorage": torch.uint8,
    "BoolStorage": torch.bool,
}


class _Unpickler(pickle.Unpickler):
    """It knows dictionaries and tensors, whose storages it leaves empty in ``storages``."""

    def __init__(self, file: IO[bytes], storages: dict[str, torch.Tensor], room: int) -> None:
        super().__init__(file, encoding="utf-8")
        self.storages, self.room = storages, room

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor" | "_rebuild_tensor_v2":
                return lambda flat, offset, shape, steps, *_: flat.as_strided(shape, steps, offset)
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch" | "torch.cuda", _ if name in DTYPES:
                return DTYPES[name]
        raise pickle.UnpicklingError(f"{module}.{name} is no tensor")

    def persistent_load(self, saved: Any) -> torch.Tensor:
        _, dtype, key, _, count, view = saved
        if key not in self.storages:
            self.room -= count * dtype.itemsize
            if self.room < 0 or view:
                raise pickle.UnpicklingError("it does not hold the storage that it names")
            self.storages[key] = torch.zeros(count, dtype=dtype)
        return self.storages[key].detach()


def load_early(path: Path) -> Any:
    """What ``torch.load`` would give, on the CPU."""
    storages: dict[str, torch.Tensor] = {}
    with path.open("rb") as file:
        parts = (_Unpickler(file, storages, path.stat().st_size).load() for _ in range(5))
        if next(parts) != MAGIC:
            raise pickle.UnpicklingError("torch.save did not write it")
        _, machine, stored, keys = parts
        if not machine["little_endian"] or sorted(keys) != sorted(storages):
            raise pickle.UnpicklingError("its storages cannot be read")
        for flat in map(storages.__getitem__, keys):
            count = int.from_bytes(file.read(8), "little")
            if (count, file.readinto(flat.view(torch.uint8).numpy())) != (len(flat), flat.nbytes):
                raise pickle.UnpicklingError("it is cut short")
    return stored
