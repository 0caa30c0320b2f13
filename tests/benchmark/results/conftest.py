import numpy as np
import pytest

from trackbench.datasets import Dataset, Sequence


@pytest.fixture
def dataset():
    walk = np.array([[100, 80, 30, 40]]) + np.arange(6)[:, None] * [2.0, 1, 0, 0]
    names = ("car1_1", "car11", "Jogging.1")
    sequences = tuple(
        Sequence(name, walk + np.array([10, 10, 0, 0]) * index) for index, name in enumerate(names)
    )
    return Dataset("otb100", "otb100", sequences, "otb", 3)


@pytest.fixture
def write(dataset, tmp_path):
    """Write a file for each sequence, `shift` pixels off the truth after the first frame."""

    def write_files(pattern, shift=4, change=lambda boxes: boxes, only=slice(None)):
        for sequence in dataset.sequences[only]:
            path = tmp_path / pattern.format(sequence.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            boxes = sequence.groundtruth.copy()
            boxes[1:, 0] += shift
            np.savetxt(path, change(boxes), "%g", ",")

    return write_files
