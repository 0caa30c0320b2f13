"""Tables for a terminal. A table too wide for it is split into blocks, so that no number is ever cut."""

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from .model import Column, Table, printable

GAP = 2
BOLD, DIM = Style(bold=True), Style(dim=True)
PLACES = {0: None, 1: Style(bold=True, color="green"), 2: Style(underline=True)}


def print_tables(tables: list[Table]) -> None:
    console = Console()
    width = console.width if console.is_terminal else float("inf")
    lines: list[list[Segment]] = []
    for table in tables:
        lines.append([Segment(printable(table.caption), BOLD)])
        for block in table.split(lambda column: _width(column) + GAP, width + GAP):
            lines += [*_lines(block.columns), []]
        lines[-1:-1] = [[Segment(printable(note), DIM)] for note in table.notes]
    console.print(Segments([piece for line in lines[:-1] for piece in (*line, Segment.line())]), crop=False)


def _width(column: Column) -> int:
    return max(
        cell_len(printable(text)) for text in (column.full_title, *(cell.text for cell in column.cells))
    )


def _lines(columns: list[Column]) -> list[list[Segment]]:
    lines: list[list[Segment]] = [[] for _ in range(len(columns[0].cells) + 2)]
    for column in columns:
        width = _width(column)
        entries = [(column.full_title, BOLD), ("─" * width, DIM)]
        for line, (text, style) in zip(
            lines, entries + [(cell.text, PLACES[cell.place]) for cell in column.cells], strict=True
        ):
            room = width - cell_len(printable(text))
            before = {"l": 0, "c": room // 2, "r": room}[column.align]
            after = 0 if column is columns[-1] else room - before + GAP
            line += [Segment(" " * before), Segment(printable(text), style), Segment(" " * after)]
    return lines
