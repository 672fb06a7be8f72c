"""The digest, on which every test of two runs for sameness relies."""

from support import CommandTest

NODES = """nodes = [{ names = "n[1-2]", cpus = 4, gpus = [{ count = 72 }] }]\n"""


class Digest(CommandTest):
    def digest(self, jobs):
        return self.json("run", self.write("s.toml", f"{NODES}jobs = [{jobs}]\n"))["digest"]

    def test_it_tells_apart_runs_that_differ_in_one_thing(self):
        jobs = ("gpus = 1", "gpus = 1, at = 1", "gpus = 1, cpus = 2", "gpus = 2", "gpus = 65",
                "gpus = 66", "gpu_milli = 500", "gpu_milli = 600",
                'sbatch = "-w n2 --gres=gpu:1"')
        digests = {self.digest(f'{{ name = "a", duration = 1, {job} }}') for job in jobs}
        self.assertEqual(len(digests), len(jobs))

    def test_names_and_durations_do_not_count(self):
        self.assertEqual(self.digest('{ name = "a", duration = 1 }'),
                         self.digest('{ name = "b", duration = 2 }'))
