"""Finds pretrained models: ImageNet backbones and SAM 2. Imports no torch."""

import os
from pathlib import Path

from ...datasets import InputError


def hub_file(model: str, file: str = "model.safetensors", revision: str | None = None) -> Path:
    """From the folder in TRACKBENCH_BACKBONES if that is set, else from the Hugging Face hub, once."""
    name = model.partition("/")[2]
    if folder := os.environ.get("TRACKBENCH_BACKBONES"):
        path = Path(folder, name, file)
        if not path.is_file():
            raise InputError(f"{path}: no such file; TRACKBENCH_BACKBONES must hold a copy of {model}")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, file, revision=revision)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, file, revision=revision))
    except OSError as error:
        raise InputError(
            f"cannot download {model} from the Hugging Face hub ({type(error).__name__}): "
            f"save its {file} in FOLDER/{name}/ and set TRACKBENCH_BACKBONES=FOLDER"
        ) from error
