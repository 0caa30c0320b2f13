"""Weight files: those shipped in this folder, and those that the user adds."""

from .locating import locate, ready_presets
from .store import describe, find

__all__ = ["describe", "find", "locate", "ready_presets"]
