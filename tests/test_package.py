"""The shape of the package, and the main job from a wheel."""

import ast
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "datasets": set(),
    "trackers": {"datasets"},
    "reports": {"datasets"},
    "benchmark": {"datasets", "trackers", "reports"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    used = set()
    for path in (ROOT / package).rglob("*.py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                used |= {node.module.partition(".")[0]} if node.module else {name.name for name in node.names}
    assert used == MAY_IMPORT[package]


def test_the_main_job_runs_from_a_wheel(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for package in MAY_IMPORT:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        names = set(wheel.namelist())
        wheel.extractall(site)
    assert {name.split("/")[0].partition("-")[0] for name in names} == {"trackbench"}
    files = (path for package in MAY_IMPORT for path in (source / package).rglob("*") if path.is_file())
    assert {f"trackbench/{path.relative_to(source).as_posix()}" for path in files} <= names

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    assert python("-c", "import trackbench.trackers as it; print(it.__file__)").stdout.startswith(str(site))
    done = python("-m", "trackbench.benchmark", "run", "--trackers", "ours,transt", "--format", "json")
    scores = {row["tracker"]: row["auc"] for row in json.loads(done.stdout)}
    assert scores["ours"] > scores["transt.compact"] > 0.4
    assert "index.html" in done.stderr
    assert (tmp_path / "runs" / "report" / "index.html").is_file()
