"""Fails one allocation after another. Each run gives the right bytes, or status 2 and a message.

A seeded few are failed for each command. SWEEP=N fails up to N, which is most searching in a build
with -DCHUNKSIM_SANITIZE, where arenas allocate each item by itself.
"""

import gzip
import os
import random
import re
import shutil
import subprocess
import unittest

from support import PROGRAM, ROOT, CommandTest, plugin
from test_tune import CROSSED, table

SWEEP = int(os.environ.get("SWEEP", 12))
SCENARIO = """cluster = "cluster.toml"
about = "A string that is too long to be kept inside a std::string."
scheduler.queue = "backfill"
jobs = [
  { name = "a", gpus = 8, duration = 9.5, steps = [{ name = "s", srun = "--gres=gpu:1" }] },
  { name = "b", sbatch = "-N2 --gres=gpu:8 -t 5", duration = 5 },
  { name = "odd", gpus = 3 },
  { name = "many", sbatch = "--array=1-2%1 -d afterok:a --begin=now+20", duration = 1 },
]
events = [{ at = 2, drain = "n2" }, { at = 4, resume = "n2" }]
expect = [{ job = "b", start = 9.5 }, { metric = "jobs.rejected", equals = 1 }]
"""
TRACE = 'job,submit,duration,gpus\n"a, quoted",5,10,4\nb,0,3,8\nc,1,2,8\n'
SITE = ROOT / "scenarios/examples/site"
STUDY = ("compare", "s.toml", "--allocators", "first-fit,slurm")


@unittest.skipIf(SWEEP == 0, "no allocation is to fail")
class ScarceMemory(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.toml", SCENARIO)

    def attempt(self, arguments, before, **settings):
        """Runs among the files `before`, and puts them back. Returns the run, and what it left."""
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        environment = {**os.environ, "LD_PRELOAD": plugin("tests/shims/scarce_memory.c"),
                       "ASAN_OPTIONS": sanitizer,
                       **{f"SCARCE_{key.upper()}": str(value) for key, value in settings.items()}}
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, env=environment,
                              capture_output=True, timeout=120)
        after = self.files()
        for name in after.keys() - before.keys():
            (self.folder / name).unlink()
        for name, content in before.items() - after.items():
            self.write(name, content)
        return done, after

    def sweep(self, *arguments, status=0):
        before = self.files()
        right, whole = self.attempt(arguments, before, tally="tally")
        self.assertEqual(right.returncode, status, right.stderr)
        count = int(whole.pop("tally"))
        faults = []
        refused = 0
        for number in sorted(random.Random(1).sample(range(1, count + 1), min(count, SWEEP))):
            # Memory may come back at once, or never.
            for last in (number, 2 ** 62)[:1 + (number % 4 == 0)]:
                done, after = self.attempt(arguments, before, first=number, last=last)
                refused += done.returncode == 2
                if done.returncode == 2:
                    holds = (re.search(rb"memory|cannot load the plug-in", done.stderr)
                             and right.stdout.startswith(done.stdout)
                             and after.items() <= before.items() | whole.items()
                             and after.keys() >= before.keys())
                else:
                    holds = (done.returncode, done.stdout, done.stderr, after) == (
                        status, right.stdout, right.stderr, whole)
                if not holds:
                    faults.append(f"{number}-{last}: status {done.returncode}, {done.stderr}")
        if "SWEEP" in os.environ:
            print(f"{min(count, SWEEP)} of {count} allocations, {len(faults)} faults:", *arguments)
        self.assertFalse(faults, "\n".join(["", *faults]))
        self.assertGreater(refused, 0)

    def test_run(self):
        self.sweep("run", "s.toml", "--jobs", "j.jsonl", "--html", "r.html", "--timeline", "t.json")

    def test_traces(self):
        self.write("t.gz", gzip.compress(TRACE.encode()))
        self.sweep("run", "--cluster=cluster.toml", "--trace=t.gz", "--jobs=j.csv", "--json",
                   "--set", "until=1h", "--allocator=lifetime-fit")
        self.write("t.txt", TRACE.encode("utf-16"))
        self.sweep("run", "--cluster=cluster.toml", "--trace=t.txt", "--allocator=fgd")

    def test_every_kind_of_scenario(self):
        for name in ("cloud-nodes", "node-groups", "easy-backfilling", "what-chunks-refuse"):
            self.sweep("run", f"{ROOT}/scenarios/examples/{name}.toml")

    def test_a_queue_whose_roster_is_three_pages_deep(self):
        jobs = (f'{{ name = "j{i}", gpus = 8, duration = 1, priority = {1 + i * 37 % 101} }},'
                for i in range(100))
        self.write("long.toml", f'cluster = "cluster.toml"\njobs = [{"".join(jobs)}]\n')
        self.sweep("run", "long.toml")

    def test_a_cluster_large_enough_for_cohorts(self):
        self.write("large.toml", """jobs = [{ name = "a", gpus = 1, duration = 1 }]
            nodes = [{ names = "n[1-128]", cpus = 4, gpus = [{ count = 2 }] }]""")
        self.sweep("run", "large.toml", "--allocator=fgd")

    def test_a_generator_and_a_setting_that_is_not_toml(self):
        self.sweep("run", "--cluster=cluster.toml", "--set=workload.generate={jobs=5,load=0.5}",
                   "--set=about=some words that toml++ must refuse")

    def test_slurm_files(self):
        for name in ("slurm.conf", "gres.conf"):
            shutil.copy(SITE / name, self.folder)
        self.write("sacct.txt", "\n".join((SITE / "sacct.txt").read_text().split("\n")[:9]))
        self.sweep("run", "--cluster=slurm.conf", "--trace=sacct.txt")
        self.sweep("info", "--cluster=slurm.conf", "--emit=toml")
        self.sweep("info", f"--cluster={ROOT}/tests/inputs/chunked-node.json", "--json")

    def test_info_and_explain(self):
        self.sweep("info", "s.toml", "--at=1", "--nodes")
        self.sweep("explain", "s.toml", "--job=odd")
        self.sweep("explain", "s.toml", "--job=b")

    def test_baselines(self):
        self.chunksim("test", "s.toml", "--update", "--allocator=first-fit")
        self.sweep("test", ".", "--update", "--junit=junit.xml", "--threads=1")
        self.sweep("test", "s.toml", "--allocator=random", "--json", status=1)

    def test_compare(self):
        self.sweep(*STUDY, "--threads=2", "--html=c.html", "--out=c.txt")
        self.sweep(*STUDY, "--sbatch=2")

    def test_parts(self):
        self.sweep(*STUDY, "--threads=1", "--shard=1/2", "--out=1.json")
        for shard in (1, 2):
            self.chunksim(*STUDY, f"--shard={shard}/2", f"--out={shard}.json")
        self.sweep("compare", "--merge", "1.json", "2.json")

    def test_hunt(self):
        self.sweep("hunt", "--tries=1", "--json")
        self.sweep("hunt", "--allocator", plugin("tests/plugins/broken.c") + ":fault=refuse",
                   "--tries=1", "--out=found.toml", status=1)

    def test_tune(self):
        self.write("topo.txt", table(4, CROSSED))
        self.sweep("tune", "--topo=topo.txt", "--json")
        self.sweep("tune", "s.toml", "--threads=1")

    def test_plug_ins(self):
        self.sweep("run", "s.toml", "--allocator", plugin("tools/plugins/worst_fit.c"))
        self.write("child.sh", """read -r line; echo '{"protocol": 1}'
            while read -r line; do echo '{"nodes": [0, 1], "rule": "best-chunk"}'; done""")
        self.sweep("run", "s.toml", "--allocator", "exec:sh child.sh")
