"""Input at and past each limit of docs/limits.md, with 1 GiB of address space."""

import gzip
import resource
from pathlib import Path

from support import PROGRAM, CommandTest

# The sanitizers reserve terabytes of address space, so their build runs without the cap.
IS_SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()
MIB = 1 << 20

SCENARIO = ("run", "f")
CLUSTER = ("info", "--cluster", "f")
TRACE = ("run", "--cluster", "cluster.toml", "--trace", "f")
ON_CLUSTER = 'cluster = "cluster.toml"\n'
LINKS = [[-(row == column) for column in range(257)] for row in range(257)]
HEADER = "submit,duration\n"


def cap_memory():
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def nodes(names="n", more="", cpus=4):
    return f'[[nodes]]\nnames = "{names}"\ncpus = {cpus}\n{more}\n'


def job(more, name="a"):
    return f'[[jobs]]\nname = "{name}"\n{more}\n'


def listed(pattern, count, between=","):
    return between.join(pattern.format(i) for i in range(count))


def swf(submit=0, cpus=1):
    return f"1 {submit} 0 1 {cpus}" + " -1" * 13 + "\n"


def bomb(head, filler):
    """A gigabyte in a megabyte, as gzip members one after another."""
    return gzip.compress(head.encode()) + gzip.compress(filler.encode() * MIB) * 1024


def switches(levels):
    return "SwitchName=s0 Nodes=n[1-2]\n" + "".join(
        f"SwitchName=s{i} Switches=s{i - 1}\n" for i in range(1, levels))


# For each limit: the command, the file `f` just past the limit, and the message.
CLUSTERS = [
    (CLUSTER, nodes("n[0-1000000]"), "it names more than 1,000,000 nodes"),
    (CLUSTER, nodes("n" + "[0-999]" * 30), "it names more than 1,000,000 nodes"),
    (CLUSTER, "NodeName=n[0-999999999999999999]", "it names more than 1,000,000 nodes"),
    (CLUSTER, "NodeName=n[0-9223372036854775807]", "brackets hold numbers"),
    (CLUSTER, nodes("n[1-1000000]") + nodes("m"), "f:6: a cluster can have at most 1000000 nodes"),
    (CLUSTER, "NodeName=n\n" + listed("PartitionName=p{} Nodes=n[1-1000000]", 20, "\n"),
     "f:21: the hostlists of one file can name at most 20000000 nodes"),
    (CLUSTER, "NodeName=n[1-100000]\n" + listed("PartitionName=p{} Nodes=ALL", 999, "\n"),
     "f:202: the partitions can have at most 20000000 nodes"),
    (CLUSTER, "NodeName=n[1-1000000]\nNodeName=m", "f:2: a cluster can have at most 1000000 nodes"),
    (CLUSTER, nodes("n[1-1000000]") + listed(
        '[[partitions]]\nname = "p{}"\nnodes = "n[1-1000000]"\n', 21, ""),
     "at most 20000000 nodes"),
    (CLUSTER, nodes("n[1-100000]") + '[[partitions]]\nname = "p"\nnodes = "n[1-100000]"\n'
     + listed('groups.g{} = "n[1-100000]"', 201, "\n"), "at most 20000000 nodes"),
    (CLUSTER, nodes("n" * 256), "a name is longer than 255"),
    (CLUSTER, nodes(cpus=65536), "from 1 to 65535"),
    (CLUSTER, "NodeName=n Boards=65535 Sockets=65535 CoresPerSocket=65535", "at most 65535 CPUs"),
    (CLUSTER, "NodeName=n ThreadsPerCore=65", "from 1 to 64"),
    (CLUSTER, nodes(more="gpus = [{ count = 4097 }]"), "to 4096"),
    (CLUSTER, "NodeName=n Gres=gpu:4096,gpu:a:1", "at most 4096 GPUs"),
    (CLUSTER, "NodeName=n Gres=" + listed("gpu:t{}:1", 33), "of 32 types"),
    (CLUSTER, "NodeName=n Gres=" + listed("r{}:1", 65), "at most 64"),
    (CLUSTER, "NodeName=n Feature=" + listed("f{}", 1025), "at most 1024 features"),
    (CLUSTER, nodes(more=f'features = "{listed("f{}", 99999)}"'), "at most 1024 features"),
    (CLUSTER, nodes("n[1-3907]", "gpus = [{ count = 4096 }]"), "at most 16000000 GPUs"),
    (CLUSTER, nodes("n[1-1000000]", "gpus = [{ count = 4096 }]"), "at most 16000000 GPUs"),
    (CLUSTER, nodes(more="gpus = [{ count = 2048, chunk_sizes = [2048] }]"), "1024"),
    (CLUSTER, nodes(more=f"gpus = [{{ count = 257, links = {LINKS} }}]"), "at most 256"),
    (CLUSTER, '[[nodes]]\nnames = "n"\nsockets = 65\ncores_per_socket = 1\n'
     "gpus = [{ count = 1, socket = [64] }]", "64"),
    (CLUSTER, nodes(more='memory = "65P"'), "an amount of memory"),
    (("info", "--cluster", "cluster.toml", "--cluster", "f"), switches(66), "64"),
    (("tune", "--topo", "f"), listed("GPU{}", 257, " ") + "\nGPU0 X NV1", "the most is 256"),
]
WORKLOADS = [
    (SCENARIO, ON_CLUSTER + job('sbatch = "--array=0-100000"'), "at most 100000 tasks"),
    (SCENARIO, ON_CLUSTER + "".join(job('sbatch = "-a1-100000"', name) for name in "abcde"),
     "at most 500000 jobs and steps"),
    (SCENARIO + ("--cluster", "cluster.toml"), 'Tests = [{ id = "a", iterations = 500001 }]',
     "at most 500000 jobs and steps"),
    (SCENARIO, ON_CLUSTER + "workload.generate.jobs = 10000000001", "to 10000000000"),
    (SCENARIO, ON_CLUSTER + job("at = 100000000001"), "a time from 0 to 1e11 seconds"),
    (SCENARIO, ON_CLUSTER + job("duration = inf"), "a time from 0 to 1e11 seconds"),
    (SCENARIO, ON_CLUSTER + 'until = "9223372036854775807d"', "a time from 0 to 1e11 seconds"),
    (SCENARIO + ("--allocator-timeout", "1e12"), ON_CLUSTER, "is not a time"),
    (CLUSTER, "NodeName=n\nPartitionName=p Nodes=n MaxTime=1157408-0", "MaxTime must be"),
    (TRACE, HEADER + "100000000001,1", "seconds from 0 to 1e11"),
    (TRACE, HEADER + "1,18446744073709551617", "seconds from 0 to 1e11"),
    (TRACE, "submit,duration,gpus\n1,1,100000001", "from 0 to 100000000"),
    (TRACE, "submit,duration,memory\n1,1,68719476737", "up to 64P"),
    (TRACE, "submit,duration,priority\n1,1,4294967296", "to 4294967295"),
    (TRACE, swf(submit=100000000001), "seconds from 0 to 1e11"),
    (TRACE, swf(submit=18446744073709551617), "seconds from 0 to 1e11"),
    (TRACE, swf(cpus=100000001), "up to 100000000"),
    (TRACE, "JobID|Submit|Elapsed\n1|1|1157408-00:00:00\n", "Elapsed is"),
    (TRACE, "JobID|Submit|Elapsed|NCPUS|ReqMem\n1|1|1|100000000|64Pc\n", "ReqMem is"),
]
TEXTS = [
    (SCENARIO, "a." * 32 + "a = 1", "f:1: a key may have at most 32 dotted parts"),
    (SCENARIO, "[" + "a." * MIB + "a]", "at most 32 dotted parts"),
    (SCENARIO + ("--set", "a." * 32 + "a=1"), ON_CLUSTER, "at most 32 dotted parts"),
    (SCENARIO, "a = [" + "1," * 3000000 + "]", "f:1: a TOML file may have at most 3000000 values"),
    (CLUSTER, "#\r" * 5000001, "f:5000001: the file has over 5000000 lines"),
    (SCENARIO, "a = " + "[" * MIB, "maximum nested value depth"),
    (SCENARIO, "a = " + "{a=" * MIB, "maximum nested value depth"),
    (CLUSTER, '{"nodes": ' + "[" * MIB, "maximum parsing depth"),
    (TRACE, '{"jobs": [' + "[" * 2049 + "]" * 2049 + "]}", "maximum parsing depth"),
    (TRACE, HEADER + "1" * (MIB + 1), "f:2: the line is longer than 1048576 bytes"),
    (TRACE, "," * (8 * MIB), "f:1: the line is longer than 1048576 bytes"),
    (TRACE, HEADER + '"' + "x\n" * MIB, "f:2: a quote is opened in this row and never closed"),
    (TRACE, swf() + "1 " * MIB, "f:2: the line is longer"),
    (TRACE, "JobID|Submit|Elapsed|SubmitLine\n1|1|1|" + "sbatch x\n" * (MIB // 8),
     "the row is longer"),
    (TRACE, "JobID|JobName|Submit|Elapsed\n1|" + "x|" * 502 + "1|1\n", "the row has 505 fields"),
    (TRACE, "title\n" * 100 + HEADER, "the trace has no column 'submit'"),
    (CLUSTER, "NodeName=n\n" + "x" * (MIB + 1), "f:2: the line is longer"),
    (CLUSTER, "NodeName=n \\\n" + "Reason=x\\\n" * (MIB // 4), "f:1: the line is longer"),
    (CLUSTER, "NodeName=n" + " Weight=1" * 1024, "at most 1024 keys"),
    (CLUSTER, "NodeName=n\nInclude f", "f:2: 'f' includes itself"),
    (CLUSTER, "NodeName=n\nInclude ./f", "nested 16 deep"),
    (CLUSTER, "NodeName=n\nInclude " + "x" * 4097, "a path can have at most 4096 bytes"),
    (TRACE, bomb(HEADER, "\n"), "the gzip data expands over 250 times"),
    (TRACE, bomb('{"jobs": [', " "), "the gzip data expands over 250 times"),
    (SCENARIO, bomb("", " "), "the gzip data expands over 250 times"),
]


class LimitsTest(CommandTest):
    def chunksim(self, *arguments, **options):
        return super().chunksim(*arguments, preexec_fn=cap_memory, **options)

    def assert_each_refused(self, cases):
        for number, (command, content, message) in enumerate(cases):
            with self.subTest(number=number, message=message):
                self.write("f", content)
                self.assert_refused(message, *command)

    def test_clusters(self):
        self.assert_each_refused(CLUSTERS)

    def test_workloads(self):
        self.assert_each_refused(WORKLOADS)

    def test_texts(self):
        self.assert_each_refused(TEXTS)

    def test_includes(self):
        for depth in range(17):
            self.write(f"deep{depth}", f"Include deep{depth + 1}\n")
            self.write(f"wide{depth}", f"Include wide{depth + 1}\n" * 9 if depth < 9 else "")
        self.write("ping", "Include pong\n")
        self.write("pong", "Include ping\n")
        self.write("long", "Prolog=x\n" * 70000)
        self.assert_each_refused([
            (CLUSTER, "Include deep0", "deep15:1: there can be at most 4096 includes, nested 16"),
            (CLUSTER, "Include wide0", "at most 4096 includes"),
            (CLUSTER, "Include ping", "pong:1: 'ping' includes itself"),
            (CLUSTER, "Include long\n" * 4000, "f:3: includes can bring in at most")])

    def test_sizes_of_files(self):
        with open(self.folder / "f", "w") as file:
            file.write('{"jobs": [{"name": "')
            file.writelines("x" * MIB for _ in range(257))
        self.assert_refused("f:1: the job takes over 64 MiB", *TRACE)
        for command in (SCENARIO, CLUSTER):
            self.assert_refused("f:1: the file holds over 256 MiB", *command)

    def test_a_request_past_a_limit_is_rejected(self):
        cluster = nodes(more="features = 'a'") + listed(
            '[[partitions]]\nname = "p{}"\nnodes = "n"\n', 65, "") + "default = true\n"
        for options in ["-n100000001", "--gres=" + listed("gpu:t{}:1", 5),
                        "--gres=" + listed("r{}:1", 5), "-p " + listed("p{}", 65),
                        "-C " + "|".join("a" * 257), "-C " + "(" * 100000 + "a",
                        "--array=4000001", "-t 9999999999999", "-w n[1-2000000]"]:
            with self.subTest(options[:40]):
                self.write("f", cluster + job(f"sbatch = '{options}'"))
                self.assertEqual(self.json(*SCENARIO)["jobs"]["rejected"], 1)

    def test_values_at_their_limits_are_taken(self):
        self.write("f", nodes("n" * 255, 'memory = "64P"\ngpus = [{ count = 4096 }]', 65535)
                   + job('at = 1e11\nduration = 1e11\ngpus = 4096\nmemory = "64P"\n'
                         "priority = 4294967295"))
        self.assertEqual(self.jobs("f")["a"]["end"], 2e11)
        self.write("f", "submit,duration,job\n0,1," + "x" * (MIB - 4) + "\n")
        self.assertEqual(self.json(*TRACE)["jobs"]["started"], 1)

    def test_fifty_thousand_groups_load(self):
        self.write("f", nodes("n[0-49999]") + '[[partitions]]\nname = "p"\nnodes = "n[0-49999]"\n'
                   + listed('groups.g{0} = "n{0}"', 50000, "\n"))
        self.write("t", "Tests = [{ id = 'a', nodes = ['p:g49999:1'] }]")
        self.assertEqual(self.jobs("t", "--cluster", "f")["a"]["placement"][0]["node"], "n49999")

    def test_a_hundred_thousand_nodes_load(self):
        self.write("gres.conf", listed("NodeName=n{} Name=gpu File=/dev/nvidia[0-7]", 10**5, "\n"))
        for content in (nodes("n[1-100000]", "gpus = [{ count = 8 }]"),
                        listed("NodeName=n{} CPUs=64 RealMemory=512000 Gres=gpu:8", 10**5, "\n")):
            self.write("f", content)
            self.write("t", "submit,duration,gpus\n0,1,800000\n")
            report = self.json("run", "--cluster", "f", "--trace", "t")
            self.assertEqual(report["utilization"]["gpu"], 1)
