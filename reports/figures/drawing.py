"""A figure that is yet to be drawn, and drawing many on all cores."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from ..presets import Preset
from .house import house_style, save_figure

# Starting a process costs about as much as drawing this many figures.
FIGURES_PER_PROCESS = 5


@dataclass(frozen=True)
class Drawing:
    """`draw` takes the preset and the wanted width, and can be pickled. `numbers` are CSV rows."""

    name: str
    caption: str
    draw: Callable[[Preset, float], Figure]
    numbers: Sequence[Sequence[object]]
    needs_seaborn: bool = False
    by_attribute: bool = False


@dataclass(frozen=True)
class Press:
    """How figures are printed. `text` holds every name in them, so that fonts can be found."""

    preset: str
    columns: int
    formats: tuple[str, ...]
    text: str

    def print(self, drawings: dict[Path, Drawing]) -> dict[Path, float]:
        """Save each drawing under its path, and return the widths in inches."""
        widths = {}
        with house_style(self.preset, self.text) as page:
            for stem, drawing in drawings.items():
                figure = drawing.draw(page, page.column if self.columns == 1 else page.page)
                save_figure(figure, stem, self.formats)
                widths[stem] = figure.get_figwidth()
        return widths

    def print_in_parallel(self, drawings: dict[Path, Drawing]) -> dict[Path, float]:
        """This process takes one share, with all that need seaborn, so that it is imported once."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        count = max(min(cores, len(drawings) // FIGURES_PER_PROCESS), 1)
        shares: list[dict[Path, Drawing]] = [{} for _ in range(count)]
        costs = [0] * count
        for stem, drawing in sorted(
            drawings.items(), key=lambda item: (not item[1].needs_seaborn, -_cost(item[1]))
        ):
            index = 0 if drawing.needs_seaborn else costs.index(min(costs))
            shares[index][stem] = drawing
            costs[index] += _cost(drawing)
        with ThreadPoolExecutor(count) as pool:
            others = pool.map(self._print_elsewhere, shares[1:])
            return self.print(shares[0]) | {
                stem: width for widths in others for stem, width in widths.items()
            }

    def _print_elsewhere(self, drawings: dict[Path, Drawing]) -> dict[Path, float]:
        # Unlike multiprocessing, this never runs the caller's script again, so that needs no main guard.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        done = subprocess.run(
            command, input=pickle.dumps((self, drawings)), stdout=subprocess.PIPE, check=True
        )
        result = pickle.loads(done.stdout)
        if isinstance(result, OSError):
            raise result
        return result


def _cost(drawing: Drawing) -> int:
    return 4 if drawing.needs_seaborn else 1 + len(drawing.numbers) // 100
