"""compare: variants on the same arrivals, and shards of them."""

import json
import os
import statistics
import subprocess

from support import PROGRAM, ROOT, CommandTest

CHUNKS = "scheduler.chunk_sizes=[[], [1,2,4,8]]"

# Without chunks "three" takes 0-2, "pair" straddles 3-4, and "whole" waits for them both.
JOBS = """
nodes = [{ names = "n1", cpus = 16, gpus = [{ count = 8 }] }]
jobs = [
  { name = "three", gpus = 3, duration = 100 },
  { name = "pair", gpus = 2, duration = 50 },
  { name = "whole", at = 10, gpus = 8, duration = 10 },
]
"""

GENERATED = """
cluster = "cluster.toml"
workload.generate = { jobs = 300, load = 0.9 }
"""


def cells(result, path, key="value"):
    return [cell.get(key) for cell in result["figures"][path]["by_variant"]]


class Compare(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("jobs.toml", JOBS)
        self.write("generated.toml", GENERATED)

    def test_waits_are_compared_on_the_jobs_that_all_ran(self):
        result = self.json("compare", "jobs.toml", "--vary", CHUNKS)
        self.assertEqual(cells(result, "jobs.rejected"), [0, 1])
        self.assertEqual(cells(result, "rejections.chunk-size.jobs"), [0, 1])
        self.assertNotIn("rejections.links.jobs", result["figures"])
        self.assertEqual(cells(result, "quality.jobs"), [3, 2])
        self.assertEqual(cells(result, "wait.jobs"), [2, 2])
        self.assertEqual(cells(result, "wait.mean"), [45, 20])
        self.assertEqual(cells(result, "wait.by_size.8.mean"), [90, 40])
        self.assertEqual(cells(result, "wait.mean", "verdict"), [None, "better"])
        self.assertEqual(cells(result, "others.jobs"), [1, 0])
        self.assertEqual(cells(result, "others.mean"), [0, None])

    def test_all_are_measured_by_one_layout(self):
        result = self.json("compare", "jobs.toml", "--vary", CHUNKS)
        self.assertEqual(result["layout"], "chunk_sizes=[1,2,4,8]")
        self.assertEqual(cells(result, "placement.misaligned"), [2, 0])
        # GPUs 5-7 are idle for 50 s with one pair among them, then 3-7 for 50 s with two.
        unchunked = result["variants"][0]["report"]
        self.assertAlmostEqual(unchunked["fragmentation"]["by_size"]["2"], 100 / 400)
        self.assertAlmostEqual(unchunked["fragmentation"]["by_size"]["3"], 1)
        coarse = self.json("compare", "jobs.toml", "--vary", CHUNKS, "--layout", "[4]")
        self.assertEqual(cells(coarse, "placement.misaligned"), [2, 1])

    def test_rounding_up_shows_its_waste(self):
        result = self.json("compare", "jobs.toml", "--set", "scheduler.chunk_sizes=[1,2,4]",
                           "--vary", "workload.round_up=[false, true]")
        self.assertEqual(cells(result, "jobs.rejected"), [1, 0])
        self.assertEqual(cells(result, "round_up.jobs"), [0, 1])
        self.assertAlmostEqual(cells(result, "round_up.wasted_gpu_hours")[1], 100 / 3600)

    def test_intervals_are_of_paired_differences(self):
        names = "first-fit", "aligned-best-fit"
        for seeds, t in (3, 4.3027), (13, 2.1788):
            result = self.json("compare", "generated.toml", "--allocators", ",".join(names),
                               "--seeds", seeds, "--seed", 5)
            self.assertEqual(result["seeds"], list(range(5, 5 + seeds)))
            runs = [[self.json("run", "generated.toml", "--allocator", name, "--seed", seed)
                     for seed in result["seeds"]] for name in names]
            self.assertEqual([variant["digests"] for variant in result["variants"]],
                             [[run["digest"] for run in row] for row in runs])
            differences = [b["wait"]["mean"] - a["wait"]["mean"] for a, b in zip(*runs)]
            mean = statistics.mean(differences)
            margin = t * statistics.stdev(differences) / seeds ** 0.5
            cell = result["figures"]["wait.mean"]["by_variant"][1]
            self.assertAlmostEqual(cell["difference"], mean, places=5)
            self.assertAlmostEqual((cell["high"] - cell["low"]) / 2 / margin, 1, places=3)
            self.assertEqual(cell["verdict"] == "no clear difference", abs(mean) <= margin)

    def test_the_text_gives_the_verdict_first(self):
        text = self.chunksim("compare", "jobs.toml", "--vary", CHUNKS).stdout
        self.assertTrue(text.startswith("chunk_sizes=[1,2,4,8], against chunk_sizes=[]:\n"), text)
        self.assertIn("the mean wait falls from 45s to 20s (-55.6%).", text)
        self.assertRegex(text, r"Jobs rejected +0 +1 \(\+1\)")
        self.assertRegex(text, r"Their mean wait +45s +20s \(-25s\)")

    def test_every_combination_is_a_variant(self):
        result = self.json("compare", "jobs.toml", "--allocators", "first-fit,slurm",
                           "--vary", "scheduler.queue=[fifo, 'greedy']")
        self.assertEqual([(v["report"]["allocator"], v["report"]["queue"])
                          for v in result["variants"]],
                         [("first-fit", "fifo"), ("first-fit", "greedy"),
                          ("slurm", "fifo"), ("slurm", "greedy")])

    def test_what_makes_a_comparison_doubtful_is_said(self):
        done = self.chunksim("compare", "jobs.toml", "--vary", "jobs.2.at=[10,20]", "--seeds", 2)
        self.assertIn("do not all have the same arrivals", done.stderr)
        self.assertIn("nothing here is random", done.stderr)

    def test_jobs_in_different_windows_are_paired_by_their_rows(self):
        self.write("t.csv", "submit,duration,gpus\n0,50,16\n10,5,16\n100,30,16\n110,5,16\n")
        result = self.json("compare", "--cluster", "cluster.toml", "--trace", "t.csv",
                           "--vary", "workload.from=[0, 100]")
        self.assertEqual(cells(result, "wait.mean"), [10, 10])
        self.assertEqual(cells(result, "others.mean"), [20, None])
        result = self.json("compare", "--cluster", "cluster.toml", "--trace", "t.csv", "--set",
                           "jobs=[{name='a', gpus=16, duration=7}]", "--vary",
                           "workload.from=[0, 111]")
        self.assertEqual(cells(result, "wait.jobs"), [1, 1])
        self.assertEqual(cells(result, "wait.mean"), [0, 0])

    def test_without_gpus_the_table_is_of_cpus(self):
        self.write("s.toml", 'nodes = [{names = "n1", cpus = 2}]\n'
                             'jobs = [{name = "a", duration = 5}]')
        text = self.chunksim("compare", "s.toml", "--allocators", "first-fit,slurm").stdout
        self.assertRegex(text, "CPU utilisation +50.0%")
        self.assertNotIn("GPU", text)

    def test_without_common_jobs_there_is_no_wait(self):
        result = self.json("compare", "jobs.toml", "--vary", "nodes.0.gpus.0.count=[8,1]")
        self.assertEqual(cells(result, "wait.mean"), [None, None])

    def test_what_is_varied_wins_over_a_flag_and_says_so(self):
        self.write("one.toml", self.read("cluster.toml").replace("n[1-2]", "n1"))
        done = self.chunksim("compare", "jobs.toml", "--cluster", "cluster.toml", "--json",
                             "--vary", "cluster=['cluster.toml', 'one.toml']",
                             "--set", "nodes=[]", "--queue", "easy",
                             "--vary", "scheduler.queue=[fifo]")
        self.assertEqual([variant["report"]["cluster"]["nodes"]
                          for variant in json.loads(done.stdout)["variants"]], [2, 1])
        self.assertIn("--cluster: this has no effect on 'cluster'", done.stderr)
        self.assertIn("--queue: this has no effect on 'scheduler.queue'", done.stderr)

    def test_a_tiny_difference_is_a_number(self):
        self.write("s.toml", 'cluster = "cluster.toml"\nuntil = 10000\n'
                             'jobs = [{ name = "a", gpus = 8, duration = 5000 }]')
        text = self.chunksim("compare", "s.toml", "--vary=jobs.0.duration=[5000,4996]").stdout
        self.assertIn("25.0% (-0.02%)", text)

    def test_a_command_keeps_its_commas(self):
        self.write("s.toml", 'cluster = "cluster.toml"')
        command = f"exec:X=a,b Y='c,slurm' python3 {ROOT}/tools/plugins/worst_fit.py"
        names = [command, "slurm", command + " # 1,2", command + " # 3"]
        result = self.json("compare", "s.toml", "--allocators", ",".join(names))
        self.assertEqual([variant["label"] for variant in result["variants"]], names)

    def test_a_key_without_its_table_is_given_one(self):
        self.assert_refused("unknown key 'chunk_sizes'; did you mean 'scheduler.chunk_sizes'",
                            "compare", "--cluster=cluster.toml", "--vary=chunk_sizes=[[],[1]]")
        self.assert_refused("did you mean 'workload.round_up'", "run", "--set=round_up=true")

    def test_threads_do_not_change_a_byte(self):
        study = "compare", "generated.toml", "--vary", CHUNKS, "--seeds", 6, "--json"
        self.assertEqual(self.chunksim(*study, "--threads", 1, "--html", "1.html").stdout,
                         self.chunksim(*study, "--threads", 2, "--html", "2.html").stdout)
        self.assertEqual(self.read("1.html"), self.read("2.html"))
        self.assertIn("2 variants compared on 300 jobs", self.read("1.html"))

    def test_bad_studies_are_refused(self):
        for message, *options in (
            ("nothing to compare",),
            ("is not KEY=[VALUE,...]", "--vary", "seed=3"),
            ("no values", "--vary", "seed=[ ]"),
            ("a value is missing", "--allocators", "slurm,,first-fit"),
            ("given twice", "--allocators", "slurm,slurm"),
            ("varied twice", "--vary", "seed=[1]", "--vary", "seed=[2]"),
            ("did you mean 'queue'", "--vary", "scheduler.qeue=[fifo]"),
            ("in the variant chunk_sizes=1", "--vary", "scheduler.chunk_sizes=[1,2]"),
            ("at most 256 variants", "--vary", f"seed={list(range(257))}"),
            ("no node can have these chunks", "--vary", CHUNKS, "--layout", "[3]"),
            ("given twice", "--allocators", "slurm", "--allocators", "slurm"),
            ("I/N with I from 1", "--vary", CHUNKS, "--shard", "0/2"),
            ("one of the inputs", "--vary", CHUNKS, "--html", "jobs.toml"),
            ("a shard has no page", "--vary", CHUNKS, "--shard", "1/2", "--html", "x.html"),
        ):
            with self.subTest(message):
                self.assert_refused(message, "compare", "jobs.toml", *options)
        self.assertFalse((self.folder / "x.html").exists())


class Shards(CommandTest):
    STUDY = "compare", "it's here.toml", "--vary", CHUNKS, "--seeds", 4

    def setUp(self):
        super().setUp()
        self.write("it's here.toml", GENERATED)

    def shard(self, shard, name, *options):
        self.chunksim(*self.STUDY, *options, "--shard", shard, "--out", name)
        return name

    def test_merging_gives_the_bytes_of_one_run(self):
        for count in 3, 9:
            parts = [self.shard(f"{i}/{count}", f"{i}.json") for i in range(count, 0, -1)]
            for form in ["--json"], []:
                self.assertEqual(
                    self.chunksim("compare", "--merge", *parts, "--html", "a.html", *form).stdout,
                    self.chunksim(*self.STUDY, "--html", "b.html", *form).stdout)
                self.assertEqual(self.read("a.html"), self.read("b.html"))

    def test_a_study_needs_no_scenario_file(self):
        site = ROOT / "scenarios/examples/site"
        study = ("compare", "--cluster", site / "slurm.conf", "--trace", site / "sacct.txt",
                 "--vary", CHUNKS)
        self.chunksim(*study, "--shard", "1/1", "--out", "all.json")
        self.assertEqual(self.json("compare", "--merge", "all.json"), self.json(*study))

    def test_wrong_parts_are_named(self):
        first = self.shard("1/4", "first.json")
        third = self.shard("3/4", "third.json")
        other = self.shard("2/4", "other.json", "--queue", "greedy")
        merge = "compare", "--merge"
        self.assert_refused("parts are missing: 2/4, 4/4", *merge, first, third)
        self.assert_refused("same shard as first.json", *merge, first, first)
        self.assert_refused("other.json:1: this part is not of the same", *merge, first, other)
        self.assert_refused("not a part", *merge, self.write("empty.json", "{}"))
        self.assert_refused("not valid JSON", *merge, self.write("cut", self.read(first)[:999]))
        self.assert_refused("give only them", *merge, first, "--seeds", 2)
        part = json.loads(self.read(self.shard("1/1", "all.json")))
        part["trials"][-1]["waits_ms"].pop()
        self.assert_refused("damaged", *merge, self.write("all.json", json.dumps(part)))

    def test_the_array_script_runs_the_shards(self):
        self.write("array.sh", self.chunksim(*self.STUDY, "--sbatch", 2).stdout)
        self.assertIn("#SBATCH --array=1-2\n", self.read("array.sh"))
        for task in "12":
            subprocess.run(["sh", "array.sh"], cwd=self.folder, check=True,
                           env={**os.environ, "CHUNKSIM": PROGRAM, "SLURM_ARRAY_TASK_ID": task})
        self.assertEqual(self.json("compare", "--merge", "part-1-of-2.json", "part-2-of-2.json"),
                         self.json(*self.STUDY))
