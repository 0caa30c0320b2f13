"""Curves of the softmax and its fractional forms, as in the paper's Figure 3."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special

from .fractional import fractional_softmax

ORDERS = 1.0, 0.8, 0.5, 0.3


def softmax_derivative(logits: NDArray, order: float) -> NDArray:
    """The Caputo derivative from 0 of the two-way softmax 1/(1 + exp(−y)), by Gauss–Jacobi quadrature."""

    def slope(points: NDArray) -> NDArray:
        return special.expit(points) * special.expit(-points)

    if order == 1:
        return slope(logits)
    nodes, weights = special.roots_jacobi(40, -order, 0)
    integral = slope(logits[:, None] * (nodes + 1) / 2) @ weights
    return (logits / 2) ** (1 - order) * integral / special.gamma(1 - order)


def inspect() -> dict[str, Any]:
    """The keywords of `reports.figures.fractional.fractional_figure`."""
    logits = np.linspace(0, 6, 241)
    pairs = torch.from_numpy(np.stack([logits, np.zeros_like(logits)], 1))
    return {
        "logits": logits,
        "weights": {order: fractional_softmax(pairs, order)[:, 0].numpy() for order in ORDERS},
        "derivatives": {order: softmax_derivative(logits, order) for order in ORDERS},
    }
