"""Reads checkpoints as their authors publish them, without running code from them."""

import pickletools
import zipfile
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from ...datasets import InputError

WRAPPERS = "net", "state_dict", "model"
LEGACY_PICKLES = 4  # torch's format before 1.6: magic number, protocol, system, then the object
TORCH_MODULES = "torch", "collections", "builtins", "__builtin__", "_codecs"


class _Ignored:
    """Stands in for a pickled settings object, which tracking does not need."""

    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        pass


def _foreign_names(path: Path) -> set[str]:
    """The classes and functions that a checkpoint names, found without unpickling it."""
    if zipfile.is_zipfile(path):
        return set(torch.serialization.get_unsafe_globals_in_checkpoint(path))
    with path.open("rb") as file:
        steps = (step for _ in range(LEGACY_PICKLES) for step in pickletools.genops(file))
        names = {str(argument).replace(" ", ".") for opcode, argument, _ in steps if opcode.name == "GLOBAL"}
    return {name for name in names if name.partition(".")[0] not in TORCH_MODULES}


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors by name, out of any wrapping dictionary and without a `module.` prefix."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        stand_ins = [(type("Ignored", (_Ignored,), {}), name) for name in _foreign_names(path)]
        with torch.serialization.safe_globals([*stand_ins]):
            content = torch.load(path, "cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            f"{path} is not a checkpoint that can be read safely ({type(error).__name__})"
        ) from error
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no dictionary of weights")
    content = next((content[key] for key in WRAPPERS if isinstance(content.get(key), dict)), content)
    return {
        str(key).removeprefix("module."): value for key, value in content.items() if isinstance(value, Tensor)
    }
