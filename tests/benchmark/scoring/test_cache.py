import os

import pytest

from trackbench.benchmark import score
from trackbench.benchmark.scoring import scorer


@pytest.fixture
def precision(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKBENCH_CACHE", str(tmp_path / "cache"))
    for name in ("truth/a.txt", "truth/b.txt", "T/a.txt", "T/b.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("50,50,20,20\n50,50,20,20\n")
    return lambda: score(f"folder={tmp_path}/truth", results=tmp_path / "T").dp20[0]


def test_unchanged_files_are_not_parsed_again(precision, monkeypatch):
    assert precision() == 1
    monkeypatch.delattr(scorer, "decode_boxes")
    assert precision() == 1


@pytest.mark.parametrize("name", ["T/a.txt", "truth/a.txt"])
def test_a_change_is_noticed_even_at_the_same_size_and_time(precision, tmp_path, name):
    assert precision() == 1
    before = (tmp_path / name).stat()
    (tmp_path / name).write_text("50,50,20,20\n90,50,20,20\n")
    os.utime(tmp_path / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert precision() == 0.75


def test_a_damaged_or_unwritable_cache_changes_nothing(precision, tmp_path, monkeypatch):
    precision()
    [path] = (tmp_path / "cache/scores").iterdir()
    path.write_bytes(path.read_bytes().replace(b"\xf0\x3f", b"\xe0\x3f"))  # every 1.0 becomes 0.5
    assert precision() == 1
    monkeypatch.setenv("TRACKBENCH_CACHE", str(path))
    assert precision() == 1
