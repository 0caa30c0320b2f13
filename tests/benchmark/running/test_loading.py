"""Constructors and parameters that the tracker's process must cope with."""

import pytest

from trackbench.datasets import UsageError
from trackbench.trackers.registry import resolve

TRACKER = """
import enum
from trackbench.trackers.still import Still

class Mode(str, enum.Enum):
    FAST = "fast"

class Moody(Still):
    def __init__(self, mode=Mode.FAST, precision=Mode.FAST, size=2):
        pass

class Needy(Still):
    def __init__(self, size, **more):
        pass
"""


def test_a_default_of_the_trackers_own_type_stays_in_its_process(project):
    project.write("moody.py", TRACKER)
    assert project.only(project.run("moody.py:Moody")).record["defaults"] == {"size": 2}


def test_a_missing_parameter_is_named_when_any_other_is_taken(project):
    project.write("needy.py", TRACKER)
    with pytest.raises(UsageError, match=r"missing .* 'size'"):
        resolve("needy.py:Needy:other=1").create()


def test_a_spectral_library_is_in_the_fingerprint(project, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    runs = []
    for last in (0.5, 0.6):
        project.write("spectra.csv", f"1,0,0\n0,1,0\n0,0,1\n0.5,0.5,{last}")
        result = project.run("mht:library=~/spectra.csv", sequences="c")
        assert result.tracked == 1
        runs.append(project.only(result))
    assert runs[0].fingerprint != runs[1].fingerprint
    assert runs[0].record["data"]["library"] != runs[1].record["data"]["library"]
