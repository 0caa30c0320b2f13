"""Checks on what a user typed after a built-in tracker's name."""

import math
from dataclasses import fields
from typing import Any

from ...datasets import UsageError


def require_types(tracker: Any) -> None:
    """A dataclass's switches must be true or false, and its numbers finite and not negative.

    Otherwise `sip=off` would be the text "off", which counts as true.
    """
    for field in fields(tracker):
        value = getattr(tracker, field.name)
        if field.type is bool and value not in (True, False):
            raise UsageError(f"{field.name} must be true or false, not {value!r}")
        is_number = field.type is float or (field.type == float | None and value is not None)
        if is_number and not (isinstance(value, int | float) and 0 <= value < math.inf):
            raise UsageError(f"{field.name} must be a number of 0 or more, not {value!r}")
