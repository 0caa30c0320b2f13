"""Remake report.png and figure.png. Neither shows a video's frames.

    python docs/images/remake.py [--workspace DIR, or other options of `bench score`]

It needs Playwright, and Chromium on PATH or in TRACKBENCH_CHROMIUM.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
WIDTH = 1180
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


def save(image: Image.Image, name: str) -> None:
    image.convert("RGB").quantize().save(HERE / name, optimize=True)


def screenshot(report: Path) -> Image.Image:
    """The page down to the end of its curves."""
    with sync_playwright() as playwright:
        program = os.environ.get("TRACKBENCH_CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=[*OFFLINE, "--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.as_uri())
        bottom = page.evaluate("document.getElementById('curves').getBoundingClientRect().bottom")
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 20}
        return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for command in (["report"], ["export", "--formats", "png", "--columns", "2"]):
            bench = [sys.executable, "-m", "trackbench.benchmark"]
            subprocess.run([*bench, *command, "--out", folder, *sys.argv[1:]], check=True)
        save(screenshot(Path(folder) / "index.html"), "report.png")
        plot = min(Path(folder).glob("figures/*-success.png"), key=lambda path: (len(path.name), path))
        with Image.open(plot) as figure:
            save(figure.reduce(2), "figure.png")


if __name__ == "__main__":
    main()
