"""One look per tracker, shared by every figure, page and video."""

import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..datasets import UsageError

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#222222")
EMPHASIS_COLOUR = "#D55E00"
# On and off lengths, in line widths.
LINES: dict[str, tuple[float, ...]] = {
    "solid": (),
    "dashed": (4, 1.6),
    "dashdot": (5, 1.2, 1.2, 1.2),
    "dotted": (1.3, 1),
}
MARKERS = "os^Dv<>P"


@dataclass(frozen=True)
class Style:
    """`marked` puts the marker on curves too, which is needed once colours and dashes run out."""

    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"
    marked: bool = False
    emphasised: bool = False
    outlined: bool = False


TRUTH = Style("#FFFFFF", outlined=True)


def assign_styles(
    names: Iterable[str], emphasise: Iterable[str] = (), settings: Mapping[str, Any] | None = None
) -> dict[str, Style]:
    """A distinct style for each name. `settings` is the `styles` table of bench.toml.

    A name's colour comes from its hash, so that scores never change it and other trackers seldom do.
    """
    names = sorted(set(names))
    chosen = {
        label: _checked(key, entry) for key, entry in (settings or {}).items() for label in _match(key, names)
    }
    emphasised = {name for name, entry in chosen.items() if entry.get("emphasise")}
    for name in emphasise:
        if not _match(name, names):
            raise UsageError(f"cannot emphasise {name!r}: the trackers are {', '.join(names)}")
        emphasised.update(_match(name, names))

    styles = {}
    uses = dict.fromkeys(COLOURS, 0)
    for name in names:
        start = zlib.crc32(name.encode(errors="replace")) % len(COLOURS)
        colour = min(COLOURS[start:] + COLOURS[:start], key=uses.__getitem__)
        styles[name] = _variant(colour, uses[colour])
        uses[colour] += 1
    for index, name in enumerate(sorted(emphasised)):
        styles[name] = replace(_variant(EMPHASIS_COLOUR, index), emphasised=True)
    for name, entry in chosen.items():
        style = styles[name]
        dashes = LINES.get(entry.get("line", ""), style.dashes)
        styles[name] = replace(style, colour=entry.get("colour", style.colour), dashes=dashes)
    return styles


def leaders(names: list[str], styles: Mapping[str, Style], limit: int) -> list[str]:
    """The first `limit` of these ranked names, with room made for the emphasised ones."""
    kept = sorted(names, key=lambda name: not styles[name].emphasised)[:limit]
    return [name for name in names if name in kept]


def _variant(colour: str, index: int) -> Style:
    dashes = list(LINES.values())
    return Style(colour, dashes[index % len(dashes)], MARKERS[index % len(MARKERS)], index >= len(dashes))


def _match(name: str, labels: list[str]) -> list[str]:
    """The label itself, or else a family's members: `transt` finds `transt.compact`."""
    if name in labels:
        return [name]
    return [label for label in labels if label.startswith(f"{name}.") and ":" not in label]


def _checked(name: str, entry: Any) -> Mapping[str, Any]:
    rules = {
        "colour": (lambda value: re.fullmatch("#[0-9a-fA-F]{6}", str(value)), 'a colour such as "#0072B2"'),
        "line": (lambda value: str(value) in LINES, f"one of {', '.join(LINES)}"),
        "emphasise": (lambda value: isinstance(value, bool), "true or false"),
    }
    if not isinstance(entry, Mapping) or not entry.keys() <= rules.keys():
        raise UsageError(f"styles.{name} must be a table with the keys {', '.join(rules)}")
    for key, value in entry.items():
        valid, expected = rules[key]
        if not valid(value):
            raise UsageError(f"styles.{name}.{key} is {value!r}, but must be {expected}")
    return entry
