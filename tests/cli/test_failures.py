"""Full disks, closed pipes, signals, outputs that name inputs, and files that are not trusted."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

from support import CLUSTER, PROGRAM, CommandTest, plugin

SCENARIO = """cluster = "cluster.toml"
jobs = [{ name = "one", gpus = 1, duration = 5 }, { name = "pair", at = 1, gpus = 2 }]
expect = [{ job = "one", start = 0 }]
"""
ENDLESS = """cluster = "cluster.toml"
workload.generate = { jobs = 100000000, load = 0.5 }
expect = [{ metric = "jobs.started", min = 1 }]
"""
STUDY = ("compare", "s.toml", "--allocators=first-fit,slurm")
HUNT = ("hunt", "--allocator=aligned-first-fit", "--against=aligned-best-fit")
COMMANDS = (("run", "s.toml"), ("test", "s.toml"), STUDY, ("explain", "s.toml", "--job=one"),
            ("info", "s.toml"), ("tune", "s.toml"))
# Each of these ends in an option that takes the name of a file to write.
WRITERS = (("run", "s.toml", "--jobs"), ("run", "s.toml", "--html"),
           ("run", "s.toml", "--timeline"), ("test", "s.toml", "--junit"), (*STUDY, "--html"),
           (*STUDY, "--out"), (*STUDY, "--shard=1/2", "--out"))
HUNTER = (*HUNT, "--out")


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class FailureTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.toml", SCENARIO)

    def assert_harmless(self, message, *arguments, **options):
        before = self.files()
        done = self.chunksim(*arguments, status=2, **options)
        self.assertIn(message, done.stderr + (done.stdout or ""), arguments)
        self.assertEqual(self.files(), before, arguments)


class FailedWrites(FailureTest):
    PRINTERS = (*COMMANDS, HUNT, *((*command, "--json") for command in (*COMMANDS, HUNT)),
                (*STUDY, "--sbatch=2"), (*STUDY, "--shard=1/2"), ("info", "s.toml", "--emit=toml"),
                ("test", "s.toml", "--watch"), ("--help",), ("--version",), ("run", "--help"))

    def test_standard_output_is_full(self):
        with open("/dev/full", "w") as full:
            for command in self.PRINTERS:
                self.assert_harmless("cannot write the output: No space", *command, stdout=full)

    def test_a_closed_pipe_ends_it_quietly(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for command in self.PRINTERS:
            self.assertNotIn("cannot", self.chunksim(*command, stdout=writing, status=2).stderr)
        for command in (*WRITERS, HUNTER):
            self.assert_harmless("roken pipe", *command, f"/dev/fd/{writing}", pass_fds=[writing])

    def test_a_file_is_as_it_was_when_the_disk_fills(self):
        for command in (*WRITERS, HUNTER):
            self.assert_harmless("space left", *command, "/dev/full")
            self.assert_harmless("cannot write it", *command, "nowhere/out.csv")
            for name in ("new.csv", self.write("old.csv", "earlier")):
                self.assert_harmless("too large", *command, name, preexec_fn=file_size_limit(64))

    def test_one_failed_file_keeps_back_the_others(self):
        self.assert_harmless("space left", "run", "s.toml", "--jobs=j.csv", "--timeline=/dev/full")
        self.assert_harmless("space left", *STUDY, "--html=c.html", "--out=/dev/full")

    def test_a_baseline_outlasts_a_full_disk(self):
        self.chunksim("test", "s.toml", "--update")
        for size in (0, 64):
            self.assert_harmless("too large", "test", "s.toml", "--update", "--allocator=slurm",
                                 preexec_fn=file_size_limit(size))

    def test_a_replaced_file_keeps_its_mode_and_its_link(self):
        (self.folder / "link.csv").symlink_to("private.csv")
        for command in WRITERS:
            (self.folder / self.write("private.csv", "earlier")).chmod(0o600)
            self.chunksim(*command, "link.csv")
            self.assertNotEqual(self.read("private.csv"), "earlier")
            self.assertEqual((self.folder / "private.csv").stat().st_mode & 0o777, 0o600)

    def test_a_new_file_is_made_where_its_links_lead(self):
        inner = self.folder / "inner"
        inner.mkdir()
        (self.folder / "link.csv").symlink_to(inner / "next.csv")
        (inner / "next.csv").symlink_to("made.csv")
        for command in WRITERS:
            self.chunksim(*command, "link.csv")
            self.assertNotEqual(self.read("inner/made.csv"), "")
            (inner / "made.csv").unlink()
            self.assertTrue((self.folder / "link.csv").is_symlink())
        refused = self.chunksim("run", "s.toml", "--jobs=link.csv", "--html=inner/made.csv",
                                status=2)
        self.assertIn("another output", refused.stderr)
        self.assertEqual(os.listdir(inner), ["next.csv"])

    def test_a_link_that_loops_is_left_alone(self):
        (self.folder / "loop.csv").symlink_to("loop.csv")
        for command in WRITERS:
            self.assertIn("symbolic links", self.chunksim(*command, "loop.csv", status=2).stderr)
            self.assertTrue((self.folder / "loop.csv").is_symlink())

    def test_notes_stay_out_of_a_file_when_standard_error_is_closed(self):
        study = (*STUDY, "--allocator=fgd")
        shown = self.chunksim(*study)
        self.assertIn("note:", shown.stderr)
        self.chunksim(*study, "--out=out.txt", preexec_fn=lambda: os.close(2))
        self.assertEqual(self.read("out.txt"), shown.stdout)


class Signals(FailureTest):
    def start(self, *arguments, **options):
        """Returns once the program catches Ctrl-C, and has opened its files."""
        process = subprocess.Popen([PROGRAM, *arguments], cwd=self.folder, encoding="utf-8",
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                caught = next(int(line[7:], 16) for line in status if line.startswith("SigCgt:"))
            time.sleep(0.05)
            if caught >> (signal.SIGTERM - 1) & 1:
                break
        return process

    def test_every_command_stops_and_leaves_all_as_it_was(self):
        self.chunksim("test", "s.toml", "--update")
        self.write("s.toml", ENDLESS)
        self.write("old.csv", "earlier")
        before = self.files()
        commands = (*((*command, "old.csv") for command in WRITERS[:3] + WRITERS[4:]),
                    ("test", "s.toml", "--update", "--junit=old.csv"), COMMANDS[3], COMMANDS[5],
                    ("info", "s.toml", "--at=100000d"), ("hunt", "--tries=100000000", "--out=x"))
        for index, command in enumerate(commands):
            with self.subTest(command):
                process = self.start(*command)
                process.send_signal((signal.SIGINT, signal.SIGTERM)[index % 2])
                output, errors = process.communicate(timeout=60)
                self.assertEqual((process.returncode, output, errors[-8:]), (130, "", "stopped\n"))
                self.assertEqual(self.files(), before)

    def test_a_second_signal_ends_a_plug_in_that_hangs(self):
        before = self.files()
        process = self.start("run", "s.toml", "--jobs=j.csv", "--allocator-timeout=1h",
                             "--allocator", plugin("tests/plugins/broken.c") + ":fault=hang")
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(60), 130)
        self.assertEqual(self.files(), before)

    def test_two_signals_during_a_write_leave_a_whole_file(self):
        environment = {**os.environ, "LD_PRELOAD": plugin("tests/shims/impatient.c"),
                       "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.write("endless.toml", ENDLESS)
        for name, *arguments in (("s.baseline.json", "endless.toml", "--update", "--threads=2"),
                                 ("results.xml", "--junit=results.xml")):
            before = set(self.files())
            self.chunksim("test", "s.toml", *arguments, status=130, env=environment)
            self.assertEqual(set(self.files()) - before, {name})
        self.chunksim("test", "s.toml")

    def test_nohup_is_honoured(self):
        self.write("s.toml", ENDLESS)
        process = self.start("run", "s.toml",
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        process.send_signal(signal.SIGHUP)
        self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.3)


class OutputsSpareInputs(FailureTest):
    def names_for(self, name):
        os.symlink(name, self.folder / f"{name}.soft.csv")
        os.link(self.folder / name, self.folder / f"{name}.hard.csv")
        return f"../{self.folder.name}/{name}", f"{name}.soft.csv", f"{name}.hard.csv"

    def test_no_input_is_replaced_under_any_name(self):
        self.write("slurm.conf", "GresTypes=gpu\nInclude nodes.conf\n"
                                 "PartitionName=p Nodes=ALL Default=YES\n")
        self.write("nodes.conf", "NodeName=n1 CPUs=8 Gres=gpu:4\n")
        self.write("gres.conf", "Name=gpu File=/dev/nvidia[0-3]\n")
        self.write("t.csv", "submit,duration\n0,1\n")
        shutil.copy(plugin("tools/plugins/worst_fit.c"), self.folder / "mine.so")
        self.write("s.toml", SCENARIO.replace("cluster.toml", "slurm.conf")
                   + "workload.trace = 't.csv'\nscheduler.allocator = 'mine.so'")
        writers = [[word.replace("first-fit", "mine.so") for word in each] for each in WRITERS]
        for source in ("s.toml", "slurm.conf", "nodes.conf", "gres.conf", "t.csv", "mine.so"):
            for name in self.names_for(source):
                for command in writers:
                    self.assert_harmless("one of the inputs", *command, name, "--allow-plugins")
        for option in ("--allocator", "--against"):
            self.assert_harmless("one of the inputs", "hunt", option, "mine.so", "--out=mine.so")

    def test_nor_is_a_script_standard_input_or_a_part(self):
        self.write("my script.sh", "exit")
        for command in (("run", "s.toml", "--html"), HUNTER):
            self.assert_harmless("one of the inputs", *command, "my script.sh",
                                 "--allocator=exec:sh 'my script.sh'")
        with open(self.folder / self.write("t.csv", "submit,duration\n0,1\n")) as trace:
            self.assert_harmless("one of the inputs", "run", "s.toml", "--trace=-", "--jobs=t.csv",
                                 stdin=trace)
        self.chunksim(*STUDY, "--shard=1/1", "--out=part.json")
        self.assert_harmless("one of the inputs", "compare", "--merge", "part.json",
                             "--out=part.json")

    def test_nor_is_what_a_broken_scenario_would_have_read(self):
        self.write("s.toml", SCENARIO + "misspelt = 1")
        self.assert_harmless("may be an input", "test", "s.toml", "--junit=cluster.toml")
        for _ in range(2):
            self.assertEqual(self.chunksim("test", "s.toml", "--junit=r.xml", status=2).stderr, "")

    def test_nor_is_a_file_that_a_baseline_links_to(self):
        link = self.folder / "s.baseline.json"
        for target in ("cluster.toml", self.write("other.toml", SCENARIO)):
            link.symlink_to(target)
            self.assert_harmless("remove the link", "test", "s.toml", "--update")
            link.unlink()
        self.write(link.name, "submit,duration\n0,1\n")
        self.assert_harmless("one of the inputs", "test", "s.toml", "--update", "--trace", link)

    def test_two_outputs_are_two_files(self):
        self.write("old.csv", "earlier")
        pairs = [("new.csv", "./new.csv"), *(("old.csv", it) for it in self.names_for("old.csv"))]
        for first, second in (*pairs, ("/dev/stdout", "/dev/fd/1")):
            for command in (("run", "s.toml", "--jobs"), (*STUDY, "--out")):
                self.assert_harmless("another output", *command, first, "--html", second)
        self.chunksim("run", "s.toml", "--jobs=/dev/null", "--html=/dev/null")
        with open(self.folder / "old.csv", "a") as output:
            for command in WRITERS:
                self.assert_harmless("standard output goes", *command, "old.csv", stdout=output)


class UntrustedFiles(FailureTest):
    READERS = (*(command for command in COMMANDS if command != STUDY),
               ("test", "s.toml", "--update"), ("compare", "s.toml", "--vary=seed=[1,2]"),
               ("compare", "s.toml", "--vary=seed=[1,2]", "--sbatch=2"))

    def setUp(self):
        super().setUp()
        source = self.write("marks.c", '#include <stdio.h>\n__attribute__((constructor)) '
                                       'static void mark(void) { fopen("ran", "w"); }')
        subprocess.run(["cc", "-shared", "-fPIC", "-omarks.so", source], cwd=self.folder,
                       check=True)

    def test_no_file_runs_code_by_itself(self):
        self.write("later.toml", "site.queue = 'easy'")
        for code in ("exec:touch ran", "EXEC:touch ran", "marks.so", "./marks.so:a=b"):
            site = f"site.allocator = '{code}'\n"
            for scenario, cluster, *options in (
                (f"scheduler.allocator = '{code}'", "", "--set=scheduler.queue=easy"),
                (site, ""), ("", site), ("", site, "--set=site.queue=easy"),
                ("", site, "--cluster=cluster.toml", "--cluster=later.toml"),
                ("", site, "--set=cluster=cluster.toml"),
            ):
                self.write("s.toml", SCENARIO + scenario)
                self.write("cluster.toml", cluster + CLUSTER)
                for command in self.READERS:
                    self.assert_harmless("add --allow-plugins", *command, *options)
        self.chunksim("run", "s.toml", "--allow-plugins", status=2)
        self.assertIn("ran", self.files())

    def test_a_name_in_a_baseline_or_a_part_is_only_a_name(self):
        self.chunksim("test", "s.toml", "--update", "--allocator=first-fit")
        self.chunksim(*STUDY, "--shard=1/1", "--out=part.json")
        for name in ("s.baseline.json", "part.json"):
            self.write(name, self.read(name).replace("first-fit", "exec:touch ran"))
        self.assertIn("made with exec:touch ran", self.chunksim("test", ".", status=1).stdout)
        self.assertIn("exec:touch ran", self.chunksim("compare", "--merge", "part.json").stdout)
        self.assertNotIn("ran", self.files())

    def test_a_newer_file_is_refused_before_its_keys_are(self):
        newer = "novelty = 1\nversion = 2\n"
        self.write("s.toml", newer + SCENARIO)
        for command in self.READERS:
            self.assert_harmless("s.toml:2: this file has format version 2", *command)
        self.write("s.toml", SCENARIO)
        self.write("cluster.toml", newer + CLUSTER)
        for command in self.READERS:
            self.assert_harmless("cluster.toml:2: this file has format version 2", *command)
        self.write("cluster.toml", CLUSTER)
        name = self.write("s.baseline.json", json.dumps({"novelty": 1, "version": 2}))
        for command in (("test", "s.toml"), ("test", ".", "--update"),
                        ("compare", "--merge", name)):
            self.assert_harmless("is of version 2, and this chunksim reads up to 1", *command)
