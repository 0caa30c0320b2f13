"""CSV and Markdown."""

import csv
import io
import math
import re
from collections.abc import Iterable

from .model import MISSING, Cell, Table, printable

FORMULA_STARTS = ("=", "+", "-", "@")
NUMBER = re.compile(r"-\d+(\.\d+)?")
MARKDOWN_MARKS = {0: "{}", 1: "**{}**", 2: "_{}_"}
MARKDOWN_RULES = {"l": ":--", "c": ":-:", "r": "--:"}


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Numbers at full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_csv_field, row) for row in rows)
    return buffer.getvalue()


def _csv_field(item: object) -> object:
    if isinstance(item, str) and item.lstrip().startswith(FORMULA_STARTS) and not NUMBER.fullmatch(item):
        return f"'{item}"
    return None if isinstance(item, float) and math.isnan(item) else item


def rows_to_csv(rows: list[dict[str, object]]) -> str:
    return csv_text([rows[0], *(row.values() for row in rows)]) if rows else ""


def to_csv(table: Table) -> str:
    return csv_text(
        [[column.full_title for column in table.columns], *(map(_csv_item, row) for row in table.rows)]
    )


def _csv_item(cell: Cell) -> float | str | None:
    if cell.value is None:
        return None if cell.text == MISSING else cell.text
    return cell.value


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
