"""A table as a reader sees it, whatever it is written in."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise

MISSING = "–"
TICK, CROSS = "✓", "✗"


@dataclass(frozen=True)
class Cell:
    """`value` is the unrounded number behind `text`. `place` is 1 for the best and 2 for the second best."""

    text: str
    value: float | None = None
    place: int = 0


@dataclass(frozen=True)
class Column:
    """Neighbours with the same `group` share a heading. `align` is l, c or r."""

    title: str
    cells: list[Cell]
    align: str = "r"
    group: str = ""

    @classmethod
    def of_text(cls, title: str, texts: Iterable[str], align: str = "l", group: str = "") -> "Column":
        return cls(title, [Cell(text) for text in texts], align, group)

    @property
    def full_title(self) -> str:
        return f"{self.group} {self.title}".strip()


@dataclass(frozen=True)
class Table:
    """The first `keys` columns name a row, and are repeated when a wide table is split.

    A rule sets the rows from `rule_above` on apart.
    """

    caption: str
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    keys: int = 1
    rule_above: int | None = None

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def full_caption(self, second: str) -> str:
        """The caption with a key to the marks in use; `second` says how the second best is set."""
        place = max(cell.place for column in self.columns for cell in column.cells)
        return self.caption + (".", ". Best in bold.", f". Best in bold, second best {second}.")[place]

    def split(self, width: Callable[[Column], float], limit: float) -> list["Table"]:
        """Blocks of about equal width within the limit. A group of columns is never divided."""
        keys, rest = self.columns[: self.keys], self.columns[self.keys :]
        units = [list(unit) for _, unit in groupby(rest, lambda column: column.group or id(column))]
        widths = [sum(map(width, unit)) for unit in units]
        room = min(limit - sum(map(width, keys)), sum(widths))
        starts = _block_starts(widths, room)
        while room > 0 and len(tighter := _block_starts(widths, room - 1)) == len(starts):
            starts, room = tighter, room - 1
        bounds = pairwise([*starts, len(units)])
        return [replace(self, columns=[*keys, *chain(*units[start:end])]) for start, end in bounds]


def _block_starts(widths: list[float], room: float) -> list[int]:
    starts, used = [0], 0.0
    for index, width in enumerate(widths):
        if used and used + width > room:
            starts.append(index)
            used = 0
        used += width
    return starts


def number(value: float | None, spec: str = ".3f") -> Cell:
    if value is None or not math.isfinite(value):
        return Cell(MISSING)
    return Cell(format(value, spec), int(value) if spec == "d" else float(value))


def ranked(values: Iterable[float | None]) -> list[Cell]:
    """Marks the best of two or more scores, and the second of three or more. Equal print shares a place."""
    cells = [number(value) for value in values]
    texts = [cell.text for cell in cells if cell.value is not None]
    podium = sorted(set(texts), key=float, reverse=True)[: min(len(texts) - 1, 2)]
    places = {text: place for place, text in enumerate(podium, 1)}
    return [Cell(cell.text, cell.value, places.get(cell.text, 0)) for cell in cells]


def printable(text: str) -> str:
    """One line, without control characters."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
