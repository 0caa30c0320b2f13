"""`bench.toml` in the current folder: dataset paths, named tracker variants and plot styles."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..datasets import InputError

FILE = Path("bench.toml")


@dataclass(frozen=True)
class Config:
    """`datasets` maps a kind to its path. `trackers` maps a name to `tracker` and its parameters."""

    workspace: str = "runs"
    datasets: Mapping[str, str] = field(default_factory=dict)
    trackers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    styles: Mapping[str, Any] = field(default_factory=dict)


def load_config() -> Config:
    if not FILE.is_file():
        return Config()
    try:
        settings = tomllib.loads(FILE.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{FILE}: {error}") from error
    keys = [entry.name for entry in fields(Config)]
    for key, value in settings.items():
        _require(key in keys, f"unknown key {key!r}; the keys are {', '.join(keys)}")
        if key == "workspace":
            _require(isinstance(value, str) and value != "", "workspace must be a path in quotes")
        else:
            _require(isinstance(value, dict), f"{key} must be a table, [{key}]")
    config = Config(**settings)
    for kind, path in config.datasets.items():
        _require(isinstance(path, str), f"datasets.{kind} must be a path in quotes")
        _require(path.isprintable(), f"datasets.{kind}: put a path with backslashes in single quotes")
    for name, variant in config.trackers.items():
        _require(
            isinstance(variant, dict) and isinstance(variant.get("tracker"), str),
            f'[trackers.{name}] needs a line such as tracker = "ours" (put a name with a dot in quotes)',
        )
    return config


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise InputError(f"{FILE}: {problem}")
