"""booktabs tables that fit a one- or two-column page. They need only the booktabs, amssymb and graphicx packages."""

import re
from dataclasses import replace
from itertools import groupby

from .model import CROSS, TICK, Cell, Column, Table, printable

# Every replacement works in the default OT1 font encoding too.
ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # After a line break, these two would be read as its options.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "−": "$-$",
        "≥": r"$\geq$",
        "Δ": r"$\Delta$",
        TICK: r"$\checkmark$",
        CROSS: r"$\times$",
    }
    | {
        letter: f"$\\{name}$"
        for letter, name in zip(
            "αβγδεθλμπστφω",
            "alpha beta gamma delta epsilon theta lambda mu pi sigma tau phi omega".split(),  # noqa: SIM905
            strict=True,
        )
    }
)
CHINESE = re.compile("[\u2e80-\u9fff\uff00-\uffef]+")
# pdflatex sets Chinese only inside the CJKutf8 package's environment; XeLaTeX and LuaLaTeX need none.
CHINESE_TEMPLATE = r"\ifdefined\CJK\begin{CJK}{UTF8}{gbsn}%s\end{CJK}\else{}%s\fi{}"
MARKS = {0: "%s", 1: r"\textbf{%s}", 2: r"\underline{%s}"}
# In characters of \small type, and in rows.
COLUMN_WIDTH, PAGE_WIDTH, PAGE_HEIGHT = 58, 118, 48


def escape_latex(text: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", printable(text)).translate(ESCAPES)
    return CHINESE.sub(lambda match: CHINESE_TEMPLATE % (match[0], match[0]), escaped)


def to_latex(table: Table, label: str | None = None) -> str:
    """One float, or several where the table is longer than a page. Wide tables are stacked in blocks."""
    width = sum(map(_width, table.columns))
    blocks = table.split(_width, PAGE_WIDTH)
    environment = "table" if width <= COLUMN_WIDTH else "table*"
    count = len(table.columns[0].cells)
    pieces = [
        _tabular(
            [replace(column, cells=column.cells[start : start + PAGE_HEIGHT]) for column in block.columns]
        )
        for block in blocks
        for start in range(0, count, PAGE_HEIGHT)
    ]
    per_float = max(PAGE_HEIGHT // (count + 2), 1)
    floats = []
    for start in range(0, len(pieces), per_float):
        caption = f"{table.caption} (continued)." if start else table.full_caption(second="underlined")
        lines = [
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            rf"\caption{{{escape_latex(caption)}}}",
            *([rf"\label{{tab:{label}}}"] if label and not start else []),
            r"\small\setlength{\tabcolsep}{4pt}",
            "\n\\par\\medskip\n".join(pieces[start : start + per_float]),
            *(rf"\par\smallskip{{\footnotesize {escape_latex(note)}\par}}" for note in table.notes),
            rf"\end{{{environment}}}",
        ]
        floats.append("\n".join(lines) + "\n")
    return "\n".join(floats)


def _width(column: Column) -> float:
    return max(len(text) for text in (column.title, *(cell.text for cell in column.cells))) + 2


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    return MARKS[cell.place] % escape_latex(cell.text)


def _group_headings(columns: list[Column]) -> list[str]:
    headings, rules, first = [], [], 1
    for group, members in groupby(columns, lambda column: column.group):
        span = len(list(members))
        headings.append(rf"\multicolumn{{{span}}}{{c}}{{{escape_latex(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + span - 1}}}")
        first += span
    return [_row(headings), " ".join(rules)] if rules else []


def _tabular(columns: list[Column]) -> str:
    """Shrunk only if it would stick out of the column."""
    lines = [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(column.align for column in columns)}}}",
        r"\toprule",
        *_group_headings(columns),
        _row([escape_latex(column.title) for column in columns]),
        r"\midrule",
        *(_row([_cell(cell) for cell in row]) for row in zip(*(c.cells for c in columns), strict=True)),
        r"\bottomrule",
        r"\end{tabular}}",
    ]
    return "\n".join(lines)
