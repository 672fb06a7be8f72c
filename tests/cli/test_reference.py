"""The manual, the man page and the completions list what the program has."""

import json
import re
import subprocess

from manual import code_words, first_cells, section_of, text_of
from support import PROGRAM, ROOT, CommandTest

EXAMPLES = ROOT / "scenarios/examples"
SITE = "--cluster", EXAMPLES / "site/slurm.conf", "--trace", EXAMPLES / "site/sacct.txt"
CHUNKS = "--set", "scheduler.chunk_sizes=[1,2,4,8]"
ROUND_UP = "--set", "workload.round_up=true"
CLOUDAI = ROOT / "tests/inputs/cloudai"
SHARED_GPUS = ROOT / "scenarios/shared/parts.toml"
READ_KEYS = re.compile(r"\bread_keys\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")


def paths_in(value, above=()):
    """The keys that lead to each plain value. Arrays add none."""
    if isinstance(value, dict):
        return {path for key in value for path in paths_in(value[key], (*above, key))}
    if isinstance(value, list) and value:
        return {path for item in value for path in paths_in(item, above)}
    return {above}


class Options(CommandTest):
    def setUp(self):
        super().setUp()
        lists = self.chunksim("--help").stdout.split("\n\n")
        self.commands, self.allocators = (re.findall(r"^  (\S+)", part, re.M)
                                          for part in lists[2:4])
        self.helps = {name: self.chunksim(name, "--help").stdout for name in self.commands}
        self.options = {name: set(re.findall(r"^  (--\S+)", text, re.M))
                        for name, text in self.helps.items()}

    def assert_options(self, shared, own):
        for command, options in self.options.items():
            with self.subTest(command):
                self.assertEqual(own(command) | (set() if command == "hunt" else shared), options)

    def test_the_manual(self):
        def listed(heading):
            spans = sum(first_cells(section_of("docs/commands.md", heading)), [])
            return {span.split()[0] for span in spans if span.startswith("--")}

        self.assert_options(listed("Shared options"), listed)
        built_in = first_cells(section_of("docs/allocators.md", "Built-in allocators"))
        self.assertEqual(set(sum(built_in, [])), set(self.allocators))

    def test_the_man_page(self):
        page = text_of("tools/package/chunksim.1").replace("\\-", "-")

        def tags(heading):
            part = re.split(r"\n\.S[HS] ", re.split(rf"\n\.S[HS] {heading}\n", page)[1])[0]
            return re.findall(r"^\.TP\n\.BI? (\S+)", part, re.M)

        self.assertEqual(tags("COMMANDS"), self.commands)
        self.assert_options(set(tags("Every command but hunt")), lambda name: set(tags(name)))

    def complete(self, *words):
        script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _chunksim "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        source = ROOT / "tools/package/completion.bash"
        return subprocess.check_output(["bash", "-c", script, source, PROGRAM, *words],
                                       text=True).split()

    def test_the_completions(self):
        self.assertEqual(self.complete(""), self.commands)
        self.assertEqual(self.complete("run", "--allocator", ""), self.allocators)
        for command, options in self.options.items():
            self.assertEqual(set(self.complete(command, "--")), options)
        refusal = self.chunksim("run", *SITE, "--queue", "?", status=2).stderr
        queues = re.split(r", | and | or ", re.search(r"\(there are (.*?)\)", refusal)[1])
        self.assertEqual(self.complete("run", "--queue", ""), queues)
        listed = first_cells(section_of("docs/scheduling.md", "Queues").split("pending reason")[0])
        self.assertEqual(sum(listed, []), queues)


class Keys(CommandTest):
    def test_every_scenario_key(self):
        """The keys are the strings that read_keys() is given, in place or by an array's name."""
        keys = set()
        sources = [path.read_text() for folder in ("model", "sim")
                   for path in (ROOT / folder).rglob("*.c")]
        for source in sources:
            for call in READ_KEYS.findall(source):
                for name in re.findall(r"\b[A-Z_]{5,}\b", call):
                    array = rf"char \*const {name}\[[^]]*\] = {{(.*?)}};"
                    call += "".join(re.findall(array, source, re.S)
                                    or re.findall(array, "".join(sources), re.S))
                keys.update(re.findall(r'"(\w+)"', call))
        keys.update(re.findall(r'{"(\w+)", \w+, ABOUT_', text_of("sim/input/scenario/expect.c")))
        self.assertLess({"until", "register", "unlinked", "gpus_any_of", "tolerances"}, keys)
        self.assertEqual(keys - code_words(text_of("docs/scenarios.md")), set())

    def test_every_rule(self):
        rules = re.findall(r'\[RULE_\w+\] = {"([\w-]+)"', text_of("model/rule.c"))
        listed = first_cells(section_of("docs/scheduling.md", "Rejections"))
        self.assertEqual(sum(listed, []), rules)

    def test_every_figure_and_no_other(self):
        reports = [self.json("run", *SITE, *CHUNKS, *ROUND_UP),
                   self.json("run", *SITE, "--set", "workload.fill=1.3"),
                   self.json("run", ROOT / "scenarios/core/quality-and-slowdown.toml"),
                   self.json("run", EXAMPLES / "cloud-nodes.toml"),
                   self.json("run", EXAMPLES / "node-failures.toml"),
                   self.json("run", CLOUDAI / "scenario.toml", "--cluster", CLOUDAI / "system.toml",
                             "--cluster", CLOUDAI / "reservations.txt"),
                   self.json("run", *SITE, "--set", "workload.from=1h")]
        page = text_of("docs/figures.md")
        rows = []
        for first, *siblings in filter(None, first_cells(page.split("\n## ")[0])):
            rows += [first, *(first.rpartition(".")[0] + key if key[0] == "." else key
                              for key in siblings)]
        # A word in capitals stands for any key. The keys below a row's must be named somewhere.
        patterns = {row: re.sub("[A-Z]+", "[^.]+", re.escape(row)) + r"(?:\.(.*))?" for row in rows}
        words = code_words(page) | code_words(text_of("docs/traces.md"))
        unused = set(rows)
        for path in map(".".join, paths_in(reports)):
            found = {row: match[1] for row in rows if (match := re.fullmatch(patterns[row], path))}
            self.assertTrue(any(rest is None or rest in words for rest in found.values()), path)
            unused -= set(found)
        self.assertEqual(unused, set())

    def assert_named(self, outputs, text):
        keys = {key for path in paths_in(outputs) for key in path if not key.isdigit()}
        self.assertEqual(keys - code_words(text) - {"version"}, set())

    def test_the_json_of_the_other_commands(self):
        comparison = self.json("compare", *SITE, "--allocators", "slurm,first-fit", "--seeds", 2)
        comparison["figures"] = list(comparison["figures"].values())
        for variant in comparison["variants"]:
            variant["report"] = None
        baseline = json.loads((EXAMPLES / "first-fit-and-best-fit.baseline.json").read_text())
        for command, outputs in {
            "test": [self.json("test", EXAMPLES / "first-scenario.toml"),
                     {**baseline, "figures": None}],
            "compare": comparison,
            "explain": [self.json("explain", *SITE, "--job", 4724),
                        self.json("explain", *SITE, *CHUNKS, "--job", 4730),
                        self.json("explain", *SITE, *CHUNKS, *ROUND_UP, "--job", 4730)],
            "info": self.json("info", EXAMPLES / "first-scenario.toml", "--at", "1m", "--nodes"),
            "hunt": self.json("hunt", "--tries", 1),
            "tune": self.json("tune", *SITE, "--topo", EXAMPLES / "site/topo.txt"),
        }.items():
            with self.subTest(command):
                self.assert_named(outputs, section_of("docs/commands.md", command))

    def test_the_keys_of_job_records(self):
        text = section_of("docs/figures.md", "Job records")
        self.assert_named(list(self.jobs(SHARED_GPUS).values()), text.replace('"', "`"))
