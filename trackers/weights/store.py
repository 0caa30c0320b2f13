"""Where a weight file is found by name. Imports no torch."""

import json
import os
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ...datasets import InputError

SHIPPED = Path(__file__).parent
PUBLISHED = {
    "transt.official": "get transt.pth from the authors (github.com/chenxin-dlut/TransT), "
    "then run `bench weights add transt transt.pth`"
}


def user_folder() -> Path:
    """Not a cache: weights added here cannot be made again."""
    return Path(os.environ.get("TRACKBENCH_WEIGHTS") or Path.home() / ".trackbench" / "weights")


def find(name: str) -> Path | None:
    paths = (folder / f"{name}.safetensors" for folder in (SHIPPED, user_folder()))
    return next((path for path in paths if path.is_file()), None)


def stored() -> list[Path]:
    return [path for folder in (SHIPPED, user_folder()) for path in sorted(folder.glob("*.safetensors"))]


def locate(name: str) -> Path:
    """The file for a stored name, or for a path that ends in `.safetensors`."""
    if name.endswith(".safetensors"):
        if not Path(name).is_file():
            raise InputError(f"{name}: no such weight file")
        return Path(name).resolve()
    path = find(name)
    if path is None:
        remedy = PUBLISHED.get(
            name, "make them with `bench train`, then give weights=FILE or use `bench weights add`"
        )
        raise InputError(f"no weights named {name!r}: {remedy}")
    return path


def describe(path: Path) -> dict[str, Any]:
    """The record of what made a weight file, which is stored in its header."""
    try:
        with safe_open(path, "numpy") as file:
            return json.loads((file.metadata() or {}).get("record", "{}"))
    except SafetensorError as error:
        raise InputError(f"{path}: not a safetensors file ({error})") from error
