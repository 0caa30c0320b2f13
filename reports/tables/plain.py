"""CSV and Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from .model import MISSING, Cell, Table, printable

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
MARKDOWN_MARKS = {0: "{}", 1: "**{}**", 2: "_{}_"}
MARKDOWN_RULES = {"l": ":--", "c": ":-:", "r": "--:"}


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Numbers at full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [f"'{item}" if isinstance(item, str) and item.startswith(FORMULA_STARTS) else item for item in row]
        for row in (header, *rows)
    )
    return buffer.getvalue()


def to_csv(table: Table) -> str:
    rows = ([_csv_item(cell) for cell in row] for row in table.rows)
    return csv_text([column.full_title for column in table.columns], rows)


def _csv_item(cell: Cell) -> float | str | None:
    if cell.value is None:
        return None if cell.text == MISSING else cell.text
    return int(cell.text) if cell.text.isdigit() else cell.value


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", printable(text))


def to_markdown(table: Table) -> str:
    lines = [
        [escape_markdown(column.full_title) for column in table.columns],
        [MARKDOWN_RULES[column.align] for column in table.columns],
        *(
            [MARKDOWN_MARKS[cell.place].format(escape_markdown(cell.text)) for cell in row]
            for row in table.rows
        ),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    caption = escape_markdown(table.full_caption(second="italic"))
    return "\n\n".join([caption, grid, *map(escape_markdown, table.notes)]) + "\n"
