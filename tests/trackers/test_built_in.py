"""The contract of every tracker that runs as installed."""

import numpy as np
import pytest
import torch

from trackbench.datasets import Box, Frame, UsageError, iou
from trackbench.trackers.catalogue import BUILT_IN, CAPSULE_ABLATION
from trackbench.trackers.registry import join_spec, resolve
from trackbench.trackers.weights.store import SHIPPED, describe

NEURAL = ["ours", "transt.compact", "fobaf.compact"]
BOX = Box(40, 30, 28, 24)


def moving(bands, frames=5, step=3):
    rng = np.random.default_rng(bands)
    ground = rng.uniform(60, 90, (24, 32, bands)).repeat(4, 0).repeat(4, 1)
    target = (rng.uniform(0, 250, (6, 7, 1)) * rng.uniform(0.5, 1, bands)).repeat(4, 0).repeat(4, 1)
    for time in range(frames):
        cube = ground.copy()
        cube[30:54, 40 + step * time : 68 + step * time] = target[:, : max(88 - step * time, 0)]
        yield cube


def track(spec, cubes, box=BOX):
    first, *rest = (Frame(cube=cube) for cube in cubes)
    tracker = resolve(spec).create() if isinstance(spec, str) else spec
    tracker.init(first, box)
    return np.array([tracker.update(frame) or [np.nan] * 4 for frame in rest], float)


@pytest.mark.parametrize("bands", [1, 3, 15, 16, 25])
@pytest.mark.parametrize("name", [*NEURAL, "csrt"])
def test_follows_a_plain_target(name, bands):
    assert iou(track(name, moving(bands))[-1], BOX._replace(x=52)) > 0.55


@pytest.mark.parametrize("name", NEURAL)
def test_the_same_input_gives_the_same_boxes_with_a_new_or_a_used_tracker(name):
    used = resolve(name).create()
    first = track(used, moving(16, 13))
    torch.manual_seed(7)
    assert np.array_equal(first, track(name, moving(16, 13)))
    assert np.array_equal(first, track(used, moving(16, 13)))


def dead_bands():
    for cube in moving(25):
        cube[..., ::3], cube[..., 1] = 0, np.nan
        yield cube


AWKWARD = {
    "two pixels": (lambda: moving(25), Box(50, 40, 2, 1)),
    "fills the frame": (lambda: moving(25), Box(0, 0, 128, 96)),
    "leaves the frame": (lambda: moving(25, 9, 14), BOX),
    "starts outside": (lambda: moving(25), Box(900, -700, 20, 20)),
    "black": (lambda: [np.zeros((96, 128, 25))] * 4, BOX),
    "saturated": (lambda: [np.full((96, 128, 25), 65535)] * 4, BOX),
    "goes black": (lambda: [*moving(25, 2), *[np.zeros((96, 128, 25))] * 3, *moving(25, 2)], BOX),
    "dead bands": (dead_bands, BOX),
    "negative": (lambda: (cube - 300 for cube in moving(25)), BOX),
    "2 bands": (lambda: moving(2), BOX),
    "200 bands": (lambda: moving(200), BOX),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("name", NEURAL)
def test_awkward_video_gives_finite_boxes(name, case):
    cubes, box = AWKWARD[case]
    boxes = track(name, cubes(), box)
    assert np.isfinite(boxes).all()
    assert (boxes[:, 2:] > 0).all()


@pytest.mark.parametrize("scale", [1e-6, 1e4])
def test_ours_does_not_depend_on_the_cubes_units(scale):
    scaled = track("ours", (cube * scale for cube in moving(16)))
    np.testing.assert_allclose(scaled, track("ours", moving(16)), atol=0.1)


SWITCHED = [{name: False} for name in ("refresh", "spectral", "ridge", "colour", "materials")] + [
    {"threshold": 0.28},
    {"epsilon": 1e-6},
]


@pytest.mark.parametrize("parameters", [*CAPSULE_ABLATION[1:], *SWITCHED], ids=str)
def test_each_switch_of_ours_changes_the_boxes(parameters):
    boxes = track(join_spec("ours", parameters), moving(16, 13))
    assert iou(boxes[-1], BOX._replace(x=76)) > 0.4
    assert not np.array_equal(boxes, track("ours", moving(16, 13)))


def test_recovery_finds_a_target_that_reappears_elsewhere():
    first = np.pad(next(moving(16)), ((0, 0), (0, 64), (0, 0)), "edge")
    gone = first.copy()
    gone[30:54, 40:68] = first[60:84, 40:68]
    back = gone.copy()
    back[30:54, 130:158] = first[30:54, 40:68]
    found, lost = (
        iou(track(spec, [first, first, gone, *[back] * 12])[-1], BOX._replace(x=130))
        for spec in ("ours", "ours:recovery=false")
    )
    assert found > 0.6 > 0.1 > lost


@pytest.mark.parametrize(
    "spec", ["ours:sip=off", "ours:size_rate=nan", "ours:precision=half", "fobaf:window=wide"]
)
def test_a_mistyped_value_is_refused(spec):
    with pytest.raises(UsageError, match=spec.partition(":")[2].partition("=")[0]):
        resolve(spec).create()


def test_weights_of_another_variant_are_refused():
    with pytest.raises(UsageError, match=r"trained with order=0\.5"):
        resolve("fobaf:order=0.3:weights=fobaf.compact").create()


def test_shipped_weights_are_small_and_say_what_made_them():
    paths = list(SHIPPED.glob("*.safetensors"))
    assert {path.stem for path in paths} >= {BUILT_IN[name].weights for name in NEURAL}
    for path in paths:
        record = describe(path)
        assert path.stat().st_size < 5e6
        assert record["data"].startswith("generated video")
        assert record["command"].startswith("bench train")
        assert "/" not in str(record)


@pytest.mark.parametrize("family", ["ours*", "*.compact"])
def test_weights_that_are_compared_had_the_same_data_and_budget(family):
    keys = "data", "steps", "batch", "clips", "seed", "optimiser", "learning_rate"
    budgets = [tuple(describe(path)[key] for key in keys) for path in SHIPPED.glob(f"{family}.safetensors")]
    assert len(budgets) > 1
    assert len(set(budgets)) == 1
