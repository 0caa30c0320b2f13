"""Reads checkpoints as their authors publish them, without running code from them."""

import zipfile
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from ...datasets import InputError
from .unzipped import Ignored, load_unzipped

WRAPPERS = "net", "state_dict", "model"


def _load_zipped(path: Path) -> object:
    foreign = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    with torch.serialization.safe_globals([(type("Ignored", (Ignored,), {}), name) for name in foreign]):
        return torch.load(path, "cpu", weights_only=True)


def read_checkpoint(path: Path) -> dict[str, Tensor]:
    """The tensors by name, out of any wrapping dictionary and without a `module.` prefix."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        content = _load_zipped(path) if zipfile.is_zipfile(path) else load_unzipped(path)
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
