"""explain: why one job was rejected, or waited."""

import re

from support import CommandTest

MIXED = """
nodes = [
  { names = "a[1-2]", cpus = 8, memory = "8G", gpus = [{ count = 8, chunk_sizes = [1, 2, 4] }] },
  { names = "b1", cpus = 8, memory = "8G", gpus = [{ count = 2 }] },
  { names = "c1", cpus = 8, memory = "8G" },
]
"""

STRADDLE = """
scheduler.allocator = "aligned-first-fit"
nodes = [{ names = "n1", cpus = 8, gpus = [{ count = 4, chunk_sizes = [1, 2] }] }]
jobs = [
  { name = "a", gpus = 1, duration = 100 },
  { name = "b", gpus = 1, duration = 10 },
  { name = "c", gpus = 1, duration = 10 },
  { name = "d", gpus = 1 },
  { name = "pair", at = 5, gpus = 2, duration = 1 },
  { name = "behind", at = 20, gpus = 1, duration = 1 },
  { name = "never", at = 200, gpus = 4 },
]
"""


class Explain(CommandTest):
    def rejected(self, sbatch):
        self.write("s.toml", f'{MIXED}jobs = [{{ name = "j", sbatch = "{sbatch}" }}]')
        return self.json("explain", "s.toml", "--job", "j")

    def test_each_group_of_nodes_gives_its_rule(self):
        account = self.rejected("--gres=gpu:3")
        self.assertEqual([(group["nodes"], group["rule"]) for group in account["nodes"]],
                         [("a[1-2]", "chunk-size"), ("b1", "node-configuration"),
                          ("c1", "node-configuration")])
        text = self.chunksim("explain", "s.toml", "--job", "j").stdout
        self.assertIn("To be admitted: ask for its GPUs with -N1 --gres=gpu:4.", text)

    def test_the_request_that_is_offered_is_admitted(self):
        for asked, offered in (("--gres=gpu:5", "-N1 --gres=gpu:8"),
                               ("--gpus=4", "-N1 --gres=gpu:4"),
                               ("-N2 --gres=gpu:6", "-N2 --gres=gpu:8"),
                               ("--gpus=20", "-N1 --gres=gpu:8")):
            mend = re.search("-N.*", self.rejected(asked)["mend"])[0]
            self.assertEqual(mend, offered)
            self.assertEqual(self.rejected(mend)["start"], 0)

    def test_an_offer_of_fewer_gpus_says_so(self):
        self.assertEqual(self.rejected("--gpus=20")["mend"],
                         "ask for fewer GPUs with -N1 --gres=gpu:8")

    def test_the_offer_is_for_the_nodes_as_they_were(self):
        self.write("s.toml", """nodes = [{ names = "n1", cpus = 8, gpus = [{ count = 4 }] }]
            scheduler.fast_schedule = 0
            jobs = [{ name = "j", at = 30, sbatch = "-N1 --gres=gpu:4" }]
            events = [{ at = 10, register = { nodes = "n1", gpus = 2 } },
                      { at = 500, register = { nodes = "n1" } }]""")
        account = self.json("explain", "s.toml", "--job", "j")
        self.assertEqual((account["state"], account["mend"]), ("rejected", None))

    def test_no_node_is_blamed_for_a_time_limit(self):
        self.write("s.toml", MIXED + """partitions = [{ name = "p", nodes = "c1", max_time = 60 }]
            jobs = [{ name = "j", sbatch = "-t 0" }]""")
        account = self.json("explain", "s.toml", "--job", "j")
        self.assertEqual((account["rule"], account["nodes"], account["mend"]),
                         ("time-limit", [], "leave out --time"))

    def test_a_partition_that_requires_a_limit_is_given_one(self):
        give = "give a --time that its partition allows"
        for options, rule, mend in [
                ("-n1", "time-required", give), ("-t 120", "time-limit", give),
                ("-n999", "time-required", give + ", and leave out its task and CPU counts")]:
            self.write("s.toml", MIXED + f"""jobs = [{{ name = "j", sbatch = "{options}" }}]
                partitions = [{{ name = "p", nodes = "c1", max_time = 60, default_time = 0 }}]""")
            account = self.json("explain", "s.toml", "--job", "j")
            self.assertEqual((account["rule"], account["nodes"], account["mend"]), (rule, [], mend))

    def test_nothing_is_offered_for_a_group_that_is_too_small(self):
        self.write("s.toml", MIXED + """jobs = [{ name = "j", groups = ["p:g:3"] }]
            partitions = [{ name = "p", nodes = "a[1-2]", groups = { g = "a[1-2]" } }]""")
        account = self.json("explain", "s.toml", "--job", "j")
        self.assertEqual((account["rule"], account["mend"]), ("group-size", None))

    def test_a_long_list_of_nodes_is_cut_in_the_text_alone(self):
        odd = ",".join(map(str, range(1, 200, 2)))
        self.write("s.toml", f'nodes = [{{names = "n[{odd}]", cpus = 1}}]\n'
                             'jobs = [{name = "j", sbatch = "-c2"}]')
        self.assertIn(" n[1,3,5,7,9,11,13,15,17,19,21,23,...  ",
                      self.chunksim("explain", "s.toml", "--job", "j").stdout)
        self.assertIn(odd, str(self.json("explain", "s.toml", "--job", "j")))

    def test_the_scene_is_of_the_most_free_gpus_however_often_they_rise(self):
        for nodes in (10, 200):
            ends = [*range(10, nodes + 9), 500]
            trace = "job,submit,duration,gpus\n" + "".join(f"h{end},0,{end},1\n" for end in ends)
            self.write("s.toml", f'nodes = [{{names = "n[1-{nodes}]", cpus = 1, '
                                 'gpus = [{count = 1}]}]')
            scene = self.json("explain", "s.toml", "--trace", "-", "--job", "all",
                              input=f"{trace}all,1,1,{nodes}\n")["scene"]
            self.assertEqual((scene["at"], scene["free_gpus"]), (nodes + 8, nodes - 1))

    def test_lost_runs_are_listed(self):
        self.write("s.toml", """jobs = [{ name = "j", nodes = 2, duration = "1h" }]
            nodes = [{ names = "n1", cpus = 1 }, { names = "n2", cpus = 1, cloud = true }]
            events = [{ at = 60, down = "n1" }, { at = 600, resume = "n1" },
                      { at = 900, down = "n2" }]""")
        self.assertEqual(self.json("explain", "s.toml", "--job", "j")["lost_runs"],
                         [{"start": None, "end": 60, "node": "n1"},
                          {"start": 600, "end": 900, "node": "n2"}])
        text = self.chunksim("explain", "s.toml", "--job", "j").stdout
        self.assertIn("arrived at 0s and lost every run", text)
        self.assertIn("from 10m  until 15m  when n2 went down", text)

    def test_other_options_are_mended_too(self):
        account = self.rejected("--gres=gpu:1 --mem=9G")
        self.assertEqual(account["mend"], "leave out its memory request")
        self.assertEqual(account["nodes"][0]["meaning"], "needs more memory than they have")
        self.assertEqual(self.rejected("-p nowhere")["mend"], "use the default partition")
        self.assertEqual(self.rejected("-c9 -C nothing")["mend"],
                         "leave out its task and CPU counts, and leave out --constraint")
        self.assertIsNone(self.rejected("-N0")["mend"])

    def test_memory_or_cpus_are_the_headline_when_no_chunk_would_help(self):
        for asked, obstacle in (("--gres=gpu:3 --mem=9G", "memory"), ("--gres=gpu:3 -c9", "CPUs"),
                                ("--gpus=2 --mem=9G", "memory"), ("--gres=gpu:3", None)):
            self.assertEqual(self.rejected(asked)["obstacle"], obstacle)
            headline = self.chunksim("explain", "s.toml", "--job", "j").stdout.split("\n")[0]
            self.assertIn(f"needs more {obstacle}" if obstacle else "chunk-size", headline)
            self.assertEqual("chunk" in headline, not obstacle)

    def test_part_of_a_gpu_is_mended_with_a_whole_one(self):
        shards = "resources = { shard = 4 }"
        for asked in ("gpus = 1, gpu_milli = 300, cpus = 2", "sbatch = '-c2 --gres=shard:1'"):
            self.write("s.toml", f"""jobs = [{{ name = "j", {asked} }}]
                nodes = [{{ names = "a", cpus = 8, gpus = [{{ count = 4, chunk_sizes = [1] }}] }},
                         {{ names = "b", cpus = 1, gpus = [{{ count = 1 }}], {shards} }}]""")
            account = self.json("explain", "s.toml", "--job", "j")
            self.assertEqual((account["rule"], account["mend"]),
                             ("chunk-shared", "ask for a whole GPU with -N1 --gres=gpu:1"))

    def test_begin_times_and_array_limits_are_told_apart(self):
        self.write("s.toml", MIXED + """jobs = [{ name = "first", duration = 9 },
            { name = "j", sbatch = "-d afterok:first --begin=now+20 -a 1-3%1", duration = 7 }]""")
        account = self.json("explain", "s.toml", "--job", "j_3")
        self.assertEqual((account["begin"], account["array_limit"], account["held"]),
                         (20, 1, {"dependency": 9, "begin": 11, "array_limit": 14}))
        self.assertIn("Its --begin is at 20s, which held it back for 11s.\n"
                      "Its array may run 1 task at a time, which held it back for 14s.\n",
                      self.chunksim("explain", "s.toml", "--job", "j_3").stdout)

    def test_a_dependency_that_is_never_met_holds_a_job_to_the_end(self):
        self.write("s.toml", MIXED + """jobs = [{ name = "fine", duration = 10 },
            { name = "last", duration = 50 }, { name = "early", sbatch = "-d afternotok:fine" },
            { name = "late", at = 70, sbatch = "-d afternotok:fine" }]""")
        held = [self.json("explain", "s.toml", "--job", job)["held"]["dependency"]
                for job in ("early", "late")]
        self.assertEqual(held, [50, 0])

    def test_a_wait_has_causes_blockers_and_a_picture(self):
        self.write("s.toml", STRADDLE)
        pair = self.json("explain", "s.toml", "--job", "pair")
        self.assertEqual(pair["wait_causes"],
                         {"capacity": 5, "fragmentation": 90, "unavailable": 0, "dependency": 0})
        self.assertEqual(pair["in_the_way"][0], {"job": "a", "node": "n1", "end": 100})
        self.assertEqual(pair["scene"]["at"], 10)
        text = self.chunksim("explain", "s.toml", "--job", "pair").stdout
        self.assertIn("could not use 2 free GPUs on 1 node", text)
        self.assertIn("[0:a 1:. | 2:. 3:d]", text)

    def test_jobs_behind_others_and_jobs_that_never_start(self):
        self.write("s.toml", STRADDLE)
        behind = self.json("explain", "s.toml", "--job", "behind")["scene"]
        self.assertEqual((behind["jobs_ahead"], behind["first_in_line"]), (1, "pair"))
        never = self.json("explain", "s.toml", "--job", "never")
        self.assertEqual((never["state"], never["reason"]), ("pending", "Resources"))
        self.assertEqual(never["in_the_way"], [{"job": "d", "node": "n1", "end": None}])
        self.assertIn("started at once", self.chunksim("explain", "s.toml", "--job", "a").stdout)

    def test_a_dependency_is_named(self):
        self.write("s.toml", MIXED + """jobs = [{ name = "first", duration = 9 },
                                                { name = "j", sbatch = "-d afterok:first" }]""")
        self.assertEqual(self.json("explain", "s.toml", "--job", "j")["depends_on"], ["first"])
        self.assertIn("depends on first.", self.chunksim("explain", "s.toml", "--job", "j").stdout)

    def test_the_job_must_be_named_and_exist(self):
        self.write("s.toml", STRADDLE)
        self.assert_refused("--job NAME", "explain", "s.toml")
        self.assert_refused("no job named 'z'", "explain", "s.toml", "--job", "z")
        self.write("s.toml", f'{MIXED}jobs = [{{ name = "j", sbatch = "--array=3-4" }}]')
        self.assert_refused("such as 'j_3'", "explain", "s.toml", "--job", "j")
