"""CloudAI's system and scenario files."""

from support import ROOT, CommandTest

POD = ROOT / "tests/inputs/cloudai"
SYSTEM = ["--cluster", POD / "system.toml", "--cluster", POD / "reservations.txt"]


class CloudAiTest(CommandTest):
    def test_groups_are_filled_inside_the_reservation(self):
        job = self.jobs(POD / "scenario.toml", *SYSTEM, "--queue", "easy")["Tests.1"]
        self.assertEqual([(share["node"], len(share["gpus"])) for share in job["placement"]],
                         [(f"n{node:02}", 8) for node in (3, 4, 6, 7, 8, 10, 11, 12)])
        self.assertIn("1h for tests", self.chunksim("run", POD / "scenario.toml", *SYSTEM).stdout)

    def test_dependencies_and_iterations(self):
        self.write("s.toml", """Tests = [
{ id = "a", iterations = 2, time_limit = "00:01:00" },
{ id = "b", dependencies = [{ type = "start_post_comp", id = "a" }] },
{ id = "c", iterations = 2, dependencies = [{ type = "end_post_comp", id = "a" }] }]""")
        jobs = self.jobs("s.toml", *SYSTEM)
        self.assertEqual({name: (job["start"], job["end"]) for name, job in jobs.items()},
                         {"a": (0, 60), "a_2": (60, 120), "b": (125, 3725), "c": (0, 120),
                          "c_2": (None, 120)})

    def test_bad_tests_are_refused(self):
        after = '{ id = "a", dependencies = [{ type = "start_post_init", id = "%s" }] }'
        for message, tests in (("cycle", after % "a"), ("no test 'z'", after % "z"),
                               ("already used", '{ id = "a" }, { id = "a" }')):
            self.assert_refused(message, "run", self.write("s.toml", f"Tests = [{tests}]"), *SYSTEM)

    def test_what_is_not_modelled_is_said(self):
        self.write("s.toml", 'pre_test = "nccl"\nTests = [{ id = "a", extra_srun_args = "-c2" }]')
        notes = self.chunksim("run", "s.toml", *SYSTEM).stderr
        self.assertIn("'pre_test' is not modelled", notes)
        self.assertIn("'extra_srun_args' is not modelled", notes)

    def test_excluded_nodes_and_flags_apply(self):
        self.write("s.toml", 'Tests = [{ id = "a", exclude_nodes = ["n[01-04]"] }]')
        options = "s.toml", *SYSTEM
        self.assertEqual(self.jobs(*options)["a"]["placement"][0]["node"], "n06")
        report = self.json("run", *options, "--allocator", "first-fit", "--set", "until=9")
        self.assertEqual((report["allocator"], report["makespan"]), ("first-fit", 9))

    def test_a_baseline_knows_when_a_test_has_changed(self):
        self.write("s.toml", 'Tests = [{ id = "a", num_nodes = 1 }]')
        self.chunksim("test", "s.toml", *SYSTEM, "--update")
        self.write("s.toml", 'Tests = [{ id = "a", num_nodes = 2 }]')
        self.assertIn("workload", self.chunksim("test", "s.toml", *SYSTEM, status=1).stdout)

    def test_tests_go_to_the_systems_partition_on_a_slurm_conf(self):
        self.write("slurm.conf", "NodeName=n[1-2] RealMemory=9\n"
                                 "PartitionName=a Nodes=n1 Default=YES\nPartitionName=b Nodes=n2\n")
        self.write("s.toml", 'Tests = [{ id = "t" }]')
        options = "s.toml", "--cluster", "slurm.conf", "--cluster", "system.toml"
        for partition, node in (("b", "n2"), ("gone", "n1")):
            self.write("system.toml",
                       f'name = "x"\nscheduler = "slurm"\ndefault_partition = "{partition}"')
            self.assertEqual(self.jobs(*options)["t"]["placement"][0]["node"], node)
        self.assertIn("lacks this partition", self.chunksim("run", *options).stderr)

    def test_a_limit_of_zero_is_none(self):
        self.write("s.toml", 'Tests = [{ id = "a", time_limit = "00:00:00" }]')
        self.assertEqual(self.jobs("s.toml", *SYSTEM)["a"]["end"], 3600)

    def test_groups_outlast_a_shown_partition(self):
        self.write("c.toml", """nodes = [{ names = "n[1-2]", cpus = 1 }]
            partitions = [{ name = "p", nodes = "n[1-2]", groups = { g = "n2" } }]""")
        self.write("shown", "PartitionName=p\n   Default=YES Nodes=n[1-2] TotalNodes=2\n")
        self.write("s.toml", 'Tests = [{ id = "a", nodes = ["p:g:1"] }]')
        job = self.jobs("s.toml", "--cluster", "c.toml", "--cluster", "shown")["a"]
        self.assertEqual(job["placement"][0]["node"], "n2")
