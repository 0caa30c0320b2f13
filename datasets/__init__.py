"""Boxes, frames, sequences and the readers of tracking datasets."""

from .box import Box, iou
from .errors import InputError, UsageError
from .frame import Frame
from .kinds import dataset_kinds
from .loading import check_dataset, load_dataset
from .sequence import Dataset, Sequence
from .video import Video

__all__ = [
    "Box",
    "Dataset",
    "Frame",
    "InputError",
    "Sequence",
    "UsageError",
    "Video",
    "check_dataset",
    "dataset_kinds",
    "iou",
    "load_dataset",
]
