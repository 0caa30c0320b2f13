"""`bench ablate`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..config import load_config
from . import options
from .training_options import training_options


@click.command("ablate")
@click.argument("tracker")
@options.datasets
@options.workspace
@options.workers
@click.option("--train", is_flag=True, help="Train every variant first, by the options below.")
@click.option(
    "--train-datasets", metavar="KIND=PATH,...", help="Training splits.  [default: generated video]"
)
@training_options
@click.pass_context
def command(
    context: click.Context,
    tracker: str,
    datasets: list[str] | None,
    workspace: Path,
    workers: int | None,
    train: bool,
    **training: Any,
) -> None:
    """Run the variants in a tracker's paper, and show what each part is worth.

    `bench export` then writes the table with ticks.

    \b
    Examples:
      bench ablate ours
      bench ablate fobaf --train --steps 500 --clips 2000
    """
    if not train and any(
        context.get_parameter_source(key) is not ParameterSource.DEFAULT for key in training
    ):
        raise click.UsageError("the training options need --train")

    from ...reports.tables.terminal import print_tables
    from ..ablation import ablate, effect_table

    splits = filter(None, (training.pop("train_datasets") or "").split(","))
    training["datasets"] = [load_config().dataset_spec(spec) for spec in splits]
    result = ablate(
        tracker, datasets, training=training if train else None, workspace=workspace, workers=workers
    )
    print_tables([effect_table(each) for each in result.evaluations if not each.left_out])
    context.exit(bool(result.failures))
