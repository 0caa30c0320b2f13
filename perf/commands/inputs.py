"""Each function fills the current folder with a job's input, from the real data in the reference folder."""

import json
import os
import shutil
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

from trackbench import benchmark
from trackbench.benchmark.results.locating import find_results

MOST_LINKS = 1000  # to one file, which any file system allows


def reference(part):
    return Path(os.environ["TRACKBENCH_REFERENCE_DATA"], part).resolve()


def otb_frames():
    return [sorted(folder.glob("*.jpg")) for folder in sorted(reference("video/OTB").glob("*/img"))]


def write_frames(folders):
    """`folders` gives each folder with its source frames. Repeats are hard links to one copy."""
    copies = {}
    for folder, sources in folders:
        folder.mkdir(parents=True)
        for index, source in enumerate(sources, 1):
            path = folder / f"{index:08}{source.suffix}"
            copy, links = copies.get(source, (None, MOST_LINKS))
            if links == MOST_LINKS:
                copies[source] = shutil.copyfile(source, path), 1
            else:
                path.hardlink_to(copy)
                copies[source] = copy, links + 1


def write_clips(clips):
    folders = [(Path("clips", f"clip{number}"), frames) for number, frames in enumerate(clips)]
    write_frames(folders)
    for folder, frames in folders:
        (folder / "groundtruth.txt").write_text("20,20,40,40\n" * len(frames))


def nothing(_):
    pass


def otb_clips(laps):
    """Eleven OTB recordings, 2,794 frames of 320×240 to 720×400, so many times."""
    write_clips(otb_frames() * laps)


def mixed_clips(laps):
    """The same with a VOT, a UAV123 and a GOT-10k clip: 3,136 frames, of which 5% are 720p or 1080p."""
    folders = sorted({path.parent for path in reference("video").rglob("*.jpg")})
    write_clips([sorted(folder.glob("*.jpg")) for folder in folders] * laps)


def long_clip(frames):
    write_clips([[path for path, _ in zip(cycle(otb_frames()[-1]), range(frames))]])


def short_clips(count):
    write_clips([otb_frames()[-1][:2]] * count)


def ten_clips(_):
    short_clips(10)


def mosaic_clips(frames):
    """Two real 8-bit mosaics as HOT stores them, 9 bits in 16, in clips of ten frames."""
    sources = []
    for path in sorted(reference("spectral/ximea-nir-5x5").glob("*.png")):
        mosaic = np.asarray(Image.open(path))[:1080, :2045].astype(np.uint16)
        noise = np.random.default_rng(0).integers(2, size=mosaic.shape, dtype="u2")
        Image.fromarray(2 * mosaic + noise).save(path.name)
        sources.append(Path(path.name))
    write_clips([sources * 5] * (frames // 10))


def tracked_clip(frames):
    long_clip(frames)
    benchmark.run("mine.py:Reader,still", "folder=clips")


def stored_runs(count):
    short_clips(2)
    Path("results").mkdir()
    for clip in Path("clips").iterdir():
        shutil.copy(clip / "groundtruth.txt", f"results/{clip.name}.txt")
    for number in range(count):
        benchmark.import_results("folder=clips", "results", name=f"tracker{number}")


def result_sets(count):
    """Published results, alternately ATOM's whole pixels and SiamBAN's full precision.

    Two are OTB100's; more are LaSOT's. Copies differ in their first row, so that none can stand for another.
    """
    kind = "otb100" if count == 2 else "lasot"
    Path("bench.toml").write_text(f"datasets.{kind} = '{reference(f'annotations/{kind}')}'")
    dataset = benchmark.load_dataset(f"{kind}={reference(f'annotations/{kind}')}")
    published = {tracker.name: tracker for tracker in find_results(dataset, reference(f"results/{kind}"))[0]}
    attributes = {"all": [sequence.name for sequence in dataset]}
    for sequence in dataset:
        Path("truth", sequence.name).mkdir(parents=True)
        np.savetxt(f"truth/{sequence.name}/groundtruth.txt", sequence.groundtruth, "%g", ",")
        for attribute in sequence.attributes:
            attributes.setdefault(attribute, []).append(sequence.name)
        contents = [published[name].boxes[sequence.name][0].read() for name in ("ATOM", "SiamBAN")]
        for number, content in zip(range(count), cycle(contents)):
            Path(f"sets/set{number}").mkdir(parents=True, exist_ok=True)
            first_row = b"%d,%g,%g,%g" % (number + 1, *sequence.groundtruth[0, 1:])
            Path(f"sets/set{number}/{sequence.name}.txt").write_bytes(
                first_row + content[content.find(b"\n") :]
            )
    Path("attributes.json").write_text(json.dumps(attributes))


def got10k_test(sequences):
    """A stand-in for GOT-10k's test split, with three runs that each toolkit has stored in its own way."""
    random, frame = np.random.default_rng(0), otb_frames()[-1][0]
    names = [f"GOT-10k_Test_{number:06}" for number in range(1, sequences + 1)]
    lengths = random.integers(60, 200, sequences)
    write_frames((Path("GOT-10k/test", name), [frame] * n) for name, n in zip(names, lengths, strict=True))
    Path("GOT-10k/test/list.txt").write_text("\n".join(names))
    for name, length in zip(names, lengths, strict=True):
        Path("GOT-10k/test", name, "groundtruth.txt").write_text("400,300,90,80\n")
        (folder := Path("results/GOT-10k/mine", name)).mkdir(parents=True)
        for repeat in (1, 2, 3):
            boxes = random.normal(0, 1, (length, 4)).cumsum(axis=0) + np.array([400, 300, 90, 80])
            np.savetxt(folder / f"{name}_{repeat:03}.txt", boxes, "%.3f", ",")
        np.savetxt(folder / f"{name}_time.txt", random.uniform(0.01, 0.03, (length, 3)), "%.8f", ",")
    benchmark.import_results("got10k:test=GOT-10k", "results/GOT-10k/mine")


def checkpoint(_):
    import torch

    from trackbench.trackers.training.recipes import recipe_for

    torch.save(recipe_for("fobaf.compact", {"order": 0.3}).network().state_dict(), "model.pth")


def generated(frames):
    benchmark.generate("generated", sequences=2, frames=frames)
