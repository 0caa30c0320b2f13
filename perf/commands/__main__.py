"""The entry point: choose jobs, take turns among their sides, check the answers and print a table."""

import json
import math
import statistics
import tempfile
from itertools import combinations, product
from pathlib import Path

import click

from .jobs import JOBS, SIZES
from .timing import input_folder, measure

SIDES = ("peer", "command", "call")
TOLERANCE = 0.00051  # the report's page rounds to three decimals
COLUMNS = ("command", "peer script", "ratio", "call", "peer call", "ratio", "again", "MB", "growth")


@click.command(epilog=f"Jobs: {', '.join(JOBS)}")
@click.argument("names", nargs=-1, type=click.Choice(list(JOBS)), metavar="[JOB]...")
@click.option("--size", "sizes", multiple=True, type=click.Choice(SIZES), default=SIZES)
@click.option("--side", "sides", multiple=True, type=click.Choice(SIDES), default=SIDES)
@click.option("--rounds", default=1, help="The table shows medians. With 0, inputs are only written.")
@click.option("--folder", type=Path, help="Keep inputs and timings here, and add to those of earlier calls.")
def main(names, sizes, sides, rounds, folder):
    """Time these jobs, or all. Real clips and results are read from TRACKBENCH_REFERENCE_DATA.

    `growth` is the command's time on the large input over that on the usual one, a tenth of it.

    \b
    Example:
      python -m perf.commands score report --size small --size usual --rounds 3
    """
    with tempfile.TemporaryDirectory() as scratch:
        root = (folder or Path(scratch)).resolve()
        print(f"| job | input | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 2)}")
        for name in names or JOBS:
            job, usual = JOBS[name], {}
            for size, amount in zip(SIZES, job.amounts, strict=False):
                record = root / "timings" / f"{name}-{size}.jsonl"
                if size in sizes:
                    add_timings(record, input_folder(root, job, amount), job, amount, sides, rounds)
                if record.exists():
                    medians = checked_medians(record)
                    described = f"{size}: {amount:,} {job.unit}" if job.unit else ""
                    print(f"| {name} | {described} | {' | '.join(cells(medians, usual))} |", flush=True)
                    usual = medians if size == "usual" else {}


def add_timings(record, folder, job, amount, sides, rounds):
    record.parent.mkdir(exist_ok=True)
    for _, side in product(range(rounds), sides):
        if getattr(job, side):
            figures, answer = measure(folder, job, amount, side)
            with record.open("a") as file:
                print(json.dumps({"side": side, "figures": figures, "answer": answer}), file=file)


def checked_medians(record):
    timings = [json.loads(line) for line in record.read_text().splitlines()]
    answers = {timing["side"]: timing["answer"] for timing in timings if timing["answer"] is not None}
    for (side, one), (other_side, other) in combinations(answers.items(), 2):
        if not one or one.keys() != other.keys() or not all(abs(one[k] - other[k]) < TOLERANCE for k in one):
            raise click.ClickException(f"{record}: the answers of the {side} and the {other_side} differ")
    columns = {}
    for timing in timings:
        for column, value in timing["figures"].items():
            columns.setdefault(column, []).append(value)
    return {column: statistics.median(values) for column, values in columns.items()}


def cells(medians, usual):
    def figure(column, among=medians):
        return among.get(column) or math.nan

    shown = []
    for ours, theirs in (("command", "peer script"), ("call", "peer call")):
        shown += [f"{figure(ours):.3f}", f"{figure(theirs):.3f}", f"{figure(theirs) / figure(ours):.1f}×"]
    growth = figure("command") / figure("command", usual)
    shown += [f"{figure('again'):.3f}", f"{figure('MB'):.0f}", f"{growth:.1f}×"]
    return ["" if "nan" in cell else cell for cell in shown]


if __name__ == "__main__":
    main(prog_name="python -m perf.commands")
