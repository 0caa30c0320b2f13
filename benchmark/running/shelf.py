"""Decoded frames that trackers in separate processes pass on through one file. They take turns with it."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# (frame, view) to (offset, bytes, shape, item type)
Contents = dict[tuple[int, str], tuple[int, int, tuple[int, ...], str]]


class Shelf:
    """The file is written from its start for each stretch of frames, so it stays small and in memory."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("r+b", buffering=0)
        self.open({}, stocking=False)

    def open(self, contents: Contents, stocking: bool) -> None:
        """Begin a turn. `stocking` is false for the last tracker, whose frames nobody would take."""
        self.contents, self._stocking = contents, stocking
        self._end = size_of(contents)

    def take(self, index: int, name: str) -> NDArray | None:
        if (index, name) not in self.contents:
            return None
        offset, size, shape, item = self.contents[index, name]
        view = np.empty(shape, item)
        self._file.seek(offset)
        return view if self._file.readinto(view.data) == size else None

    def put(self, index: int, name: str, view: NDArray) -> None:
        if self._stocking:
            with suppress(OSError):  # on a full disk, each tracker decodes for itself
                self._file.seek(self._end)
                if self._file.write(view.data) == view.nbytes:
                    self.contents[index, name] = self._end, view.nbytes, view.shape, view.dtype.char
                    self._end += view.nbytes

    def close(self) -> None:
        self._file.close()


def size_of(contents: Contents) -> int:
    return sum(size for _, size, _, _ in contents.values())
