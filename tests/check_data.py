"""Checks chunksim against the known results for public traces.

usage: check_data.py CHUNKSIM DATA

DATA holds openb/, philly/, swf/, pcluster/, sacct/, topo/ and slurm-output/; see
docs/testing.md.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROGRAM, DATA = sys.argv[1], Path(sys.argv[2])


def report(*arguments):
    command = [PROGRAM, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def reports(runs):
    """The report of each list of arguments, with a run on every processor."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda arguments: report(*arguments), runs))


def figure(tree, path):
    for key in path.split("."):
        tree = tree[key]
    return tree


def check_philly():
    folder = DATA / "philly"
    for allocator, wanted in json.loads((folder / "expected.json").read_text()).items():
        got = report("run", "--cluster", folder / "cluster.toml", "--trace", folder / "jobs.csv",
                     "--allocator", allocator)
        # The known figures are rounded: waits to three places, and shares to six.
        wrong = [f"{path} is {figure(got, path)}, not {value}" for path, value in wanted.items()
                 if round(figure(got, path), 3 if path.startswith("wait") else 6) != value]
        yield f"Philly under {allocator}: {len(wanted)} figures", wrong


def check_lifetime_fit():
    folder = DATA / "philly"
    cluster = (folder / "cluster.toml").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        limited = Path(scratch, "limited.csv")
        with open(folder / "jobs.csv") as plain, open(limited, "w") as out:
            subprocess.run([sys.executable, folder / "add_limits.py", "1"], stdin=plain, stdout=out,
                           check=True)
        clusters = {nodes: Path(scratch, f"{nodes}.toml") for nodes in (272, 288, 312)}
        for nodes, path in clusters.items():
            path.write_text(cluster.replace("-288]", f"-{nodes}]"))
        for limits, trace, most in (("modelled", limited, 0.55), ("no", folder / "jobs.csv", 0.85)):
            ours, slurms = (mean_waits(clusters.values(), trace, allocator)
                            for allocator in ("lifetime-fit", "slurm"))
            mean, p99 = (ours[key] / slurms[key] for key in ("mean", "p99"))
            yield (f"Philly with {limits} limits: lifetime-fit waits {mean:.2f} of slurm, "
                   f"p99 {p99:.2f}", [] if mean <= most and p99 <= 1 else [f"over {most} or 1"])


def mean_waits(clusters, trace, allocator):
    runs = reports(("run", "--cluster", cluster, "--trace", trace, "--allocator", allocator)
                   for cluster in clusters)
    waits = [run["wait"] for run in runs]
    return {key: statistics.geometric_mean(wait[key] for wait in waits) for key in ("mean", "p99")}


def starts_in(path):
    with open(path) as rows:
        return {row["job"]: row["start"] for row in csv.DictReader(rows)}


def check_kth():
    folder = DATA / "swf"
    for queue in ("fifo", "easy"):
        with tempfile.TemporaryDirectory() as scratch:
            report("run", "--cluster", folder / "kth-cluster.toml", "--queue", queue,
                   "--trace", folder / "kth-sp2-clean.swf", "--jobs", f"{scratch}/jobs.csv")
            got = starts_in(f"{scratch}/jobs.csv")
        wanted = starts_in(folder / f"kth-starts-{queue}.csv")
        wrong = [f"job {job} starts at {got.get(job)}, not {wanted.get(job)}"
                 for job in {**wanted, **got} if got.get(job) != wanted.get(job)]
        yield f"KTH under {queue}: {len(wanted)} start times", wrong


def check_sites():
    shown = "slurm-output/scontrol_show_"
    small = {"nodes": 8, "cpus": 96, "gpus": 32, "partitions": 3}
    for files, wanted in (
        (["pcluster/slurm.conf"], {"nodes": 35, "cpus": 780, "gpus": 90, "partitions": 3}),
        (["slurm-output/slurm.conf", f"{shown}reservation.txt"], small),
        ([f"{shown}node_d.txt", f"{shown}partition.txt"], small),
        ([f"{shown}node_d_oneliner.txt"], small),
        ([f"{shown}node_d.json"], small),
    ):
        clusters = [word for name in files for word in ("--cluster", DATA / name)]
        got = report("info", *clusters)["totals"]
        yield f"{' and '.join(files)}: totals", [] if got == wanted else [f"{got}, not {wanted}"]


def check_accounting():
    columns = (DATA / "sacct/sonar-noheader.columns").read_text().strip()
    for name, jobs, skipped, *settings in (
        ("sacct/meta-hashsep-multiline.txt", 2, {"step": 2, "duplicate": 2}),
        ("sacct/mila-23.11.json", 1, {}),
        ("sacct/sonar-noheader.psv", 87, {"step": 179, "never-ran": 35},
         "--set", f"workload.columns='{columns}'"),
        ("slurm-output/sacct_parsable2.txt", 21, {"step": 23, "never-ran": 4}),
        ("slurm-output/sacct_parsable2_X.txt", 21, {"never-ran": 4}),
        ("slurm-output/sacct_parsable2_no_window.txt", 21, {"step": 23, "never-ran": 6}),
    ):
        run = report("run", "--cluster", DATA / "slurm-output/slurm.conf", "--trace", DATA / name,
                     *settings)
        got = run["trace"]["rows"], run["jobs"]["submitted"], run["trace"]["skipped_by_cause"]
        wanted = jobs + sum(skipped.values()), jobs, skipped
        wrong = [] if got == wanted else [f"{got}, not {wanted}"]
        if name.startswith("slurm-output") and run["jobs"]["started"] != jobs:
            wrong.append(f"{run['jobs']['started']} jobs start on the cluster that ran {jobs}")
        yield f"{name}: {wanted[0]} rows", wrong


def check_topologies():
    quads = [[0, 1, 2, 3], [4, 5, 6, 7]]
    for name, order, pair_links, quad_links in (
        ("dgx1-v100.txt", [0, 3, 1, 2, 4, 7, 5, 6], 2, 9),
        ("v100-cubemesh-renumbered.txt", [0, 2, 1, 3, 4, 6, 5, 7], 2, 9),
        ("mi250-shownodesbw.txt", list(range(8)), 4, 10),
    ):
        tuned = report("tune", "--topo", DATA / "topo" / name)
        chunks = {level["size"]: level["chunks"] for level in tuned["proposals"][0]["levels"]}
        got = (tuned["chunk_sizes"], tuned["chunk_order"], [pair["links"] for pair in chunks[2]],
               [(quad["devices"], quad["links"]) for quad in chunks[4]])
        wanted = ([1, 2, 4, 8], order, [pair_links] * 4, [(quad, quad_links) for quad in quads])
        yield f"topo/{name}: chunks", [] if got == wanted else [f"{got}, not {wanted}"]


def check_packing():
    folder = DATA / "openb"
    allocators = {"FGD": "fgd", "BestFit": "resource-best-fit"}
    with open(folder / "published.csv") as rows:
        published = [row for row in csv.DictReader(rows)
                     if row["policy"] in allocators and row["arrived_pct"] == "130"]
    for row in published:
        allocator, wanted = allocators[row["policy"]], float(row["mean_alloc_pct"])
        runs = reports(("run", "--cluster", folder / "nodes.csv", "--allocator", allocator,
                        "--trace", folder / f"pods-{row['trace']}.csv", "--seed", seed,
                        "--set", "workload.fill=1.3") for seed in range(42, 52))
        got = 100 * statistics.mean(run["fill"]["allocated"] for run in runs)
        yield (f"openb {row['trace']} under {allocator}: {got:.2f}%, published {wanted:.2f}%",
               [] if abs(got - wanted) <= 0.3 else ["they are over 0.3 points apart"])


def main():
    checks = (check_philly, check_kth, check_sites, check_accounting, check_topologies,
              check_packing, check_lifetime_fit)
    results = [result for check in checks for result in check()]
    for title, wrong in results:
        print("FAIL " if wrong else "ok   ", title, *(f"\n      {line}" for line in wrong[:10]))
    failed = sum(1 for _, wrong in results if wrong)
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


sys.exit(main())
