"""Baselines, and the options of `test`."""

import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import threading
from xml.etree import ElementTree

from support import CLUSTER, PROGRAM, ROOT, CommandTest

EXAMPLE = ROOT / "scenarios/examples/first-fit-and-best-fit.toml"
PAIRS = EXAMPLE.read_text().split("expect = [")[0]
PASSING = 'cluster = "cluster.toml"\nexpect = [{ metric = "jobs.started", equals = 0 }]\n'
TRACED = 'cluster = "cluster.toml"\nworkload.trace = "jobs.csv"\n'
TRACE = "job,submit,duration,gpus\na,0,10,2\nb,0,10,3\n"
BASELINE = "s.baseline.json"


class BaselineTest(CommandTest):
    def record(self, scenario=PAIRS, *arguments):
        return self.chunksim("test", self.write("s.toml", scenario), "--update", *arguments).stdout

    def check(self, *arguments, status=0):
        return self.chunksim("test", "s.toml", *arguments, status=status).stdout


class Recording(BaselineTest):
    def test_the_stored_sample_of_version_1_is_read_and_reproduced(self):
        sample = EXAMPLE.with_suffix(".baseline.json")
        shutil.copy(sample, self.folder / BASELINE)
        self.write("s.toml", PAIRS)
        self.assertIn("1 passed", self.check())
        (self.folder / BASELINE).unlink()
        self.assertIn("wrote " + BASELINE, self.record())
        self.assertEqual(self.read(BASELINE), sample.read_text())

    def test_stored_hashes_count_colours_and_zero_width_spaces(self):
        """Users' baselines of version 1 hold these values. The longer trace is streamed."""
        self.write("slurm.conf", "NodeName=n1 CPUs=4 Reason=a\u200b\033[m\n")
        for rows, workload in ((1, "725a97c8e51f3e5b"), (9000, "43fb651671a266cb")):
            self.write("jobs.csv",
                       "submit,duration,gpus,user\n" + "0,0,0,u\u200b\033[1m\xa0\ufeffv\n" * rows)
            self.record('cluster = "slurm.conf"\nworkload.trace = "jobs.csv"\n')
            hashes = json.loads(self.read(BASELINE))["input"]
            self.assertEqual(hashes["cluster"], "bb1c13bbc4bb3448")
            self.assertEqual(hashes["workload"], workload)

    def test_names_keep_their_invisible_characters(self):
        self.record('cluster = "cluster.toml"\njobs = [{ name = "a\u200b\xa0\ufeffb" }]\n')
        self.assertIn("1 passed", self.check())
        self.write(BASELINE, "\ufeff" + self.read(BASELINE))
        self.assertIn("1 passed", self.check())

    def test_a_pasted_baseline_is_read(self):
        self.record()
        self.write(BASELINE, self.read(BASELINE).replace("  ", "\xa0 "))
        self.assertIn("1 passed", self.check())

    def test_an_unchanged_baseline_is_left_alone(self):
        self.record()
        os.utime(self.folder / BASELINE, (1, 1))
        self.assertNotIn("wrote", self.record())
        self.assertEqual((self.folder / BASELINE).stat().st_mtime, 1)

    def test_without_a_baseline_there_is_nothing_to_check(self):
        self.write("s.toml", PAIRS)
        self.assertIn("nothing to check", self.check(status=1))
        self.write("s.toml", PASSING + "[baseline]\n")
        self.assertIn("but no baseline", self.check(status=1))

    def test_update_reports_failed_expectations(self):
        self.write("s.toml", PAIRS + 'expect = [{ job = "pair", start = 1 }]\n')
        self.assertIn("wanted start 1, got 20", self.check("--update", status=1))
        self.assertIn('"pair"', self.read(BASELINE))

    def test_a_damaged_baseline_is_an_error_until_it_is_replaced(self):
        self.record()
        good = self.read(BASELINE)
        for bad in ("", "[]", good[:200], good.replace('"node"', '"nod"'),
                    good.replace(": 120", ': "120"'), good.replace('"checkpoints"', '"c"'),
                    good.replace("[3]", '["3"]'), good.replace("[3]", "[3.5]")):
            with self.subTest(bad):
                self.write(BASELINE, bad)
                self.assertRegex(self.check(status=2), r"json:\d+: .*the baseline is damaged")
                self.check("--update")
                self.assertEqual(self.read(BASELINE), good)

    def test_a_newer_version_is_neither_read_nor_replaced(self):
        self.write("s.toml", PAIRS)
        self.write(BASELINE, '{"version": 2}')
        self.assertIn("is of version 2", self.check(status=2))
        self.assertIn("is of version 2", self.check("--update", status=2))
        self.assertEqual(self.read(BASELINE), '{"version": 2}')

    def test_a_failed_write_keeps_the_old_baseline(self):
        self.record()
        before = self.read(BASELINE), sorted(os.listdir(self.folder))
        done = self.chunksim("test", "s.toml", "--update", "--allocator", "first-fit", status=2,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
        self.assertIn("cannot write it", done.stdout)
        self.assertEqual((self.read(BASELINE), sorted(os.listdir(self.folder))), before)


class Differences(BaselineTest):
    def test_the_first_difference_is_shown_with_its_node(self):
        self.record()
        shown = self.check("--allocator", "first-fit", status=1)
        for line in ("decision 3 is the first", "was  at 10 s, job single gets n1 gpus [3]",
                     "now  at 10 s, job single gets n1 gpus [0]", "n1  [*0:. 1:. | 2:stays 3:.]"):
            self.assertIn(line, shown)
        self.assertRegex(shown, r"placement.misaligned +0 -> 1  worse")
        self.assertNotIn("input", shown)

    def test_a_gain_is_called_better(self):
        self.record(PAIRS, "--allocator", "aligned-first-fit")
        self.assertRegex(self.check(status=1), r"wait.max +80 -> 0  better by 100%")

    def test_a_job_that_now_waits_is_shown_when_it_should_have_started(self):
        self.record(PAIRS + '[scheduler]\nallocator = "first-fit"\n')
        baseline = json.loads(self.read(BASELINE))
        self.assertEqual(baseline["decisions"][3]["placement"][0]["gpus"], [1, 3])
        shown = self.check("--allocator", "aligned-first-fit", status=1)
        self.assertIn("was  at 20 s, job pair gets n1 gpus [1, 3]", shown)
        self.assertIn("now  at 100 s, job pair gets n1 gpus [2, 3]", shown)
        self.assertIn("n1  [0:single 1:. | 2:stays 3:.]", shown)

    def test_rejections_are_decisions(self):
        self.write("jobs.csv", TRACE)
        self.record(TRACED)
        self.write(BASELINE, self.read(BASELINE).replace("chunk-size", "other"))
        self.assertIn("now  at 0 s, job b is rejected: chunk-size", self.check(status=1))

    def test_a_missing_or_an_extra_decision_is_found(self):
        self.record()
        baseline = json.loads(self.read(BASELINE))
        made = baseline["decisions"]
        for decisions, line in ((made[:-1], "was  no further decision"),
                                (made + [{**made[0], "at": 999}], "now  that job never starts")):
            self.write(BASELINE, json.dumps({**baseline, "decisions": decisions}))
            self.assertIn(line, self.check(status=1))

    def test_a_late_difference_in_a_big_workload_is_bracketed(self):
        rows = [f"j{i},{i},1,4" for i in range(9000)]
        rows += ["leaves,9000,10,2", "stays,9000,99,1", "single,9010,99,1"]
        self.write("jobs.csv", "\n".join(["job,submit,duration,gpus", *rows]))
        self.record(TRACED)
        self.assertLess(len(self.read(BASELINE)), 120000)
        self.check()
        self.assertIn("among decisions 9001 to 9003, made from 8999 s to 9010 s",
                      self.check("--allocator", "aligned-first-fit", status=1))

    def test_a_wide_job_is_told_from_the_node_that_differs(self):
        self.record('''nodes = [{ names = "n[1-2100]", cpus = 1 }, { names = "x", cpus = 9 },
                     { names = "y", cpus = 1 }]
            jobs = [{ name = "wide", sbatch = "-N2101" }]''', "--allocator", "first-fit")
        shown = self.check("--allocator", "resource-best-fit", status=1)
        self.assertIn("job wide gets 2100 nodes that both lines share; x cpus 1\n", shown)
        self.assertIn("job wide gets 2100 nodes that both lines share; y cpus 1\n", shown)

    def test_a_large_domain_is_stored_and_shown_briefly(self):
        self.write("cluster.toml",
                   'nodes = [{ names = "n1", cpus = 9, gpus = [{ count = 1024 }] }]')
        rows = ["a,0,1,300", "b,0,9,100", "c,2,1,200"] + [f"j{i},{i},1,512" for i in range(9, 999)]
        self.write("jobs.csv", "\n".join(["job,submit,duration,gpus", *rows]))
        self.record(TRACED, "--allocator", "first-fit")
        self.assertLess(len(self.read(BASELINE)), 160000)
        baseline = json.loads(self.read(BASELINE))
        baseline["decisions"][2]["placement"][0]["gpus"] = [7, *range(400, 599)]
        self.write(BASELINE, json.dumps(baseline))
        shown = self.check("--allocator", "first-fit", status=1)
        self.assertIn("job c gets n1 gpus [7,400-598] cpus 1\n", shown)
        self.assertIn("n1  [*0-199:. 200-299:. 300-399:b 400-1023:.]\n", shown)

    def test_a_range_of_gpus_ends_at_the_border_of_a_chunk(self):
        self.record('''jobs = [{ name = "a", gpus = 1 }, { name = "b", gpus = 32 }]
            [[nodes]]
            names = "n1"
            cpus = 9
            gpus = [{ count = 256, chunk_sizes = [1, 32, 64] }]''')
        self.assertIn("[0:a *1-31:. | *32:. 33-63:. || 64-255:.]",
                      self.check("--allocator", "first-fit", status=1))


class Tolerances(BaselineTest):
    def test_figures_are_held_within_tolerances(self):
        self.record(PAIRS, "--allocator", "first-fit")
        for rules, status in (
                ("", 1), ("allow_better = true", 0), ("tolerance = 1", 0), ("tolerance = 0.9", 1),
                ("tolerance = 0.7\ntolerances.placement.misaligned = { absolute = 1 }", 0),
                ('tolerance = 1\ntolerances = { "fragmentation.mean" = 0.6 }', 1)):
            with self.subTest(rules):
                self.write("s.toml", f"{PAIRS}[baseline]\ndecisions = false\n{rules}\n")
                shown = self.check(status=status)
                self.assertIn("figures moved", shown)
                self.assertNotIn("decision", shown)

    def test_the_wider_tolerance_counts_and_more_use_is_better(self):
        self.record()
        baseline = json.loads(self.read(BASELINE))
        baseline["figures"]["makespan"] += 20
        baseline["figures"]["utilization.gpu"] /= 2
        self.write(BASELINE, json.dumps(baseline))
        share = 15 / baseline["figures"]["makespan"]
        rules = f"{PAIRS}[baseline]\ndecisions = false\ntolerance = 1\ntolerances.makespan = "
        self.write("s.toml", f'{rules}{{ absolute = "15s", relative = {share} }}\n')
        self.assertIn("it may move by 15\n", self.check(status=1))
        self.write("s.toml", f'{rules}{{ absolute = "20s", relative = {share} }}\n')
        self.assertRegex(self.check(), r"utilization.gpu .* better by 100%")

    def test_a_figure_that_the_baseline_lacks_fails(self):
        self.record()
        baseline = json.loads(self.read(BASELINE))
        del baseline["figures"]["wait.p95"]
        self.write(BASELINE, json.dumps(baseline))
        self.assertRegex(self.check(status=1), r"wait.p95 +is only in this run")

    def test_allow_better_does_not_allow_worse(self):
        self.record(PAIRS + "[baseline]\ndecisions = false\nallow_better = true\n")
        self.assertIn("it may move by 0", self.check("--allocator", "first-fit", status=1))

    def test_slips_in_the_table_are_errors(self):
        for rules, message in (("tolerance = 0.1", "add decisions = false"),
                               ("tolerance = 5", "0.05 for 5%"),
                               ("decision = false", "did you mean 'decisions'"),
                               ("tolerances.wait.meen = 0.1", "did you mean 'wait.mean'")):
            self.write("s.toml", f"{PASSING}[baseline]\n{rules}\n")
            self.assertRegex(self.check(status=2), "s.toml:4: .*" + message)


class Input(BaselineTest):
    def setUp(self):
        super().setUp()
        self.write("jobs.csv", TRACE)
        self.record(TRACED)

    def assert_changed(self, part, *arguments):
        shown = self.check(*arguments, status=1)
        self.assertIn(f"the input has changed since the baseline: {part}\n", shown)
        self.assertNotIn("decision", shown)

    def test_each_part_is_named(self):
        self.assert_changed("seed", "--seed", 2)
        self.assert_changed("queue", "--queue", "easy")
        self.assert_changed("settings", "--set", "until=5")
        self.write("jobs.csv", TRACE.replace("a,0,10", "a,0,11"))
        self.assert_changed("workload")
        self.write("cluster.toml", CLUSTER.replace("16", "32"))
        self.assert_changed("cluster, workload")

    def test_what_does_not_reach_the_allocator_does_not_count(self):
        self.write("moved/site.toml", "# A comment.\n" + CLUSTER)
        self.write("moved/t.gz", gzip.compress(TRACE.replace("\n", "\r\n").encode()))
        self.write("moved/s.toml", 'about = "x"\nworkload.trace = "t.gz"\ncluster = "site.toml"\n'
                   'seed = 1\nexpect = [{ job = "a", start = 0 }]\n[baseline]\n')
        shutil.move(self.folder / BASELINE, self.folder / "moved")
        done = self.chunksim("test", "moved", "--queue", "fifo", "--allocator", "first-fit")
        self.assertIn("1 passed", done.stdout)

    def test_slurm_files_count_but_not_their_comments(self):
        conf = "NodeName=n1 CPUs=4\nPartitionName=p Nodes=n1 Default=YES\n"
        self.write("slurm.conf", conf)
        self.record('cluster = "slurm.conf"\n')
        self.write("slurm.conf", "# Ours.\n" + conf.replace("=4", "=4 # four"))
        self.check()
        self.write("slurm.conf", conf.replace("=4", "=8"))
        self.assert_changed("cluster")


class Options(CommandTest):
    def test_filter(self):
        for name in ("easy-a.toml", "easy-b.toml", "hard-a.toml"):
            self.write(name, PASSING)
        for filters, passed in ((["easy"], 2), (["*-a.toml"], 2), (["h*"], 1), (["-b", "hard"], 2)):
            report = self.json("test", ".", *(f"--filter={text}" for text in filters))
            self.assertEqual(report["passed"], passed)
        self.assert_refused("no scenario matches", "test", ".", "--filter", "cluster")

    def test_junit_is_valid_whatever_the_names_hold(self):
        self.write("a<&\"'>]]>\x01\uffff\udcff.toml", PASSING.replace("0", "1"))
        self.write("b.toml", PASSING)
        self.write("c.toml", "= <")
        self.chunksim("test", ".", "--junit", "out.xml", status=2)
        suite = ElementTree.parse(self.folder / "out.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], list("311"))
        self.assertEqual([[part.tag for part in case] for case in suite],
                         [["failure"], [], ["error"]])
        self.assertEqual(suite[0].get("name"), "./a<&\"'>]]>???.toml")
        self.assertIn("wanted 1, got 0", suite[0][0].text)

    def test_junit_spares_the_inputs(self):
        done = self.chunksim("test", self.write("s.toml", PASSING), "--junit", "cluster.toml",
                             status=2)
        self.assertIn("one of the inputs", done.stderr)
        self.assertEqual(self.read("cluster.toml"), CLUSTER)

    def start(self, *arguments):
        child = subprocess.Popen([PROGRAM, "test", *arguments], cwd=self.folder, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        deadline = threading.Timer(60, child.kill)
        deadline.start()
        for cleanup in (child.communicate, child.kill, deadline.cancel):
            self.addCleanup(cleanup)
        return child

    def interrupt(self, child):
        child.send_signal(signal.SIGINT)
        self.assertEqual((child.wait(), child.stderr.read()), (130, "stopped\n"))

    def test_ctrl_c_leaves_no_partial_file(self):
        self.write("a.toml", PASSING)
        self.write("b.toml", 'cluster = "cluster.toml"\n'
                   "workload.generate = { jobs = 50000000, load = 0.1 }\n")
        child = self.start(".", "--update", "--junit", "out.xml")
        self.assertEqual(child.stdout.readline(), "ok    ./a.toml\n")
        self.interrupt(child)
        self.assertEqual(sorted(os.listdir(self.folder)),
                         ["a.baseline.json", "a.toml", "b.toml", "cluster.toml"])

    def test_watch(self):
        def assert_round(summary):
            lines = list(iter(lambda: child.stdout.readline().rstrip("\n"), ""))
            self.assertIn(summary, lines[-2])

        scenario = PASSING.replace("cluster.toml", "../site/cluster.toml")
        self.write("suite/a.toml", scenario)
        self.write("site/cluster.toml", CLUSTER)
        child = self.start("suite", "--watch", "--junit", "suite/out.xml")
        assert_round("1 passed, 0 failed")
        for content, summary in (("nonsense", "0 passed, 1 failed"), (CLUSTER, "1 passed")):
            os.replace(self.folder / self.write("site/new", content),
                       self.folder / "site/cluster.toml")
            assert_round(summary)
        shutil.rmtree(self.folder / "site")
        assert_round("0 passed, 1 failed")
        self.write("back/cluster.toml", CLUSTER)
        os.rename(self.folder / "back", self.folder / "site")
        assert_round("1 passed, 0 failed")
        self.write("suite/b.toml", scenario)
        assert_round("2 passed, 0 failed")
        self.interrupt(child)

    def test_watch_does_not_update(self):
        self.assert_refused("leave out --update", "test", ".", "--watch", "--update")
