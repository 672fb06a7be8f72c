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
