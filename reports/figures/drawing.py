"""A figure that is yet to be drawn, and drawing many on all cores."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from ...datasets.cores import cores
from ...datasets.progress import show_progress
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
    panels: int = 1


@dataclass(frozen=True)
class Press:
    """How figures are printed. `text` holds every name in them, so that fonts can be found."""

    preset: str
    columns: int
    formats: tuple[str, ...]
    text: str

    def print(self, drawings: dict[Path, Drawing]) -> Iterator[tuple[Path, float]]:
        """Save each drawing under its path, and give its width in inches."""
        with house_style(self.preset, self.text) as page:
            for stem, drawing in drawings.items():
                figure = drawing.draw(page, page.column if self.columns == 1 else page.page)
                save_figure(figure, stem, self.formats)
                yield stem, figure.get_figwidth()

    def print_in_parallel(self, drawings: dict[Path, Drawing]) -> dict[Path, float]:
        """This process takes one share, with all that need seaborn, so that it is imported once."""
        count = max(min(cores(), len(drawings) // FIGURES_PER_PROCESS), 1)
        shares: list[dict[Path, Drawing]] = [{} for _ in range(count)]
        costs = [0] * count
        for stem, drawing in sorted(
            drawings.items(), key=lambda item: (not item[1].needs_seaborn, -_cost(item[1]))
        ):
            index = 0 if drawing.needs_seaborn else costs.index(min(costs))
            shares[index][stem] = drawing
            costs[index] += _cost(drawing)
        widths = {}
        with (
            show_progress({"Drawing": len(drawings)}, "figures") as advance,
            ThreadPoolExecutor(count) as pool,
        ):

            def collect(printed: Iterator[tuple[Path, float]]) -> None:
                for stem, width in printed:
                    widths[stem] = width
                    advance("Drawing", 1)

            others = pool.map(collect, map(self._print_elsewhere, shares[1:]))
            collect(self.print(shares[0]))
            list(others)
        return widths

    def _print_elsewhere(self, drawings: dict[Path, Drawing]) -> Iterator[tuple[Path, float]]:
        # Unlike multiprocessing, this never runs the caller's script again, so that needs no main guard.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
            assert worker.stdin and worker.stdout
            pickle.dump((self, drawings), worker.stdin)
            worker.stdin.close()
            for _ in drawings:
                try:
                    result = pickle.load(worker.stdout)
                except EOFError:
                    result = OSError(f"a process that draws figures ended with status {worker.wait()}")
                if isinstance(result, OSError):
                    raise result
                yield result


def _cost(drawing: Drawing) -> int:
    return 4 if drawing.needs_seaborn else drawing.panels
