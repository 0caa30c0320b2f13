"""The baseline that any tracker should beat."""

from ...datasets import Box, Frame
from ..base import Tracker


class Still(Tracker):
    def init(self, frame: Frame, box: Box) -> None:
        self.box = box

    def update(self, frame: Frame) -> Box:
        return self.box
