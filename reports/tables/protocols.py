"""One dataset's scores under several protocols, side by side."""

from ..evaluation import Evaluation
from ..metrics import METRICS, headline
from .model import Column, Table, number
from .scores import overall


def protocol_table(evaluations: list[Evaluation]) -> Table:
    """Four decimals, since toolkits often agree in the first three."""
    names = dict.fromkeys(tracker.name for evaluation in evaluations for tracker in evaluation.trackers)
    rows = [
        (e, tracker) for name in names for e in evaluations for tracker in e.trackers if tracker.name == name
    ]
    keys = [key for key in METRICS if any(key in headline(evaluation) for evaluation in evaluations)]
    protocols = (f"official ({e.rule})" if e.protocol == "official" else e.protocol for e, _ in rows)
    columns = [
        Column.of_text("Tracker", (tracker.name for _, tracker in rows)),
        Column.of_text("Protocol", protocols),
        *(
            Column(METRICS[key], [number(overall(e, tracker, key), ".4f") for e, tracker in rows])
            for key in keys
        ),
    ]
    return Table(f"{evaluations[0].dataset.title}, by protocol", columns, keys=2)
