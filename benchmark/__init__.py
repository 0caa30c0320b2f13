"""Running, storing and scoring trackers: the Python API. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..datasets import load_dataset as load_dataset
    from ..datasets.synthetic import generate as generate
    from ..trackers.got10k import to_got10k as to_got10k
    from .ablation import ablate as ablate
    from .dataframes import compare as compare
    from .dataframes import curves as curves
    from .dataframes import score as score
    from .diagnosis import diagnose as diagnose
    from .importing import import_results as import_results
    from .publishing import export as export
    from .publishing import report as report
    from .publishing import video as video
    from .running.check import check as check
    from .running.run import run as run
    from .running.speed import speed as speed
    from .running.sweep import sweep as sweep
    from .scoring import evaluate as evaluate
    from .scoring import score_boxes as score_boxes
    from .submission import submit as submit
    from .training import train as train

MODULES = {
    "ablate": ".ablation",
    "check": ".running.check",
    "compare": ".dataframes",
    "curves": ".dataframes",
    "diagnose": ".diagnosis",
    "evaluate": ".scoring",
    "export": ".publishing",
    "generate": "..datasets.synthetic",
    "import_results": ".importing",
    "load_dataset": "..datasets",
    "report": ".publishing",
    "run": ".running.run",
    "score": ".dataframes",
    "score_boxes": ".scoring",
    "speed": ".running.speed",
    "submit": ".submission",
    "sweep": ".running.sweep",
    "to_got10k": "..trackers.got10k",
    "train": ".training",
    "video": ".publishing",
}
__all__ = list(MODULES)


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
