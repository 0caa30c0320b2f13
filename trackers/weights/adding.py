"""Checks a user's checkpoint and puts it in the weight store."""

import hashlib
from pathlib import Path

from ...datasets import InputError, UsageError
from ..catalogue import BUILT_IN, FAMILIES, weights_name
from ..registry import parse_spec
from ..training.recipes import recipe_for
from .checkpoints import read_checkpoint
from .store import SHIPPED, describe, find, user_folder
from .tensors import require_fit, save_weights

OFFICIAL_ARCHITECTURES = {"transt.official": "transt.full"}


def add_weights(tracker: str, file: str | Path, replace: bool = False) -> Path:
    """Store `file` as the weights of a tracker such as `transt` or `fobaf.compact:order=0.3`."""
    file, (name, parameters) = Path(file), parse_spec(tracker)
    name = FAMILIES.get(name, (name,))[0]
    if name not in BUILT_IN or not BUILT_IN[name].weights:
        choices = ", ".join(name for name, entry in BUILT_IN.items() if entry.weights)
        raise UsageError(f"{name!r} takes no weights; these do: {choices}")
    stored_name = weights_name(name, parameters)
    if (present := find(stored_name)) and present.parent == SHIPPED:
        raise UsageError(f"{stored_name} ships with its weights: run other ones as {name}:weights={file}")
    if present and not replace:
        raise InputError(f"{present} exists: give --replace to overwrite it")

    recipe, state = recipe_for(OFFICIAL_ARCHITECTURES.get(name, name), parameters), read_checkpoint(file)
    record = describe(file) if file.suffix == ".safetensors" else {}
    if name in OFFICIAL_ARCHITECTURES and "steps" in record:
        raise UsageError(
            f"{file} was made by `bench train`: add it as {OFFICIAL_ARCHITECTURES[name]}, not as the authors'"
        )
    if record.get("config", recipe.config) != recipe.config:
        raise InputError(f"{file} was trained with {record['config']}, not {recipe.config}")
    network = recipe.network()
    counters = {
        key: value for key, value in network.state_dict().items() if key.endswith("num_batches_tracked")
    }
    state = counters | state
    require_fit(file, state, network)
    with file.open("rb") as content:
        source = f"{file.name} (SHA-256 {hashlib.file_digest(content, 'sha256').hexdigest()[:16]})"
    path = user_folder() / f"{stored_name}.safetensors"
    record = record or {"summary": f"added from {source}", "config": recipe.config}
    save_weights(path, {key: state[key] for key in network.state_dict()}, record)
    return path
