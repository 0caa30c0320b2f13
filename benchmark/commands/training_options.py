"""The options of `train`, which `ablate` shares."""

from collections.abc import Callable
from pathlib import Path

import click

POSITIVE = click.IntRange(1)
OPTIONS = [
    click.option(
        "--pictures", type=Path, help="A folder of photographs and cut-outs to generate video from."
    ),
    click.option(
        "--clips", type=POSITIVE, help="Generate this many clips once and reuse them.  [default: all new]"
    ),
    click.option("--start", type=Path, help="A checkpoint to start from, where names and shapes agree."),
    click.option("--steps", type=POSITIVE, default=2000, show_default=True),
    click.option(
        "--batch", type=click.IntRange(2), default=32, show_default=True, help="Over all processes."
    ),
    click.option(
        "--learning-rate", type=click.FloatRange(0, min_open=True), help="[default: the tracker's own]"
    ),
    click.option("--optimiser", type=click.Choice(["muon", "adam"]), default="muon", show_default=True),
    click.option(
        "--precision", type=click.Choice(["float32", "bfloat16"]), default="float32", show_default=True
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
]


def training_options(command: Callable) -> Callable:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
