"""Progress on standard error: bars in a terminal, and an occasional line in a log or a notebook."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from threading import Lock
from time import monotonic

from .worker import OnFrames

SECONDS_BETWEEN_LINES = 20


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def show_progress(frames: Mapping[str, int]) -> AbstractContextManager[OnFrames]:
    """Gives the function to call with a tracker's label and the frames that it has just done."""
    return _bars(frames) if sys.stderr.isatty() else _lines(frames)


@contextmanager
def _bars(frames: Mapping[str, int]) -> Iterator[OnFrames]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("frames"),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bars:
        tasks = {label: bars.add_task(label, total=total) for label, total in frames.items()}
        yield lambda label, count: bars.advance(tasks[label], count)


@contextmanager
def _lines(frames: Mapping[str, int]) -> Iterator[OnFrames]:
    done, lock, last = Counter[str](), Lock(), monotonic()

    def on_frames(label: str, count: int) -> None:
        nonlocal last
        with lock:
            done[label] += count
            if monotonic() - last > SECONDS_BETWEEN_LINES:
                last = monotonic()
                say(", ".join(f"{name} {done[name]}/{total} frames" for name, total in frames.items()))

    yield on_frames
