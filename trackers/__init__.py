"""The tracker interface, its registry, the built-in trackers and their training."""

from .base import Tracker

__all__ = ["Tracker"]
