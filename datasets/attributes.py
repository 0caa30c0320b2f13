"""Attribute tags from a sequence's description or from a user's table."""

import csv
import re
from itertools import pairwise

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
LIST_HEADINGS = {"attributes", "attribute", "tags"}
SET = {"1", "1.0", "true", "yes", "y", "x"}
UNSET = {"0", "0.0", "false", "no", "n", ""}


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
    header: list[str] = []
    table: dict[str, tuple[str, ...]] = {}
    for (line, (name, *cells)), (_, following) in pairwise([*rows, (0, [])]):
        if (
            not header
            and not _are_flags(cells)
            and (name.casefold() in NAME_HEADINGS or _are_flags(following[1:]))
        ):
            header, table = cells, {}  # any rows above it were a title
            continue
        listed = next(
            (index for index, title in enumerate(header) if title.casefold() in LIST_HEADINGS), None
        )
        if listed is not None:
            cells = cells[listed:]
        elif _are_flags(cells):
            if any(cells[len(header) :]):
                raise InputError(f"{file}, line {line}: flags need a header, such as `sequence,OCC,FM`")
            cells = [title for title, cell in zip(header, cells, strict=False) if cell.casefold() in SET]
        tags = [tag for cell in cells for tag in _split_cell(cell)]
        if number := next((t for t in tags if t.replace(".", "").isdigit() and t not in SET | UNSET), None):
            raise InputError(f"{file}, line {line}: {number!r} is neither a flag nor an attribute's name")
        table[name] = _tags([*table.get(name, ()), *tags])
    return table


def _are_flags(cells: list[str]) -> bool:
    return any(cells) and all(cell.casefold() in SET | UNSET for cell in cells)


def _split_cell(cell: str) -> list[str]:
    """`OCC FM` is two abbreviations, and `Fast Motion` one name."""
    return re.split(r"[,|\s]" if re.fullmatch(r"([A-Z]{2,3}\b[,|\s]*)+", cell) else r"[,|]", cell)
