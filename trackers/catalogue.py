"""The built-in trackers, as data: reading this table imports none of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """`target` is `module:Class`, relative to this package. `weights` names a file in the weight store."""

    target: str
    summary: str
    weights: str | None = None


BUILT_IN = {
    "csrt": Entry(".csrt:Csrt", "OpenCV's CSRT"),
    "still": Entry(".still:Still", "A box that never moves"),
}

# A family's name means its first member whose weights are present.
FAMILIES: dict[str, tuple[str, ...]] = {}
