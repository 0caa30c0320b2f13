"""Python's search for garbage, which by default takes a tenth of a short process's time."""

import atexit
import gc

ALLOCATIONS_BETWEEN_SEARCHES = 50_000


def collect_garbage_rarely() -> None:
    """For a process of this project's own that runs no tracker. It makes no last search on exit."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_SEARCHES)
    atexit.register(gc.freeze)
