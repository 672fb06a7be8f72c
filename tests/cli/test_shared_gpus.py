"""Parts of GPUs in traces, Alibaba's lists, and the packing experiment."""

import collections
import itertools
import random

from support import CommandTest

NODES = """sn,cpu_milli,memory_mib,gpu,model
a,8000,65536,2,T4
b,16000,65536,4,V100
c,4000,65536,0,
"""
HEADER = "name,cpu_milli,memory_mib,num_gpu,gpu_milli"
PODS = f"""{HEADER},gpu_spec,qos,pod_phase,creation_time,deletion_time,scheduled_time
part,1500,1024,1,460,P100|V100,LS,Running,10,130,30
pending,1000,1024,1,1000,,BE,Pending,20,40,
pair,2000,1024,2,1000,T4,LS,Running,5,25,5
"""
ALLOCATORS = ("fgd", "resource-best-fit", "random", "slurm", "aligned-best-fit", "first-fit")


class SharedGpus(CommandTest):
    def inputs(self, trace, nodes=NODES):
        return "--cluster", self.write("nodes.csv", nodes), "--trace", self.write("t.csv", trace)

    def test_pods_are_replayed_in_time(self):
        jobs = self.jobs(*self.inputs(PODS))
        self.assertEqual(jobs.keys(), {"part", "pair"})
        self.assertEqual((jobs["part"]["start"], jobs["part"]["end"]), (10, 110))
        self.assertEqual(jobs["part"]["placement"],
                         [{"node": "b", "gpus": [0], "cpus": 1.5, "gpu_milli": 460}])
        self.assertEqual(jobs["pair"]["placement"], [{"node": "a", "gpus": [0, 1], "cpus": 2}])

    def test_fill_pads_and_trims(self):
        inputs = self.inputs(HEADER + "".join(f"\np{i},100,1,1,600" for i in range(8)))
        for share, submitted, started in ((1.5, 15, 6), (0.35, 3, 3)):
            report = self.json("run", *inputs, "--set", f"workload.fill={share}")
            self.assertEqual(report["jobs"]["submitted"], submitted)
            self.assertAlmostEqual(report["fill"]["arrived"], submitted / 10)
            self.assertAlmostEqual(report["fill"]["allocated"], started / 10)

    def test_bad_input_is_refused(self):
        fill = "--set", "workload.fill=1"
        for message, trace, *settings in (
            ("t.csv:1: the file has no column 'creation_time'", f"{HEADER}\np,1,1,1,500\n"),
            ("t.csv:2: gpu_milli is '500'", f"{HEADER}\np,1,1,2,500\n", *fill),
            ("t.csv:2: gpu_milli is '0'", f"{HEADER}\np,1,1,1,0\n", *fill),
            ("no job asks for a GPU", f"{HEADER}\np,1,1,0,0\n", *fill),
            ("'fill' has no clock", PODS, *fill, "--set", "workload.load_scale=2"),
            ("t.csv:2: gpu_milli is '1001'", "submit,duration,gpu_milli\n0,1,1001\n"),
            ("t.csv:2: gpu_milli must be 1000", "submit,duration,gpus,gpu_milli\n0,1,2,500\n"),
        ):
            self.assert_refused(message, "run", *self.inputs(trace), *settings)
        self.assert_refused("nodes.csv:2: cpu_milli is '8500'", "run",
                            *self.inputs(PODS, NODES.replace("8000", "8500")))
        self.assert_refused("nodes.csv:5: sn is 'Total'", "run",
                            *self.inputs(PODS, NODES + "Total,28000,196608,6,\n"))

    def test_no_gpu_is_ever_overfull(self):
        draw = random.Random(1)
        asks = [(1, 250), (1, 460), (1, 810), (1, 1000), (2, 1000), (4, 1000), (0, 0)]
        trace = "submit,duration,gpus,gpu_milli,cpus,time_limit\n" + "".join(
            "{},{},{},{},{},60\n".format(i * 2, draw.randint(1, 50), *draw.choice(asks),
                                         draw.choice((0.3, 1, 2.5))) for i in range(200))
        for allocator, queue in itertools.product(ALLOCATORS, ("fifo", "easy", "backfill")):
            jobs = self.jobs(*self.inputs(trace), "--cluster", "cluster.toml",
                             "--allocator", allocator, "--queue", queue).values()
            self.assertEqual({job["state"] for job in jobs}, {"completed"})
            changes = sorted((time, sign * share.get("gpu_milli", 1000), share["node"], gpu)
                             for job in jobs for share in job["placement"] for gpu in share["gpus"]
                             for time, sign in ((job["start"], 1), (job["end"], -1)))
            held = collections.Counter()
            for _, milli, node, gpu in changes:
                held[node, gpu] += milli
                self.assertLessEqual(held[node, gpu], 1000, (allocator, queue))
                self.assertTrue(abs(milli) == 1000 or node in ("a", "b"))
