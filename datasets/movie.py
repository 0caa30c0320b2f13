"""A video kept as one file, such as an MP4."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import InputError
from .frame import Frame
from .video import Video

if TYPE_CHECKING:
    from cv2 import VideoCapture


@dataclass(frozen=True)
class MovieVideo(Video):
    """`length` is what the annotations call for, or None if they give only the first box.

    Frames are always reached by decoding from the start, since seeking and a container's count can be wrong.
    """

    path: Path
    length: int | None = None

    def __len__(self) -> int:
        return self.length or self._counted

    def __getitem__(self, index: int) -> Frame:
        positions = self._positions()  # kept, so that the file stays open
        return _retrieve(next(islice(positions, range(len(self))[index], None)))

    def __iter__(self) -> Iterator[Frame]:
        return map(_retrieve, self._positions())

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    @cached_property
    def _counted(self) -> int:
        return sum(1 for _ in self._positions())

    def _positions(self) -> Iterator["VideoCapture"]:
        """The open file at each frame in turn."""
        import cv2

        capture = cv2.VideoCapture(str(self.path))
        try:
            count = 0
            while capture.grab():
                count += 1
                if count <= (self.length or count):
                    yield capture
            if not count:
                raise InputError(f"{self.path}: broken video file")
            if count != (self.length or count):
                raise InputError(f"{self.path}: {count} frames where {self.length} are expected")
        finally:
            capture.release()


def _retrieve(capture: "VideoCapture") -> Frame:
    return Frame(capture.retrieve()[1][..., ::-1])
