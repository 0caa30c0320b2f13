"""The interface that every tracker implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from ..datasets import Box, Frame


class Tracker(ABC):
    """Constructor keywords are the tracker's parameters. Every sequence starts from fresh state."""

    @abstractmethod
    def init(self, frame: Frame, box: Box) -> None:
        """Start on the first frame, where the target is at `box`."""

    @abstractmethod
    def update(self, frame: Frame) -> Iterable[float] | None:
        """The target's x, y, w, h in the next frame, or None if it is lost."""
