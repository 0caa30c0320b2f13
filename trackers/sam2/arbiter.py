"""Decides between the capsule tracker's box and SAM 2's."""

from typing import NamedTuple

import numpy as np

from ...datasets import Box, iou
from ..capsule.tracker import Verdict

RELATED, SAME = 0.2, 0.5  # the two boxes' IoU
FAIR, GOOD, SURE = 0.6, 0.75, 0.8  # SAM 2's rating of its mask
SHARES = {0.4: 0.25, 0.9: 0.65}  # SAM 2's share of a joint box, by that rating
LONE_SIZE_RATE = 0.3
PERSISTENCE = 3  # frames for which SAM 2 must insist on a fair mask elsewhere
PATIENCE = 15  # frames for which SAM 2 may miss a target that the capsule tracker trusts


class Ruling(NamedTuple):
    """`remember` says that SAM 2's mask is the target's; `prompt`, that it must be shown the box anew."""

    verdict: Verdict
    remember: bool = False
    prompt: bool = False


class Arbiter:
    """Neither tracker learns from a frame that they dispute, so one's error does not become the other's."""

    def __init__(self) -> None:
        self.apart_for = self.insisted_for = 0

    def rule(self, own: Verdict, masked: Box | None, quality: float, last: Box, expected: Box) -> Ruling:
        """`own` is the capsule tracker's verdict, `masked` SAM 2's box, and `expected` SIP's prediction."""
        held = None if own.doubtful else own.box
        overlap = float(iou(masked, held)) if masked and held else 0
        if masked and held and overlap > RELATED:
            self.apart_for = self.insisted_for = 0
            share = float(np.interp(quality, list(SHARES), list(SHARES.values()))) / (
                1 if overlap > SAME else 2
            )
            trusted = own.trusted or (quality > FAIR and overlap > SAME)
            return Ruling(own._replace(box=_between(held, masked, share, share), trusted=trusted), True)

        self.apart_for += 1
        self.insisted_for = self.insisted_for + 1 if masked and quality > FAIR else 0
        if masked and self.insisted_for:
            contested = held and own.trusted and iou(held, expected) >= iou(masked, expected)
            if not contested or quality > GOOD or self.insisted_for >= PERSISTENCE:
                box = _between(last, masked, 1, LONE_SIZE_RATE)
                return Ruling(Verdict(box, quality > SURE, False, own.mismatch), True)
        if masked and not held and iou(masked, expected) > RELATED:
            return Ruling(own._replace(box=_between(last, masked, 1, 0)))
        if own.trusted and self.apart_for >= PATIENCE:
            return Ruling(own, prompt=True)
        return Ruling(own._replace(trusted=False))


def _between(first: Box, second: Box, centre_share: float, size_share: float) -> Box:
    centre = (a + centre_share * (b - a) for a, b in zip(first.centre, second.centre, strict=True))
    size = (a * (b / a) ** size_share for a, b in zip(first[2:], second[2:], strict=True))
    return Box.around(*centre, *size)
