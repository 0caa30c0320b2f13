"""Weight files: those shipped in this folder, and those that the user adds."""

from .store import describe, find, locate

__all__ = ["describe", "find", "locate"]
