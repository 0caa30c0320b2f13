"""From stored runs and result files to a report, a paper's figures and tables, or a video."""

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..datasets import Dataset, InputError, Sequence, UsageError, load_dataset
from ..datasets.names import Names
from ..datasets.storage import write_atomically
from ..reports.evaluation import Evaluation, TrackerScores
from ..reports.presets import FIGURE_FORMATS, PRESETS
from ..reports.quoted import load_quoted
from ..reports.study import Study, Variant
from ..reports.styles import assign_styles
from ..trackers.catalogue import BUILT_IN
from ..trackers.registry import parse_spec
from .arguments import open_workspace
from .config import load_config
from .scoring import evaluate_all
from .scoring.restricting import restrict

Location = str | Path
Sources = Iterable[Location]
Datasets = Iterable[str | Dataset] | str | Dataset | None
Frames = Mapping[str, Iterable[int]]

MAX_FPS = 240


def write_report(
    evaluations: Iterable[Evaluation], out: Path, *, emphasise: Iterable[str] = (), quoted: Sources = ()
) -> Path:
    """Write `index.html` in the folder `out`, and return its path."""
    from ..reports.page import GENERATOR, render_page

    path = Path(out) / "index.html"
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if GENERATOR.encode() not in file.read(1000):
                raise InputError(f"{path} is not a trackbench report, so it is kept: choose another folder")
    write_atomically(path, render_page(make_study(evaluations, emphasise, quoted)).encode(errors="replace"))
    return path


def write_export(
    evaluations: Iterable[Evaluation],
    out: Path,
    *,
    preset: str = "ieee",
    columns: int = 1,
    formats: Iterable[str] = FIGURE_FORMATS,
    frames: Frames | None = None,
    emphasise: Iterable[str] = (),
    quoted: Sources = (),
) -> list[Path]:
    """Write a paper's figures and tables in the folder `out`, and return the files.

    `frames` maps the qualitative figure's sequences to frame numbers from 1, or to none to have them chosen.
    """
    formats = tuple(dict.fromkeys(_listed(formats)))
    choices: list[tuple[str, Any, Any]] = [
        ("preset", preset, PRESETS),
        ("number of columns", columns, (1, 2)),
    ]
    for what, value, known in [*choices, *(("format", format, FIGURE_FORMATS) for format in formats)]:
        if value not in known:
            raise UsageError(f"unknown {what} {value!r}: choose from {', '.join(map(str, known))}")
    study = make_study(evaluations, emphasise, quoted)
    wanted = {}
    for name, numbers in (frames or {}).items():
        sequence = _find_filmed([e.dataset for e in study.evaluations], name)[1]
        wanted[sequence.name] = _checked_frames(sequence, numbers)

    from ..reports.export import export_study

    return export_study(study, Path(out), preset, columns, formats, wanted)


def report(
    datasets: Datasets = None,
    *,
    out: Location | None = None,
    emphasise: Iterable[str] = (),
    quoted: Sources = (),
    **choices: Any,
) -> Path:
    """`bench report`. `choices` are those of `scoring.evaluate_all`."""
    out = out or open_workspace(choices.get("workspace")).root / "report"
    evaluations = _evaluated(datasets, {"keep_overlaps": True, **choices})
    return write_report(evaluations, Path(out), emphasise=emphasise, quoted=quoted)


def export(datasets: Datasets = None, *, out: Location, **options: Any) -> list[Path]:
    """`bench export`. `options` are those of `write_export` and of `scoring.evaluate_all`."""
    settings = {key: options.pop(key) for key in write_export.__kwdefaults__ or () if key in options}
    return write_export(_evaluated(datasets, options), Path(out), **settings)


def video(
    sequence: str,
    out: Location,
    *,
    datasets: Datasets = None,
    frames: tuple[int, int] | None = None,
    fps: float = 25,
    emphasise: Iterable[str] = (),
    **choices: Any,
) -> Path:
    """`bench video`. `frames` are the first and last, from 1; `choices` are those of `scoring.evaluate`."""
    specs = _listed(datasets or open_workspace(choices.get("workspace")).dataset_specs())
    dataset, clip = _find_filmed([d if isinstance(d, Dataset) else load_dataset(d) for d in specs], sequence)
    first, last = _checked_frames(clip, frames or (1, len(clip.groundtruth)))
    if first > last:
        raise UsageError(f"the first frame, {first}, comes after the last, {last}")
    if not 1 <= fps <= MAX_FPS:
        raise UsageError(f"the frame rate must be from 1 to {MAX_FPS}, not {fps}")
    study = make_study(_evaluated(replace(dataset, sequences=(clip,), full_size=1), choices), emphasise)

    from ..reports.video import write_video

    write_video(study.boards[0].evaluation, clip, study.styles, Path(out), range(first - 1, last), fps)
    return Path(out)


def _evaluated(datasets: Datasets, choices: dict[str, Any]) -> list[Evaluation]:
    evaluations = evaluate_all(datasets, **choices)
    for evaluation in evaluations:
        for tracker, reason in evaluation.left_out.items():
            print(f"Warning: {tracker} is left out on {evaluation.dataset.name}: {reason}", file=sys.stderr)
    return evaluations


def _listed(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | Path | Dataset) else list(values)


def make_study(
    evaluations: Iterable[Evaluation], emphasise: Iterable[str] = (), quoted: Sources = ()
) -> Study:
    evaluations = list(evaluations)
    scored = tuple(evaluation for evaluation in evaluations if evaluation.trackers)
    if not scored:
        for name, reason in (fault for evaluation in evaluations for fault in evaluation.left_out.items()):
            raise InputError(
                f"no tracker has complete results (--common allows fewer sequences). {name}: {reason}"
            )
        raise InputError("no tracker has scores to show: run or import one first")
    trackers = [tracker for evaluation in scored for tracker in evaluation.trackers]
    styles = assign_styles((tracker.name for tracker in trackers), _listed(emphasise), load_config().styles)
    variants = {tracker.name: _variant(tracker) for tracker in trackers}
    return Study(scored, restrict, styles, load_quoted(_listed(quoted)), variants)


def _variant(tracker: TrackerScores) -> Variant:
    try:
        base, changes = parse_spec(tracker.name)
    except UsageError:  # a folder of results may have any name
        base, changes = tracker.name, {}
    switches = BUILT_IN[base].switches if base in BUILT_IN else {}
    return Variant(base, changes, {**switches, **json.loads(tracker.provenance.get("defaults", "{}"))})


def _find_filmed(datasets: list[Dataset], name: str) -> tuple[Dataset, Sequence]:
    matches = [(dataset, Names(sequence.name for sequence in dataset).match(name)) for dataset in datasets]
    found = [(dataset, dataset[match]) for dataset, match in matches if match]
    if not found:
        raise UsageError(f"no sequence {name!r} in {', '.join(dataset.name for dataset in datasets)}")
    filmed = [(dataset, sequence) for dataset, sequence in found if sequence.video is not None]
    if not filmed:
        raise InputError(f"{name} has annotations but no frames to draw on")
    if len(names := dict.fromkeys(dataset.name for dataset, _ in filmed)) > 1:
        raise UsageError(f"{name} is in {' and '.join(names)}: choose one with --datasets")
    return filmed[0]


def _checked_frames(sequence: Sequence, numbers: Iterable[int]) -> list[int]:
    numbers, count = list(numbers), len(sequence.groundtruth)
    for number in numbers:
        if not 1 <= number <= count:
            raise UsageError(f"{sequence.name} has frames 1 to {count}, and no frame {number}")
    return numbers
