"""A scene is a function of time: actors drawn over a moving backdrop, then lit and recorded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..box import Box
from .sprites import Animation
from .textures import Image, resized

Signal = Callable[[float], NDArray]
KNOTS = 5


def wave(rng: Generator, period: float, *shape: int) -> Signal:
    """A smooth random signal between -1 and 1."""
    rates = 2 * np.pi / period * rng.uniform(0.7, 1.3, (*shape, 3)) * (1, 1.7, 3.1)
    phases = rng.uniform(0, 2 * np.pi, (*shape, 3))
    return lambda time: np.sin(rates * time + phases) @ (0.62, 0.26, 0.12)


def rotation(angle: float) -> NDArray[np.float64]:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


class Patch(NamedTuple):
    """An actor as drawn at one time, with its top-left corner in the frame."""

    x: int
    y: int
    colours: Image
    opacity: Image
    part: Image

    def overlap(
        self, x: int, y: int, shape: tuple[int, ...]
    ) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """The shared region, as slices of this patch and of an image whose corner is at (x, y)."""
        start = np.maximum((self.y, self.x), (y, x))
        end = np.minimum(np.add((self.y, self.x), self.opacity.shape), np.add((y, x), shape[:2]))
        (top, left), (bottom, right) = start, np.maximum(end, start)
        return (
            np.s_[top - self.y : bottom - self.y, left - self.x : right - self.x],
            np.s_[top - y : bottom - y, left - x : right - x],
        )


@dataclass(frozen=True, eq=False)
class Actor:
    """A sprite with a path. `size` is the side of a square with the area of its part's box.

    `stretch` scales its two axes, `bend` displaces a KNOTS×KNOTS×2 grid over it, and `turn` slides its
    surface inside its outline, as when it rotates out of plane. `shade` is a 2×2 grid of gains.
    """

    animation: Animation
    spectra: Image | None
    size: float
    position: Signal
    stretch: Signal = lambda time: np.ones(2)
    angle: Signal = lambda time: np.zeros(())
    bend: Signal = lambda time: np.zeros((KNOTS, KNOTS, 2))
    turn: Signal = lambda time: np.zeros(2)
    shade: Signal = lambda time: np.ones((2, 2))
    shutter: float = 0.0

    def patch(self, time: float) -> Patch:
        sprite, first = self.animation(time), self.animation(0)
        x, y, w, h = np.divide(
            cv2.boundingRect((first.part > 0.5).astype(np.uint8)), first.part.shape[::-1] * 2
        )
        extent = self.size / np.sqrt(w * h) * self.stretch(time) * np.sqrt([sprite.aspect, 1 / sprite.aspect])
        anchor, centre = np.array([x + w / 2, y + h / 2]), self.position(time)
        to_frame = rotation(float(self.angle(time))) * extent
        corners = (np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * 1.3 - 0.15 - anchor) @ to_frame.T + centre
        origin = np.floor(corners.min(0)).astype(int)
        width, height = np.ceil(corners.max(0)).astype(int) - origin + 1

        to_sprite = np.linalg.inv(to_frame)
        grid = np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))
        where = cv2.transform(grid, np.c_[to_sprite, to_sprite @ (origin + 0.5 - centre) + anchor])
        bend = (self.bend(time) * (w, h)).astype(np.float32)
        where += cv2.resize(bend, (width, height), interpolation=cv2.INTER_CUBIC)
        slide = (self.turn(time) * (w, h)).astype(np.float32)

        def sample(image: Image, where: NDArray, border: int = cv2.BORDER_CONSTANT) -> Image:
            image = resized(image, *np.minimum(extent * 1.3, image.shape[1::-1]))
            pixels = where * np.array(image.shape[1::-1], np.float32) - 0.5
            return cv2.remap(image, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR, borderMode=border)

        colours = sample(sprite.colours, where + slide, cv2.BORDER_REFLECT)
        colours *= resized(self.shade(time).astype(np.float32), width, height)[..., None]
        opacity = sample(sprite.opacity, where)
        part = opacity if sprite.part is sprite.opacity else sample(sprite.part, where)
        streak = (self.position(time + 0.5) - self.position(time - 0.5)) * self.shutter
        return Patch(origin[0], origin[1], smeared(colours, streak), smeared(opacity, streak), part)


def smeared(image: Image, streak: NDArray) -> Image:
    """Motion blur along a displacement in pixels."""
    half = np.clip(np.round(streak / 2), -7, 7).astype(int)
    reach = np.abs(half).max()
    if not reach:
        return image
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, reach - half, reach + half, 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


@cache
def _noise() -> Image:
    return np.random.default_rng(0).standard_normal(1 << 22, np.float32)


class Shot(NamedTuple):
    """H×W×bands light from 0 to about 1, the target's box, and the share of the target that is visible."""

    light: Image
    box: Box
    visible: float


@dataclass(frozen=True, eq=False)
class Scene:
    """Actors are drawn in order.

    `camera` is the frame's corner on the backdrop; `light` a 2×2×bands grid of gains.
    """

    width: int
    height: int
    backdrop: Image
    backdrop_spectra: Image | None
    camera: Signal
    actors: tuple[Actor, ...]
    target: Actor
    light: Signal
    noise: float

    def shoot(self, time: float, rng: Generator) -> Shot:
        shift = np.c_[np.eye(2), -self.camera(time)]
        view = cv2.warpAffine(self.backdrop, shift, (self.width, self.height), borderMode=cv2.BORDER_REFLECT)
        view = smeared(view, (self.camera(time + 0.5) - self.camera(time - 0.5)) * self.target.shutter)
        canvas = _radiance(view, self.backdrop_spectra)
        target = self.target.patch(time)
        seen = np.zeros_like(target.part)
        for actor in self.actors:
            patch = target if actor is self.target else actor.patch(time)
            inside, covered = patch.overlap(0, 0, canvas.shape)
            light = _radiance(patch.colours[inside], actor.spectra)
            canvas[covered] += patch.opacity[inside][..., None] * (light - canvas[covered])
            if actor is self.target:
                seen[inside] = target.part[inside]
            else:
                inside, covered = patch.overlap(target.x, target.y, seen.shape)
                seen[covered] *= 1 - patch.opacity[inside]
        canvas *= resized(self.light(time).astype(np.float32), self.width, self.height)
        np.maximum(canvas, 0, out=canvas)
        start = rng.integers(len(_noise()) - canvas.size)
        grain = _noise()[start : start + canvas.size].reshape(canvas.shape)
        canvas += grain * np.sqrt(canvas + 0.05) * self.noise  # shot noise over a read-noise floor
        x, y, w, h = cv2.boundingRect((target.part > 0.5 * target.part.max()).astype(np.uint8))
        box = Box(float(target.x + x), float(target.y + y), float(w), float(h))
        return Shot(canvas, box, float(seen.sum() / target.part.sum()))


def _radiance(colours: Image, spectra: Image | None) -> Image:
    """Colours are gamma-encoded, so they are squared before they mix spectra."""
    return colours if spectra is None else np.square(colours) @ spectra
