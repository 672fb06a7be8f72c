"""The columns of a trace that say where and when a job may run."""

from support import CommandTest

SCENARIO = """workload.trace = "jobs.csv"
nodes = [
  { names = "plain", cpus = 1, gpus = [{ type = "a", count = 1 }] },
  { names = "typed", cpus = 1, gpus = [{ type = "b", count = 1 }] },
  { names = "fast", cpus = 1, features = "ib" },
  { names = "apart", cpus = 1 },
  { names = "kept", cpus = 1 },
]
partitions = [{ name = "p", nodes = "plain,typed,fast,kept" }, { name = "q", nodes = "apart" }]
reservations = [{ name = "r", nodes = "kept" }]
"""


class Columns(CommandTest):
    def test_each_sends_its_job_to_a_node(self):
        self.write("jobs.csv",
                   "job,submit,duration,gpus,gpu_type,constraint,partition,reservation\n"
                   "plain,0,1,1,,,,\ntyped,2,1,1,b,,,\nfast,4,1,0,,ib,,\napart,6,1,0,,,q,\n"
                   "kept,8,1,0,,,,r\n")
        expected = "".join(f'[[expect]]\njob = "{name}"\nnodes = "{name}"\n'
                           for name in ("plain", "typed", "fast", "apart", "kept"))
        shown = self.chunksim("test", self.write("s.toml", SCENARIO + expected)).stdout
        self.assertIn("1 passed", shown)

    def test_priority_orders_the_queue(self):
        self.write("jobs.csv",
                   "job,submit,duration,partition,priority\nlow,0,5,q,1\nhigh,0,5,q,2\n")
        jobs = self.jobs(self.write("s.toml", SCENARIO))
        self.assertEqual((jobs["high"]["start"], jobs["low"]["start"]), (0, 5))

    def test_unlimited_is_the_longest_time_and_zero_the_default(self):
        self.write("jobs.csv", "job,submit,duration,partition,time_limit\n"
                               "word,0,99,q,UNLIMITED\nzero,100,99,q,0\nempty,200,99,q,\n")
        limited = SCENARIO.replace('"apart" }]', '"apart", default_time = 10, max_time = 50 }]')
        jobs = self.jobs(self.write("s.toml", limited))
        self.assertEqual([jobs[name]["end"] for name in ("word", "zero", "empty")], [50, 110, 210])
