import cv2
import numpy as np
import pytest


@pytest.fixture
def put(tmp_path):
    """Write text, or an image, below the test's folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            assert cv2.imwrite(str(path), content)
        return path

    return write


@pytest.fixture
def pictures(put):
    """Write frames whose brightness is ten times their number."""

    def write(pattern, numbers):
        for number in numbers:
            put(pattern % number, np.full((8, 12, 3), number * 10 % 256, np.uint8))

    return write
