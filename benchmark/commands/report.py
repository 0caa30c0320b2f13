"""`bench report`."""

from pathlib import Path
from typing import Any

import click

from . import scored


@click.command("report")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for index.html.  [default: WORKSPACE/report]",
)
@scored.quoted
@scored.with_choices
def command(workspace: Path, choices: dict[str, Any], out: Path | None, **settings: Any) -> None:
    """Write the leaderboard as one HTML file that works offline.

    \b
    Examples:
      bench report
      bench report --datasets lasot=~/data/LaSOT --results ~/rivals --quoted fobaf --out site
    """
    from ..publishing import write_report
    from ..scoring import evaluate_all

    evaluations = evaluate_all(keep_overlaps=True, **choices)
    page = write_report(evaluations, out or workspace / "report", **settings)
    scored.finish(f"Report: {page}", evaluations)
