"""The HTML report, as a browser shows it."""

import json

from browser import Browser
from pages import document_in, with_document
from support import ROOT, CommandTest

WEEK = ROOT / "scenarios/examples/busy-week.toml"
MARKUP = ["</script>", "<!--<script>", "<img src=x.png onerror=console.error(1)>", "@script@&lt;"]
SERIES = ("utilisation", "queue", "fragmentation")
PAINTED = """node.getContext('2d').getImageData(0, 0, node.width, node.height).data
    .reduce((total, byte, i) => total + (i % 4 == 3 ? byte / 255 : 0), 0)
    / node.width / node.height"""


class PageTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def make(self, *arguments):
        self.chunksim("run", *arguments, "--html", "page.html")
        return document_in(self.read("page.html"))

    def show(self, **view):
        self.browser.open(self.folder / "page.html", **view)
        self.assert_sound()

    def assert_sound(self):
        browser = self.browser
        self.assertEqual(browser.complaints(), [])
        self.assertEqual(browser.requests(), [(self.folder / "page.html").resolve().as_uri()])
        self.assertNotRegex(browser.each("main", "node.innerHTML")[0], "NaN|undefined|Infinity")
        self.assertLessEqual(*browser.value("[document.documentElement.scrollWidth, innerWidth]"))

    def choose(self, section, index):
        self.browser.each(f"#{section} select", f"node.selectedIndex = {index}")
        self.browser.each(f"#{section} select", "node.dispatchEvent(new Event('change'))")

    def test_every_chart_is_drawn_on_a_desk_and_on_a_phone(self):
        report = self.make(WEEK)["runs"][0]["report"]
        for width in (1200, 360):
            self.show(width=width)
            self.assertEqual(self.browser.each("section", "node.id"),
                             ["verdict", "figures", *SERIES, "waits", "causes", "occupancy",
                              "longest", "rejections"])
            for name in SERIES:
                [(wide, high)] = self.browser.each(
                    f"#{name} .curve", "[node.getBBox().width, node.getBBox().height]")
                self.assertGreater(wide, width * 0.6)
                self.assertGreater(high, 60)
            self.assertEqual(len(self.browser.each("#waits .curve")), 5)
            self.assertAlmostEqual(self.browser.each("canvas", PAINTED)[0],
                                   report["utilization"]["gpu"], delta=0.01)

    def test_figures_read_as_in_the_text_report(self):
        self.make(WEEK)
        self.show()
        words = self.chunksim("run", WEEK).stdout.split()
        figures = self.browser.each("#figures b") + self.browser.each(".bar div")[1:]
        self.assertEqual(len(figures), 7)
        self.assertEqual([figure for figure in figures if figure not in words], [])
        self.assertIn(f"The mean wait was {figures[2]}", self.browser.each("#verdict p")[0])

    def test_text_stands_out_in_light_and_dark(self):
        self.make(WEEK)
        for scheme, sign in (("light", 1), ("dark", -1)):
            self.show(scheme=scheme)
            [(paper, ink)] = self.browser.each("#verdict", """['backgroundColor', 'color'].map(
                name => +getComputedStyle(node)[name].match(/\\d+/g)[1])""")
            self.assertGreater(sign * (paper - ink), 180)

    def test_hovering_gives_values(self):
        self.make(WEEK)
        self.show()
        for chart, wanted in (("utilisation", r"around 4d\d+h[\d.]+% aligned-best-fit"),
                              ("occupancy", r"gpu1\d, GPU \dat 4d")):
            self.browser.hover(f"#{chart} svg")
            self.assertRegex(self.browser.each("#tip:not([hidden])")[0], wanted)
        self.assert_sound()

    def test_names_stay_text(self):
        jobs = "".join(f"{json.dumps(name)},0,10,16\n" for name in ["first", *MARKUP])
        self.make("--cluster", "cluster.toml",
                  "--trace", self.write("t.csv", f"job,submit,duration,gpus\n{jobs}"))
        self.show()
        self.assertEqual(self.browser.each("#longest td:first-child"), MARKUP[::-1])
        self.assertEqual(self.browser.each("script, img", "node.tagName"), ["SCRIPT"] * 3)

    def test_a_name_cannot_reorder_its_line(self):
        jobs = "job,submit,duration,gpus\nfirst,0,10,16\na\u202eb,0,10,16\n"
        self.make("--cluster", "cluster.toml", "--trace", self.write("t.csv", jobs))
        self.show()
        self.assertEqual(self.browser.each("#longest td:first-child"), ["a?b"])

    def test_runs_with_little_to_draw(self):
        cpus_only = self.write("cpus.toml", 'nodes = [{ names = "n1", cpus = 1 }]\n'
                               'jobs = [{ name = "a", duration = 1 }]')
        core = ROOT / "scenarios/core"
        for scenario in (cpus_only, core / "no-jobs.toml", core / "all-rejected.toml",
                         core / "never-ends.toml", core / "one-instant.toml"):
            with self.subTest(scenario):
                verdict = self.make(scenario)["verdict"]
                self.show()
                self.assertEqual(self.browser.each("#verdict p"), verdict)

    def test_a_fill_shows_what_it_allocated(self):
        self.write("t.csv", "gpus,submit,duration\n4,0,1\n")
        self.make("--cluster", "cluster.toml", "--trace", "t.csv", "--set", "workload.fill=0.5")
        self.show()
        self.assertIn("GPUs allocated50.0%", self.browser.each("#figures div", "node.textContent"))

    def test_twelve_runs_share_the_charts(self):
        runs = [{**self.make(WEEK, "--seed", seed)["runs"][0], "label": f"{MARKUP[0]} seed={seed}"}
                for seed in range(12)]
        table = [["", *(run["label"] for run in runs)], [MARKUP[2], *map(str, range(12))]]
        self.write("page.html", with_document(self.read("page.html"), {
            "title": MARKUP[1], "verdict": MARKUP, "table": table, "notes": MARKUP, "runs": runs}))
        self.assertLess(len(self.read("page.html")), 3_000_000)
        browser = self.browser
        for width in (360, 1200):
            self.show(width=width)
        self.assertEqual(browser.each("#figures tr", "[...node.cells].map(c => c.textContent)"),
                         table)
        self.assertEqual(browser.each("h1, #notes li"), [MARKUP[1], *MARKUP])
        self.assertIn("did not start the same jobs", browser.each("#waits .about")[0])
        for name in SERIES:
            colours = browser.each(f"#{name} .curve", "getComputedStyle(node).stroke")
            self.assertEqual(len(set(colours)), 12)
        self.choose("occupancy", 7)
        self.assertAlmostEqual(browser.each("canvas", PAINTED)[0],
                               runs[7]["report"]["utilization"]["gpu"], delta=0.005)
        before = browser.each("#fragmentation .curve", "node.getAttribute('d')")
        self.choose("fragmentation", 2)
        self.assertNotEqual(browser.each("#fragmentation .curve", "node.getAttribute('d')"), before)
        for selector, left in (("nav button:first-child", 11), ("nav [aria-pressed=true]", 0)):
            browser.each(selector, "node.click()")
            self.assertEqual([len(browser.each(part)) for part in
                              ("#queue .curve", "#waits .curve", ".bar")], [left, 5 * left, left])
            self.assert_sound()

    def test_runs_and_nodes_can_be_told_apart(self):
        self.write("s.toml", 'jobs = [{ name = "a", gpus = 1, duration = 9 }]\n'
                   'nodes = [{ names = "r[1-2]-with-eight-h100-node0[1-2]", gpus = [{ count = 8 }],'
                   ' cpus = 1 }]')
        self.chunksim("compare", "s.toml", "--vary", f"seed={list(range(26))}",
                      "--html", "page.html")
        for width in (360, 1200):
            self.show(width=width)
            labels = [text for text in self.browser.each("#occupancy text") if "node" in text]
            self.assertEqual(len(set(labels)), 4)
        styles = self.browser.each("#queue .curve", """['stroke', 'strokeDasharray'].map(
            name => getComputedStyle(node)[name]).join()""")
        self.assertEqual(len(set(styles)), 26)
