"""A process that prints figures: a pickled press and drawings in, their widths out."""

import os
import pickle
import signal
import sys
from contextlib import suppress
from functools import partial

from ..garbage import collect_garbage_rarely


def _send(result: object) -> None:
    os.write(sys.stdout.fileno(), pickle.dumps(result))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Windows, Ctrl-C ends it without a traceback
    collect_garbage_rarely()
    # No figure needs SciPy. It is optional to seaborn, whose import takes less than half as long without it.
    sys.modules["scipy"] = None  # type: ignore[assignment]
    receive = partial(pickle.load, sys.stdin.buffer)
    with suppress(EOFError, OSError, pickle.UnpicklingError):  # the caller has been killed
        try:
            for printed in receive().print(iter(receive, None)):
                _send(printed)
        except OSError as error:
            _send(error)
