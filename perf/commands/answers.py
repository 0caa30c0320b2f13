"""What a job's output says, as numbers by name, so that the sides can be checked against each other."""

import csv
import json
import re
import zipfile
from collections import Counter

import numpy as np


def boxes(out):
    """Each clip's sum of the boxes after the first, over all trackers."""
    sums = Counter()
    for path in out.glob("results/clips/*/*.txt"):
        sums[path.stem] += np.loadtxt(path, delimiter=",")[1:].sum()
    return sums


def scores(out):
    """Each tracker's AUC, from the rows, the tables or the page that was written."""
    if (page := out / "index.html").exists():
        names, shown = re.search(r'"scores":(\[[^\]]*\]),.*?"trackers":(\[[^\]]*\])', page.read_text()).group(
            2, 1
        )
        return dict(zip(json.loads(names), map(float, json.loads(shown)), strict=True))
    if (table := out / "tables/scores.csv").exists():
        rows = csv.DictReader(table.read_text().splitlines())
    else:
        rows = json.loads(
            next(filter(lambda path: path.exists(), [out / "scores.json", out / "printed"])).read_text()
        )
    return {row["tracker"]: float(row["auc"]) for row in rows}


def packed(out):
    """The sum of each file of boxes in the zip."""
    with zipfile.ZipFile(out / "mine.zip") as archive:
        names = [name for name in archive.namelist() if re.search(r"_00\d\.txt", name)]
        return {name: np.loadtxt(archive.open(name), delimiter=",").sum() for name in names}
