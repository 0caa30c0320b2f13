"""The interface that every tracker implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TypeVar

from ..datasets import Box, Frame

Class = TypeVar("Class", bound=type)

# The classes registered in this process, by name and then by where they are defined.
REGISTERED: dict[str, dict[str, type]] = {}


class Tracker(ABC):
    """Constructor keywords are the tracker's parameters. Every sequence starts from fresh state."""

    @abstractmethod
    def init(self, frame: Frame, box: Box) -> None:
        """Start on the first frame, where the target is at `box`."""

    @abstractmethod
    def update(self, frame: Frame) -> Iterable[float] | None:
        """The target's x, y, w, h in the next frame, or None if it is lost."""


def register(name: str) -> Callable[[Class], Class]:
    """Give a tracker class the name under which it is run, stored and shown."""
    if not isinstance(name, str):
        raise TypeError('register takes a name: @register("mine")')

    def decorate(cls: Class) -> Class:
        REGISTERED.setdefault(name, {})[f"{cls.__module__}.{cls.__qualname__}"] = cls
        return cls

    return decorate
