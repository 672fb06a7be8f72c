"""chunksim tune: tables of links, a cluster's Links, and ranking sizes on a workload."""

from support import CommandTest

CROSSED = {(0, 2): 2, (1, 3): 2, (0, 1): 1}
CROSSED_NODES = """
[[nodes]]
names = "n[1-2]"
cpus = 16
gpus = [{ type = "t4", count = 1 }, { type = "v100", count = 4, links = [
    [0, -1, 1, 2, 0], [0, 1, -1, 0, 2], [0, 2, 0, -1, 0], [0, 0, 2, 0, -1]] }]
"""


def table(count, links, own="X", cell=lambda links: f"NV{links}" if links else "SYS", more=""):
    lines = ["\t" + "\t".join(f"GPU{gpu}" for gpu in range(count))]
    for a in range(count):
        cells = (own if a == b else cell(links.get((min(a, b), max(a, b)), 0))
                 for b in range(count))
        lines.append("\t".join((f"GPU{a}", *cells)) + more)
    return "\n".join(lines) + "\n"


def bandwidths(count, links):
    return "=== Bandwidth ===\n" + table(
        count, links, "N/A", lambda links: f"50000-{50000 * links}" if links else "0-0")


def link_types(count, links):
    return ("=== Weight between two GPUs ===\n" + table(count, links, "0", lambda links: "15")
            + "=== Link Type between two GPUs ===\n"
            + table(count, links, "0", lambda links: "XGMI" if links else "PCIE")
            + "GPU[0]\t\t: (Topology) Numa Node: 0\n")


class TableTest(CommandTest):
    def tune(self, text, *arguments):
        return self.json("tune", "--topo", self.write("topo.txt", text), *arguments)

    def test_each_form_gives_the_same_order(self):
        plain = table(4, CROSSED)
        header, rows = table(4, CROSSED, more="\tPIX\t0-15\t0\t\tN/A").split("\n", 1)
        underlined = (f"$ nvidia-smi topo -m\n\t\033[4m{header.strip()}\tNIC0\tCPU Affinity\033[0m"
                      f"\n{rows}NIC0\tPIX\tPIX\tPIX\tPIX\t X \n\nLegend:\n\n  X = Self\n")
        for text, links in ((plain, 5), (underlined, 5), (underlined.replace("\033", ""), 5),
                            (plain.replace("\t", "  ").replace("\n", "\r\n"), 5),
                            (plain.encode("utf-16"), 5), (bandwidths(4, CROSSED), 5),
                            (link_types(4, CROSSED), 3),
                            (link_types(4, CROSSED) + bandwidths(4, CROSSED), 5)):
            with self.subTest(text):
                got = self.tune(text)
                self.assertEqual(got["chunk_sizes"], [1, 2, 4])
                self.assertEqual(got["chunk_order"], [0, 2, 1, 3])
                self.assertEqual(got["proposals"][0]["links"], links)

    def test_text_shows_the_line_and_what_it_gains(self):
        shown = self.chunksim("tune", "--topo", "-", input=table(4, CROSSED)).stdout
        self.assertEqual(shown.splitlines()[0],
                         "Name=gpu File=/dev/nvidia[0-3] ChunkSizes=1,2,4 ChunkOrder=0,2,1,3")
        self.assertRegex(shown, r"2 +4 +1  \{0,2\}:2 \{1,3\}:2\n")
        self.assertIn("Exact", shown)

    def test_the_line_reads_back_as_gres_conf(self):
        self.write("slurm.conf", "GresTypes=gpu\nNodeName=n1 CPUs=8 Gres=gpu:4\n"
                                 "PartitionName=all Nodes=n1\n")
        for text in (table(4, CROSSED), bandwidths(4, CROSSED)):
            self.write("gres.conf", self.tune(text)["proposals"][0]["gres_conf"])
            shown = self.chunksim("info", "--cluster", "slurm.conf", "--json").stdout
            self.assertIn("gpu:sizes=1/2/4;order=0/2/1/3", shown)

    def test_sizes_follow_the_links(self):
        triples = {(a, b): 2 for a in range(6) for b in range(a + 2, 6, 2)}
        got = self.tune(table(6, triples))
        self.assertEqual((got["chunk_sizes"], got["chunk_order"]), ([1, 3, 6], [0, 2, 4, 1, 3, 5]))
        got = self.tune(table(6, {(0, 5): 4, (1, 4): 4, (2, 3): 4}))
        self.assertEqual((got["chunk_sizes"], got["chunk_order"]), ([1, 2, 6], [0, 5, 1, 4, 2, 3]))

    def test_sizes_can_be_given(self):
        got = self.tune(table(4, CROSSED), "--chunk-sizes", "1,4")
        self.assertEqual((got["chunk_sizes"], got["chunk_order"]), ([1, 4], [0, 1, 2, 3]))
        for sizes in ("1,,2", "2,3", "1,3", "0"):
            self.assert_refused("--chunk-sizes: ", "tune", "--topo", "topo.txt",
                                "--chunk-sizes", sizes)

    def test_ties_keep_device_order(self):
        for count in (1, 16, 24):
            for cell in ("NV12", "PHB"):
                got = self.tune(table(count, {}, cell=lambda links: cell))
                self.assertEqual(got["chunk_order"], list(range(count)))

    def test_the_heuristic_is_labelled(self):
        for count, method in ((16, "exact"), (18, "heuristic")):
            half = count // 2
            got = self.tune(table(count, {(a, a + half): 3 for a in range(half)}))["proposals"][0]
            self.assertEqual((got["method"], got["levels"][1]["links"]), (method, 3 * half))
        self.assertIn("Heuristic", self.chunksim("tune", "--topo", "topo.txt").stdout)

    def test_bad_tables_are_refused(self):
        good = table(4, CROSSED)
        lines = good.splitlines(keepends=True)
        for text, message in (
            ("", "1: there is no table of links"),
            ("".join(lines[1:]), "2: the row of GPU0 should come next"),
            ("".join(lines[:-1]), "4: the row of GPU3 should come next"),
            (good.replace("\tGPU3\n", "\n"), "5: no header has a column for this GPU"),
            (good.replace("\tX\n", "\n"), "5: the row ends before the column of GPU3"),
            (good.replace("NV1", "OK"), "2: 'OK' in the column of GPU1 should be like NV2"),
            (good.replace("NV1", "NV3", 1), "3: the rows of GPU0 and GPU1 disagree"),
            (good + good, "6: this is a second table"),
            (bandwidths(2, {(0, 1): 1}).replace("-5", "-7"), "3: '50000-70000' in the column"),
            (table(257, {}), "1: the table has 257 GPUs"),
        ):
            self.assert_refused(f"bad.txt:{message}", "tune", "--topo", self.write("bad.txt", text))
        self.assert_refused("there is nothing to tune", "tune")


class ClusterTest(CommandTest):
    def test_each_kind_of_node_gets_a_line(self):
        self.write("site.toml", CROSSED_NODES.replace("n[1-2]", "old").replace("v100", "p100")
                   + CROSSED_NODES + CROSSED_NODES.replace("n[1-2]", "n3").replace("16", "32"))
        got = self.json("tune", "--cluster", "site.toml")["proposals"]
        self.assertEqual([line["gres_conf"] for line in got if line["links"]], [
            f"NodeName={nodes} Name=gpu Type={kind} File=/dev/nvidia[1-4] ChunkSizes=1,2,4 "
            "ChunkOrder=0,2,1,3" for nodes, kind in (("n[1-3]", "v100"), ("old", "p100"))])

    def test_links_in_gres_conf_give_a_line_that_replaces_them(self):
        self.write("slurm.conf", "GresTypes=gpu\nNodeName=n[1-2] CPUs=8 Gres=gpu:v100:4\n"
                                 "PartitionName=all Nodes=ALL\n")
        self.write("gres.conf", "".join(
            f"Name=gpu Type=v100 File=/dev/nvidia{gpu} Links={row}\n"
            for gpu, row in enumerate(("-1,0,0,2", "0,-1,2,0", "0,2,-1,0", "1,0,0,-1"))))
        done = self.chunksim("tune", "--cluster", "slurm.conf")
        self.assertIn("n[1-2]: gpu:v100:4 has Links that differ by direction", done.stderr)
        self.write("gres.conf", done.stdout.splitlines()[0])
        shown = self.chunksim("info", "--cluster", "slurm.conf", "--json").stdout
        self.assertIn("gpu:v100:sizes=1/2/4;order=0/3/1/2", shown)

    def test_a_cluster_needs_links_or_a_table_that_fits(self):
        self.assert_refused("give --topo FILE", "tune", "--cluster", "cluster.toml")
        self.assert_refused("no node of the cluster can chunk 4 GPUs", "tune", "--cluster",
                            "cluster.toml", "--topo", self.write("topo.txt", table(4, CROSSED)))
        got = self.json("tune", "--cluster", "cluster.toml", "--topo",
                        self.write("topo.txt", table(8, {(0, 7): 1})))
        self.assertEqual(got["proposals"][0]["nodes"], "n[1-2]")
        self.assertEqual(got["chunk_order"], [0, 7, 1, 2, 3, 4, 5, 6])


class RankingTest(CommandTest):
    # At 20 s, two GPUs are free that are no pair. With no chunks, e starts on them at once.
    TRACE = ("job,submit,duration,gpus\na,0,10,1\nb,0,100,1\nc,0,10,1\nd,0,100,1\n"
             "e,20,10,2\nf,200,10,3\n")
    ARGUMENTS = ("tune", "--cluster", "four.toml", "--trace", "jobs.csv")

    def setUp(self):
        super().setUp()
        self.write("four.toml", 'nodes = [{ names = "n", cpus = 16, gpus = [{ count = 4 }] }]')
        self.write("jobs.csv", self.TRACE)

    def test_waits_are_compared_on_the_same_jobs(self):
        got = self.json(*self.ARGUMENTS)
        self.assertEqual(got["jobs"], 6)
        self.assertEqual([tuple(row[key] for key in ("chunk_sizes", "rejected", "compared",
                                                     "mean_wait", "mean_wait_unchunked"))
                          for row in got["ranking"]],
                         [([], 0, 6, 0, 0), ([1, 2, 4], 1, 5, 16, 0), ([1, 4], 2, 4, 0, 0),
                          ([2, 4], 5, 1, 0, 0), ([4], 6, 0, None, None)])

    def test_equal_rejections_are_ranked_by_waits(self):
        # Pairs lose the 3-GPU job and triples the 2-GPU job, but only pairs make a job wait.
        self.write("six.toml", self.read("four.toml").replace("count = 4", "count = 6"))
        self.write("jobs.csv", self.TRACE.replace("e,20", "x,0,10,1\ny,0,100,1\ne,20"))
        got = self.json("tune", "--cluster", "six.toml", "--trace", "jobs.csv")["ranking"]
        self.assertEqual([(row["chunk_sizes"], row["rejected"]) for row in got[:3]],
                         [([], 0), ([1, 3, 6], 1), ([1, 2, 6], 1)])

    def test_threads_do_not_change_the_text(self):
        one, two = (self.chunksim(*self.ARGUMENTS, "--threads", n).stdout for n in (1, 2))
        self.assertEqual(one, two)
        self.assertRegex(one, r"2  1,2,4 +1 +0 +5 +16s +0s\n")

    def test_a_trace_that_cannot_be_replayed_is_refused(self):
        done = self.chunksim(*self.ARGUMENTS[:-1], "-", input=self.TRACE, status=2)
        self.assertIn("save it to a file", done.stderr)
        self.write("jobs.csv", self.TRACE + "g,soon,1,1\n")
        self.assert_refused("jobs.csv:8: ", *self.ARGUMENTS)
