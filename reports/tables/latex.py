"""booktabs tables that fit a one- or two-column page. They need booktabs, amssymb and graphicx."""

import re
from itertools import groupby

from .model import CROSS, TICK, Column, Table, printable

GREEK = "alpha beta gamma delta epsilon theta lambda mu pi sigma tau phi omega Delta"
# Every replacement works in the default OT1 font encoding too.
ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{letter: f"$\\{name}$" for letter, name in zip("αβγδεθλμπστφωΔ", GREEK.split(), strict=True)},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedblright{}",
        "`": r"\textasciigrave{}",
        # After a line break, these two would be read as its options.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "−": "$-$",
        "≥": r"$\geq$",
        "†": r"\dag{}",
        TICK: r"$\checkmark$",
        CROSS: r"$\times$",
    }
)
CHINESE = re.compile("[\u2e80-\u9fff\uff00-\uffef]+")
# pdflatex sets Chinese only inside the CJKutf8 package's environment; XeLaTeX and LuaLaTeX need none.
CHINESE_COMMAND = (
    r"\providecommand{\tbchinese}[1]{\ifdefined\CJKfamily\begin{CJK}{UTF8}{gbsn}#1\end{CJK}\else#1\fi}"
)
MARKS = {0: "%s", 1: r"\textbf{%s}", 2: r"\underline{%s}"}
# In characters of \small type, and in rows.
COLUMN_WIDTH, PAGE_WIDTH, PAGE_HEIGHT = 62, 126, 50


def escape_latex(text: str) -> str:
    escaped = re.sub("-(?=-)", "-\0", printable(text)).translate(ESCAPES).replace("\0", "{}")
    return CHINESE.sub(lambda match: rf"\protect\tbchinese{{{match[0]}}}", escaped)


def latex_float(environment: str, lines: list[str]) -> str:
    body = "\n".join(lines)
    definition = [CHINESE_COMMAND] if r"\tbchinese" in body else []
    return "\n".join(
        [rf"\begin{{{environment}}}[tp]", *definition, r"\centering", body, rf"\end{{{environment}}}", ""]
    )


def latex_caption(text: str) -> str:
    """Chinese stays out of the list of tables or figures, where its command is not defined."""
    short = f"[{{{escape_latex(CHINESE.sub('…', text))}}}]" if CHINESE.search(text) else ""
    return rf"\caption{short}{{{escape_latex(text)}}}"


def to_latex(table: Table, label: str | None = None) -> str:
    """One float, or several where the table is longer than a page. Wide tables are stacked in blocks."""
    environment = "table" if sum(map(_width, table.columns)) <= COLUMN_WIDTH else "table*"
    count = len(table.columns[0].cells)
    pieces = [
        _tabular(block, range(start, min(start + PAGE_HEIGHT, count)))
        for block in table.split(_width, PAGE_WIDTH)
        for start in range(0, count, PAGE_HEIGHT)
    ]
    per_float = max(PAGE_HEIGHT // (count + 2), 1)
    floats = []
    for start in range(0, len(pieces), per_float):
        lines = [
            latex_caption(
                f"{table.caption}, continued." if start else table.full_caption(second="underlined")
            ),
            *([rf"\label{{tab:{label}}}"] if label and not start else []),
            r"\smallskip\small\setlength{\tabcolsep}{4pt}",
            "\n\\par\\medskip\n".join(pieces[start : start + per_float]),
            *(rf"\par\smallskip{{\footnotesize {escape_latex(note)}\par}}" for note in table.notes),
        ]
        floats.append(latex_float(environment, lines))
    return "\n".join(floats)


def _width(column: Column) -> float:
    return max(len(text) for text in (column.title, *(cell.text for cell in column.cells))) + 2


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _group_headings(columns: list[Column]) -> list[str]:
    headings, rules, first = [], [], 1
    for group, members in groupby(columns, lambda column: column.group):
        span = len(list(members))
        # Notes such as "(generated video)" go on a line of their own, to keep the columns narrow.
        lines = r"\\".join(map(escape_latex, re.split(r" (?=\()", group, maxsplit=1)))
        headings.append(rf"\multicolumn{{{span}}}{{c}}{{\shortstack{{{lines}}}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{first}-{first + span - 1}}}")
        first += span
    return [_row(headings), " ".join(rules)] if rules else []


def _tabular(table: Table, indices: range) -> str:
    """Shrunk only if it would stick out of the column."""
    lines = [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join(column.align for column in table.columns)}}}",
        r"\toprule",
        *_group_headings(table.columns),
        _row([escape_latex(column.title) for column in table.columns]),
    ]
    for index in indices:
        cells = (column.cells[index] for column in table.columns)
        lines += [r"\midrule"] if index in (indices[0], table.rule_above) else []
        lines.append(_row([MARKS[cell.place] % escape_latex(cell.text) for cell in cells]))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}"])
