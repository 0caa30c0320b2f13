"""Where regenerable files live, and how any file is written."""

import os
import uuid
from pathlib import Path


def cache_folder() -> Path:
    """Files that can be deleted at any time."""
    return Path(os.environ.get("TRACKBENCH_CACHE") or Path.home() / ".cache" / "trackbench")


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old file or the whole new one, whenever the writer dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)  # a full disk names no file
        raise
    finally:
        partial.unlink(missing_ok=True)
