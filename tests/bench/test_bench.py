"""The benchmark program on tiny workloads: its rows, its JSON and its errors, but no timing."""

import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build"))
KEYS = {"name", "about", "unit", "repeats", "median", "least", "most", "over_limit", "at_least",
        "at_most", "verdict", "subject", "base"}
REFUSER = """read -r _; echo '{"protocol": 1}'; while read -r _; do echo '{"nodes": []}'; done"""

# It keeps standard error open, so a test that reads that to its end hears of it unless it is ended.
LINGERER = "sh -c 'sleep 40; echo lingered >&2'"


class Bench(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.json = self.folder / "bench.json"

    def command(self, *words):
        return [BUILD / "bench", f"CHUNKSIM={BUILD}/chunksim", f"FOLDER={self.folder}",
                f"JSON={self.json}", "SCALE=0.001", "REPEATS=1", *words]

    def bench(self, *words):
        return subprocess.run(self.command(*words), capture_output=True, text=True, timeout=300)

    def rows(self, *words):
        done = self.bench(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = {row["name"]: row for row in json.loads(self.json.read_text())["rows"]}
        self.assertEqual([line.split()[0] for line in done.stdout.splitlines()[4:]], list(rows))
        for row in rows.values():
            self.assertEqual(set(row), KEYS)
        return rows

    def assert_fails(self, message, *words):
        done = self.bench(*words)
        self.assertEqual(done.returncode, 1)
        self.assertIn(message, done.stderr)
        return done

    def script(self, name, body):
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def test_every_group_and_target_has_its_rows(self):
        rows = self.rows()
        self.assertEqual({name.split("/")[0] for name in rows},
                         {"chunks", "events", "allocator", "twin", "queue", "overload", "nodes",
                          "maintenance", "growth", "variety", "trace", "output", "memory",
                          "compare"})
        for name, most in (("events/alone", 4), ("allocator/slurm", 3), ("queue/easy", 5),
                           ("queue/backfill", 10), ("nodes/25600", 3), ("growth/150/backfill", 12),
                           ("memory/trace", 32), ("memory/10M", 500)):
            self.assertEqual((rows[name]["at_most"], rows[name]["verdict"]), (most, "unjudged"))
        self.assertEqual(rows["chunks/best-64"]["at_least"], 10)
        self.assertEqual(list(self.folder.iterdir()), [self.json])

    def test_repeats_give_a_spread(self):
        row = self.rows("ONLY=queue/easy", "REPEATS=4")["queue/easy"]
        self.assertEqual((row["repeats"], row["subject"]["count"]), (4, 1000))
        self.assertTrue(0 < row["least"] <= row["median"] <= row["most"])

    def test_a_plugin_has_its_decisions_timed(self):
        rows = self.rows(f"ALLOCATOR={BUILD}/plugins/worst_fit.so", "PEER=true")
        self.assertEqual(list(rows), ["peer/report", "peer/records", "plugin/replay",
                                      "plugin/decision-median", "plugin/decision-p99",
                                      "plugin/clock"])
        self.assertGreater(rows["plugin/decision-p99"]["subject"]["seconds_each"], 0)

    def test_a_peer_is_given_the_trace_the_processors_and_the_queue(self):
        seen = self.folder / "seen"
        peer = self.script("peer", f'echo "$1 $(grep -cv "^;" "$2") $3 $4" >{seen}')
        self.assertEqual(list(self.rows(f"PEER={peer} -x", "ONLY=peer/", "QUEUE=fifo")),
                         ["peer/report", "peer/records"])
        self.assertEqual(seen.read_text(), "-x 30 100 fifo\n")

    def test_chunksim_has_as_many_processors_as_the_peer(self):
        trace, report = self.folder / "a.swf", self.folder / "report.json"
        trace.write_text("".join(f"{size} 0 0 10 {size} -1 -1 {size} 10 -1 1 1 1 1 1 1 -1 -1\n"
                                 for size in (7, 8)))
        ours = self.script("ours", f'exec {BUILD}/chunksim "$@" --json >{report}')
        words = (f"CHUNKSIM={ours}", "PEER=true", f"TRACE={trace}", "ONLY=peer/report")
        self.rows(*words, "PROCESSORS=8")
        self.assertEqual(json.loads(report.read_text())["cluster"]["cpus"], 8)
        self.assert_fails("peer/report: only 1 of 2 jobs started", *words, "PROCESSORS=7")
        self.assert_fails("one of the inputs", *words, "PROCESSORS=8", f"JSON={trace}")
        trace.write_text("; Version: 2.2\n")
        self.assert_fails("only 0 of 0 jobs started", *words, "PROCESSORS=8")

    def test_decisions_are_not_timed_for_an_allocator_that_starts_nothing(self):
        refuser = self.script("refuser", REFUSER)
        self.assert_fails("only 0 of 100 jobs started", f"ALLOCATOR=exec:{refuser}", "ONLY=median")

    def test_work_that_never_ends_is_stopped_at_the_limit(self):
        spinner = self.script("spinner", "while :; do :; done")
        wrapper = self.script("wrapper", f"{spinner}; exit")
        for choice, name, side in ((f"PEER={spinner}", "peer/report", "base"),
                                   (f"PEER={wrapper}", "peer/report", "base"),
                                   (f"ALLOCATOR=exec:{wrapper}", "plugin/replay", "subject")):
            row = self.rows(choice, f"ONLY={name}", "LIMIT=1")[name]
            self.assertEqual((row["over_limit"], row["median"], row[side]["seconds_each"]),
                             (True, None, None))

    def test_work_that_sleeps_is_stopped_by_the_wall_clock(self):
        peer = self.script("peer", LINGERER)
        done = self.assert_fails("the peer is stuck", f"PEER={peer}", "ONLY=peer/report", "LIMIT=1")
        self.assertNotIn("lingered", done.stderr)

    def test_no_command_has_to_empty_the_output_of_another(self):
        first = self.folder / "first"
        peer = self.script("peer", f"echo said; ln {self.folder}/output {first}")
        self.rows(f"PEER={peer}", "ONLY=peer/report")
        self.assertEqual(first.read_text(), "said\n")

    def test_what_a_peer_leaves_running_is_ended(self):
        peer = self.script("peer", f"{LINGERER} &")
        done = self.bench(f"PEER={peer}", "ONLY=peer/report")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_an_interrupt_ends_the_peer_and_its_children(self):
        peer = self.script("peer", f"{LINGERER} & echo started >&2; wait")
        with subprocess.Popen(self.command(f"PEER={peer}", "ONLY=peer/report"), text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              start_new_session=True) as bench:
            self.assertEqual(bench.stderr.readline(), "started\n")
            os.killpg(bench.pid, signal.SIGTERM)
            self.assertEqual((bench.stderr.read(), bench.wait()), ("", -signal.SIGTERM))

    def test_a_build_must_give_the_same_report(self):
        self.assertEqual(len(self.rows(f"RIVAL={BUILD}/chunksim", "ONLY=build/")), 3)
        self.assert_fails("build/wrong/fifo: the two sides gave different answers",
                          f"RIVAL={self.script('wrong', 'echo 1')}", "ONLY=build/")

    def test_a_path_that_cannot_take_the_json_fails_before_any_row(self):
        for path in (self.folder, self.folder / "missing/bench.json"):
            self.assertEqual(self.assert_fails("cannot write it", f"JSON={path}").stdout, "")

    def test_bad_options_are_explained(self):
        for words, message in (
            (["ONLY=nothing"], "no row has 'nothing'"),
            (["REPEATS=0"], "REPEATS: '0' is not"),
            (["SCALE=big"], "SCALE: 'big' is not"),
            (["PEER=true", "TRACE=a.swf"], "give both"),
            (["PEER=false"], "peer/report: the peer exited with status 1"),
            (["ALLOCATOR=exec:echo oops >&2; exit 7"], "status 7\n  its last words:\n    oops"),
            (["ALLOCATOR=./missing.so"], "cannot load the plug-in"),
        ):
            with self.subTest(words):
                self.assert_fails(message, *words)
                self.assertFalse(self.json.exists())
