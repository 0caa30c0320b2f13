"""OpenCV's CSRT (Lukežič et al., CVPR 2017)."""

import cv2

from ...datasets import Box, Frame
from ..base import Tracker


class Csrt(Tracker):
    def init(self, frame: Frame, box: Box) -> None:
        self.tracker = cv2.TrackerCSRT.create()
        self.tracker.init(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR), [round(value) for value in box])

    def update(self, frame: Frame) -> Box | None:
        found, box = self.tracker.update(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR))
        return Box(*box) if found else None
