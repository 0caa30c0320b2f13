"""What moving things look like: cut-outs, walking figures and parts of larger things."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from .textures import Image, blob, palette, resized

SIDE = 96


@dataclass(frozen=True, eq=False)
class Sprite:
    """H×W×channels colours, H×W opacity, and the H×W part that a box encloses.

    `aspect` is the width over the height at which the sprite is drawn.
    """

    colours: Image
    opacity: Image
    part: Image
    aspect: float = 1.0


Animation = Callable[[float], Sprite]


def part_of(rng: Generator, inner: Sprite, outer: Sprite) -> Sprite:
    """A target that moves with a larger thing, like a head on a body or a patch of a surface."""
    side, small = 2 * SIDE, int(SIDE * rng.uniform(0.55, 0.9))
    on_top = rng.random() < 0.6
    top = 0 if on_top else (side - small) // 2
    drop = int(small * rng.uniform(0.3, 0.9)) if on_top else 0
    colours = resized(outer.colours, side, side)
    opacity, part = np.zeros((2, side, side), np.float32)
    opacity[drop:] = resized(outer.opacity, side, side - drop)
    place = np.s_[top : top + small, (side - small) // 2 : (side + small) // 2]
    part[place] = resized(inner.opacity, small, small)
    if on_top or rng.random() < 0.5:
        edge = cv2.GaussianBlur(part[place], (0, 0), rng.uniform(0.5, 5))[..., None]
        colours[place] += edge * (resized(inner.colours, small, small) - colours[place])
    else:
        part[place] = blob(rng, small)
    return Sprite(colours, np.maximum(opacity, part), part, rng.uniform(0.7, 1.1))


def walker(rng: Generator, cloth: Image) -> Animation:
    """A jointed figure that swings its arms and legs."""
    skin, shirt, trousers, hair = (colour.tolist() for colour in palette(rng, 4))
    sleeves, shins = (shirt, skin)[rng.integers(2)], (trousers, skin)[rng.integers(2)]
    stride, pace, phase = rng.uniform(0.2, 0.9), rng.uniform(0.15, 0.45), rng.uniform(0, 7)
    girth, lean, weave = rng.uniform(0.9, 1.5), rng.normal(0, 0.1), rng.uniform(0.1, 0.5)
    cloth = resized(cloth, SIDE, SIDE) * weave

    def pose(time: float) -> Sprite:
        canvas = np.zeros((SIDE, SIDE, 4), np.float32)

        def limb(start: np.ndarray, angle: float, length: float, width: float, colour: list) -> np.ndarray:
            end = start + length * np.array([np.sin(angle), np.cos(angle)])
            cv2.line(
                canvas,
                start.astype(int).tolist(),
                end.astype(int).tolist(),
                [*colour, 1],
                round(width * girth),
            )
            return end

        hip = np.array([SIDE / 2, 50.0])
        neck = limb(hip, np.pi + lean, 27, 13, shirt)
        for side in (0, np.pi):
            swing = stride * np.sin(pace * time + phase + side)
            bend = stride * (1 + np.cos(pace * time + phase + side)) * 0.6
            limb(limb(hip, swing, 21, 8, trousers), swing - bend, 20, 5, shins)
            limb(limb(neck, -1.2 * swing, 16, 5, shirt), bend - swing, 14, 4, sleeves)
        crown = limb(neck - (0, 10), np.pi, 3, 9, skin)
        limb(crown - (1, 2), np.pi / 2, 1, 7, hair)
        opacity = canvas[..., 3].copy()
        return Sprite(canvas[..., :3] * (1 - weave) + cloth, opacity, opacity)

    return pose
