"""The trackers that are timed. Their boxes depend on the pixels, so that equal boxes show equal decoding."""


class Reader:
    """Does nothing but read each frame. `copy` tells variants apart, and `work` adds Python arithmetic."""

    def __init__(self, copy=0, view="rgb", work=0):
        self.view, self.work = view, work

    def init(self, frame, box):
        self.update(frame)

    def update(self, frame):
        return box_in(getattr(frame, self.view), self.work)


def box_in(pixels, work=0):
    sum(number * number for number in range(work))
    return pixels[9, 9, 0], pixels[-1, -1, 2], 40, 40
