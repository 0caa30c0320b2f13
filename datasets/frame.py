"""One video frame, decoded only when asked for."""

from collections.abc import Callable
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from .false_colour import FalseColour

Decoder = Callable[[], NDArray]


class Frame:
    """Read-only views of one frame: `rgb` and `cube`.

    `Frame(array)` takes an H×W or H×W×3 uint8 picture, or any other H×W×bands array as a cube.
    `Frame(rgb=..., cube=...)` takes arrays or functions that decode them. A view that is not given
    is derived from the other.
    """

    def __init__(
        self,
        array: NDArray | None = None,
        *,
        rgb: NDArray | Decoder | None = None,
        cube: NDArray | Decoder | None = None,
    ) -> None:
        if array is not None:
            array = np.atleast_3d(array)
            if array.dtype == np.uint8 and array.shape[2] in (1, 3):
                rgb = np.broadcast_to(array, (*array.shape[:2], 3))
            else:
                cube = array
        if rgb is None and cube is None:
            raise ValueError("a frame needs a picture or a cube")
        self._sources = {
            "rgb": self._false_colour if rgb is None else rgb,
            "cube": (lambda: self.rgb) if cube is None else cube,
        }
        self._views: dict[str, NDArray] = {}
        self.decode_seconds = 0.0

    @property
    def rgb(self) -> NDArray[np.uint8]:
        """H×W×3 uint8; false colour for hyperspectral video."""
        return self._view("rgb", np.uint8)

    @property
    def cube(self) -> NDArray[np.float32]:
        """H×W×bands float32 in the file's own units; red, green and blue from 0 to 255 for ordinary video."""
        return self._view("cube", np.float32)

    def _false_colour(self) -> NDArray[np.uint8]:
        return FalseColour.fit(self.cube)(self.cube)

    def _view(self, name: str, dtype: type) -> NDArray:
        if name not in self._views:
            started, spent = perf_counter(), self.decode_seconds
            source = self._sources[name]
            view: NDArray = np.ascontiguousarray(source() if callable(source) else source, dtype).view()
            view.flags.writeable = False
            self._views[name] = view
            self.decode_seconds = spent + perf_counter() - started
        return self._views[name]
