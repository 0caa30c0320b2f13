"""`bench weights`."""

from pathlib import Path

import click


@click.group("weights", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List weight files, or add official ones.

    \b
    Example:
      bench weights add transt transt.pth
    """
    if context.invoked_subcommand is None:
        context.invoke(list_files)


@command.command("list")
def list_files() -> None:
    """Each weight file, with what made it.

    \b
    Example:
      bench weights list
    """
    from ...trackers.weights.store import describe, stored

    for path in stored():
        record = describe(path)
        click.echo(
            "\n  ".join([path.stem, *(record[key] for key in ("summary", "command") if key in record)])
        )


@command.command("add")
@click.argument("tracker")
@click.argument("file", type=Path)
@click.option("--replace", is_flag=True, help="Overwrite weights that were added before.")
def add(tracker: str, file: Path, replace: bool) -> None:
    """Check a checkpoint and store it as a tracker's weights. No code in it is run.

    \b
    Example:
      bench weights add transt transt.pth
    """
    from ...trackers.weights.adding import add_weights

    click.echo(add_weights(tracker, file, replace))
