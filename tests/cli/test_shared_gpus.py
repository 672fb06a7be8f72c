"""Parts of GPUs in traces, Alibaba's lists, and the packing experiment."""

import collections
import itertools
import json
import random

from support import ROOT, CommandTest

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

SHARERS = f"""{HEADER},creation_time,deletion_time,scheduled_time
a,1000,0,1,250,0,100,0
b,1000,0,1,505,1,100,1
whole,1000,0,1,1000,2,100,2
"""
ONE_NODE = "sn,cpu_milli,memory_mib,gpu\nn,8000,65536,2\n"


class SharedGpus(CommandTest):
    def inputs(self, trace, nodes=NODES):
        return "--cluster", self.write("nodes.csv", nodes), "--trace", self.write("t.csv", trace)

    def test_info_shows_how_much_of_a_gpu_is_held(self):
        arguments = "info", *self.inputs(SHARERS, ONE_NODE), "--at", 10
        self.assertIn("[0:b+1(75.5%) 1:whole]", self.chunksim(*arguments, "--nodes").stdout)
        self.assertEqual(self.json(*arguments)["nodes"][0]["spare_gpu_milli"], 245)

    def test_the_timeline_has_thousandths(self):
        self.chunksim("run", *self.inputs(SHARERS, ONE_NODE), "--timeline", "t.json")
        events = json.loads(self.read("t.json"))["traceEvents"]
        self.assertEqual({event["name"]: event["args"].get("gpu_milli")
                          for event in events if event["ph"] == "X"},
                         {"a": 250, "b": 505, "whole": None})

    def test_a_command_is_told_thousandths(self):
        self.chunksim("run", *self.inputs(SHARERS, ONE_NODE), "--allocator",
                      f"exec:tee log | python3 {ROOT}/tools/plugins/worst_fit.py"
                      """ | sed -u 's/"complete"/"news"/'""")
        told = collections.defaultdict(list)
        for message in map(json.loads, self.read("log").splitlines()):
            told[message["type"]].append(message)
        self.assertEqual([asked["job"]["gpu_milli"] for asked in told["nodes"]], [250, 505, 1000])
        self.assertEqual([news["placement"][0]["gpu_milli"] for news in told["started"]],
                         [250, 505, 1000])
        self.assertEqual([asked["changes"][0]["shared_gpus"] for asked in told["nodes"][1:]],
                         [[{"gpu": 0, "free_milli": 750}], [{"gpu": 0, "free_milli": 245}]])

    def test_an_inexact_count_of_shards_is_noted(self):
        for shards, fitting in ((35, 35), (36, 37), (64, 66), (125, 125), (2000, 1000)):
            jobs = "".join(f'{{ name = "j{n}", sbatch = "--gres=shard:1" }},' for n in range(1001))
            self.write("s.toml", f'jobs = [{jobs}]\n[[nodes]]\nnames = "n"\ncpus = 2000\n'
                       f"gpus = [{{ count = 2 }}]\nresources = {{ shard = {2 * shards} }}\n")
            with self.subTest(shards):
                on_first = [job for job in self.jobs("s.toml").values()
                            if job["placement"] and job["placement"][0]["gpus"] == [0]]
                self.assertEqual(len(on_first), fitting)
                notes = self.chunksim("run", "s.toml").stderr
                self.assertEqual(f"has {shards} of shard, but {fitting} jobs" in notes,
                                 shards != fitting)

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

    def test_a_fill_is_told_by_what_it_allocates(self):
        inputs = *self.inputs(HEADER + "\np,100,1,1,600"), "--set", "workload.fill=1.5"
        text = self.chunksim("run", *inputs).stdout
        self.assertIn("60.00% of the GPUs allocated", text)
        self.assertNotRegex(text, "Utilisation|wait|Fragmentation|running")
        study = "compare", *inputs, "--vary", "workload.fill=[0.35, 1.5]"
        text = self.chunksim(*study).stdout
        self.assertIn("the fill allocates rises from 30.0% to 60.0%", text)
        self.assertNotIn("wait", text)
        cells = self.json(*study)["figures"]["fill.allocated"]["by_variant"]
        self.assertEqual(cells[1]["verdict"], "better")

    def test_a_fill_counts_what_was_asked_before_rounding_up(self):
        self.write("t.csv", "gpus,submit,duration\n3,0,1\n")
        report = self.json("run", "--cluster", "cluster.toml", "--trace", "t.csv", "--set",
                           "workload.fill=0.75", "--set", "workload.round_up=true")
        self.assertEqual(report["fill"], {"arrived": 0.75, "allocated": 1})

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
