"""Quoted scores as tables, and as rows under measured ones. They never take a place or a rank."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..quoted import COLUMNS, QuotedTable
from .model import Cell, Column, Table, number

KEYS = {title: key for key, title in COLUMNS.items()}


@dataclass(frozen=True)
class QuotedRow:
    table: QuotedTable
    tracker: str

    @property
    def note(self) -> str:
        return self.table.notes.get(self.tracker, "")

    def cell(self, title: str) -> Cell:
        """The score for a column with this title, if the paper gives one."""
        key = KEYS.get(title, title)
        return number(self.table.score(self.tracker, key), ".1f" if key == "fps" else ".3f")


def quoted_rows(tables: Iterable[QuotedTable]) -> list[QuotedRow]:
    return [QuotedRow(table, tracker) for table in tables for tracker in table.scores]


def quoted_table(table: QuotedTable) -> Table:
    """In the paper's order."""
    rows = quoted_rows([table])
    if table.by_attribute:
        columns = [Column.of_text("Attribute", table.columns)]
        columns += [
            Column(name, [number(score) for score in scores], "c") for name, scores in table.scores.items()
        ]
    else:
        columns = [Column.of_text("Variant" if table.ablation else "Tracker", table.scores)]
        columns += [Column(COLUMNS[key], [row.cell(key) for row in rows]) for key in table.columns]
    subject = "AUC by attribute" if table.by_attribute else "Ablation" if table.ablation else "Scores"
    notes = [f"{row.tracker}: {row.note}" for row in rows if row.note]
    notes += [f"Source: “{table.title}”."] if table.title else []
    return Table(f"{subject} on {table.dataset}, quoted from {table.citation}", columns, notes)
