"""Runs every built-in allocator on the same workloads, and prints a table in Markdown.

usage: shootout.py CHUNKSIM [DATA]

DATA holds philly/; see docs/testing.md. Without it, only generated workloads are run.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

REFERENCE, CHALLENGER = "slurm", "lifetime-fit"
SEEDS = range(1, 6)
PHILLY_NODES = (272, 288, 312)

SMALL = "{ 1 = 80, 2 = 5, 4 = 7, 8 = 8 }"
MIXED = "{ 1 = 55, 2 = 15, 4 = 15, 8 = 13, 16 = 2 }"
LARGE = "{ 1 = 20, 2 = 20, 4 = 25, 8 = 25, 16 = 10 }"
LOGNORMAL = '{ distribution = "lognormal", mean = "2h", sigma = 1.5 }'
LONG_TAIL = '{ distribution = "lognormal", mean = "2h", sigma = 2.2 }'
EXPONENTIAL = '{ distribution = "exponential", mean = "2h" }'
UNIFORM = '{ distribution = "uniform", min = "1h", max = "3h" }'


class Generated(NamedTuple):
    title: str
    width: int = 8
    load: float = 0.8
    gpus: str = MIXED
    duration: str = LOGNORMAL
    queue: str = "fifo"


GENERATED = (
    Generated("mixed sizes"),
    Generated("load 0.7", load=0.7),
    Generated("load 0.9", load=0.9),
    Generated("small jobs", gpus=SMALL),
    Generated("large jobs", gpus=LARGE),
    Generated("4 GPUs a node", width=4),
    Generated("16 GPUs a node", width=16),
    Generated("long tail, load 1", load=1, duration=LONG_TAIL),
    Generated("exponential", duration=EXPONENTIAL),
    Generated("uniform", duration=UNIFORM),
    Generated("`easy`", queue="easy"),
    Generated("`backfill`", queue="backfill"),
)


class Case(NamedTuple):
    """A row of the table: the geometric mean over `runs`, each the arguments of one replay."""

    title: str
    limits: str
    runs: list[list[str]]


class Waits(NamedTuple):
    mean: float
    p99: float


def output_of(*command: str, given: str = "") -> str:
    done = subprocess.run(command, input=given, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


def built_in_allocators(program: str) -> list[str]:
    listed = output_of(program, "--help").partition("\nallocators:\n")[2].partition("\n\n")[0]
    return re.findall(r"^  (\S+)", listed, re.MULTILINE)


def cluster(nodes: int, width: int) -> str:
    sizes = [1 << level for level in range(width.bit_length())]
    return (f'[[nodes]]\nnames = "n[1-{nodes}]"\ncpus = 64\n'
            f"gpus = [{{ count = {width}, chunk_sizes = {sizes} }}]\n")


def generated_cases(scratch: Path) -> Iterator[Case]:
    for number, shape in enumerate(GENERATED):
        path = scratch / f"generated-{number}.toml"
        path.write_text(f"{cluster(512 // shape.width, shape.width)}[workload.generate]\n"
                        f"jobs = 20000\nburst = 3\nload = {shape.load}\ngpus = {shape.gpus}\n"
                        f"duration = {shape.duration}\n")
        runs = [[str(path), "--queue", shape.queue, "--seed", str(seed)] for seed in SEEDS]
        limited = ["--set", "workload.generate.overestimate=[1, 3]"]
        yield Case(shape.title, "1-3x", [run + limited for run in runs])
        yield Case(shape.title, "none", runs)


def philly_traces(folder: Path) -> dict[str, str]:
    """The trace with each kind of time limit."""
    plain = (folder / "jobs.csv").read_text()
    lines = plain.splitlines()

    def limited(limits: list[str]) -> str:
        return "".join(f"{line},{limit}\n" for line, limit in zip(lines, ["time_limit", *limits]))

    # A limit of 0 would mean none.
    durations = [max(int(row["duration"]), 1) for row in csv.DictReader(lines)]
    return {
        "modelled": output_of(sys.executable, str(folder / "add_limits.py"), "1", given=plain),
        "none": plain,
        "exact": limited([str(duration) for duration in durations]),
        "equal": limited([str(max(durations))] * len(durations)),
    }


def philly_cases(scratch: Path, folder: Path) -> Iterator[Case]:
    for nodes in PHILLY_NODES:
        (scratch / f"{nodes}.toml").write_text(cluster(nodes, 8))
    traces = philly_traces(folder)
    for limits, text in traces.items():
        (scratch / f"{limits}.csv").write_text(text)
    # Under backfill, Philly's long queues make a replay too slow to run so many.
    for queue in ("fifo", "easy"):
        for limits in list(traces) if queue == "fifo" else ["modelled", "none"]:
            yield Case(f"Philly, `{queue}`", limits,
                       [["--cluster", f"{scratch}/{nodes}.toml", "--queue", queue,
                         "--trace", f"{scratch}/{limits}.csv"] for nodes in PHILLY_NODES])


def measure(program: str, allocator: str, case: Case) -> Waits:
    def waits_in(run: list[str]) -> Waits:
        report = json.loads(output_of(program, "run", *run, "--allocator", allocator, "--json"))
        # A geometric mean cannot take a zero.
        return Waits(max(report["wait"]["mean"], 1), max(report["wait"]["p99"], 1))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return Waits(*map(geometric_mean, zip(*pool.map(waits_in, case.runs))))


def row_of(case: Case, waits: dict[str, Waits]) -> list[str]:
    reference = waits[REFERENCE]
    ratios = {name: round(waits[name].mean / reference.mean, 2) for name in waits}
    return [case.title, case.limits, f"{reference.mean:,.0f} s",
            *(f"**{ratio:.2f}**" if ratio < ratios[CHALLENGER] else f"{ratio:.2f}"
              for ratio in ratios.values()),
            f"{waits[CHALLENGER].p99 / reference.p99:.2f}"]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(program: str, data: str = "") -> None:
    allocators = built_in_allocators(program)
    with tempfile.TemporaryDirectory() as scratch:
        cases = list(philly_cases(Path(scratch), Path(data, "philly"))) if data else []
        cases += generated_cases(Path(scratch))
        header = ["workload", "limits", "wait", *(f"`{name}`" for name in allocators), "p99"]
        print_row(header)
        print_row(["---"] * len(header))
        for case in cases:
            print_row(row_of(case, {name: measure(program, name, case) for name in allocators}))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(str(error))
