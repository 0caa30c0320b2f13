"""What `report`, `export` and `video` share: choosing the scores to show, as `bench score` does."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from . import options

if TYPE_CHECKING:
    from ...reports.evaluation import Evaluation

KEYS = ("datasets", "results", "trackers", "sequences", "protocol", "common", "corners")
CHOICES = (
    options.datasets,
    click.option(
        "--results",
        multiple=True,
        type=click.Path(path_type=Path),
        help="A folder with a subfolder or zip per tracker, or with such a folder per dataset.",
    ),
    options.trackers,
    options.sequences,
    click.option("--protocol", default="official", metavar="NAME", help="From `bench list protocols`."),
    click.option("--common", is_flag=True, help="Use only the sequences that every tracker has."),
    click.option("--corners", is_flag=True, help="Accept results written as x1, y1, x2, y2."),
    options.workspace,
    click.option(
        "--emphasise", multiple=True, metavar="NAME", help="Make this tracker stand out. May be repeated."
    ),
)
quoted = click.option(
    "--quoted",
    multiple=True,
    metavar="FILE",
    help="Scores quoted from a paper: a TOML file, or the shipped `capsule` or `fobaf`. May be repeated.",
)


def with_choices(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options. The command gets the workspace, then `evaluate_all`'s arguments as a dictionary."""

    @wraps(command)
    def choosing(workspace: Path, **settings: Any) -> None:
        choices = {key: settings.pop(key) for key in KEYS}
        named = click.get_current_context().get_parameter_source("workspace") is not ParameterSource.DEFAULT
        command(
            workspace,
            choices | {"workspace": workspace if named or not choices["results"] else None},
            **settings,
        )

    for option in reversed(CHOICES):
        choosing = option(choosing)
    return choosing


def finish(message: str, evaluations: "list[Evaluation]") -> None:
    """Say what was written. A tracker that was left out makes the exit status 1."""
    faults = {(e.dataset.name, *fault): None for e in evaluations for fault in e.left_out.items()}
    for dataset, tracker, reason in faults:
        click.echo(f"Error: {tracker} is left out on {dataset}: {reason}", err=True)
    click.echo(message)
    click.get_current_context().exit(1 if faults else 0)
