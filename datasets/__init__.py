"""Boxes, frames, sequences and the readers of tracking datasets."""

from .box import Box, iou
from .errors import InputError, UsageError
from .frame import Frame
from .sequence import Dataset, Sequence
from .video import Video

__all__ = ["Box", "Dataset", "Frame", "InputError", "Sequence", "UsageError", "Video", "iou"]
