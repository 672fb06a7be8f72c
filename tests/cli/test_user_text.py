"""Whatever a name holds, it stays text: on the terminal, and in each kind of file."""

import csv
import io
import json
import os
import re
import subprocess
from xml.etree import ElementTree

from pages import document_in
from support import PROGRAM, CommandTest, plugin

OBEYED = "\x1b[2J\x07\r\x7f\x9b\u202e\u2066\u200f\u2028"
MARKUP = "</script><!--<img src=x onerror=a()>&amp;]]>\"'\\@style@%s%n"
SHELL = "$(touch ran)`touch ran`;'\"*\\"
NAME = f"é{MARKUP}{OBEYED}\t\nFORGED"
WORD = "w\x1b\x9b\u202e<é>"  # where spaces and punctuation have a meaning
NOT_UTF8 = os.fsdecode(b"\xff\xc0\x80\xed\xa0\x80")
UNSAFE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069]|^FORGED", re.M)
STUDY = ("compare", "s.toml", "--vary", f"about=[{json.dumps(NAME)},'\u202e\x9b']")


def scenario(node="n", word=WORD):
    """JSON's strings are TOML's too."""
    name, node, word = map(json.dumps, (NAME, node, word))
    return f"""about = {name}
        partitions = [{{ name = {word}, nodes = {node}, groups = {{ {word} = {node} }} }}]
        reservations = [{{ name = {word}, nodes = {node}, start = 99, flags = ["magnetic"] }}]
        jobs = [{{ name = {name}, gpus = 2, time_limit = 9, steps = [{{ name = {name} }}] }},
                {{ name = "waits", gpus = 4, time_limit = 1 }}, {{ name = "odd", gpus = 3 }},
                {{ name = "pair", at = 20, gpus = 2, time_limit = 1 }}]
        expect = [{{ job = {name}, start = 5 }}, {{ node = {node}, features = ["x"] }}]
        [[nodes]]
        names = {node}
        cpus = 8
        features = [{word}]
        gpus = [{{ type = {word}, count = 4, chunk_sizes = [1, 2, 4] }}]
        """


def spoiled(value, keeps):
    """Each copy of a JSON value in which one string or key has grown by NAME."""
    if isinstance(value, str):
        yield value + NAME
    elif isinstance(value, list):
        for index, item in enumerate(value[:2]):
            yield from ([*value[:index], it, *value[index + 1:]] for it in spoiled(item, keeps))
    elif isinstance(value, dict):
        if value:
            yield {**value, NAME: next(iter(value.values()))}
        for key in value.keys() - keeps:
            yield from ({**value, key: it} for it in spoiled(value[key], keeps))


class TextTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.toml", scenario(node=WORD))

    def assert_inert(self, *arguments, status=(0,)):
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True,
                              timeout=120)
        shown = (done.stdout + done.stderr).decode()
        self.assertIn(done.returncode, status, shown)
        self.assertFalse([line for line in shown.split("\n") if UNSAFE.search(line)], arguments)
        return shown


class Terminal(TextTest):
    def test_reports(self):
        for command in (("run", "s.toml"), STUDY, ("tune", "s.toml"), ("test", "s.toml"),
                        ("info", "s.toml", "--at=1", "--nodes", "--by-feature", WORD),
                        *(("explain", "s.toml", "--job", job) for job in (NAME, "waits", "odd"))):
            for form in ((), ("--json",)):
                with self.subTest(command[0], form=form):
                    self.assert_inert(*command, *form, status=(int(command[0] == "test"),))
        self.assertIn("é</script>", self.assert_inert("explain", "s.toml", "--job=waits"))

    def test_emitted_clusters(self):
        self.assert_inert("info", "s.toml", "--emit=gres.conf")
        self.write("again.toml", self.assert_inert("info", "s.toml", "--emit=toml"))
        self.assertEqual(self.json("info", "again.toml")["nodes"][0]["features"], [WORD])

    def test_errors_about_the_command_line(self):
        bad = NAME + NOT_UTF8
        for command in ((bad,), ("run", bad), ("run", f"--{bad}"), ("test", bad), ("hunt", bad),
                        ("explain", "s.toml", "--job", bad), ("tune", "--topo", bad),
                        ("compare", "--merge", bad), ("hunt", "--against", bad),
                        ("hunt", "--out", bad), ("test", "s.toml", "--junit", bad),
                        *(("run", "s.toml", f"--{option}", bad) for option in (
                            "cluster", "trace", "allocator", "queue", "seed", "set", "jobs")),
                        *((*STUDY, f"--{option}", bad) for option in (
                            "allocators", "vary", "layout", "shard", "sbatch", "html"))):
            with self.subTest(command):
                self.assert_inert(*command, status=(2,))

    def test_errors_and_notes_about_files(self):
        bad = os.fsencode(WORD + NOT_UTF8)
        self.write("t.csv", b"submit,duration," + bad + b"\n0,1,x\n" + bad + b",1,x\n")
        self.write("slurm.conf", f"NodeName=n State=DOWN Features={WORD} Reason=".encode() + bad
                   + f"\nPartitionName={WORD} Nodes=n\n".encode())
        self.write("bad.conf", b"NodeName=n Features=" + bad)
        self.assert_inert("info", "--cluster=bad.conf", status=(2,))
        self.write("key.toml", f"{json.dumps(NAME)} = 1")
        self.assert_inert("run", "s.toml", "--trace=t.csv", status=(2,))
        self.assert_inert("run", "s.toml", "--trace=t.csv", "--skip-bad-rows")
        self.assert_inert("run", "key.toml", status=(2,))
        for option in ("--nodes", "--json", "--emit=toml"):
            self.assert_inert("info", "--cluster=slurm.conf", option)

    def test_allocators_that_go_wrong(self):
        broken = plugin("tests/plugins/broken.c")
        self.write("s.toml", scenario(node=WORD).replace(
            '"waits", gpus = 4', f'{json.dumps(NAME + "2")}, gpus = 2'))
        self.write("words", NAME.replace("\n", ""))
        for allocator in (f"{broken}:fault=crash", f"{broken}:fault=double-booked",
                          f"exec:cat words >&2; cat words; echo # {NAME}"):
            self.assert_inert("run", "s.toml", "--allocator", allocator, status=(3,))
            self.assert_inert("hunt", "--tries=9", "--allocator", allocator, status=(3,))

    def test_baselines_and_parts_from_elsewhere(self):
        self.chunksim("test", "s.toml", "--update", status=1)
        self.chunksim(*STUDY, "--shard=1/1", "--out=part.json")
        for name, command in (("s.baseline.json", ("test", "s.toml", "--allocator=first-fit")),
                              ("part.json", ("compare", "--merge", "part.json"))):
            self.assert_inert(*command, status=(0, 1))
            for document in spoiled(json.loads(self.read(name)), keeps={"history", "inputs"}):
                self.write(name, json.dumps(document))
                self.assert_inert(*command, status=(0, 1, 2))


class Files(TextTest):
    def test_json_gives_the_names_back(self):
        jobs = self.jobs("s.toml", "--timeline=t.json")
        self.assertEqual(jobs[NAME]["placement"][0]["node"], WORD)
        self.assertIn(NAME, [event["name"] for event in json.loads(self.read("t.json"))[
            "traceEvents"]])
        self.chunksim("test", "s.toml", "--update", status=1)
        self.assertNotIn("baseline", self.chunksim("test", "s.toml", status=1).stdout)
        for name in ("out.jsonl", "t.json", "s.baseline.json"):
            self.assertNotRegex(self.read(name), UNSAFE)

    def test_json_is_utf8_when_the_names_are_not(self):
        self.write("t.csv", b"job,submit,duration,gpus\na\xff\xc0\x80,0,1,1\n")
        jobs = self.jobs("--cluster=cluster.toml", "--trace=t.csv", "--timeline=t.json", "--html=p")
        self.assertRegex(*jobs, "^a")
        self.assertIn("traceEvents", json.loads(self.read("t.json")))
        self.assertIn("runs", document_in(self.read("p")))

    def test_a_page_gains_no_markup(self):
        self.chunksim("run", "--cluster=cluster.toml", "--html=plain.html")
        for command in (("run", "s.toml"), STUDY):
            self.chunksim(*command, "--html=page.html")
            page = self.read("page.html")
            self.assertEqual(page.count("<"), self.read("plain.html").count("<"))
            self.assertIn(json.dumps(WORD)[1:-1], json.dumps(document_in(page)))

    def test_junit_and_the_names_of_files(self):
        name = self.write(NAME.replace("/", "") + NOT_UTF8 + ".toml", scenario())
        self.assert_inert("test", name, "--update", "--junit=r.xml", status=(1,))
        case = ElementTree.parse(self.folder / "r.xml").find("testsuite/testcase")
        self.assertIn(MARKUP, case.find("failure").text)
        self.assertNotRegex(case.get("name") + case.find("failure").text, UNSAFE)

    def test_no_cell_of_a_csv_file_is_a_formula(self):
        names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "a;=1", "a\t=1", "a\n=1",
                 'a;"=1', "a,=1", NAME]
        jobs = ", ".join(f"{{ name = {json.dumps(name)} }}" for name in names)
        self.write("s.toml", f"nodes = [{{ names = '=n', cpus = 99 }}]\njobs = [{jobs}]")
        self.chunksim("run", "s.toml", "--jobs=j.csv")
        text = self.files()["j.csv"].decode()
        for delimiter in ";\t,":
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            self.assertFalse([cell for row in rows for cell in row if re.match(r" *[=+@-]", cell)])
        self.assertCountEqual([row[0].replace("'", "") for row in rows[1:]],
                              [name.replace("'", "") for name in names])

    def test_the_array_script_passes_each_word_on_unchanged(self):
        name = self.write(f"{SHELL}{OBEYED}\r\n#SBATCH -x\n{NOT_UTF8}.toml", scenario())
        words = (name, "--vary", f"about=[{json.dumps(SHELL)},\n'b']")
        self.write("array.sh", self.assert_inert("compare", *words, "--sbatch=2"))
        (self.folder / self.write("echo.sh", "#!/bin/sh\nprintf '%s\\0' \"$@\"")).chmod(0o755)
        passed = subprocess.run(["sh", "array.sh"], cwd=self.folder, capture_output=True,
                                env={**os.environ, "CHUNKSIM": "./echo.sh"}, check=True).stdout
        self.assertEqual(tuple(os.fsdecode(passed).split("\0")[-4:-1]), words)
        self.assertNotIn("ran", self.files())
