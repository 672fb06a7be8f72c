"""Groups, features, cloud nodes and node health, as the commands show them."""

from support import ROOT, CommandTest

LIFE = ROOT / "scenarios/life"
EXAMPLES = ROOT / "scenarios/examples"
RESOURCE = 'compute_resources = [{ queue = "q", name = "c", cpus = 1, %s }]'


class LifeTest(CommandTest):
    def rows(self, *options):
        info = self.json("info", LIFE / "one-feature-required.toml", "--at", 10, *options)
        keys = ("feature", "free_nodes", "total_nodes", "free_cpus", "total_cpus")
        return [tuple(row[key] for key in keys) for row in info["partitions"]]

    def test_features_split_a_partition(self):
        self.assertEqual(self.rows(), [("gpu", 3, 4, 44, 48), ("mc", 4, 6, 174, 216)])
        self.assertEqual(self.rows("--by-feature", "row0"),
                         [("row0", 3, 4, 44, 48), (None, 4, 6, 174, 216)])

    def test_nodes_that_the_cluster_flag_replaces_are_noted(self):
        done = self.chunksim("info", "--cluster", "cluster.toml", "--set", "nodes.0.names='x'")
        self.assertIn("these nodes are passed over", done.stderr)
        self.assertNotIn("passed over", self.chunksim("info", "--cluster", "cluster.toml").stderr)

    def test_a_boot_that_lets_a_job_reach_a_reservation_is_noted(self):
        self.write("s.toml", """nodes = [{ names = "n1", cpus = 1, cloud = true }]
            reservations = [{ name = "r", nodes = "n1", start = "13m" }]
            jobs = [{ name = "j", time_limit = "10m" }]""")
        self.assertNotIn("boot", self.chunksim("run", "s.toml").stderr)
        late = self.chunksim("run", "s.toml", "--set", "scheduler.boot_time=181")
        self.assertIn("boot let its limit reach a reservation", late.stderr)

    def test_options_that_are_modelled_in_part_are_noted(self):
        for option in ("--threads-per-core", "--ntasks-per-core", "--core-spec", "--qos"):
            self.write("s.toml", f'jobs = [{{ name = "j", sbatch = "{option}=2" }}]')
            notes = self.chunksim("run", "s.toml", "--cluster", "cluster.toml").stderr
            self.assertRegex(notes, f"{option} is (not modelled|modelled only)")

    def test_typed_keys_apply_to_the_cluster_flag_or_are_noted(self):
        typed = "info", "--cluster", "cluster.toml", "--emit", "toml", "--set"
        self.assertIn("pack_sockets = true", self.chunksim(*typed, "site.pack_sockets=true").stdout)
        self.assert_refused("unknown key 'bogus'", *typed, "site.bogus=1")
        self.assertIn("'block_sizes' is passed", self.chunksim(*typed, "block_sizes=[1]").stderr)

    def test_a_node_list_beside_groups_is_noted(self):
        self.write("s.toml", 'jobs = [{ name = "j", groups = ["n1"], sbatch = "-w n2" }]')
        notes = self.chunksim("run", "s.toml", "--cluster", "cluster.toml").stderr
        self.assertIn("--nodelist is passed over", notes)

    def test_compute_resources_are_checked(self):
        self.write("c.toml", RESOURCE % 'max_count = 1, features = "gpu"')
        self.assertIn("'gpu' is kept", self.chunksim("info", "c.toml").stderr)
        self.write("c.toml", RESOURCE % "min_count = 2, max_count = 1")
        self.assert_refused("'max_count' must be", "info", "c.toml")

    def test_slurm_conf_sets_power_and_health(self):
        for line, trust in (("FastSchedule=0", 0), ("SlurmdParameters=config_overrides", 2)):
            self.write("slurm.conf", f"{line}\nReturnToService=2\nSuspendTime=60\n"
                       "SuspendExcNodes=n1\nNodeName=n[1-2] State=CLOUD\n"
                       "PartitionName=p Nodes=ALL\n")
            nodes = self.json("info", "--cluster", "slurm.conf")["nodes"]
            self.assertEqual([node["power"] for node in nodes], ["on", "off"])
            toml = self.chunksim("info", "--cluster", "slurm.conf", "--emit", "toml").stdout
            for setting in (f"fast_schedule = {trust}", "return_to_service = 2", "suspend_time"):
                self.assertIn(setting, toml)

    def test_a_short_node_says_why_and_refuses_to_resume(self):
        done = self.chunksim("run", LIFE / "fast-schedule-1.toml")
        self.assertIn("resume is refused, since n1 has not registered whole", done.stderr)
        node = self.json("info", LIFE / "fast-schedule-1.toml", "--at", 10)["nodes"][0]
        self.assertIn("memory", node["reason"].lower())

    def test_a_record_has_the_last_reason_though_the_makespan_ends_earlier(self):
        self.assertEqual(self.jobs(LIFE / "greedy-last-reason.toml")["left"]["reason"],
                         "ReqNodeNotAvail")

    def test_explain_gives_the_reason_of_a_job_that_is_not_first(self):
        # Under fifo a job keeps the reason that it got at submission.
        for job, first, queue, reason in (("fat", "head", "greedy", "ReqNodeNotAvail"),
                                          ("fat", "head", "fifo", "ReqNodeNotAvail"),
                                          ("wide-too", "wide", "greedy", "Resources"),
                                          ("wide-too", "wide", "fifo", "ReqNodeNotAvail")):
            done = self.chunksim("explain", LIFE / "greedy-reasons.toml", "--job", job,
                                 "--queue", queue)
            self.assertIn(f"{first} first in line, and waited for {reason}.", done.stdout)

    def test_emitted_clusters_replay_alike(self):
        for path in (EXAMPLES / "cloud-nodes.toml", LIFE / "drained-group-member.toml"):
            self.write("c.toml", self.chunksim("info", path, "--emit", "toml").stdout)
            self.assertEqual(self.json("run", path, "--cluster", "c.toml"), self.json("run", path))

    def test_bad_jobs_are_refused(self):
        for message, keys in (("no partition 'x'", 'groups = ["x:g:1"]'),
                              ("no job 'z'", 'sbatch = "-d afterok:z"'),
                              ("at most 100000 tasks", 'sbatch = "-a 0-200000"')):
            self.write("s.toml", f'jobs = [{{ name = "a", {keys} }}]')
            self.assert_refused(message, "run", "s.toml", "--cluster", "cluster.toml")

    def test_failures_follow_the_seed(self):
        lost = [self.json("run", EXAMPLES / "node-failures.toml", "--seed", seed)["lost"]
                for seed in (1, 1, 2)]
        self.assertEqual(lost[0], lost[1])
        self.assertNotEqual(lost[0], lost[2])
