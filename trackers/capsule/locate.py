"""From the network's prediction to one box."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ...datasets import Box
from ..parts.geometry import cell_centres
from .network import Prediction
from .observation import Observation

TARGET_CELLS = 10  # the side of a target on the response map
PEAK_RADIUS = 3.5  # cells


class Detection(NamedTuple):
    """`confidence` is the probability of the target at `box`, and `presence` that of its being anywhere in view."""

    box: Box
    confidence: float
    presence: float
    response: Tensor


def locate(seen: Observation, predicted: Prediction, reach: float) -> Detection:
    """The box at the peak of the inverted background response. Peaks `reach` target sizes off centre count half."""
    side = seen.side
    response = predicted.target_log_odds()[0, :-1].exp()
    places = cell_centres(side, response.device)
    off_centre = (places - 0.5).square().sum(1) * (side / TARGET_CELLS / reach) ** 2
    favoured = (response / (1 + off_centre) ** 2).view(1, side, side)
    peak = places[functional.avg_pool2d(favoured, 3, 1, 1).argmax()]
    near = response * ((places - peak).square().sum(1) <= (PEAK_RADIUS / side) ** 2) + 1e-30
    weights = near / near.sum()
    coarse = functional.avg_pool2d(weights.view(1, side, side), 2, divisor_override=1).flatten()
    box = coarse @ predicted.boxes[0]
    box = torch.cat([(box[:2] + weights @ places) / 2, box[2:]])
    return Detection(seen.region.in_frame(*box.tolist()), float(near.sum()), float(response.sum()), response)
