"""Options that several commands share, as decorators, with `bench.toml` applied.

`datasets`, `sequences` and `trackers` each pass a list, or None if not given. `workspace` passes a Path.
"""

from collections.abc import Callable
from pathlib import Path

import click

from ...trackers.registry import split_specs
from ..config import load_config


def _names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    split = split_specs if option.name == "trackers" else lambda text: text.split(",")
    names = [name.strip() for value in values for name in split(value) if name.strip()]
    if values and not names:
        raise click.BadParameter("it names nothing")
    return list(dict.fromkeys(names)) or None


def _dataset_specs(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    specs = _names(context, option, values)
    return specs and [load_config().dataset_spec(spec) for spec in specs]


datasets = click.option(
    "--datasets",
    multiple=True,
    callback=_dataset_specs,
    metavar="KIND=PATH,...",
    help="`demo`, KIND=PATH, or a kind whose path is in bench.toml.",
)
sequences = click.option(
    "--sequences", multiple=True, callback=_names, metavar="NAME,...", help="Only these sequences."
)
trackers = click.option(
    "--trackers",
    multiple=True,
    callback=_names,
    metavar="NAME,...",
    help="Names, names with parameters (ours:sip=false), or file.py:Class.",
)
workspace = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default=lambda: Path(load_config().workspace).expanduser(),
    help="The folder of stored runs.  [default: runs]",
)
workers = click.option(
    "--workers", type=int, help="Sequences at once.  [default: what the cores, GPUs and memory allow]"
)
table_or_json = click.option("--format", type=click.Choice(["table", "json"]), default="table")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")


def process(command: Callable[..., None]) -> Callable[..., None]:
    """How a tracker's process is set up: `threads`, `seed` and `timeout`."""
    for name, default, text in (
        ("--timeout", 300.0, "Seconds that a tracker may spend on one frame."),
        ("--seed", 0, "For Python, NumPy, torch and OpenCV."),
        ("--threads", 1, "Threads per tracker. Another number makes another run."),
    ):
        command = click.option(name, default=default, show_default=True, help=text)(command)
    return command
