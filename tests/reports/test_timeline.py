import numpy as np

from trackbench.datasets import Box
from trackbench.reports.pictures import spectra
from trackbench.reports.timeline import binned, lost_spans, overlaps, shown_boxes, telling_frames


def test_a_loss_needs_ten_frames_and_outlasts_an_absence():
    overlap = np.array([1] * 2 + [0] * 9 + [1] + [0.05] * 5 + [np.nan] * 20 + [0] * 5)
    assert lost_spans(overlap).tolist() == [[12, 41]]


def test_absent_frames_are_neither_lost_nor_drawn(awkward):
    sequence = awkward.dataset[0]
    values = overlaps(awkward.trackers, sequence)
    assert np.flatnonzero(np.isnan(values[0])).tolist() == [30, 31, 32]
    assert [lost_spans(row).tolist() for row in values[:2]] == [[], [[10, 24]]]
    assert np.isnan(shown_boxes(awkward.trackers, sequence)[30, :2, 0]).tolist() == [True, False]


def test_bins_leave_out_absent_frames():
    np.testing.assert_array_equal(
        binned(np.array([[1, 0, np.nan, np.nan, np.nan, 1, 0.5]]), 2), [[0.5, np.nan, 1, 0.5]]
    )


def test_telling_frames_are_where_trackers_differ():
    values = np.ones((2, 101))
    values[1, [0, 20, 70]] = 0
    assert telling_frames(values, 2) == [20, 70]
    assert telling_frames(values[1:], 2) == [20, 70]
    assert telling_frames(values[:, :3], 5) == [1, 2]


def test_spectra_separate_target_from_background(dataset):
    cube = dataset[0].video[0].cube
    quartiles = spectra(cube, dataset[0].first_box)
    assert quartiles["Target"].tolist() == [[10, 20, 30, 40, 50, 60]] * 3
    assert quartiles["Background"].tolist() == [[20] * 6] * 3
    assert list(spectra(cube, Box(0, 0, 100, 60))) == ["Target"]


def test_kept_overlaps_round_as_the_exact_ones_do(scored, awkward, awkward_names):
    kept = scored(awkward_names, protocol="visible_only", keep_overlaps=True)
    for sequence in awkward.dataset:
        exact = overlaps(awkward.trackers, sequence)
        rounded = np.stack([tracker.overlaps(sequence) for tracker in kept.trackers])
        np.testing.assert_array_equal(rounded.round(2), exact.round(2))
