from itertools import islice

import numpy as np
import pytest
from scipy.io import loadmat

from trackbench.datasets import Box, Frame, load_dataset
from trackbench.trackers.kcf.tracker import Kcf


@pytest.mark.parametrize(
    ("name", "frames"), [("Crossing", 120), ("Football1", 74), ("DragonBaby", 113), ("MotorRolling", 25)]
)
def test_the_boxes_are_the_authors(reference_data, name, frames):
    """MotorRolling's target is large enough to be tracked at half the resolution."""
    sequence = load_dataset(f"otb100={reference_data}/video/OTB")[name]
    published = loadmat(reference_data / f"results/otb100/KCF/{name}_KCF.mat", simplify_cells=True)
    tracker, video = Kcf(), islice(sequence.video, frames)
    tracker.init(next(video), sequence.first_box)
    same = (np.array([*map(tracker.update, video)]) == published["results"]["res"][1:frames]).all(1)
    assert same.mean() > 0.9


def test_the_kernel_is_a_gaussian_of_the_distance_to_each_shift():
    tracker = Kcf()
    tracker.init(Frame(np.zeros((40, 40), np.uint8)), Box(10, 10, 10, 8))
    first, second = np.random.default_rng(0).random((2, *tracker.cells, 3))
    expected = [
        np.exp(-np.square(np.roll(first, shift, (0, 1)) - second).mean() / 0.5**2)
        for shift in np.ndindex(tracker.cells)
    ]
    kernel = tracker._kernel(*np.fft.rfft2([first, second], axes=(1, 2)))
    np.testing.assert_allclose(np.fft.irfft2(kernel, tracker.cells).ravel(), expected)
