import pytest

from trackbench.datasets import UsageError
from trackbench.reports.styles import EMPHASIS_COLOUR, LINES, assign_styles, leaders

NAMES = [f"tracker{index}" for index in range(40)]


def test_forty_curves_all_differ_and_six_differ_in_colour():
    assert len({(s.colour, s.dashes, s.marked) for s in assign_styles(NAMES).values()}) == 40
    assert len({style.colour for style in assign_styles(NAMES[:6]).values()}) == 6


def test_neither_ranking_nor_emphasis_changes_the_others():
    plain, emphasised = assign_styles(NAMES), assign_styles(reversed(NAMES), ["tracker7"])
    assert [name for name in NAMES if plain[name] != emphasised[name]] == ["tracker7"]
    assert emphasised["tracker7"].colour == EMPHASIS_COLOUR
    assert leaders(NAMES, emphasised, 3) == ["tracker0", "tracker1", "tracker7"]


def test_settings_pin_a_style_and_find_a_family():
    settings = {"transt": {"colour": "#123456", "line": "dotted", "emphasise": True}, "absent": {}}
    style = assign_styles(["transt.compact", "ours"], settings=settings)["transt.compact"]
    assert (style.colour, style.dashes, style.emphasised) == ("#123456", LINES["dotted"], True)


@pytest.mark.parametrize("entry", ["red", {"colour": "red;x"}, {"line": 3}, {"emphasise": "no"}, {"size": 1}])
def test_a_wrong_setting_is_named(entry):
    with pytest.raises(UsageError, match=r"styles\.ours"):
        assign_styles(["ours"], settings={"ours": entry})


def test_emphasising_an_unknown_tracker_lists_the_known():
    with pytest.raises(UsageError, match="'our': the trackers are ours"):
        assign_styles(["ours"], ["our"])
