"""Builds a scene that holds the challenges asked for."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .scene import KNOTS, Actor, Scene, Signal, rotation, wave
from .spectra import materials, metamer, primaries, smooth_curves
from .sprites import Animation, Sprite
from .stock import Stock
from .textures import Image, log_uniform, resized

# Spelled as in HOT's description files.
OCCLUSION = "Occlusion"
FAST_MOTION = "Fast Motion"
SCALE = "Scale Variation"
ROTATION = "In-Plane Rotation"
TURNING = "Out-of-Plane Rotation"
DEFORMATION = "Deformation"
LOW_RESOLUTION = "Low Resolution"
ILLUMINATION = "Illumination Variation"
CLUTTER = "Background Clutter"
LOOK_ALIKE = "Look-alike"
CHALLENGES = (
    *(LOOK_ALIKE, OCCLUSION, FAST_MOTION, SCALE, ROTATION),
    *(LOW_RESOLUTION, ILLUMINATION, CLUTTER, DEFORMATION, TURNING),
)
DURATION = 75  # frames within which every challenge happens
MARGIN = 40  # pixels of backdrop beyond each side of the frame


class Stage:
    """The random choices of one scene.

    `bands` is None for a stock whose channels are recorded as they are.
    """

    def __init__(
        self,
        rng: Generator,
        stock: Stock,
        challenges: Collection[str],
        frame: tuple[int, int],
        bands: int | None,
        sizes: tuple[float, float] = (22, 38),
    ) -> None:
        self.rng, self.stock, self.challenges, self.frame = rng, stock, challenges, np.array(frame)
        self.size = rng.uniform(11, 16) if LOW_RESOLUTION in challenges else log_uniform(rng, *sizes)
        self.basis = None
        if bands:
            response = np.exp(0.25 * smooth_curves(rng, 1, bands))
            self.basis = primaries(bands, rng.uniform(0.35, 0.9)) * response / response.max()
        self.variety = rng.uniform(0.04, 0.12)
        pan, shake = wave(rng, 120, 2), wave(rng, 9, 2)
        reach, tremor = rng.uniform(0, 0.8 * MARGIN), self._level(FAST_MOTION, 0.8, 7) * rng.random()
        self.camera: Signal = lambda time: MARGIN + reach * pan(time) + tremor * shake(time)
        self.tremor: Signal = lambda time: -tremor * shake(time)

    def scene(self) -> Scene:
        rng, (width, height) = self.rng, self.frame
        backdrop = self.stock.backdrop(rng, height + 2 * MARGIN, width + 2 * MARGIN)
        target = self._lively(self._changing(self.stock.target(rng)), self._spectra(), self._path())
        behind = [
            self._prop(target, similar=CLUTTER in self.challenges)
            for _ in range(int(self._level(CLUTTER, 2, 7)))
        ]
        before = []
        if LOOK_ALIKE in self.challenges:
            behind.append(self._twin(target, rng.uniform(25, 60)))
            before += [self._twin(target, rng.uniform(12, 28)), self._twin(target, rng.uniform(35, 55))]
        if OCCLUSION in self.challenges:
            before.append(self._occluder(target))
        return Scene(
            width,
            height,
            backdrop,
            self._spectra(),
            self.camera,
            (*behind, target, *before),
            target,
            self._light(backdrop.shape[2] if self.basis is None else self.basis.shape[1]),
            log_uniform(rng, 0.008, 0.035),
        )

    def _level(self, challenge: str, without: float, within: float) -> float:
        return within if challenge in self.challenges else without

    def _spectra(self) -> Image | None:
        return None if self.basis is None else materials(self.rng, self.basis, self.variety)

    def _path(self) -> Signal:
        """A wander that stays in the frame. Fast targets gather speed for a dash."""
        rng = self.rng
        wander, room = wave(rng, rng.uniform(110, 220), 2), np.maximum(self.frame / 2 - self.size * 0.6, 8)
        dash, when = self._level(FAST_MOTION, 0, rng.uniform(7, 10)), rng.uniform(20, 50)
        return lambda time: (
            self.frame / 2 + room * wander(time + dash * 12 * np.tanh((time - when) / 12)) + self.tremor(time)
        )

    def _changing(self, animation: Animation) -> Animation:
        """A turning thing shows another surface."""
        if TURNING not in self.challenges:
            return animation
        height, width = animation(0).opacity.shape
        other, depth = resized(self.stock.surface(self.rng), width, height), self.rng.uniform(0.2, 0.8)

        def turned(time: float) -> Sprite:
            sprite = animation(time)
            share = np.float32(depth * np.sin(time / DURATION * 2) ** 2)
            return replace(sprite, colours=sprite.colours + share * (other - sprite.colours))

        return turned

    def _lively(self, animation: Animation, spectra: Image | None, position: Signal) -> Actor:
        rng, level = self.rng, self._level
        growth = level(SCALE, 0.1, rng.uniform(0.45, 0.65)) * rng.choice([-1, 1])
        spin = level(ROTATION, 0, rng.uniform(0.7, 2.4)) * rng.choice([-1, 1]) / DURATION
        squeeze, sway, slide = wave(rng, 70, 2), wave(rng, 50), wave(rng, 80, 2)
        flex, glint = wave(rng, 30, KNOTS, KNOTS, 2), wave(rng, 60, 2, 2)
        return Actor(
            animation,
            spectra,
            self.size,
            position,
            stretch=lambda time: np.exp(
                -0.7 * growth * np.cos(np.pi * time / DURATION)
                + squeeze(time) * max(level(TURNING, 0.05, 0.3), level(DEFORMATION, 0.05, 0.2))
            ),
            angle=lambda time: spin * time + 0.15 * sway(time),
            bend=lambda time: level(DEFORMATION, 0.04, 0.16) * flex(time),
            turn=lambda time: level(TURNING, 0.04, 0.3) * (slide(time) - slide(0)) * (1, 0.4),
            shade=lambda time: 1 + level(ILLUMINATION, 0.15, 0.4) * glint(time),
            shutter=rng.uniform(0, 0.6),
        )

    def _prop(self, target: Actor, similar: bool) -> Actor:
        """A thing near the target's path. In clutter it has the target's surface and materials."""
        rng, sprite, spectra = self.rng, self.stock.cutout(self.rng), self._spectra()
        if similar and rng.random() < 0.6:
            surface = np.rot90(target.animation(0).colours, int(rng.integers(4)))
            sprite = replace(sprite, colours=resized(surface, *sprite.opacity.shape[::-1]))
            spectra = None if target.spectra is None else materials(rng, target.spectra, self.variety / 3)
        when, drift = rng.uniform(0, DURATION), rng.normal(0, 0.4, 2) * rng.integers(2)
        place = target.position(when) + self.camera(when) + rng.normal(0, self.size, 2)
        size = self.size * log_uniform(rng, 0.6, 1.6)
        return Actor(
            lambda time: sprite, spectra, size, lambda time: place + drift * (time - when) - self.camera(time)
        )

    def _twin(self, target: Actor, meeting: float) -> Actor:
        """A copy of the target that meets it and leaves again; in a cube, of other materials."""
        rng = self.rng
        heading, pace = rotation(rng.uniform(0, 2 * np.pi)), rng.uniform(0.035, 0.07)
        miss, back = rng.uniform(-0.25, 0.25), rng.random() < 0.5

        def position(time: float) -> np.ndarray:
            along = 2.5 * np.sin(np.clip(pace * (time - meeting), -1.6, 1.6))
            return target.position(time) + self.size * heading @ (abs(along) if back else along, miss)

        spectra = None if target.spectra is None else metamer(rng, target.spectra, rng.uniform(0.06, 0.14))
        twin = self._lively(target.animation, spectra, position)
        return replace(twin, stretch=target.stretch, angle=target.angle)

    def _occluder(self, target: Actor) -> Actor:
        rng, sprite = self.rng, self.stock.cutout(self.rng)
        when, velocity = (
            rng.uniform(22, 55),
            rotation(rng.uniform(0, 2 * np.pi))[0] * self.size * rng.uniform(0.07, 0.14),
        )
        place = target.position(when)
        size = self.size * rng.uniform(0.9, 1.5) * float(target.stretch(when).mean())
        return Actor(
            lambda time: sprite, self._spectra(), size, lambda time: place + velocity * (time - when)
        )

    def _light(self, bands: int) -> Signal:
        """A gradient across the frame, which dims and changes colour under illumination variation."""
        rng = self.rng
        gradient, tint = wave(rng, 90, 2, 2, 1), np.linspace(-1, 1, bands) * rng.normal(0, 0.07)
        depth, phase = self._level(ILLUMINATION, 0, rng.uniform(0.6, 1.1)), rng.choice([0, np.pi / 2])

        def light(time: float) -> np.ndarray:
            dimming = depth * np.sin(time / DURATION * 2.5 + phase) ** 2
            return np.exp(0.15 * gradient(time) - dimming * (1 + tint))

        return light
