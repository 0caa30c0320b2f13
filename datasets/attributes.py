"""Attribute tags from a sequence's description or from a user's table."""

import csv
import re
from itertools import pairwise, zip_longest

from .box_text import MAX_HEADING_LINES
from .errors import InputError
from .files import File

ABBREVIATIONS = {
    "backgroundclutter": "BC",
    "deformation": "DEF",
    "fastmotion": "FM",
    "illuminationvariation": "IV",
    "inplanerotation": "IPR",
    "lowresolution": "LR",
    "motionblur": "MB",
    "occlusion": "OCC",
    "outofplanerotation": "OPR",
    "outofview": "OV",
    "scalevariation": "SV",
}
NAME_HEADINGS = {"name", "sequence", "sequences", "seq", "video"}
LIST_HEADINGS = {"attributes", "attribute", "tags"}
SET = {"1", "1.0", "true", "yes", "y", "x"}
UNSET = {"0", "0.0", "false", "no", "n"}


def _tags(names: list[str]) -> tuple[str, ...]:
    """OTB's and HOT's long names become their usual abbreviations; any other name stays as it is."""
    names = [" ".join(name.split()) for name in names if name.strip()]
    short = (ABBREVIATIONS.get(re.sub(r"\W|_|s$", "", name.casefold()), name) for name in names)
    return tuple(dict.fromkeys(short))


def read_description(file: File) -> tuple[str, ...]:
    """One attribute name a line, or names between commas."""
    return _tags(re.split(r"[\r\n,;\t]", file.text()))


def read_attribute_table(file: File) -> dict[str, tuple[str, ...]]:
    """Rows of a sequence's name and its attributes, or of 0/1 flags under a header that names them."""
    reader = csv.reader(re.sub(r"[;\t]", ",", file.text()).splitlines(), skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num}: {error}") from error
    top = pairwise([*(cells for _, cells in rows[:MAX_HEADING_LINES]), []])
    start = next((index for index, pair in enumerate(top, 1) if _is_header(*pair)), 0)
    header, rows = (rows[start - 1][1] if start else []), rows[start:]
    key = _column(header, NAME_HEADINGS) or 0
    listed = _column(header, LIST_HEADINGS)
    columns = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    flagged = [index for index, column in enumerate(columns) if index != key and any(map(_is_flag, column))]
    table: dict[str, tuple[str, ...]] = {}
    for (line, _), cells in zip(rows, zip(*columns, strict=True), strict=True):
        if listed is None and flagged:
            tags = [
                header[index] for index in flagged if _is_set(cells, index, header, f"{file}, line {line}")
            ]
        else:
            own = cells[1:] if listed is None else cells[listed : listed + 1] + cells[len(header) :]
            tags = [tag for cell in own for tag in _split_cell(cell)]
        name = cells[key] if key < len(cells) else ""
        table[name] = _tags([*table.get(name, ()), *tags])
    return table


def _column(header: list[str], headings: set[str]) -> int | None:
    return next((index for index, title in enumerate(header) if title.casefold() in headings), None)


def _is_flag(cell: str) -> bool:
    return cell.casefold() in SET | UNSET


def _is_header(cells: list[str], following: list[str]) -> bool:
    """A row that names the column of sequences, or any row of words just above a row of flags."""
    if len(cells) < 2 or any(map(_is_flag, cells)):
        return False
    return _column(cells, NAME_HEADINGS | LIST_HEADINGS) is not None or any(map(_is_flag, following))


def _is_set(cells: tuple[str, ...], index: int, header: list[str], place: str) -> bool:
    if index >= len(header):
        raise InputError(f"{place}: flags need a header, such as `sequence,OCC,FM`")
    if cells[index] and not _is_flag(cells[index]):
        raise InputError(f"{place}: {cells[index]!r} under {header[index]} is not a flag of 0 or 1")
    return cells[index].casefold() in SET


def _split_cell(cell: str) -> list[str]:
    """`OCC FM` is two abbreviations, and `Fast Motion` one name."""
    return re.split(r"[,|\s]" if re.fullmatch(r"([A-Z]{2,3}\b[,|\s]*)+", cell) else r"[,|]", cell)
