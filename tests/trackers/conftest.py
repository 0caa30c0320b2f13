import os
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from trackbench.trackers.training.recipes import recipe_for
from trackbench.trackers.weights.published import PUBLISHED

REFERENCE = Path(__file__).parent / "reference"
KEY_LISTS = {"siamrpnpp.otb": "keys_otb.tsv", "siamgat.got10k": "keys_got10k.tsv"}


@cache
def _authors_shapes(name):
    table = REFERENCE / name.partition(".")[0] / KEY_LISTS.get(name, "keys.tsv")
    rows = (line.split("\t") for line in table.read_text().splitlines()[1:])
    return {key: tuple(int(length) for length in shape.split(",") if length) for key, shape, _ in rows}


@pytest.fixture(scope="session")
def authors_shapes():
    """From a stored name to each key and shape of the authors' state dict."""
    return _authors_shapes


@pytest.fixture(scope="session")
def stand_in_weights(tmp_path_factory):
    """A store with `fill.py`'s weights under every name that ships with none. Boxes follow no target.

    A test that asks for it has it as its store, in workers too.
    """
    folder, fill = (
        tmp_path_factory.mktemp("stand-ins"),
        cache(runpy.run_path(REFERENCE / "fill.py")["fill_array"]),
    )
    wanted = {name: _authors_shapes(name) for name in PUBLISHED}
    wanted["transt.full"] = wanted["transt.official"]
    fobaf = recipe_for("fobaf.full", {}).network().state_dict()
    wanted["fobaf.full"] = {key: tuple(value.shape) for key, value in fobaf.items()}
    written = {}
    for name, shapes in wanted.items():
        path = folder / f"{name}.safetensors"
        if (twin := written.setdefault(tuple(shapes.items()), path)) != path:
            os.link(twin, path)
        else:
            save_file({key: fill(key, shape) for key, shape in shapes.items()}, path)
    fill.cache_clear()
    yield folder
    for path in folder.iterdir():  # 1.6 GB, which pytest would keep
        path.unlink()


@pytest.fixture(autouse=True)
def _use_stand_ins(request, monkeypatch):
    if "stand_in_weights" in request.fixturenames:
        monkeypatch.setenv("TRACKBENCH_WEIGHTS", str(request.getfixturevalue("stand_in_weights")))


@pytest.fixture(scope="session")
def moving():
    """Makes 96×128×bands cubes in which a 28×24 target starts at (40, 30) and moves right."""

    def cubes(bands, frames=5, step=3):
        rng = np.random.default_rng(bands)
        ground = rng.uniform(60, 90, (24, 32, bands)).repeat(4, 0).repeat(4, 1)
        target = (rng.uniform(0, 250, (6, 7, 1)) * rng.uniform(0.5, 1, bands)).repeat(4, 0).repeat(4, 1)
        video = np.stack([ground] * frames)
        for time, cube in enumerate(video):
            cube[30:54, 40 + step * time : 68 + step * time] = target[:, : max(88 - step * time, 0)]
        return video

    return cubes
