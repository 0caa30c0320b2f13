"""The tables of measured scores."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ..evaluation import Evaluation, TrackerScores
from ..metrics import (
    FEWEST_SEQUENCES,
    METRICS,
    SIGNIFICANCE,
    headline,
    sequence_scores,
    testable,
    within_noise,
)
from .model import MISSING, Cell, Column, Table, number, ranked

INTERVAL = "95% interval"
CONTENDED_NOTE = "* Timed while other workers shared the machine."


def protocol_name(evaluation: Evaluation) -> str:
    """A dataset with no protocol of its own names the one that it borrows."""
    own = evaluation.dataset.kind.startswith(evaluation.rule.partition("_")[0])
    name = evaluation.protocol if own or evaluation.protocol != "official" else evaluation.rule
    return {"hot": "HOT", "otb": "OTB", "lasot": "LaSOT"}.get(name, name)


def describe(evaluation: Evaluation) -> str:
    count = len(evaluation.dataset)
    sequences = f"{count} sequence{'s' * (count != 1)}"
    return f"{evaluation.dataset.title}: {sequences}, {protocol_name(evaluation)} protocol"


def overall(evaluation: Evaluation, tracker: TrackerScores | None, key: str) -> float | None:
    if tracker is None or key not in tracker.metrics:
        return None
    return float(evaluation.mean(tracker.metrics[key]))


def speed_cell(tracker: TrackerScores | None) -> Cell:
    if tracker is None or tracker.fps is None:
        return Cell(MISSING)
    text = format(tracker.fps, ".2f" if tracker.fps < 1 else ".1f" if tracker.fps < 1000 else ".0f")
    return Cell(text + "*" * tracker.fps_contended, tracker.fps)


def hardware_notes(trackers: Sequence[TrackerScores]) -> list[str]:
    machines = {tracker.provenance.get("hardware") for tracker in trackers if tracker.fps is not None}
    if None in machines:
        return ["Speeds from result files were timed elsewhere, on unknown hardware."]
    return ["Speeds were timed on different hardware."] if len(machines) > 1 else []


def speed_notes(trackers: Sequence[TrackerScores]) -> list[str]:
    contended = any(tracker.fps is not None and tracker.fps_contended for tracker in trackers)
    return [CONTENDED_NOTE] * contended + hardware_notes(trackers)


def small_sample_notes(evaluation: Evaluation) -> list[str]:
    if np.count_nonzero(evaluation.weights) >= FEWEST_SEQUENCES:
        return []
    return ["Too few sequences for an interval, or to tell a gap from noise."]


def rank_ranges(ranks: list[int]) -> str:
    """[1, 2, 3, 5] as `1–3, 5`."""
    runs = [[rank for _, rank in run] for _, run in groupby(enumerate(ranks), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def leaderboard_table(evaluation: Evaluation) -> Table:
    """One dataset's ranking, with intervals and the gaps that are within noise."""
    trackers, keys = evaluation.trackers, headline(evaluation)
    columns = [
        Column("#", [number(rank, "d") for rank in range(1, len(trackers) + 1)]),
        Column.of_text("Tracker", (t.name for t in trackers)),
    ]
    notes = speed_notes(trackers)
    for key in keys:
        columns.append(Column(METRICS[key], ranked(overall(evaluation, t, key) for t in trackers)))
        if key == keys[0] and any(key in t.intervals for t in trackers):
            spans = (
                "{:.3f}–{:.3f}".format(*t.intervals[key]) if key in t.intervals else MISSING for t in trackers
            )
            columns.append(Column.of_text(INTERVAL, spans, "r"))
        if key == keys[0] and any(key in t.spread for t in trackers):
            columns.append(Column("SD of runs", [number(t.spread.get(key)) for t in trackers]))
    if any(t.fps is not None for t in trackers):
        columns.append(Column("FPS", [speed_cell(t) for t in trackers]))
    if testable(evaluation):
        ties = (rank_ranges(within_noise(evaluation, t.name)) or MISSING for t in trackers)
        columns.append(Column.of_text("Ties", ties))
        notes.append(
            f"Ties: ranks within noise of this one (paired test over sequences, p ≥ {SIGNIFICANCE})."
        )
    notes += small_sample_notes(evaluation)
    return Table(describe(evaluation), columns, notes, keys=2)


def _tracker_columns(evaluation: Evaluation, scores: np.ndarray) -> list[Column]:
    """A column per tracker from a trackers×rows array, with places marked along each row."""
    rows = [ranked(row) for row in scores.T.tolist()]
    return [Column(t.name, [row[index] for row in rows], "c") for index, t in enumerate(evaluation.trackers)]


def attribute_scores(evaluation: Evaluation, key: str) -> np.ndarray:
    """trackers×(attributes and, last, all sequences)."""
    values = np.stack([tracker.metrics[key] for tracker in evaluation.trackers], axis=1)
    return np.stack([evaluation.mean(values, name) for name in [*evaluation.attributes, None]], axis=1)


def attribute_table(evaluation: Evaluation, key: str) -> Table:
    """Attributes by trackers."""
    names = [*evaluation.attributes, None]
    columns = [
        Column.of_text("Attribute", (name or "All" for name in names)),
        Column("Sequences", [number(evaluation.members(name).sum(), "d") for name in names]),
        *_tracker_columns(evaluation, attribute_scores(evaluation, key)),
    ]
    return Table(
        f"{METRICS[key]} by attribute on {describe(evaluation)}", columns, keys=2, rule_above=len(names) - 1
    )


def sequence_table(evaluation: Evaluation, key: str) -> Table:
    """Sequences by trackers."""
    scores = sequence_scores(evaluation, key)
    names = Column.of_text("Sequence", (sequence.name for sequence in evaluation.dataset))
    caption = f"{METRICS[key]} by sequence on {describe(evaluation)}"
    return Table(caption, [names, *_tracker_columns(evaluation, scores)])
