"""The numbers behind the HTML page, and the timeline. tests/page has what a browser shows."""

import json
import string

from pages import document_in
from support import ROOT, CommandTest

WEEK = ROOT / "scenarios/examples/busy-week.toml"
DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits
SMALL = """
nodes = [{ names = "n1", cpus = 8, gpus = [{ count = 4, chunk_sizes = [1, 2, 4] }] }]
jobs = [
  { name = "a", at = 1, duration = "256ms", gpus = 1 },
  { name = "b", at = 1, duration = "128ms", gpus = 4 },
  { name = "gives up", at = 1, duration = 1, gpus = 4 },
]
events = [{ at = 1.1, cancel = "gives up" }]
"""


def integral(history, series):
    step = history["levels"]["step"]
    return sum(level * min(step, history["span"] - i * step) for i, level in enumerate(series))


class HtmlTest(CommandTest):
    def page(self, *arguments):
        report = self.json("run", *arguments, "--html", "out.html")
        document = document_in(self.read("out.html"))
        self.assertEqual(document["runs"][0]["report"], report)
        return report, document["runs"][0]["history"]

    def test_a_small_run_column_by_column(self):
        _, history = self.page(self.write("s.toml", SMALL))
        levels = history["levels"]
        self.assertEqual(levels["step"], 0.001)
        self.assertEqual(levels["gpus"], [1] * 256 + [4] * 128)
        self.assertEqual(levels["queue"], [2] * 100 + [1] * 156 + [0] * 128)
        self.assertEqual(levels["unusable"], {"4": [3] * 256 + [0] * 128,
                                              "2": [1] * 256 + [0] * 128})
        idle, single, quad = DIGITS[0], DIGITS[10], DIGITS[2 * 11 + 10]
        self.assertEqual([row["cells"] for row in history["occupancy"]["rows"]],
                         [single * 256 + quad * 128] + [idle * 256 + quad * 128] * 3)
        self.assertEqual(history["waits"]["longest"],
                         [{"job": "b", "gpus": 4, "submit": 0, "wait": 0.256, "cause": "capacity"}])

    def test_the_series_add_up_to_the_figures(self):
        failures = ROOT / "scenarios/examples/node-failures.toml"
        for arguments in ([WEEK], [WEEK, "--allocator", "first-fit"], [failures],
                          [WEEK, "--set", "until=100000"]):
            with self.subTest(arguments):
                report, history = self.page(*arguments)
                levels = history["levels"]
                for device in ("gpu", "cpu"):
                    installed = report["cluster"][f"{device}s"] * report["makespan"]
                    self.assertAlmostEqual(integral(history, levels[f"{device}s"]) / installed,
                                           report["utilization"][device], places=4)
                self.assertAlmostEqual(
                    integral(history, levels["unusable"]["8"]) / integral(history, levels["idle"]),
                    report["fragmentation"]["by_size"]["8"], places=4)

    def test_what_is_left_of_a_shared_gpu_is_idle_and_unusable(self):
        _, history = self.page(self.write("s.toml", """
            nodes = [{ names = "n1", cpus = 1, gpus = [{ count = 3 }] }]
            jobs = [{ name = "j", gpu_milli = 250, duration = 10 }]"""))
        levels = history["levels"]
        self.assertEqual((levels["idle"][0], levels["unusable"]["2"][0]), (2.75, 0.75))

    def test_waits_agree_with_the_job_records(self):
        _, history = self.page(WEEK)
        started = [job for job in self.jobs(WEEK).values() if job["start"] is not None]
        waits = [round(job["start"] - job["submit"], 3) for job in started]
        self.assertAlmostEqual(integral(history, history["levels"]["queue"]) / sum(waits), 1, 4)
        self.assertEqual([entry["wait"] for entry in history["waits"]["longest"]],
                         sorted(waits, reverse=True)[:10])
        pairs = [wait for wait, job in zip(waits, started)
                 if sum(len(share["gpus"]) for share in job["placement"]) == 2]
        longer = [sum(wait > mark for wait in pairs) for mark in history["waits"]["marks"]]
        self.assertEqual(history["waits"]["by_class"][2],
                         {"jobs": len(pairs), "longer": longer[:longer.index(0) + 1]})

    def test_a_large_cluster_shares_rows_and_stays_small(self):
        report, history = self.page(WEEK, "--set", "nodes.0.names='n[1-1000]'",
                                    "--set", "until=20000")
        rows = history["occupancy"]["rows"]
        self.assertEqual((len(rows), rows[1]["first"], rows[1]["last"]), (250, "n5", "n8"))
        tenths = [DIGITS.index(cell) % 11 for row in rows for cell in row["cells"]]
        self.assertAlmostEqual(sum(tenths) / len(tenths) / 10, report["utilization"]["gpu"],
                               delta=0.01)
        self.assertLess(len(self.read("out.html")), 250_000)

    def test_equal_runs_give_equal_bytes(self):
        for name in "ab":
            self.chunksim("run", WEEK, "--html", f"{name}.html", "--timeline", f"{name}.json")
        self.assertEqual(self.read("a.html"), self.read("b.html"))
        self.assertEqual(self.read("a.json"), self.read("b.json"))

    def test_failures_leave_no_file(self):
        self.write("s.toml", SMALL)
        for flag, other in (("--html", "--timeline"), ("--timeline", "--html")):
            self.assert_refused("No space left", "run", WEEK, flag, "/dev/full", other, "out")
            self.assert_refused("one of the inputs", "run", "s.toml", flag, "s.toml", other, "out")
        self.assert_refused("another output", "run", "s.toml", "--html", "x", "--timeline", "x")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"cluster.toml", "s.toml"})


class TimelineTest(CommandTest):
    def slices(self, *arguments):
        self.notes = self.chunksim("run", *arguments, "--timeline", "t.json").stderr
        events = json.loads(self.read("t.json"))["traceEvents"]
        self.tracks = {(event["pid"], event.get("tid")): event["args"]["name"]
                       for event in events if event["ph"] == "M"}
        return [(event["name"], self.tracks[event["pid"], None],
                 self.tracks[event["pid"], event["tid"]], event["ts"], event["ts"] + event["dur"],
                 event["args"]["state"]) for event in events if event["ph"] == "X"]

    def test_it_agrees_with_the_job_records(self):
        wanted = [(name, share["node"], f"GPU {gpu}", round(job["start"] * 1e6),
                   round(job["end"] * 1e6), job["state"])
                  for name, job in self.jobs(WEEK).items()
                  for share in job["placement"] for gpu in share["gpus"]]
        self.assertEqual(sorted(self.slices(WEEK)), sorted(wanted))
        self.assertEqual(len(self.tracks), 32 + 256)

    def test_tracks_are_named_before_they_are_used(self):
        self.slices(WEEK)
        phases = "".join(event["ph"] for event in json.loads(self.read("t.json"))["traceEvents"])
        self.assertEqual(phases.rstrip("X"), "M" * (32 + 256))

    def test_gpus_that_no_job_held_have_tracks(self):
        self.write("s.toml", 'nodes = [{ names = "n1", cpus = 8, gpus = [{ count = 2 }] }]\n'
                             'jobs = [{ name = "a", cpus = 1, duration = 1 }]\n')
        self.assertEqual(self.slices("s.toml"), [])
        self.assertEqual(self.tracks, {(1, None): "n1", (1, 1): "GPU 0", (1, 2): "GPU 1"})

    def test_lost_and_unfinished_runs_are_shown(self):
        requeue = ROOT / "scenarios/core/requeue.toml"
        self.assertEqual(self.slices(requeue),
                         [("victim", "n1", "GPU 0", 0, 10e6, "requeued"),
                          ("victim", "n1", "GPU 0", 30e6, 130e6, "completed")])
        self.assertIn("leaves out the jobs that held no GPU", self.notes)
        self.assertEqual(self.slices(self.write("s.toml", SMALL), "--set", "until=1.2"),
                         [("a", "n1", "GPU 0", 1e6, 1.2e6, "running")])

    def test_a_cluster_without_gpus_gives_an_empty_trace(self):
        self.write("s.toml", 'nodes = [{ names = "n1", cpus = 1 }]\n'
                   'jobs = [{ name = "a", duration = 1 }]')
        self.assertEqual((self.slices("s.toml"), self.tracks), ([], {}))
