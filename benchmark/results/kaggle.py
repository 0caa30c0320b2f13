"""The one-table form of the HOT challenge on Kaggle: `ID,x,y,width,height`, with IDs like `nir-bee2_1`."""

import re
from collections import defaultdict

from ...datasets import InputError
from ...datasets.files import File, MemoryFile

HEADER = "ID,x,y,width,height"
IS_HEADER = re.compile(r"\W*id\W+x\W+y\W+w(idth)?\W+h(eight)?\W*", re.IGNORECASE)
ROW = re.compile(r'(?:\d+[,;\t])?"?([^,;\t"]+)_(\d{1,9})"?\s*[,;\t](.*)')


def _header_line(lines: list[str]) -> int:
    return next((number for number, line in enumerate(lines[:10], 1) if IS_HEADER.fullmatch(line)), 0)


def is_kaggle_table(file: File) -> bool:
    return bool(_header_line(file.text()[:4096].splitlines()))


def split_table(file: File) -> dict[str, File]:
    """Each sequence's rows, in order of frame."""
    lines = file.text().splitlines()
    start = _header_line(lines)
    rows: dict[str, dict[int, str]] = defaultdict(dict)
    for number, line in enumerate(lines[start:], start + 1):
        if row := ROW.fullmatch(line.strip()):
            if int(row[2]) in rows[row[1]]:
                raise InputError(f"{file}, line {number}: a second row for {row[1]}_{row[2]}")
            rows[row[1]][int(row[2])] = row[3]
        elif line.strip(" \t,;"):
            raise InputError(f"{file}, line {number}: does not start with an ID like nir-bee2_1")
    files: dict[str, File] = {}
    for name, frames in rows.items():
        if gap := next((frame for frame in range(1, len(frames) + 1) if frame not in frames), None):
            raise InputError(f"{file}: no row for {name}_{gap}; frames count from 1")
        text = "\n".join(frames[frame] for frame in sorted(frames))
        files[name] = MemoryFile(f"{file}, rows of {name}", text.encode())
    return files
