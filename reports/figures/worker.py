"""A process that prints its share of the figures: pickled drawings in, their widths out."""

import pickle
import signal
import sys

from ..garbage import collect_garbage_rarely


def _send(result: object) -> None:
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    collect_garbage_rarely()
    press, drawings = pickle.load(sys.stdin.buffer)
    try:
        for printed in press.print(drawings):
            _send(printed)
    except OSError as error:
        _send(error)
