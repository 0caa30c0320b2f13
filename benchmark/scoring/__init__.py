"""Protocols, metrics and statistics: from boxes to scores."""

from .evaluating import evaluate, evaluate_all, score_boxes
from .protocols import PROTOCOLS

__all__ = ["PROTOCOLS", "evaluate", "evaluate_all", "score_boxes"]
