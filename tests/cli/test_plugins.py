"""Allocators from outside: in C and in other processes, sound and broken; and hunts for faults."""

import re
import time
from pathlib import Path

from support import ROOT, CommandTest, plugin

PYTHON_WORST_FIT = f"exec:python3 {ROOT}/tools/plugins/worst_fit.py"
SCENARIO = """cluster = "cluster.toml"
jobs = [{ name = "one", gpus = 1 }, { name = "pair", at = 1, gpus = 2 }]
"""


def broken(fault):
    return f"{plugin('tests/plugins/broken.c')}:fault={fault}"


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


class PluginTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.toml", SCENARIO)

    def failure(self, allocator, *arguments):
        return self.chunksim("run", "s.toml", "--allocator", allocator, *arguments, status=3).stderr

    def test_c_and_python_make_the_same_placements(self):
        week = ROOT / "scenarios/examples/busy-week.toml"
        in_c = plugin("tools/plugins/worst_fit.c")
        for scenario in (week, ROOT / "scenarios/slurm/random-mixed-1.toml"):
            for queue in ("fifo", "easy"):
                small = ("--set", "workload.generate.jobs=600") if scenario == week else ()
                digests = [self.json("run", scenario, *small, "--queue", queue, "--allocator", name)
                           ["digest"] for name in (in_c, PYTHON_WORST_FIT, "aligned-best-fit")]
                self.assertEqual(digests[0], digests[1])
                self.assertNotEqual(digests[0], digests[2])

    def test_a_plug_in_in_cxx_runs_whether_or_not_it_was_linked_with_the_runtime(self):
        self.write("s.toml", SCENARIO.replace("gpus = 2", "nodes = 2, gpus = 8"))
        expected = self.json("run", "s.toml", "--allocator", "aligned-first-fit")["digest"]
        for flags in ((), ("-Wl,--no-as-needed", "-lstdc++")):
            in_cxx = plugin("tests/plugins/first.cpp", *flags)
            self.assertEqual(self.json("run", "s.toml", "--allocator", in_cxx)["digest"], expected)

    def test_a_baseline_blames_a_changed_plug_in_and_not_the_input(self):
        test = "test", "s.toml", "--allocator", "./mine.so"
        self.write("mine.so", Path(plugin("tools/plugins/buddy.c")).read_bytes())
        self.chunksim(*test, "--update")
        self.write("mine.so", Path(plugin("tools/plugins/worst_fit.c")).read_bytes())
        shown = self.chunksim(*test, status=1).stdout
        self.assertIn("pair", shown)
        self.assertNotIn("input", shown)

    def test_parameters(self):
        in_c = plugin("tools/plugins/worst_fit.c")
        self.write("s.toml", SCENARIO.replace("gpus = 1", "cpus = 4"))
        for by, node in (("gpus", "n1"), ("cpus", "n2")):
            jobs = self.jobs("s.toml", "--allocator", f"{in_c}:by={by}")
            self.assertEqual(jobs["pair"]["placement"][0]["node"], node)
        self.assertIn("'by' must be", self.failure(f"{in_c}:by=luck"))
        self.assert_refused("no parameter 'to'", "run", "s.toml", "--allocator", f"{in_c}:to=1")

    def test_illegal_proposals_show_rule_job_and_node(self):
        for fault, picture in (("misaligned", "[0:one *1:. | *2:. 3:. ||"),
                               ("double-booked", "[*0:one *1:. |"), ("wrong-count", "| *2:. 3:.")):
            message = self.failure(broken(fault))
            self.assertIn(f"broke the rule '{fault}' with job 'pair'", message)
            self.assertIn(picture, message)

    def test_a_plugin_that_takes_the_process_down(self):
        for fault, words in (("crash", "crashed"), ("exit", "called exit()"),
                             ("hang", "did not return")):
            message = self.failure(broken(fault), "--allocator-timeout=0.3", "--jobs=out.csv",
                                   "--html=out.html", "--timeline=out.json")
            self.assertIn(f"allocator 'broken' {words} on job 'pair'", message)
            self.assertEqual(list(self.folder.glob("out*")), [])

    def test_a_plugin_that_refuses_gets_a_note(self):
        done = self.chunksim("run", "s.toml", "--allocator", broken("refuse"))
        self.assertIn("left job 'pair' waiting, though it has a legal placement", done.stderr)

    def test_bad_libraries(self):
        self.assertIn("ABI version 99", self.failure(plugin("tests/plugins/broken.c", "-DABI=99")))
        self.assert_refused("cannot load the plug-in", "run", "s.toml", "--allocator", "no.so")
        self.assert_refused("build C with 'cc -shared -fPIC'", "run", "s.toml", "--allocator",
                            ROOT / "tools/plugins/buddy.c")
        self.assert_refused("this is no plug-in", "run", "s.toml", "--allocator",
                            plugin("tests/plugins/broken.c", "-Dchunksim_plugin=other"))

    def test_a_file_alone_runs_no_code(self):
        self.write("deep/s.toml", SCENARIO.replace("cluster.toml", "../cluster.toml")
                   + f"scheduler.allocator = 'exec:touch ran; {PYTHON_WORST_FIT[5:]}'")
        self.assert_refused("s.toml:3: the allocator 'exec:", "run", "deep/s.toml")
        self.assertFalse((self.folder / "deep/ran").exists())
        self.chunksim("run", "deep/s.toml", "--allow-plugins")
        self.assertTrue((self.folder / "deep/ran").exists())

    def test_children_that_go_wrong(self):
        greet = "read x; echo '{\"protocol\": 1}'; read x; echo oops >&2; "
        for script, words in (
            ("exit 7", "job 'one': it exited with status 7"),
            ("echo nonsense; wait", "job 'one': it answered 'nonsense'"),
            ("echo '{\"nodes\": [-1]}'; wait", "not {\"nodes\": [NUMBER, ...]}"),
            ("wait", "job 'one': it did not answer within 2 s"),
        ):
            message = self.failure("exec:sleep 100 >/dev/null 2>&1 & echo $! >pid; "
                                   f"{greet}{script}",
                                   "--allocator-timeout", 2)
            self.assertIn(words, message)
            self.assertIn("its last words:\n    oops", message)
            for _ in range(500):  # a killed process takes a moment to go
                if not is_alive(self.read("pid").strip()):
                    break
                time.sleep(0.01)
            else:
                self.fail("a process was left behind")
        self.assertIn('not {"protocol": 1}', self.failure("exec:echo '{\"protocol\": 2}'"))
        self.assertIn("'unknown-node'", self.failure(f"exec:{greet}echo '{{\"nodes\": [9]}}'; cat"))

    def test_the_protocol_sends_only_changes_and_asked_for_news(self):
        self.write("cluster.toml", self.read("cluster.toml").replace("1-2", "1-500"))
        self.chunksim("run", "s.toml", "--allocator", "exec:tee log | "
                      + PYTHON_WORST_FIT[5:] + """ | sed -u 's/"complete"/"news"/'""")
        lines = self.read("log").splitlines()
        self.assertEqual([re.search('"type": "(.*?)"', line)[1] for line in lines],
                         ["hello", "nodes", "gpus", "started", "nodes", "gpus", "started"])
        self.assertLess(max(map(len, lines[1:])), 400)


class HuntTest(CommandTest):
    def hunt(self, *arguments, status):
        self.chunksim("hunt", *arguments, "--out", "found.toml", status=status)
        return self.read("found.toml").count("[[jobs]]")

    def test_first_fit_loses_to_best_fit(self):
        for seed in (1, 2, 3):
            jobs = self.hunt("--allocator", "aligned-first-fit", "--against", "aligned-best-fit",
                             "--seed", seed, status=1)
            self.assertLessEqual(jobs, 6)
            self.chunksim("test", "found.toml", status=1)
            self.chunksim("test", "found.toml", "--allocator", "aligned-best-fit")

    def test_best_fit_loses_to_buddy(self):
        buddy = plugin("tools/plugins/buddy.c")
        self.assertLessEqual(self.hunt("--against", buddy, status=1), 6)
        self.chunksim("test", "found.toml", status=1)
        self.chunksim("test", "found.toml", "--allocator", buddy)
        example = ROOT / "scenarios/examples/hunted-best-fit-loses.toml"
        report = self.json("run", example, "--allocator", buddy)
        self.assertEqual(report["jobs"]["never_started"], 0)

    def test_faults_are_findings(self):
        for fault, status in (("misaligned", 3), ("crash", 3), ("refuse", 1)):
            self.assertLessEqual(self.hunt("--allocator", broken(fault), status=status), 3)
            self.chunksim("test", "found.toml", "--allocator", broken(fault), status=status)
            self.chunksim("test", "found.toml")

    def test_the_built_in_allocators_are_sound(self):
        for allocator in ("first-fit", "aligned-best-fit", "slurm"):
            report = self.json("hunt", "--allocator", allocator, "--tries", 200)
            self.assertEqual((report["finding"], report["tries"]), (None, 200))
