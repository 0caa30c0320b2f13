"""Whether a sequence's frames are still those that some boxes were made from."""

import hashlib
import os
import zlib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ...datasets import Sequence


def stamp(files: Iterable[Path]) -> str:
    """Cheap, and changes with any write. It only decides whether the content needs to be read again."""
    marks = [(info.st_size, info.st_mtime_ns, info.st_ctime_ns) for info in map(os.stat, files)]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:24]


def content(files: Iterable[Path]) -> str:
    marks = []
    for path in files:
        size = checksum = 0
        with path.open("rb", buffering=0) as file:
            while block := file.read(1 << 17):
                size, checksum = size + len(block), zlib.crc32(block, checksum)
        marks.append((size, checksum))
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:24]


def start_of(sequence: Sequence) -> list[float]:
    """The first box and the number of frames."""
    return [*sequence.first_box, len(sequence)]


class CurrentInput:
    """One sequence as it is now. Each question is put to the disk once, however many runs ask it."""

    def __init__(self, sequence: Sequence) -> None:
        assert sequence.video is not None
        self._start, sources = start_of(sequence), sequence.video.sources
        self._stamp = cache(lambda view: stamp(sources(view)))
        self._content = cache(lambda view: content(sources(view)))

    def change_since(self, receipt: Mapping[str, Any]) -> Any:
        """What is new since the receipt was written, or None."""
        if receipt["start"] != self._start:
            return self._start
        for view, then in receipt["inputs"].items():
            if self._stamp(view) != then["stamp"] and self._content(view) != then["content"]:
                return self._content(view)
        return None
