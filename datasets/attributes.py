"""Attribute tags from a sequence's description or from a user's table."""

import csv
import re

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
NAME_HEADINGS = {"", "name", "sequence", "sequences", "seq", "video"}
FLAGS = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False, "": False}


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
    text = re.sub(r"[;\t]", ",", file.text())
    try:
        rows = [
            [cell.strip() for cell in row] for row in csv.reader(text.splitlines(), skipinitialspace=True)
        ]
    except csv.Error as error:
        raise InputError(f"{file}: {error}") from error
    rows = [row for row in rows if any(row) and not row[0].startswith("#")]
    start = next((index + 1 for index, row in enumerate(rows) if row[0].casefold() in NAME_HEADINGS), 0)
    header, rows = (rows[start - 1][1:] if start else []), rows[start:]
    cells = [cell.casefold() for row in rows for cell in row[1:] if cell]
    if cells and all(cell in FLAGS for cell in cells):
        if not header:
            raise InputError(f"{file}: flags need a header, such as `sequence,OCC,FM`")
        rows = [
            [row[0], *(n for n, c in zip(header, row[1:], strict=False) if FLAGS[c.casefold()])]
            for row in rows
        ]
    table: dict[str, tuple[str, ...]] = {}
    for name, *names in rows:
        table[name] = _tags([*table.get(name, ()), *(tag for cell in names for tag in _split_cell(cell))])
    return table


def _split_cell(cell: str) -> list[str]:
    """`OCC FM` is two abbreviations, and `Fast Motion` one name."""
    return re.split(r"[,|\s]" if re.fullmatch(r"([A-Z]{2,3}\b[,|\s]*)+", cell) else r"[,|]", cell)
