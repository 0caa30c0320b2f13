"""Frames at the size they are shown, and the spectra within them."""

import numpy as np
from numpy.typing import NDArray

from ..datasets import Box


def resized(picture: NDArray[np.uint8], width: int) -> NDArray[np.uint8]:
    import cv2  # not needed for a dataset without images

    height = max(round(picture.shape[0] * width / picture.shape[1]), 1)
    method = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)


def spectra(cube: NDArray, box: Box) -> dict[str, NDArray]:
    """3×bands quartiles of the target, the central half of its box, and of a ring of background around it."""
    cx, cy = box.centre
    rows, columns = np.ogrid[: cube.shape[0], : cube.shape[1]]
    # 1 on the box's edge. A tiny box counts as two pixels wide, so that its centre holds one.
    reach = np.maximum(abs(columns + 0.5 - cx) / max(box.w / 2, 1), abs(rows + 0.5 - cy) / max(box.h / 2, 1))
    regions = {"Target": reach <= 0.5, "Background": (reach > 1.2) & (reach <= 2.5)}
    return {
        name: np.percentile(np.nan_to_num(cube[mask]), (25, 50, 75), axis=0)
        for name, mask in regions.items()
        if mask.any()
    }
