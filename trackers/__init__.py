"""The tracker interface, its registry, the built-in trackers and their training."""

from .base import Tracker, register

__all__ = ["Tracker", "register"]
