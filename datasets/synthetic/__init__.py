"""Seeded generated video: the `demo` dataset, larger test sets and training data."""

from .store import demo_folder, generate

__all__ = ["demo_folder", "generate"]
