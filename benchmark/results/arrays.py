"""Results that are not text: OTB's MATLAB structs and NumPy arrays."""

from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from ...datasets import InputError

Array = NDArray[np.float64]


def read_array(content: bytes, source: object) -> tuple[Array, float | None]:
    """Rows×4 boxes, and the frames per second if the file states them."""
    try:
        boxes, fps = _read_npy(content) if str(source).lower().endswith(".npy") else _read_mat(content)
        boxes = np.atleast_2d(np.asarray(boxes, np.float64))
    except Exception as error:  # SciPy raises almost any type on a damaged file
        raise InputError(f"{source}: not a readable result file ({error})") from error
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise InputError(
            f"{source}: holds an array of shape {boxes.shape}, not a row of x, y, w, h per frame"
        )
    return boxes, fps


def _read_npy(content: bytes) -> tuple[NDArray, None]:
    return np.load(BytesIO(content), allow_pickle=False), None


def _read_mat(content: bytes) -> tuple[NDArray, float | None]:
    from scipy.io import loadmat

    variables = {k: v for k, v in loadmat(BytesIO(content), simplify_cells=True).items() if k[:2] != "__"}
    if "results" not in variables and len(variables) != 1:
        raise ValueError("it has no variable `results`")
    result = variables.get("results", next(iter(variables.values())))
    if isinstance(result, list):  # the first temporal segment is the one-pass run
        result = result[0]
    if not isinstance(result, dict):
        return result, None
    fps = np.ravel(result.get("fps", [])).astype(float)
    return _rectangles(result), float(fps[0]) if fps.size == 1 and 0 < fps[0] < np.inf else None


def _rectangles(result: dict) -> NDArray:
    if result.get("type", "rect") != "rect":
        raise ValueError(f"its type is {result['type']!r}; convert it to 'rect' with OTB's toolkit")
    return np.atleast_2d(result["res"])[: int(result["len"]) if "len" in result else None]
