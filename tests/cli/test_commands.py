"""The commands: their statuses, their output, and their behaviour on a terminal."""

import os
import pty
import signal
import subprocess

from support import CLUSTER, PROGRAM, ROOT, CommandTest

SCENARIO = """cluster = "cluster.toml"
jobs = [{ name = "=a,\\"1", gpus = 2, duration = 1.5 }, { name = "odd", gpus = 3 }]
"""
ENDLESS = ("run", "--cluster", "cluster.toml", "--set",
           "workload.generate={ jobs = 10000000000, load = 0.3 }")


class RunTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.toml", SCENARIO)

    def test_job_records(self):
        self.assertEqual(self.jobs("s.toml")['=a,"1'], {
            "job": '=a,"1', "state": "completed", "reason": None, "rule": None, "submit": 0,
            "start": 0, "end": 1.5, "placement": [{"node": "n1", "gpus": [0, 1], "cpus": 1}]})
        self.chunksim("run", "s.toml", "--jobs", "out.csv")
        self.assertEqual(self.read("out.csv").splitlines()[1:], [
            "odd,rejected,,chunk-size,0,,,,,,", '"\'=a,""1",completed,,,0,0,1.5,1,2,1,n1:0+1'])

    def test_the_report_names_rejections_and_a_low_load(self):
        text = self.chunksim("run", "s.toml").stdout
        self.assertRegex(text, r"chunk-size +1 job")
        self.assertIn("too low for allocators to differ", text)
        self.assertNotIn("\033", text)

    def test_the_load_is_not_low_while_jobs_are_left_waiting(self):
        self.write("s.toml", 'cluster = "cluster.toml"\nuntil = 9\n'
                   'jobs = [{ name = "a", gpus = 16 }, { name = "b", gpus = 4 }]\n')
        text = self.chunksim("run", "s.toml").stdout
        self.assertIn("1 started, 1 never started", text)
        self.assertNotIn("too low", text)

    def test_flags_win_over_the_file(self):
        self.write("other.toml", CLUSTER.replace("n[1-2]", "m[1-3]"))
        report = self.json("run", "s.toml", "--cluster", "other.toml", "--queue=easy",
                           "--set", "jobs.1.gpus=4", "--set", "until=1m")
        self.assertEqual((report["cluster"]["nodes"], report["queue"]), (3, "easy"))
        self.assertEqual((report["jobs"]["started"], report["makespan"]), (2, 60))

    def test_bad_usage(self):
        self.assert_refused("unknown command", "walk")
        self.assert_refused("there is no cluster", "run")
        self.assert_refused("no option '--clustre'", "run", "--clustre", "x")
        self.assert_refused("--trace needs a value", "run", "s.toml", "--trace")
        self.assert_refused("--html needs a value", "run", "s.toml", "--html", "--json")
        self.assert_refused("--out needs a file, not '-'", "compare", "s.toml", "--out", "-")
        self.assert_refused("--junit needs a file, not '-'", "test", "s.toml", "--junit", "-")
        self.assert_refused("--set: unknown key 'x'", "run", "s.toml", "--set", "scheduler.x=1")
        self.assert_refused("--seed: 'seed' must be", "run", "s.toml", "--seed", "x")
        self.assert_refused("missing.toml: cannot read it", "run", "missing.toml")

    def test_a_segment_that_may_not_count_is_noted(self):
        for nodes, notes in (("", 1), ("-N2", 0)):
            done = self.chunksim("run", "--cluster", "cluster.toml", "--set",
                                 f"jobs=[{{name='a', sbatch='--gpus=16 --segment=1 {nodes}'}}]")
            self.assertEqual(done.stderr.count("without -N, --segment"), notes)

    def test_a_cluster_file_wins_over_a_reservation_of_the_scenario(self):
        scenario = ROOT / "scenarios/examples/node-groups.toml"
        self.write("e.toml", self.chunksim("info", scenario, "--emit", "toml").stdout)
        again = "run", scenario, "--cluster", "e.toml"
        self.assertEqual(self.json(*again), self.json("run", scenario))
        self.assertIn("'train' is passed over", self.chunksim(*again).stderr)

    def test_a_job_that_outlasts_the_reservation_that_drew_it_in_is_noted(self):
        self.write("r.toml", 'reservations = [{name = "r", nodes = "n1", duration = 60, '
                             'flags = ["magnetic"]}]')
        for limit, notes in ((60, 0), (61, 1)):
            done = self.chunksim("run", "r.toml", "--cluster", "cluster.toml", "--set",
                                 f"jobs=[{{name='a', time_limit={limit}}}]")
            self.assertEqual(done.stderr.count("whose limit outlasts it"), notes)

    def test_a_slurm_conf_in_place_of_a_scenario_is_sent_to_its_option(self):
        self.assert_refused("give it with --cluster", "run",
                            ROOT / "scenarios/examples/site/slurm.conf")
        self.assertNotIn("--cluster", self.chunksim("run", self.write("bad.toml", "about = ["),
                                                    status=2).stderr)

    def test_help_takes_a_command(self):
        self.assertEqual(self.chunksim("help", "run").stdout, self.chunksim("run", "-h").stdout)
        self.assertEqual(self.chunksim("help").stdout, self.chunksim("--help").stdout)
        self.assert_refused("unknown command 'walk'", "help", "walk")

    def test_a_burst_is_given_no_rate(self):
        self.write("t.csv", "submit,duration,gpus\n" + "0,3600,4\n" * 4 + "60,3600,4\n")
        self.assertRegex(self.chunksim("run", "--cluster=cluster.toml", "--trace=t.csv").stdout,
                         "Offered load +a burst: all jobs arrive within 1m")

    def test_output_is_whole_or_absent(self):
        self.write("out.csv", "earlier")
        self.write("t.csv", "submit,duration\n0,1\nx,1\n")
        self.assert_refused("t.csv:3", "run", "s.toml", "--trace", "t.csv", "--jobs", "out.csv")
        self.assert_refused("one of the inputs", "run", "s.toml", "--trace=t.csv", "--jobs=t.csv")
        self.assert_refused("No space left", "run", "s.toml", "--jobs", "/dev/full")
        self.assertEqual(self.read("out.csv"), "earlier")
        self.assertEqual(list(self.folder.glob("*.part")), [])
        with open("/dev/full", "w") as full:
            self.chunksim("run", "s.toml", stdout=full, status=2)

    def start_on_terminal(self, *arguments, **environment):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
        process = subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, env=environment,
                                   stdout=theirs, stderr=theirs)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        os.close(theirs)
        return process, ours

    def test_colour_only_where_it_is_wanted(self):
        for no_colour, is_coloured in (("", True), ("1", False)):
            _, terminal = self.start_on_terminal("run", "s.toml", NO_COLOR=no_colour)
            self.assertEqual(b"\033[1m" in os.read(terminal, 4096), is_coloured)

    def test_progress_and_ctrl_c(self):
        process, terminal = self.start_on_terminal(*ENDLESS, "--jobs", "out.csv")
        self.assertIn(b"days simulated", os.read(terminal, 4096))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 130)
        self.assertEqual(list(self.folder.glob("out*")), [])


class TestTest(CommandTest):
    def test_the_cases_that_first_fit_fails(self):
        report = self.json("test", ROOT / "scenarios/chunks", "--allocator", "first-fit", status=1)
        failed = {os.path.basename(case["path"]) for case in report["scenarios"]
                  if case["outcome"] == "failed"}
        self.assertLessEqual({"best-fit-completes-a-pair.toml", "straddling-pair-waits.toml"},
                             failed)

    def test_statuses(self):
        self.assert_refused("found no scenario", "test", ".")
        self.write("s.toml", SCENARIO)
        self.assertIn("nothing to check", self.chunksim("test", ".", status=1).stdout)
        self.write("s.toml", SCENARIO + 'expect = [{ job = "odd", state = "running" }]')
        self.assertIn("s.toml:3: job odd: wanted state running, got rejected (chunk-size)",
                      self.chunksim("test", ".", status=1).stdout)
        self.write("deep/bad.toml", "jobs = 3 3")
        self.assertIn("bad.toml:1:", self.chunksim("test", ".", status=2).stdout)

    def test_output_is_the_same_on_any_thread_count(self):
        one, many = (self.chunksim("test", ROOT / "scenarios", "--threads", n) for n in (1, 4))
        self.assertEqual(one.stdout, many.stdout)


class InfoTest(CommandTest):
    def test_before_and_during_a_run(self):
        self.write("s.toml", SCENARIO)
        before = self.json("info", "s.toml")
        self.assertEqual(before["totals"], {"nodes": 2, "cpus": 32, "gpus": 16, "partitions": 1})
        self.assertEqual(before["partitions"][0]["free_gpus"], 16)
        row = self.json("info", "s.toml", "--at", 1)["partitions"][0]
        self.assertEqual((row["free_nodes"], row["free_cpus"], row["free_chunks"]),
                         (1, 31, {"1": 14, "2": 7, "4": 3, "8": 1}))
        self.assertRegex(self.chunksim("info", "s.toml", "--at", 1).stdout, r"n2 +1 +idle")
        self.assertIn('[0:=a,"1 1:=a,"1 | 2:. 3:. || 4:. 5:. | 6:. 7:.]',
                      self.chunksim("info", "s.toml", "--at", 1, "--nodes").stdout)
