"""Where and at what precision the built-in networks run."""

import torch

from ..datasets import UsageError

PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16}


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def dtype_of(precision: str) -> torch.dtype:
    if precision not in PRECISIONS:
        raise UsageError(f"precision must be {' or '.join(PRECISIONS)}, not {precision!r}")
    return PRECISIONS[precision]


def use_exact_arithmetic() -> None:
    """cuDNN otherwise rounds float32 convolutions to TF32, and may sum in an order that varies."""
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = True
