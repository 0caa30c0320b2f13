"""What `bench score` and `bench run` print."""

import json
import sys
from collections.abc import Iterable
from itertools import groupby

from ...datasets import UsageError
from ..evaluation import Evaluation
from ..metrics import headline
from .latex import to_latex
from .plain import rows_to_csv, to_markdown
from .protocols import protocol_table
from .rows import check_split, score_rows
from .scores import attribute_table, leaderboard_table, sequence_table

FORMATS = ("table", "json", "csv", "md", "latex")


def print_scores(evaluations: Iterable[Evaluation], by: str | None = None, format: str = "table") -> None:
    """Print scores to standard output: overall, or by `attribute` or `sequence`."""
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    check_split(by)
    evaluations = [evaluation for evaluation in evaluations if evaluation.trackers]
    if format == "json":
        print(json.dumps(score_rows(evaluations, by), indent=2, allow_nan=False))
    elif format == "csv":
        sys.stdout.write(rows_to_csv(score_rows(evaluations, by)))
    else:
        split = {"attribute": attribute_table, "sequence": sequence_table}
        if by:
            tables = [split[by](e, headline(e)[0]) for e in evaluations]
        else:
            groups = [list(group) for _, group in groupby(evaluations, lambda e: e.dataset.sequences)]
            tables = [protocol_table(group) if group[1:] else leaderboard_table(*group) for group in groups]
        if format == "table":
            from .terminal import print_tables  # only this format needs rich

            print_tables(tables)
        else:
            sys.stdout.write("\n".join(map(to_markdown if format == "md" else to_latex, tables)))
