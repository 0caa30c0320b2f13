"""torch's checkpoint format from before 1.6, which recent releases read only if allowed to run its code.

A file is five pickles (magic number, protocol, system, the object, the keys of its storages), then each
storage's length and bytes. The pickles can build only plain data here: tensors are made afterwards.
"""

import pickle
import struct
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import torch
from torch import Tensor

STORAGES = {
    "BFloat16Storage": torch.bfloat16,
    "BoolStorage": torch.bool,
    "ByteStorage": torch.uint8,
    "CharStorage": torch.int8,
    "DoubleStorage": torch.float64,
    "FloatStorage": torch.float32,
    "HalfStorage": torch.float16,
    "IntStorage": torch.int32,
    "LongStorage": torch.int64,
    "ShortStorage": torch.int16,
}


class Ignored:
    """Stands in for a pickled settings object, which tracking does not need."""

    def __init__(self, *arguments: object) -> None:
        pass

    __setstate__ = __setitem__ = append = extend = __init__


@dataclass(frozen=True)
class _View:
    key: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _DataUnpickler(pickle.Unpickler):
    def __init__(self, file: BinaryIO, types: dict[str, torch.dtype]) -> None:
        super().__init__(file, encoding="latin-1")
        self._types = types

    def find_class(self, module: str, name: str) -> Any:
        """Functions and classes are made anew, since a pickle can set their attributes."""
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module in ("torch", "torch.cuda") and name in STORAGES:
            return name
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda key, offset, shape, strides, *_: _View(key, offset, shape, strides)
        if (module, name) == ("torch._utils", "_rebuild_parameter"):
            return lambda view, *_: view
        return type("Ignored", (Ignored,), {})

    def persistent_load(self, saved: Any) -> Any:
        if saved[0] == "module":
            return saved[1]
        _, storage, key, _device, _length, part = saved
        if part is not None:
            raise pickle.UnpicklingError("views of storages, from before torch 0.4, are not read")
        self._types[key] = STORAGES[storage]
        return key


def load_unzipped(path: Path) -> Any:
    """The saved object. Tensors are made in a dictionary, and in the dictionaries that it holds."""
    types: dict[str, torch.dtype] = {}
    with path.open("rb") as file:
        magic, _, _, content, keys = (_DataUnpickler(file, types).load() for _ in range(5))
        if magic != torch.serialization.MAGIC_NUMBER:
            raise pickle.UnpicklingError("not a torch file")
        storages = {key: _read_storage(file, types[key]) for key in keys}
    return _with_tensors(content, storages, levels=2)


def _read_storage(file: BinaryIO, dtype: torch.dtype) -> Tensor:
    storage = torch.empty(struct.unpack("<q", file.read(8)), dtype=dtype)
    room = memoryview(storage.view(torch.uint8).numpy())  # type: ignore[arg-type]
    if file.readinto(room) != len(room):  # type: ignore[attr-defined]
        raise EOFError
    return storage


def _with_tensors(item: Any, storages: dict[str, Tensor], levels: int) -> Any:
    if isinstance(item, _View):
        return storages[item.key].as_strided(item.shape, item.strides, item.offset)
    if isinstance(item, dict) and levels:
        return {key: _with_tensors(value, storages, levels - 1) for key, value in item.items()}
    return item
