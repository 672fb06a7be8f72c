"""
Runs what README.md, docs/, --help and the man page show, and follows the manual's links.

| block   | is                                                                              |
| sh      | commands that must succeed                                                      |
| console | the same after "$ ", each with its output, in which "..." stands for some lines |
| toml    | a scenario; without nodes of its own, it gets the reference's cluster           |

A page's commands share one shell, in a folder that is laid out like the source tree.
"""

import os
import re
import shutil
import subprocess

from manual import PAGES, anchors_of, blocks_of, prose_of, section_of, text_of
from support import PROGRAM, ROOT, CommandTest

EXAMPLES = ROOT / "scenarios/examples"
DEMO_OUTPUT = "7,000 jobs on 32 nodes with 256 GPUs: aligned-best-fit, fifo queue"

# By page and first line: what else checks the block, or why nothing can.
NOT_RUN = {
    ("README.md", "make demo    # build, and replay scenarios/examples/busy-week.toml"):
        "test_the_demo runs the recipe's replay, and .ci/run runs make test",
    ("README.md", DEMO_OUTPUT): "test_the_demo",
    ("docs/guide.md", "make deps"): "it needs root; make check-install installs under a prefix",
    ("docs/guide.md", "TZ=UTC sacct -a -X -P -S 2026-03-01 -E 2026-04-01 \\"):
        "it needs Slurm's database; test_the_columns_asked_of_sacct reads its columns",
    ("docs/performance.md", "make bench ONLY=peer PEER='python3 other_simulator.py' "
                            "TRACE=kth.swf PROCESSORS=100 QUEUE=easy"):
        "it needs another simulator; make check-bench runs a stand-in",
    ("docs/performance.md",
     "make profile SCENARIO=bench/workloads/steady.toml ARGS='--queue easy'"):
        "it needs gperftools, and two further builds",
    ("docs/testing.md", "make BUILD=build/fine CPPFLAGS=-DCHUNKSIM_SANITIZE"):
        "it needs another build, and is long; test_scarce_memory.py runs a sample",
}

# make check-slurm-array uses a real sbatch.
STAND_INS = {
    "nvidia-smi": f"cat '{EXAMPLES}/site/topo.txt'",
    "sbatch": """for task in $(seq "$(sed -n 's/^#SBATCH --array=1-//p' "$2")"); do
                     SLURM_ARRAY_TASK_ID=$task sh "$2" || exit; done""",
}
MARK = "=== next command ===\n"


def key_of(page, block):
    return page, block.text.split("\n")[0].strip()


def blocks_to_run(page, *kinds):
    return [block for block in blocks_of(page)
            if block.kind in kinds and key_of(page, block) not in NOT_RUN]


def commands_of(block):
    """Pairs of commands and the output that is shown for them, or None."""
    if block.kind == "sh":
        return [(block.text, None)]
    before, *parts = re.split(r"^\$ ((?:.*\\\n)*.*\n)", block.text, flags=re.M)
    assert not before, f"a console block must begin with '$ ': {block.text}"
    return list(zip(parts[::2], parts[1::2]))


def pattern_of(shown):
    return "".join(r"(?:.*\n)+" if line == "..." else re.escape(line) + "\n"
                   for line in shown.splitlines())


class ShellTest(CommandTest):
    def setUp(self):
        super().setUp()
        for name, script in STAND_INS.items():
            (self.folder / self.write(f"build/{name}", f"#!/bin/sh\n{script}\n")).chmod(0o755)
        (self.folder / "build/chunksim").symlink_to(PROGRAM)

    def copy(self, source, target):
        shutil.copytree(ROOT / source, self.folder / target, dirs_exist_ok=True)

    def shell(self, script, folder=".", status=0):
        variables = {**os.environ, "PATH": f"{self.folder}/build:{os.environ['PATH']}",
                     "PKG_CONFIG_PATH": str(self.folder / "build")}
        variables.pop("CHUNKSIM", None)
        done = subprocess.run(["sh", "-ec", script], cwd=self.folder / folder, env=variables,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=120,
                              stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(done.returncode, status, f"{script}\n{done.stdout}")
        return done.stdout


class Blocks(ShellTest):
    maxDiff = None

    def test_a_block_is_run_or_listed(self):
        blocks = {key_of(page, block): block for page in PAGES for block in blocks_of(page)}
        self.assertEqual([key for key in NOT_RUN if key not in blocks], [])
        for page in PAGES:
            for block in blocks_of(page):
                if block.kind not in ("sh", "console", "toml") or re.search(
                        r"^(\$ )?(\w+=\S* )*(make|sudo|sacct) ", block.text, re.M):
                    self.assertIn(key_of(page, block), list(NOT_RUN))

    def lay_out(self, folder):
        for source in "scenarios/examples", "tools/plugins", "sim/include":
            self.copy(source, f"{folder}/{source}")
        self.copy("tests/inputs/cloudai", folder)
        (self.folder / folder / "build").symlink_to(self.folder / "build")

    def test_commands_succeed_and_print_what_is_shown(self):
        self.test_a_block_is_run_or_listed()  # so that no new block runs make or sudo here
        self.copy("scenarios/examples", "share/examples")
        self.copy("tools/plugins", "share/plugins")
        self.write("build/chunksim.pc", f"examplesdir={self.folder}/share\nName: chunksim\n"
                   f"Description:\nVersion: 0\nCflags: -I{ROOT}/sim/include\n")
        for page in PAGES:
            steps = [step for block in blocks_to_run(page, "sh", "console")
                     for step in commands_of(block)]
            if not steps:
                continue
            with self.subTest(page):
                self.lay_out(page)
                script = "".join(f"{command}printf '{MARK}'\n" for command, _ in steps)
                outputs = self.shell(script, page).split(MARK)
                self.assertEqual(len(outputs), len(steps) + 1)
                for (command, shown), output in zip(steps, outputs):
                    if shown is not None and not re.fullmatch(pattern_of(shown), output):
                        self.assertEqual(shown, output, command)

    def test_scenarios_run(self):
        self.copy("scenarios/examples", ".")
        self.copy("scenarios/examples/site", ".")
        reference = section_of("docs/scenarios.md", "The cluster")
        self.write("reference.toml", reference.split("```toml\n")[1].split("```")[0])
        for page in PAGES:
            for block in blocks_to_run(page, "toml"):
                with self.subTest(block.text):
                    has_nodes = re.search(r"^(nodes = \[|\[\[nodes)", block.text, re.M)
                    self.write("shown.toml",
                               ("" if has_nodes else 'cluster = "reference.toml"\n') + block.text)
                    self.assertNotIn("do not all hold", self.chunksim("run", "shown.toml").stderr)

    def test_the_demo(self):
        recipe = re.search(r"^demo:.*\n(?:\t\+?@.*\n)*\t\$\(BUILD\)/(.*)", text_of("Makefile"),
                           re.M)
        self.copy("scenarios/examples", "scenarios/examples")
        self.assertIn(self.shell(recipe[1]), [block.text for block in blocks_of("README.md")])

    def test_the_columns_asked_of_sacct(self):
        columns = re.search(r"-o (JobID,\S+)", text_of("docs/guide.md"))[1].split(",")
        row = {"JobID": "1", "Submit": "2026-03-01T08:00:00", "Start": "2026-03-01T08:00:00",
               "Elapsed": "01:00:00", "AllocTRES": "cpu=1,gres/gpu=2,node=1",
               "SubmitLine": "sbatch --gpus=2 job.sh"}
        self.write("sacct.txt", "|".join(columns) + "\n"
                   + "|".join(row.get(column, "") for column in columns) + "\n")
        report = self.json("run", "--cluster", "cluster.toml", "--trace", "sacct.txt")
        self.assertEqual(list(report["rejections"]), ["chunk-per-job"])

    def test_the_make_targets_that_are_named_exist(self):
        rules = "".join(path.read_text() for pattern in ("Makefile", "*/*.mk", "*/*/*.mk")
                        for path in ROOT.glob(pattern))
        for page in PAGES:
            for target in re.findall(r"(?:`|^ *|sudo )make ([a-z-]+)", text_of(page), re.M):
                with self.subTest(page):
                    self.assertIn(target, re.findall(r"^([a-z-]+):", rules, re.M))


class Examples(ShellTest):
    def setUp(self):
        super().setUp()
        self.copy("scenarios/examples", ".")
        self.copy("scenarios/examples/site", ".")
        self.copy("scenarios/chunks", "scenarios/chunks")
        self.write("scenario.toml", self.read("first-scenario.toml"))

    def test_each_help_has_an_example_that_runs(self):
        overview = self.chunksim("--help").stdout
        commands = re.findall(r"^  (\w+)", overview.split("\n\n")[2], re.M)
        self.assertIn("run", commands)
        for command in "", *commands:
            with self.subTest(command):
                example = re.search(r"\nexample:\n  (.*)", self.shell(f"chunksim {command} --help"))
                self.assertIn(f"chunksim {command}", example[1])
                # These two show how a fault is found.
                self.assertTrue(self.shell(example[1], status=int(command in ("test", "hunt"))))

    def test_the_man_page_has_one_too(self):
        example = text_of("tools/package/chunksim.1").split(".SH EXAMPLE\n")[1]
        self.assertIn("Waits by job size", self.shell(example.replace("\\-", "-")))


class Links(CommandTest):
    def test_links_and_anchors_resolve(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
                with self.subTest(page=page, link=link):
                    path, _, anchor = link.partition("#")
                    target = (ROOT / page).parent / path if path else ROOT / page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertEqual(anchors_of(target).count(anchor), 1)

    def test_the_index_and_the_readme_lead_to_every_page(self):
        for page in set(PAGES[1:]) - {"docs/README.md"}:
            self.assertIn(f"]({page})", text_of("README.md"))
            self.assertIn(f"]({page[len('docs/'):]})", text_of("docs/README.md"))

    def test_the_pages_that_code_names_exist(self):
        for folder in "bench", "model", "scenarios", "sim", "tests", "tools":
            for path in filter(os.path.isfile, (ROOT / folder).rglob("*")):
                for name in re.findall(rb"\bdoc(?:s|/chunksim)/([\w-]+\.md)", path.read_bytes()):
                    self.assertIn(f"docs/{name.decode()}", PAGES, path)
