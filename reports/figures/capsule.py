"""The capsule tracker's inner state at one frame."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ...datasets import Box

HIGHLIGHT = "#E8000B"


def capsule_figure(
    title: str,
    width: float,
    picture: NDArray,
    box: Box,
    next_centre: tuple[float, float],
    spectra: Mapping[str, NDArray],
    mask: NDArray,
    pool: Mapping[str, NDArray],
    background: NDArray,
    target: NDArray,
) -> Figure:
    """Call it inside `house_style`. `width` is in inches."""
    figure = Figure((width, width * 0.5), layout="constrained")
    figure.suptitle(title)
    panels = figure.subplot_mosaic(
        [["frame", "frame", "spectra", "background", "target"], [*pool, "mask"]], height_ratios=[1, 1]
    )
    pictures: dict[str, tuple[str, NDArray, dict]] = {
        "frame": ("Box, and next search centre (+)", picture, {}),
        "mask": ("Mask (white: background)", mask, {"cmap": "gray", "vmin": 0, "vmax": 1}),
        "background": ("Background response", background, {"cmap": "coolwarm", "vmin": 0, "vmax": 1}),
        "target": ("Target response", target, {"cmap": "coolwarm", "vmin": 0}),
        **{name: (f"Pool: frame {name}", crop, {}) for name, crop in pool.items()},
    }
    for name, (heading, image, colours) in pictures.items():
        panels[name].imshow(image, extent=(0, image.shape[1], image.shape[0], 0), **colours)
        panels[name].set(title=heading, xticks=[], yticks=[], autoscale_on=False)
        panels[name].spines[:].set_visible(True)
    panels["frame"].add_patch(Rectangle((box.x, box.y), box.w, box.h, fill=False, color=HIGHLIGHT))
    panels["frame"].plot(*next_centre, "+", color=HIGHLIGHT)
    for name, spectrum in spectra.items():
        panels["spectra"].plot(np.arange(len(spectrum)) + 1, spectrum / (spectrum.max() or 1), label=name)
    panels["spectra"].set(title="Spectra (peak = 1)", xlabel="Band")
    panels["spectra"].xaxis.set_major_locator(MaxNLocator(4, integer=True))
    panels["spectra"].set_ylim(0, 1.25)
    panels["spectra"].legend(handlelength=1, ncols=2, columnspacing=0.8, loc="upper center", borderpad=0)
    return figure
