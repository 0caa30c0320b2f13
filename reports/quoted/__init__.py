"""Scores quoted from papers. They are shown apart from measured ones and enter no ranking or statistic."""

import math
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...datasets import InputError
from ..metrics import METRICS

VERSION = 1
MAX_BYTES = 1 << 20
SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
COLUMNS = METRICS | {"fps": "FPS"}
FILE_KEYS = {"version": int, "source": str, "title": str, "table": list}
TABLE_KEYS = {
    **dict.fromkeys(("dataset", "where"), str),
    **dict.fromkeys(("metrics", "attributes"), list),
    **dict.fromkeys(("percent", "ablation"), bool),
    **dict.fromkeys(("scores", "notes"), dict),
}


@dataclass(frozen=True, eq=False)
class QuotedTable:
    """`columns` are metric keys or, if `by_attribute`, attributes whose AUC is given."""

    source: str
    title: str
    where: str
    dataset: str
    columns: tuple[str, ...]
    by_attribute: bool
    ablation: bool
    scores: Mapping[str, tuple[float | None, ...]]
    notes: Mapping[str, str]

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, (self.source, self.where)))

    def ranks_on(self, dataset: str) -> bool:
        """Whether these are trackers' overall scores on the dataset, however its name is punctuated."""
        first, second = (re.sub(r"[\W_]", "", name).casefold() for name in (dataset, self.dataset))
        return first == second and not self.by_attribute and not self.ablation

    def score(self, tracker: str, column: str) -> float | None:
        return self.scores[tracker][self.columns.index(column)] if column in self.columns else None


def load_quoted(sources: Iterable[str | Path]) -> tuple[QuotedTable, ...]:
    """Read files of quoted scores, each given by its path or by the name of a shipped one."""
    paths = dict.fromkeys(SHIPPED.get(str(source)) or Path(source).expanduser() for source in sources)
    return tuple(table for path in paths for table in _read(path))


def _read(path: Path) -> list[QuotedTable]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("larger than the 1 MiB allowed for quoted scores")
        content = tomllib.loads(path.read_text("utf-8-sig"))
        _check_keys(content, FILE_KEYS, required=("version", "source", "table"))
        if content["version"] != VERSION:
            raise ValueError(f"version is {content['version']}, and only {VERSION} is known")
        return [_table(content, table) for table in content["table"]]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror} (shipped quoted scores: {', '.join(SHIPPED)})") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _check_keys(table: Any, types: Mapping[str, type], required: tuple[str, ...]) -> None:
    if not isinstance(table, dict):
        raise ValueError("each table must start with [[table]]")
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"unknown key {key!r}; the keys here are {', '.join(types)}")
        if not isinstance(value, types[key]):
            raise ValueError(f"{key} must be of type {types[key].__name__}, not {type(value).__name__}")
    for key in required:
        if not table.get(key):
            raise ValueError(f"{key} is missing")


def _table(file: dict[str, Any], table: Any) -> QuotedTable:
    _check_keys(table, TABLE_KEYS, required=("dataset", "scores"))
    if ("metrics" in table) == ("attributes" in table):
        raise ValueError(f"the table for {table['dataset']} needs either metrics or attributes")
    columns = tuple(map(str, table.get("metrics") or table.get("attributes", ())))
    if not columns or len(set(columns)) < len(columns):
        raise ValueError(f"the table for {table['dataset']} must name each of its columns once")
    if "metrics" in table and (unknown := set(columns) - COLUMNS.keys()):
        raise ValueError(f"unknown metric {min(unknown)!r}; the metrics are {', '.join(COLUMNS)}")
    notes = {name: str(note) for name, note in table.get("notes", {}).items()}
    if unknown := notes.keys() - table["scores"].keys():
        raise ValueError(f"there is a note on {min(unknown)!r} but no scores")
    top = 100 if table.get("percent") else 1
    scores = {name: _scores(name, values, columns, top) for name, values in table["scores"].items()}
    return QuotedTable(
        file["source"],
        file.get("title", ""),
        table.get("where", ""),
        table["dataset"],
        columns,
        "attributes" in table,
        table.get("ablation", False),
        scores,
        notes,
    )


def _scores(name: str, values: Any, columns: tuple[str, ...], top: int) -> tuple[float | None, ...]:
    if not isinstance(values, list) or len(values) != len(columns):
        raise ValueError(f"{name} needs a list of {len(columns)} scores (put a name with a dot in quotes)")
    scores: list[float | None] = []
    for column, value in zip(columns, values, strict=True):
        if type(value) not in (int, float):
            raise ValueError(f"{name}: {value!r} is not a number; write nan for a missing score")
        if isinstance(value, float) and math.isnan(value):
            scores.append(None)
        elif not 0 <= value <= (1e9 if column == "fps" else top):
            hint = "; set percent = true for percentages" * (top == 1 and column != "fps")
            raise ValueError(f"{name}: {column} of {value} is out of range{hint}")
        else:
            scores.append(value if column == "fps" else value / top)
    return tuple(scores)
