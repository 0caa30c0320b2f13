"""`bench score`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from . import options


@click.command("score")
@options.datasets
@click.option(
    "--results",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A folder with one subfolder or zip per tracker, scored in place. May be repeated.",
)
@options.trackers
@options.sequences
@click.option(
    "--protocol",
    default="official",
    show_default=True,
    metavar="NAME,...",
    help="Names from `bench list protocols`, or `all`.",
)
@click.option("--by", type=click.Choice(["attribute", "sequence"]), help="Split the scores.")
@click.option("--format", type=click.Choice(["table", "json", "csv", "md", "latex"]), default="table")
@click.option("--common", is_flag=True, help="Score only the sequences that every tracker has.")
@click.option("--corners", is_flag=True, help="Accept results written as x1, y1, x2, y2.")
@options.workspace
@click.pass_context
def command(
    context: click.Context,
    results: tuple[Path, ...],
    by: str | None,
    format: str,
    workspace: Path,
    **choices: Any,
) -> None:
    """Score stored runs or a folder of results. Annotations are enough: no images are read.

    With --results, stored runs are scored beside them only if --workspace is given.

    \b
    Examples:
      bench score --by attribute
      bench score --datasets lasot=~/data/LaSOT --results ~/rivals --format csv
      bench score --trackers ours --protocol all
    """
    from ...reports.tables import print_scores
    from ..scoring import evaluate_all

    named = context.get_parameter_source("workspace") is not ParameterSource.DEFAULT
    stored = workspace if named or not results else None
    evaluations = evaluate_all(results=results, workspace=stored, **choices)
    print_scores(evaluations, by, format)
    faults = {(e.dataset.name, *fault): None for e in evaluations for fault in e.left_out.items()}
    for dataset, tracker, reason in faults:
        click.echo(f"Error: {tracker} is not scored on {dataset}: {reason}", err=True)
    if any("sequences at fault" in reason for *_, reason in faults) and not choices["common"]:
        click.echo("Add --common to score every tracker on the sequences that all of them have.", err=True)
    context.exit(1 if faults else 0)
