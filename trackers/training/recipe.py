"""What a trainable tracker tells the training loop."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from .clips import Clip

Tensors = dict[str, Tensor]


class Recipe(ABC):
    """`preparation` names what `prepare` computes, and changes with it, since it keys the stored clips.

    `config` holds the keywords that the network was built from, and is stored with its weights.
    """

    preparation: str
    config: dict[str, Any]
    learning_rate: float
    hyperspectral_share = 0.0  # of generated clips
    half_precision_file = True

    @abstractmethod
    def network(self) -> nn.Module:
        """The trainable network, before training."""

    def initialise(self, network: nn.Module) -> None:  # noqa: B027
        """Load any pretrained parts."""

    @abstractmethod
    def times(self, rng: Generator) -> NDArray:
        """The frames of one clip, as rising offsets from its first."""

    @abstractmethod
    def prepare(self, clip: Clip, rng: Generator, dtype: torch.dtype) -> Tensors:
        """Crops or frozen features of a clip: all that training cannot change."""

    @abstractmethod
    def example(self, prepared: Tensors, rng: Generator) -> Tensors:
        """One of the examples that a prepared clip holds."""

    @abstractmethod
    def losses(self, network: nn.Module, batch: Tensors) -> Tensors:
        """Weighted terms, whose sum is minimised."""
