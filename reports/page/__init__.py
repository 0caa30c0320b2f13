"""The HTML report: one file that needs no network. Every score in it is computed and rounded in Python."""

from .rendering import GENERATOR, render_page

__all__ = ["GENERATOR", "render_page"]
