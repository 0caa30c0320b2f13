"""Scores as rows and tables: terminal, JSON, CSV, Markdown and LaTeX."""

from .printing import FORMATS, print_scores
from .rows import score_rows

__all__ = ["FORMATS", "print_scores", "score_rows"]
