"""What a sweep searches: parameter ranges, and sequences apart from those that judge the result."""

import math
import random
import re
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from ...datasets import Dataset, Sequence, UsageError
from ...trackers.registry.syntax import parse_value

RANGE = re.compile(r"(?P<low>[^,:/\\]+?)\.\.(?P<high>[^,:/\\]+?)(?P<log>:log)?")


def parse_range(name: str, values: str | list[Any]) -> BaseDistribution:
    """`0.1..0.5`, `1e-4..1e-1:log`, whole numbers `1..8`, or choices as `a,b,c` or a list."""
    if not isinstance(values, str):
        return CategoricalDistribution(values)
    if match := RANGE.fullmatch(values.strip()):
        ends: list[Any] = [parse_value(match[end].strip()) for end in ("low", "high")]
        numbers = all(type(end) in (int, float) and math.isfinite(end) for end in ends)
        if numbers and ends[0] < ends[1] and (ends[0] > 0 or not match["log"]):
            kind = IntDistribution if all(isinstance(end, int) for end in ends) else FloatDistribution
            return kind(ends[0], ends[1], log=bool(match["log"]))
    elif "," in values and ".." not in values.replace("../", ""):
        return CategoricalDistribution([parse_value(value.strip()) for value in values.split(",")])
    raise UsageError(f"{name}={values}: write LOW..HIGH, LOW..HIGH:log with LOW above 0, or choices a,b,c")


def split(dataset: Dataset, share: float, seed: int) -> tuple[list[str], list[str]]:
    """Names to search on and names held out. Sequences that show the same scene stay on one side."""
    scenes = _scenes(dataset)
    if len(scenes) < 2:
        raise UsageError(f"a sweep needs two separate scenes or more, and {dataset.name} has one")
    random.Random(seed).shuffle(scenes)
    count = min(max(round(share * len(scenes)), 1), len(scenes) - 1)
    searched, held_out = (
        [name for names in part for name in names] for part in (scenes[count:], scenes[:count])
    )
    return sorted(searched), sorted(held_out)


def _scenes(dataset: Dataset) -> list[list[str]]:
    """Each scene's sequences, in the order of its last one's name."""
    scenes: dict[str, tuple[set[Any], list[str]]] = {}
    scene_of: dict[Any, str] = {}
    for sequence in sorted(dataset, key=lambda sequence: sequence.name):
        marks, names = _scene_marks(sequence), [sequence.name]
        for earlier in {scene_of[mark] for mark in marks if mark in scene_of}:
            more_marks, more_names = scenes.pop(earlier)
            marks, names = marks | more_marks, names + more_names
        scenes[sequence.name] = marks, names
        scene_of |= dict.fromkeys(marks, sequence.name)
    return [names for _, names in scenes.values()]


def _scene_marks(sequence: Sequence) -> set[Any]:
    """Two targets in one recording share a folder of frames; one scene under two sensors shares a name."""
    assert sequence.video is not None
    files = sequence.video.files
    name = sequence.name.removeprefix(f"{(sequence.sensor or '').lower()}-")
    return {name, *(path if len(files) == 1 else path.parent for path in files[:1])}
