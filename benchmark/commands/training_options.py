"""The options of `train`, which `ablate` shares."""

from functools import partial

import click

from .options import PATH, together

option = partial(click.option, show_default=True)
training_options = together(
    option("--pictures", type=PATH, help="A folder of photographs and cut-outs to generate video from."),
    option("--clips", type=click.IntRange(1), help="Generate this many clips once.  [default: all new]"),
    option("--start", type=PATH, help="A checkpoint to start from, where names and shapes agree."),
    option("--steps", type=click.IntRange(1), default=2000, help="Of the optimiser."),
    option("--batch", type=click.IntRange(2), default=32, help="Over all processes."),
    option("--learning-rate", type=click.FloatRange(0, min_open=True), help="[default: the tracker's own]"),
    option("--optimiser", type=click.Choice(["muon", "adam"]), default="muon", help="`adam` is AdamW alone."),
    option(
        "--precision",
        type=click.Choice(["float32", "bfloat16"]),
        default="float32",
        help="bfloat16 is mixed precision.",
    ),
    option("--seed", type=click.IntRange(0), default=0, help="For the first weights and the examples."),
)
