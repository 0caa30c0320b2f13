"""Aligned text for the commands that must start quickly."""

from collections.abc import Iterable

import click


def echo_columns(rows: Iterable[Iterable[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
