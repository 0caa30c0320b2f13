"""Image files to arrays."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .mosaic import Sensor


def read_image(path: Path, flags: int = cv2.IMREAD_UNCHANGED) -> NDArray:
    try:
        encoded = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    image = cv2.imdecode(encoded, flags) if encoded.size else None
    if image is None:
        raise InputError(f"{path}: broken image file")
    return image


def read_picture(path: Path) -> NDArray[np.uint8]:
    """H×W×3 RGB, as stored: annotations ignore EXIF rotation."""
    return read_image(path, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def read_mosaic(sensor: Sensor, path: Path) -> NDArray:
    """H×W×bands, in the file's own units."""
    mosaic = read_image(path)
    if mosaic.ndim != 2:
        raise InputError(f"{path}: a {sensor.name} mosaic has one channel, not {mosaic.shape[2]}")
    return sensor.to_cube(mosaic)
