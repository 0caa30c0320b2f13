"""The built-in trackers, as data: reading this table imports none of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Ablation = tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class Entry:
    """`target` and `recipe` are `module:Class`, relative to this package. `weights` names a stored file.

    `switches` are the parameters that change the network, with their defaults. `size` goes to the recipe.
    `ablation` lists the parameters of each variant in the paper's ablation table.
    """

    target: str
    summary: str
    weights: str | None = None
    recipe: str | None = None
    size: str | None = None
    switches: Mapping[str, Any] = field(default_factory=dict)
    ablation: Ablation = ()

    def changed_switches(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: parameters[key]
            for key, usual in self.switches.items()
            if parameters.get(key, usual) != usual
        }


CAPSULE_ABLATION: Ablation = (
    {},
    {"sip": False},
    {"routing": False},
    {"routing": False, "sip": False},
    {"hfbe": False},
    {"hfbe": False, "sip": False},
    {"hfbe": False, "routing": False},
    {"routing": False, "mobilenet": True},
)
FOBAF_SWITCHES = {"hfaf": True, "fusion": True, "bfm": True, "order": 0.5}
FOBAF_ABLATION: Ablation = (
    {},
    {"hfaf": False},
    {"fusion": False},
    {"bfm": False},
    {"order": 0.3},
    {"order": 0.8},
    {"order": 1},
)

BUILT_IN = {
    "ours": Entry(
        ".capsule.tracker:CapsuleTracker",
        "The spectral capsule tracker, trained on generated video",
        "ours",
        ".capsule.recipe:CapsuleRecipe",
        switches={"hfbe": True, "routing": True, "mobilenet": False},
        ablation=CAPSULE_ABLATION,
    ),
    "transt.official": Entry(
        ".transt.tracker:Transt", "TransT with the authors' checkpoint, once added", "transt.official"
    ),
    "transt.full": Entry(
        ".transt.tracker:Transt",
        "TransT at the authors' size, with weights that you train",
        "transt.full",
        ".transt.recipe:TranstRecipe",
        "full",
    ),
    "transt.compact": Entry(
        ".transt.tracker:CompactTranst",
        "A small TransT, trained on generated video",
        "transt.compact",
        ".transt.recipe:TranstRecipe",
        "compact",
    ),
    "fobaf.full": Entry(
        ".fobaf.tracker:Fobaf",
        "FoBAF-T at the paper's size, with weights that you train",
        "fobaf.full",
        ".fobaf.recipe:FobafRecipe",
        "full",
        FOBAF_SWITCHES,
        FOBAF_ABLATION,
    ),
    "fobaf.compact": Entry(
        ".fobaf.tracker:CompactFobaf",
        "A small FoBAF-T, trained on generated video",
        "fobaf.compact",
        ".fobaf.recipe:FobafRecipe",
        "compact",
        FOBAF_SWITCHES,
        FOBAF_ABLATION,
    ),
    "csrt": Entry(".csrt:Csrt", "OpenCV's CSRT"),
    "still": Entry(".still:Still", "A box that never moves"),
}

# A family's name means its first member whose weights are present.
FAMILIES: dict[str, tuple[str, ...]] = {
    "transt": ("transt.official", "transt.compact"),
    "fobaf": ("fobaf.full", "fobaf.compact"),
}


def weights_name(name: str, parameters: Mapping[str, Any]) -> str:
    """Each variant of a network has its own file, such as `ours-no-hfbe` or `fobaf.compact-order-0.3`."""
    changed = BUILT_IN[name].changed_switches(parameters) if name in BUILT_IN else {}
    parts = (
        key if value is True else f"no-{key}" if value is False else f"{key}-{value}"
        for key, value in changed.items()
    )
    return "-".join([name, *parts])
