"""The benchmark program on tiny workloads: its rows, its JSON and its errors, but no timing."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build"))
KEYS = {"name", "about", "unit", "repeats", "median", "least", "most", "over_limit", "at_least",
        "at_most", "verdict", "subject", "base"}


class Bench(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.json = self.folder / "bench.json"

    def bench(self, *words):
        return subprocess.run(
            [BUILD / "bench", f"CHUNKSIM={BUILD}/chunksim", f"FOLDER={self.folder}",
             f"JSON={self.json}", "SCALE=0.001", "REPEATS=1", *words],
            capture_output=True, text=True, timeout=300)

    def rows(self, *words):
        done = self.bench(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = {row["name"]: row for row in json.loads(self.json.read_text())["rows"]}
        self.assertEqual([line.split()[0] for line in done.stdout.splitlines()[4:]], list(rows))
        for row in rows.values():
            self.assertEqual(set(row), KEYS)
        return rows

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
        rows = self.rows(f"ALLOCATOR={BUILD}/plugins/worst_fit.so", "ONLY=plugin/")
        self.assertEqual(list(rows), ["plugin/replay", "plugin/decision-median",
                                      "plugin/decision-p99", "plugin/clock"])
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
        self.rows(f"CHUNKSIM={ours}", "PEER=true", f"TRACE={trace}", "PROCESSORS=7",
                  "ONLY=peer/report")
        jobs = json.loads(report.read_text())["jobs"]
        self.assertEqual((jobs["started"], jobs["rejected"]), (1, 1))

    def test_work_that_never_ends_is_stopped_at_the_limit(self):
        peer = self.script("peer", "while :; do :; done")
        row = self.rows(f"PEER={peer}", "ONLY=peer/report", "LIMIT=1")["peer/report"]
        self.assertEqual((row["over_limit"], row["median"]), (True, None))

    def test_a_build_must_give_the_same_report(self):
        self.assertEqual(len(self.rows(f"RIVAL={BUILD}/chunksim", "ONLY=build/")), 3)
        done = self.bench(f"RIVAL={self.script('wrong', 'echo 1')}", "ONLY=build/")
        self.assertEqual(done.returncode, 1)
        self.assertIn("build/wrong/fifo: the two sides gave different answers", done.stderr)

    def test_bad_options_are_explained(self):
        for words, message in (
            (["ONLY=nothing"], "no row has 'nothing'"),
            (["REPEATS=0"], "REPEATS: '0' is not"),
            (["SCALE=big"], "SCALE: 'big' is not"),
            (["PEER=true", "TRACE=a.swf"], "give both"),
            (["PEER=false"], "peer/report: the command exited with status 1"),
            (["ALLOCATOR=./missing.so"], "cannot load the plug-in"),
        ):
            with self.subTest(words):
                done = self.bench(*words)
                self.assertEqual(done.returncode, 1)
                self.assertIn(message, done.stderr)
                self.assertFalse(self.json.exists())
