"""Finds ImageNet backbones. Imports no torch."""

import os
from pathlib import Path

from ...datasets import InputError


def imagenet_file(depth: int) -> Path:
    """From the folder in TRACKBENCH_BACKBONES if that is set, else from the Hugging Face hub, once."""
    name = f"resnet{depth}.a1_in1k"
    if folder := os.environ.get("TRACKBENCH_BACKBONES"):
        path = Path(folder, name, "model.safetensors")
        if not path.is_file():
            raise InputError(f"{path}: no such file; TRACKBENCH_BACKBONES must hold a copy of timm/{name}")
        return path

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(f"timm/{name}", "model.safetensors")
    try:
        return Path(
            cached if isinstance(cached, str) else hf_hub_download(f"timm/{name}", "model.safetensors")
        )
    except OSError as error:
        raise InputError(
            f"cannot download timm/{name} from the Hugging Face hub ({type(error).__name__}): "
            f"save its model.safetensors in FOLDER/{name}/ and set TRACKBENCH_BACKBONES=FOLDER"
        ) from error
