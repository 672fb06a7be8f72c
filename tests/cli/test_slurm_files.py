"""Clusters from Slurm's files and from scontrol, the chunk what-if, and info --emit."""

import shutil

from support import CLUSTER, ROOT, CommandTest

INPUTS = ROOT / "tests/inputs"
NODE = "NodeName=n1 Sockets=2 CoresPerSocket=4 RealMemory=1000"
PARTITION = "PartitionName=p Nodes=ALL Default=YES\n"
FOUR = "Name=gpu File=/dev/nvidia[0-3]"
LINKED = """Name=gpu File=/dev/nvidia0 ChunkSizes=2 Links=-1,3
Name=gpu File=/dev/nvidia1 ChunkSizes=2 Links=3,-1
"""
RESERVATIONS = """\
ReservationName=now StartTime=2026-03-01T08:00:00 EndTime=2026-03-02T08:00:00 Duration=1-00:00:00
   Nodes=n1 NodeCnt=1 PartitionName=(null) Flags=SPEC_NODES,FLEX
     NodeName=n1 CoreIDs=0,4
   Users=root State=ACTIVE

ReservationName=later StartTime=2026-03-04T08:00:00 EndTime=2026-03-04T12:00:00 Duration=04:00:00
   Nodes=n1 NodeCnt=1 Flags=MAINT,IGNORE_JOBS
   Users=root State=INACTIVE
"""


def numbers(count):
    return ",".join(map(str, range(count)))


class SiteTest(CommandTest):
    def site(self, conf, gres="", topology=""):
        self.write("gres.conf", gres)
        self.write("topology.conf", topology)
        return self.write("slurm.conf", conf)

    def gpu_site(self, gres_of_node, gres):
        return self.site(f"{NODE} Gres={gres_of_node}\n{PARTITION}", gres)

    def info(self, cluster, *more, **options):
        return self.chunksim("info", "--cluster", cluster, *more, **options)

    def emit(self, cluster, *more):
        return self.info(cluster, "--emit", "toml", *more).stdout

    def assert_has(self, text, *parts):
        for part in parts:
            self.assertIn(part, text)

    def assert_bad(self, message, cluster, *more):
        self.assert_refused(message, "info", "--cluster", cluster, *more)


class Sites(SiteTest):
    def test_totals(self):
        for path, totals in {"old-site/slurm.conf": (19, 229, 23, 3),
                             "new-site/slurm.conf": (17, 3648, 138, 2),
                             "chunked-node.txt": (1, 16, 8, 2),
                             "chunked-node.json": (1, 16, 8, 2)}.items():
            got = self.json("info", "--cluster", INPUTS / path)["totals"]
            self.assertEqual((got["nodes"], got["cpus"], got["gpus"], got["partitions"]), totals)

    def test_old_site(self):
        done = self.info(INPUTS / "old-site/slurm.conf", "--emit", "toml")
        self.assert_has(done.stderr, "slurm.conf:8: preemption is not", "multifactor priority",
                        "topology.conf:1: unknown nodes", "gone[1-2]")
        self.assert_has(done.stdout, 'state = "drain"\nreason = "fan noise"', '"mps" = 300',
                        'max_time = "10082m"', 'switches = ["s1", "s2"]', "socket = [0, 0]",
                        'default_memory = "all"', 'allocator = "slurm"\nqueue = "backfill"')

    def test_keys_that_are_not_modelled_get_a_note(self):
        for conf in ("{node} RestrictedCoresPerGPU=2\n{partition}",
                     "{node} SuspendTime=60\n{partition}", "{node}\n{partition} SuspendTime=60",
                     "{node}\n{partition} Alternate=q", "{node}\n{partition} ReqResv=YES",
                     "DependencyParameters=kill_invalid_depend\n{node}\n{partition}"):
            with self.subTest(conf):
                site = self.site(conf.format(node=NODE, partition=PARTITION.strip()))
                setting = next(word for word in conf.split() if "=" in word)
                self.assertIn(f"so {setting} has no effect", self.info(site).stderr)
        read = f"SuspendTime=60\n{NODE}\nPartitionName=p Nodes=n1 Default=YES ReqResv=NO "
        read += "JobDefaults=DefCpuPerGPU=4"
        self.assertEqual(self.info(self.site(read)).stderr, "")

    def test_parameters_that_are_not_modelled_get_a_note(self):
        site = self.site("SchedulerParameters=defer,bf_max_job_user=5\nTopologyParam=TopoOptional\n"
                         f"{NODE} Gres=gpu:4\n{PARTITION}", f"{FOUR} Flags=explicit")
        notes = self.info(site).stderr
        self.assert_has(notes, "bf_max_job_user is not", "TopoOptional has no", "explicit is not")
        self.assertNotIn("defer", notes)

    def test_new_site(self):
        done = self.info(INPUTS / "new-site/slurm.conf", "--emit", "toml")
        self.assertIn("sockets and links are unknown", done.stderr)
        self.assert_has(done.stdout, "memory = 2055000", 'backfill_window = "7d"',
                        "pack_sockets = true", '"nvidia_a100_1g.5gb"', 'nodes = "dgx[001-016]"',
                        "default_memory_per_gpu = 250000\ndefault_cpus_per_gpu = 28")

    def test_settings(self):
        for line, wanted in {
            "SchedulerType=sched/builtin": 'queue = "fifo"',
            "SchedulerParameters=defer,bf_max_job_test=7": "backfill_depth = 7",
            "JobRequeue=0": "requeue = false",
            "EnforcePartLimits=NO": 'over_limits = "wait"',
            "EnforcePartLimits=ALL": 'over_limits = "reject-if-any"',
            "SelectTypeParameters=CR_CPU": "share_memory = true\npack_sockets = true",
            "SelectTypeParameters=CR_Core,CR_ONE_TASK_PER_CORE": "one_task_per_core = true",
            "SelectTypeParameters=cr_core_memory,cr_lln": "least_loaded_first = true",
            "SelectType=select/linear": "exclusive = true",
            "AllowSpecResourcesUsage=YES": "allow_core_spec = true",
            "DefMemPerCPU=100": "default_memory_per_cpu = 100",
            "DefMemPerCPU=1\nPartitionName=DEFAULT DefMemPerNode=7": "default_memory = 7",
            "DownNodes=n1 Reason=dust": 'state = "down"\nreason = "dust"',
        }.items():
            with self.subTest(line):
                self.assertIn(wanted, self.emit(self.site(f"{line}\n{NODE}\n{PARTITION}")))

    def test_cpus(self):
        for keys, wanted in {
            "CPUs=6": "sockets = 6\ncores_per_socket = 1\nmemory",
            "CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2": "cores_per_socket = 4\nmemory",
            "CPUs=7 Sockets=1 CoresPerSocket=4 ThreadsPerCore=2": "threads_per_core = 2",
            "CPUs=32 Boards=2 Sockets=4 CoresPerSocket=8": "sockets = 4",
            "CPUs=64 Boards=2 Sockets=4 CoresPerSocket=8": "sockets = 8",
            "Boards=2 SocketsPerBoard=2": "sockets = 4",
            "CoresPerSocket=4 ThreadsPerCore=2 CpuSpecList=0-2": "system_cores = 2",
        }.items():
            with self.subTest(keys):
                self.assertIn(wanted, self.emit(self.site(f"NodeName=a RealMemory=9 {keys}")))

    def test_spelling_makes_no_difference(self):
        plain = self.emit(self.site(f"{NODE}\n{PARTITION}"))
        self.write("parts/x-nodes.conf", f"{NODE.lower()} # \\\r\n")
        self.assertEqual(plain, self.emit(self.site(
            "\ufeffClusterName = x\r\nINCLUDE /nowhere/etc/parts/%c-nodes.conf\r\n"
            'partitionname = p \\ # why\r\n\tNodes="n1" QOS= DEFAULT=yes')))

    def test_indexes_follow_the_types_of_gres(self):
        emitted = self.emit(self.gpu_site("gpu:b:1,gpu:a:2", """
            Name=gpu Type=a File=/dev/nvidia0 Cores=0-3 Links=-1,1,2
            Name=gpu Type=b File=/dev/nvidia1 Cores=4-7 Links=1,-1,3
            Name=gpu Type=a File=/dev/nvidia2 Cores=0-7 Links=2,3,-1"""))
        self.assert_has(emitted, '"b"\ncount = 1\nsocket = [1]\nlinks = [\n    [-1, 1, 3],\n]',
                        "socket = [0, -1]\nlinks = [\n    [1, -1, 2],\n    [3, 2, -1],\n]")

    def test_missing_devices_drain_a_node(self):
        self.assertIn("lower than configured (4 < 8)", self.emit(self.gpu_site("gpu:8", FOUR)))

    def test_a_large_site(self):
        nodes = range(20000)
        conf = "".join(f"NodeName=n{i} CPUs=4 RealMemory=9 Gres=gpu:4\n" for i in nodes)
        gres = "".join(f"NodeName=n{i} {FOUR}\n" for i in nodes)
        self.assertIn('names = "n[0-19999]"', self.emit(self.site(conf + PARTITION, gres)))

    def test_errors(self):
        for line, message in {
            "include slurm.conf": "'slurm.conf' includes itself",
            "include ./slurm.conf": "nested 16 deep",
            "include /etc/nowhere/gone.conf": "cannot find the included file",
            "NodeName=n1": "node 'n1' is defined twice",
            "NodeName=x[1-99999999999]": "more than 1,000,000",
            'NodeName="x CPUs=4"': "NodeName must be a name or",
            "NodeName=x CPUs=many": "CPUs must be a whole number",
            "NodeName=x Sockets=65535 CoresPerSocket=65535": "at most 65535 CPUs",
            "NodeName=x RealMemroy=5": "did you mean 'RealMemory'?",
            "NodeName=x RealMemory=5 MemSpecLimit=5": "less than RealMemory",
            "NodeName=x Gres=gpu:4x": "Gres must be a list",
            "NodeName=x Gres=gpu:1T": "at most 4096 GPUs",
            "NodeName=x State=DRIAN": "State must be",
            'NodeName=x Reason="open': "never closed",
            "NodeName=x Reason=two words": "expected Key=Value at 'words'",
            "  RealMemory=5": "end it with a backslash",
            "PartitionName=q Nodes=n2": "no node 'n2'; did you mean 'n1'?",
            "PartitionName=q MaxTime=soon": "MaxTime must be minutes",
            f"NodeName=x {FOUR}": "a line of a gres.conf",
        }.items():
            with self.subTest(line):
                done = self.info(self.site(f"{NODE}\n{line}\n"), status=2)
                self.assert_has(done.stderr, "slurm.conf:2: ", message)

    def test_broken_toml_stays_toml(self):
        for text in ('about = """\nNodeName=n1\n', "[[nodes]\nNodeName=n1\n", "include = [\n"):
            self.assertNotIn("Key=Value", self.info(self.write("c", text), status=2).stderr)


class Layouts(SiteTest):
    def test_load_errors(self):
        for gres, message in {
            f"{FOUR} ChunkSizes=0": "1: chunk size 0 is not between",
            f"{FOUR} ChunkSizes=2048": "1: chunk size 2048 is not between",
            f"{FOUR} ChunkSizes=2,2": "1: chunk size 2 is not above",
            f"{FOUR} ChunkSizes=2,3": "1: chunk size 3 is not a multiple",
            f"{FOUR} ChunkSizes=2 ChunkOrder=0,1,1,2": "1: the chunk order repeats",
            f"{FOUR} ChunkSizes=2 ChunkOrder=0,1,2,4": "1: the chunk order names device 4",
            f"{FOUR} ChunkSizes=2 ChunkOrder={numbers(1025)}": "1: the chunk order has 1025",
            f"{FOUR} ChunkOrder=0,1,2,3": "1: a chunk order needs chunk sizes",
            "Name=gpu Count=4 ChunkSizes=2": "1: ChunkSizes needs the devices",
            f"{FOUR} ChunkSizes=2\n{FOUR} ChunkSizes=4": "2: this line and line 1 disagree",
            f"{FOUR} ChunkSizes=2\n{FOUR}": "2: this line and line 1 disagree",
        }.items():
            with self.subTest(message):
                self.assert_bad(f"gres.conf:{message}", self.gpu_site("gpu:8", gres))

    def test_drained_nodes(self):
        for of_node, gres, reason in (
            ("gpu:4", f"{FOUR} ChunkSizes=8", "the device count 4 is not a multiple"),
            ("gpu:1026", "Name=gpu File=/d[1-1026] ChunkSizes=2", "the device count 1026 is over"),
            ("gpu:4", f"{FOUR} ChunkSizes=2 ChunkOrder=1,0", "the chunk order has 2 entries"),
            ("gpu:4,mps:4", f"{FOUR} ChunkSizes=2", "GPUs cannot have chunk sizes on a node with"),
            ("gpu:4,shard:4", f"{FOUR} ChunkSizes=2", "GPUs cannot have chunk sizes on a node"),
            ("gpu:4,mps:4", f"{FOUR}\nName=mps File=/d ChunkSizes=2", "mps cannot have"),
            ("gpu:4,shard:4", f"{FOUR}\nName=shard File=/d ChunkSizes=2", "shard cannot have"),
        ):
            with self.subTest(gres):
                done = self.info(self.gpu_site(of_node, gres), "--emit", "toml")
                self.assertIn(f'state = "drain"\nreason = "{reason}', done.stdout)
                self.assertIn(f"n1: drained, since {reason}", done.stderr)
                self.assertNotIn("chunk_sizes", done.stdout)

    def test_links_of_chunked_devices_are_dropped(self):
        done = self.info(ROOT / "scenarios/chunks/slurm.conf", "--emit", "toml")
        self.assert_has(done.stderr, *(f"gres.conf:{n}: Links are dropped" for n in (4, 5, 6, 7)))
        self.assertEqual(done.stdout.count("links = ["), 1)

    def test_multiple_files_are_one_device(self):
        line = "Name=gpu MultipleFiles=/dev/a,/dev/b ChunkSizes=2\n"
        self.assertIn("count = 2\nchunk_sizes = [2]", self.emit(self.gpu_site("gpu:2", line * 2)))

    def test_toml_refuses_chunks_beside_mps(self):
        self.write("cluster.toml", CLUSTER + "resources = { mps = 100 }")
        self.assert_bad("cluster.toml:2: GPUs cannot have chunk sizes", "cluster.toml")


class WhatIf(SiteTest):
    def sized(self, cluster, sizes):
        return self.info(cluster, "--emit", "toml", "--set", f"scheduler.chunk_sizes={sizes}")

    def test_nodes_that_cannot_take_the_sizes_are_named(self):
        self.assert_has(self.sized(INPUTS / "old-site/slurm.conf", [2, 4]).stderr,
                        "viz[8-11]: gpu:k80:2 is left without chunks, since the node has mps",
                        "odd1: gpu:10 keeps only the chunk sizes that divide its count: 2",
                        "solo: gpu:1 is left without chunks")
        self.assertIn("at most 1024", self.sized(self.gpu_site("gpu:2048", ""), [2]).stderr)

    def test_the_order_stays(self):
        self.assertIn("chunk_sizes = [1, 4]\nchunk_order = [0, 3, 1, 2, 4, 7, 5, 6]",
                      self.sized(INPUTS / "chunked-node.txt", [1, 4]).stdout)

    def test_links_come_back_without_chunks(self):
        emitted = self.sized(self.gpu_site("gpu:2", LINKED), []).stdout
        self.assertIn("count = 2\nlinks = [\n    [-1, 3],", emitted)

    def test_only_a_drain_for_the_layout_ends(self):
        unfit = f"{FOUR} ChunkSizes=8"
        self.assertNotIn("drain", self.sized(self.gpu_site("gpu:4", unfit), [2]).stdout)
        self.assertIn("drain", self.sized(self.gpu_site("gpu:4 State=DRAIN", unfit), [2]).stdout)

    def test_bad_sizes(self):
        self.assert_bad("not a multiple", "cluster.toml", "--set", "scheduler.chunk_sizes=[2,3]")


class Topologies(SiteTest):
    def wired(self, kind, topology):
        return self.site(f"TopologyPlugin=topology/{kind}\nNodeName=n[1-4] RealMemory=9\n"
                         + PARTITION, topology=topology)

    def test_blocks(self):
        emitted = self.emit(self.wired(
            "block", "BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\nBlockSizes=2,4"))
        self.assert_has(emitted, "block_sizes = [2, 4]", '[[blocks]]\nname = "b"\nnodes = "n[3-4]"')
        self.assertEqual(self.emit(self.write("again.toml", emitted)), emitted)

    def test_a_node_stays_with_its_first_switch(self):
        done = self.info(self.wired("tree", "SwitchName=a Nodes=n[1-3]\nSwitchName=b Nodes=n[3-4]"),
                         "--emit", "toml")
        self.assertIn("topology.conf:2: 'n3' belongs to more than one switch", done.stderr)
        self.assertIn('name = "b"\nnodes = "n4"', done.stdout)

    def test_errors(self):
        for kind, topology, message in (
            ("tree", "SwitchName=a Switches=b\nSwitchName=b Switches=a", "part of a circle"),
            ("tree", "SwitchName=a Switches=b", "no switch 'b'"),
            ("tree", "SwitchName=a Switches=a Nodes=n1", "not both"),
            ("block", "BlockName=a Nodes=n1\nBlockSizes=1,3", "a power of two"),
        ):
            self.assert_bad(message, self.wired(kind, topology))
        unit = '[[{}]]\nname = "{}"\nnodes = "n1"\n'.format
        for tables, message in ((unit("blocks", "a") + unit("blocks", "b"), "a block already"),
                                (unit("switches", "a") + unit("blocks", "b"), "not both")):
            self.assert_bad(message, self.write("cluster.toml", CLUSTER + tables))


class Scontrol(SiteTest):
    TEXT = (INPUTS / "chunked-node.txt").read_text()

    def test_all_forms_agree(self):
        emitted = self.emit(INPUTS / "chunked-node.txt")
        self.assert_has(emitted, "chunk_order = [0, 3, 1, 2, 4, 7, 5, 6]", 'queue = "fifo"')
        self.assertNotIn("default_memory", emitted)
        self.assertEqual(self.emit(INPUTS / "chunked-node.json"), emitted)
        self.assertEqual(self.emit(self.write("line", " ".join(self.TEXT.split()))), emitted)

    def test_free_text_is_no_field(self):
        text = self.TEXT.replace("State=IDLE", "State=IDLE*+DRAIN").rstrip()
        text += "\n   Reason=set Weight=3 [sic] [root@2026-03-01T08:00:00]\n   Comment=Gres=gpu:1"
        for form in (text, " ".join(text.split())):
            self.assert_has(self.emit(self.write("nodes", form)), "count = 8",
                            'weight = 20\nstate = "drain"\nreason = "set Weight=3 [sic]"')

    def test_a_node_that_does_not_respond_is_down(self):
        for state, is_down in (("IDLE*", True), ("MIXED+NOT_RESPONDING", True),
                               ("IDLE+CLOUD+NOT_RESPONDING+POWERING_UP", False)):
            nodes = self.write("nodes", self.TEXT.replace("State=IDLE", f"State={state}"))
            self.assertEqual('state = "down"' in self.emit(nodes), is_down, state)

    def test_shown_partitions_keep_the_settings_of_a_slurm_conf(self):
        self.write("partitions", "PartitionName=p\n   Default=YES Nodes=n1 TotalNodes=1 LLN=NO\n"
                                 "   OverSubscribe=NO DefMemPerNode=UNLIMITED\n")
        for setting in ("DefMemPerCPU=100", "SelectType=select/linear", "",
                        "SelectTypeParameters=CR_Core,CR_LLN"):
            site = self.site(f"{setting}\n{NODE}\n{PARTITION}")
            self.assertEqual(self.emit(site, "--cluster", "partitions"), self.emit(site), setting)

    def test_only_an_idle_time_that_would_end_gets_a_note(self):
        for idle, is_noted in (("INFINITE", False), ("GLOBAL", False), ("00:10:00", True)):
            nodes = self.write("n", self.TEXT.replace("State=", f"SuspendTime={idle} State=", 1))
            self.assertEqual("own idle time" in self.info(nodes).stderr, is_noted)

    def test_output_without_details(self):
        text = "".join(line for line in self.TEXT.splitlines(True)
                       if not line.strip().startswith(("GresD", "GresU", "GresC")))
        self.assertIn("without -d hides chunks", self.info(self.write("nodes", text)).stderr)

    def test_partitions_and_reservations_add_to_nodes(self):
        self.write("partitions", "PartitionName=whole\n   Default=YES MaxTime=04:00:00 Nodes=n1\n"
                                 "   TotalNodes=1 JobDefaults=DefCpuPerGPU=2 Exclusive=NODE\n")
        self.assert_has(
            self.emit(INPUTS / "chunked-node.txt", "--cluster", "partitions",
                      "--cluster", self.write("reservations", RESERVATIONS)),
            'default = true\nexclusive = true\nmax_time = "4h"\ndefault_cpus_per_gpu = 2',
            'name = "now"\nnodes = "n1"\nduration = "1d"\nflags = ["flex"]',
            'start = "3d"\nduration = "4h"\nflags = ["ignore_jobs", "maint"]')

    def test_errors(self):
        self.assert_bad("r:1: the cluster has no nodes yet", self.write("r", RESERVATIONS))
        self.assert_bad("cut short", self.write("cut", self.TEXT[:200]))
        self.assert_bad("j:2: this is not valid JSON", self.write("j", '{"nodes":\n [}'))


class Emit(SiteTest):
    SITES = (INPUTS / "old-site", INPUTS / "new-site", ROOT / "scenarios/chunks")

    def test_toml_reads_back(self):
        self.write("r", RESERVATIONS)
        odd = self.site(f'{NODE} CoreSpecCount=1 State=DOWN Reason="a\\\\b\t\\#"\n'
                        "PartitionName=none MinNodes=2 State=INACTIVE DefaultTime=5\n")
        for cluster in (*([site / "slurm.conf"] for site in self.SITES), ["cluster.toml"],
                        [odd, "--cluster", "r"]):
            emitted = self.emit(*cluster)
            self.assertEqual(self.emit(self.write("again.toml", emitted)), emitted)
            self.assertEqual(self.info("again.toml", "--json").stdout,
                             self.info(*cluster, "--json").stdout)

    def test_gres_conf_reads_back(self):
        for site in self.SITES:
            for what_if in ((), ("--set", "scheduler.chunk_sizes=[1,2,4]")):
                shutil.copytree(site, self.folder / "copy", dirs_exist_ok=True)
                self.write("copy/gres.conf",
                           self.info(site / "slurm.conf", "--emit", "gres.conf", *what_if).stdout)
                self.assertEqual(self.emit("copy/slurm.conf"),
                                 self.emit(site / "slurm.conf", *what_if))

    def test_a_scenario_keeps_its_reservations_on_another_cluster(self):
        self.write("s.toml", '[[reservations]]\nname = "r"\nnodes = "n2"\nflags = "maint"\n')
        self.assertIn('name = "r"\nnodes = "n2"', self.emit("cluster.toml", "s.toml"))

    def test_errors(self):
        self.assert_bad("not toml or gres.conf", "cluster.toml", "--emit", "yaml")
        self.assert_bad("leave out --json", "cluster.toml", "--emit", "toml", "--json")
