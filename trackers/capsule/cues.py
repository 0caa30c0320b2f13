"""The similarity maps that need no training, kept up to date the same way in tracking and in training."""

import torch
from torch import Tensor

from ...datasets import Box
from .colour import ColourModel
from .hfbe import SpectralModel, SpectralSlot
from .observation import Observation
from .ridge import RidgeFilter

SPECTRAL = slice(0, SpectralModel.maps)
RIDGE = slice(SPECTRAL.stop, SPECTRAL.stop + RidgeFilter.maps)
COLOUR = slice(RIDGE.stop, RIDGE.stop + ColourModel.maps)
MAPS = COLOUR.stop + 1  # the last says what lies in the frame


class Cues:
    """A cue that is switched off gives maps of zeros."""

    def __init__(
        self,
        seen: Observation,
        box: Box,
        threshold: float | None = None,
        hfbe: bool = True,
        ridge: bool = True,
        colour: bool = True,
    ) -> None:
        self.spectral = SpectralModel(seen, box, threshold) if hfbe else None
        self.learners: list[tuple[slice, RidgeFilter | ColourModel]] = []
        if ridge:
            self.learners.append((RIDGE, RidgeFilter()))
        if colour:
            self.learners.append((COLOUR, ColourModel()))

    def learn(self, seen: Observation, box: Box, rate: float) -> SpectralSlot:
        """Blend this frame in, and return what the pool keeps of it."""
        for _, learner in self.learners:
            learner.learn(seen, box, rate)
        if self.spectral:
            return self.spectral.extract(seen, box)
        return SpectralSlot(seen.spectra[:0], seen.spectra[:0], seen.distance(box) > 1)

    def respond(self, seen: Observation, slots: list[SpectralSlot]) -> Tensor:
        """MAPS×n×n."""
        maps = torch.zeros(MAPS, seen.side, seen.side, device=seen.spectra.device)
        if self.spectral:
            maps[SPECTRAL] = self.spectral.respond(seen, slots)
        for channels, learner in self.learners:
            maps[channels] = learner.respond(seen)
        maps[-1] = seen.in_frame.view_as(maps[-1])
        return maps
