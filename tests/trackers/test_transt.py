import runpy
import sys
import types
from pathlib import Path

import numpy as np
import pytest
import torch

from trackbench.datasets import Box, Frame, InputError, UsageError
from trackbench.datasets.decode import read_picture
from trackbench.trackers.parts.crop import Region, mean_colour, side_with_context
from trackbench.trackers.registry import resolve
from trackbench.trackers.training.recipes import recipe_for, start_from
from trackbench.trackers.transt.tracker import Transt, build_network
from trackbench.trackers.weights.adding import add_weights
from trackbench.trackers.weights.checkpoints import read_checkpoint
from trackbench.trackers.weights.tensors import save_weights

REFERENCE = Path(__file__).parent / "reference"
GOLDEN = np.load(REFERENCE / "transt" / "golden.npz")
FRAMES = [Frame(read_picture(path)) for path in sorted((REFERENCE / "clip").glob("*.png"))]


def first_box(suffix=""):
    return Box(*map(float, (REFERENCE / "clip" / f"init{suffix}.txt").read_text().replace(",", " ").split()))


@pytest.fixture(scope="module")
def state():
    return runpy.run_path(REFERENCE / "fill.py")["fill"](build_network("full").state_dict())


@pytest.fixture(scope="module")
def weights(state, tmp_path_factory):
    path = tmp_path_factory.mktemp("transt") / "stand-in.safetensors"
    save_weights(path, state, {})
    return path


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKBENCH_WEIGHTS", str(tmp_path / "store"))


@pytest.mark.parametrize(
    ("name", "suffix", "context"), [("template", "", 1), ("template_b", "_b", 1), ("search", "", 3)]
)
def test_crops_match_the_trace(name, suffix, context):
    box = first_box(suffix)
    region = Region.around(*box.centre, side_with_context(box.w, box.h, context))
    crop = region.crop(FRAMES[name == "search"].rgb, len(GOLDEN[name]), mean_colour(FRAMES[0].rgb))
    assert np.abs(crop.astype(int) - GOLDEN[name]).max() <= 1


def raw_outputs(tracker):
    device = tracker.network.input_proj.weight.device
    crops = (torch.tensor(GOLDEN[name][None], device=device) for name in ("template", "search"))
    template, search = (tracker.network.encode((crop,)) for crop in crops)
    return [output.cpu().numpy() for output in tracker.network([template], search)]


def test_fast_mode_is_close_but_not_the_default(weights):
    """Every cell is compared, since stand-in weights give near ties for the best one."""
    logits, boxes = raw_outputs(Transt(weights, precision="bfloat16"))
    assert 0.01 < np.abs(boxes - GOLDEN["raw_pred_boxes"]).mean() * 256 < 2  # pixels of the crop
    assert np.corrcoef(logits[0, :, 0], GOLDEN["raw_pred_logits"][0, :, 0])[0, 1] > 0.98


@pytest.mark.parametrize("zipped", [True, False])
def test_the_authors_checkpoint_makes_transt_official(state, tmp_path, monkeypatch, empty_store, zipped):
    module = types.ModuleType("authors_settings")
    module.Settings = type("Settings", (), {"__module__": module.__name__})
    settings = module.Settings()
    settings.device, settings.nested = torch.device("cpu"), module.Settings()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, module.__name__, module)
        checkpoint = {"epoch": 1000, "net": {**state, "surplus": torch.ones(1)}, "settings": settings}
        torch.save(checkpoint, tmp_path / "transt.pth", _use_new_zipfile_serialization=zipped)
    assert resolve("transt").label == "transt.compact"
    stored = add_weights("transt", tmp_path / "transt.pth")
    assert (resolve("transt").label, resolve("transt").weights) == ("transt.official", stored)
    assert all(torch.equal(value, state[key]) for key, value in read_checkpoint(stored).items())
    with pytest.raises(InputError, match="--replace"):
        add_weights("transt", tmp_path / "transt.pth")


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_runs_no_code(tmp_path, zipped):
    class Touches:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    torch.save(
        {"net": {"a": torch.ones(1)}, "settings": Touches()},
        tmp_path / "a.pth",
        _use_new_zipfile_serialization=zipped,
    )
    assert list(read_checkpoint(tmp_path / "a.pth")) == ["a"]
    assert not (tmp_path / "touched").exists()


def test_wrong_checkpoints_are_refused(state, tmp_path, empty_store):
    (tmp_path / "page.pth").write_text("<html>Quota exceeded</html>")
    torch.save({"net": {}}, tmp_path / "other.pth")
    save_weights(tmp_path / "own.safetensors", {}, {"steps": 1})
    with pytest.raises(InputError, match=r"page\.pth is not a checkpoint"):
        add_weights("transt", tmp_path / "page.pth")
    with pytest.raises(InputError, match="it lacks"):
        add_weights("transt", tmp_path / "other.pth")
    with pytest.raises(UsageError, match="not as the authors'"):
        add_weights("transt", tmp_path / "own.safetensors")
    with pytest.raises(InputError, match="bench weights add transt"):
        resolve("transt.official")


def test_fobaf_takes_every_tensor_of_transt(state, weights):
    network = recipe_for("fobaf.full", {}).network()
    start_from(weights, network)
    own = network.state_dict()
    assert all(torch.equal(own[key], value) for key, value in state.items())
