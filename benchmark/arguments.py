"""What the Python API's arguments mean: the same as on the command line, with `bench.toml` applied."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..datasets import Dataset, load_dataset
from .config import load_config
from .workspace import Workspace

PathLike = str | os.PathLike[str]
WorkspaceLike = Workspace | PathLike | None
Datasets = Iterable[str | Dataset] | str | Dataset | None


def open_workspace(workspace: WorkspaceLike) -> Workspace:
    if isinstance(workspace, Workspace):
        return workspace
    return Workspace(Path(workspace or load_config().workspace).expanduser())


def open_dataset(dataset: str | Dataset, sequences: list[str] | None = None) -> Dataset:
    if not isinstance(dataset, Dataset):
        return load_dataset(load_config().dataset_spec(dataset), sequences)
    return replace(dataset, sequences=tuple(dataset[name] for name in sequences)) if sequences else dataset


def open_datasets(datasets: Datasets, sequences: str | Iterable[str] | None = None) -> list[Dataset]:
    """Text may list several, between commas. The default is the demo."""
    chosen = None if sequences is None else list(dict.fromkeys(_listed(sequences)))
    return [
        open_dataset(one, chosen)
        for one in ([datasets] if isinstance(datasets, Dataset) else _listed(datasets or "demo"))
    ]


def _listed(items: str | Iterable[Any]) -> list[Any]:
    return [part.strip() for part in items.split(",")] if isinstance(items, str) else list(items)
