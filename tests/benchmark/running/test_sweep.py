import json
from dataclasses import replace

import pytest

from trackbench.benchmark import load_dataset, sweep
from trackbench.benchmark.running.search_space import parse_range, split
from trackbench.datasets import UsageError

SPACE = {"step": "0..3.0"}


def test_the_search_never_sees_held_out_sequences_and_resumes(project):
    options = {"workers": 1, "holdout": 0.5}
    whole = sweep("walker.py", SPACE, project.data, trials=3, workspace="whole", **options)
    assert set(project.starts()[:6]) == set(whole.searched)
    assert sorted(whole.searched + whole.held_out) == list("abcd")
    assert whole.parameters["step"] == min(trial["parameters"]["step"] for trial in whole.trials)
    direct = project.run(f"walker.py:step={whole.parameters['step']}", sequences=whole.held_out)
    assert whole.scores["best"]["held_out"] == pytest.approx(direct.scores[0]["auc"])

    sweep("walker.py", SPACE, project.data, trials=2, **options)
    done = project.bench(
        *("sweep", "--trackers=walker.py", "--parameter=step=0..3.0", f"--datasets={project.data}"),
        *("--trials=3", "--holdout=0.5", "--format=json"),
    )
    assert done.stderr.count("Trial ") == 1
    assert json.loads(done.stdout)["trials"] == whole.trials


def test_two_targets_in_one_video_stay_on_one_side(project):
    dataset = load_dataset(project.data)
    twinned = replace(dataset, sequences=(*dataset, replace(dataset["a"], name="twin")))
    for seed in range(10):
        searched, held_out = split(twinned, 0.5, seed)
        assert ("a" in searched) == ("twin" in searched)
        assert ("a" in held_out) != ("a" in searched)


def test_ranges():
    assert repr(parse_range("n", "1..8")).startswith("IntDistribution")
    assert parse_range("rate", "1e-3..0.1:log").log
    assert parse_range("mode", "true, 2,fast").choices == (True, 2, "fast")
    for wrong in ("3..1", "0..1:log", "a..b", "5", "", "0,1..0,5"):
        with pytest.raises(UsageError, match="LOW"):
            parse_range("rate", wrong)
