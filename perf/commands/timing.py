"""One side of a job, timed in a new process."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from zlib import crc32

import psutil

HERE = Path(__file__).parent
SECONDS_BETWEEN_SAMPLES = 0.1
CALL = """
import contextlib, importlib, sys, time
from {module} import {name}
for deferred in {deferred}:
    with contextlib.suppress(ImportError):
        importlib.import_module(deferred)
imported = set(sys.modules)
started = time.perf_counter()
result = {call}
seconds = time.perf_counter() - started
open("out/seconds", "w").write(str(seconds))
open("out/deferred", "w").write(" ".join(name for name in sys.modules if name not in imported))
if hasattr(result, "to_json"):
    result.to_json("out/scores.json", orient="records")
"""


def input_folder(root, job, amount):
    """Written once, and kept for other jobs and calls."""
    folder = root / f"{job.write.__name__}-{amount}"
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        shutil.copy(HERE / "mine.py", folder)
        shutil.copy(HERE / "peer.py", folder)
        with chdir(folder):
            job.write(amount)
        if hasattr(os, "sync"):
            os.sync()  # so that the disk is idle while the clock runs
        (folder / "ready").touch()
    return folder


def measure(folder, job, amount, side):
    """Seconds and megabytes by column, and the answer. Each side starts with no output and an empty cache."""
    out, config = _emptied(folder / "out"), folder / "bench.toml"
    dataset = next(iter(tomllib.loads(config.read_text())["datasets"])) if config.exists() else None
    if side == "command":
        arguments = [
            "-m",
            "trackbench.benchmark",
            *shlex.split(job.command.format(n=amount, dataset=dataset)),
        ]
        figures = dict(zip(("command", "MB"), _timed(arguments, folder), strict=True))
        if job.again:
            figures["again"] = _timed(arguments, folder)[0]
    else:
        module, call = ("peer", job.peer) if side == "peer" else (job.module, job.call)
        whole = _timed_call(module, call, folder, n=amount, dataset=dataset)
        inside = float((out / "seconds").read_text())
        figures = {"peer script": whole, "peer call": inside} if side == "peer" else {"call": inside}
    return figures, job.answer(out) if job.answer else None


def _emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def _timed_call(module, call, folder, **blanks):
    """On either side, all imports come before the call's clock. A rehearsal finds those that it defers."""
    name, filled = re.match(r"\w+", call)[0], call.format(**blanks)
    script = partial(CALL.format, module=module, name=name, call=filled)
    deferred = folder.parent / f"deferred-{crc32(f'{module}.{call}'.encode())}"
    if not deferred.exists():
        _timed(["-c", script(deferred=[])], folder)
        (folder / "out/deferred").replace(deferred)
        _emptied(folder / "out")
    return _timed(["-c", script(deferred=deferred.read_text().split())], folder)[0]


def _timed(arguments, folder):
    """Wall seconds, and the peak megabytes of all its processes."""
    # An installed package has its bytecode compiled, so both sides may keep theirs.
    environment = os.environ | {"TRACKBENCH_CACHE": str(folder / "out/cache"), "PYTHONDONTWRITEBYTECODE": ""}
    environment |= {"TRACKBENCH_WEIGHTS": str(folder / "out/weights"), "MPLBACKEND": "agg"}
    ended, peak = threading.Event(), 0

    def sample():
        nonlocal peak
        while not ended.wait(SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.Error):
                family = psutil.Process(process.pid)
                peak = max(peak, sum(one.memory_info().rss for one in (family, *family.children(True))))

    with (folder / "out/printed").open("w") as printed:
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=environment, stdout=printed, stderr=subprocess.PIPE
        )
        threading.Thread(target=sample, daemon=True).start()
        messages = process.communicate()[1]
        seconds = time.perf_counter() - started
    ended.set()
    if process.returncode:
        sys.exit(f"{arguments} failed in {folder}:\n{messages.decode()}")
    return seconds, peak / 1e6
