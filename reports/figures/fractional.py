"""The softmax beside its fractional forms."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from numpy.typing import NDArray


def fractional_figure(
    width: float, logits: NDArray, weights: Mapping[float, NDArray], derivatives: Mapping[float, NDArray]
) -> Figure:
    """Curves over `logits`, by order. Call it inside `house_style`."""
    figure = Figure((width, width * 0.34), layout="constrained")
    panels = figure.subplots(1, 2)
    titles = "Caputo derivative of a two-way softmax", "Fractional softmax of the logits (y, 0)"
    for axes, curves, title, label in zip(
        panels, (derivatives, weights), titles, ("Derivative", "Weight of y"), strict=True
    ):
        for (order, curve), dashes in zip(curves.items(), ("-", "--", "-.", ":"), strict=True):
            axes.plot(logits, curve, dashes, label=f"order {order:g}" + " (ordinary)" * (order == 1))
        axes.set(title=title, xlabel="Logit y", ylabel=label, xlim=(0, logits[-1]))
        axes.grid()
    panels[1].legend()
    return figure
