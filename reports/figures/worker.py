"""A process that prints its share of the figures: pickled drawings in, their widths out."""

import pickle
import sys

if __name__ == "__main__":
    press, drawings = pickle.load(sys.stdin.buffer)
    try:
        result = press.print(drawings)
    except OSError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)
