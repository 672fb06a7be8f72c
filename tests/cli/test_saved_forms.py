"""Files as people, Windows and spreadsheets save or type them."""

import csv
import gzip
import io
import json
import re
from datetime import datetime, timedelta

from support import CLUSTER, ROOT, CommandTest

RUN = ("run", "--cluster", "cluster.toml", "--trace")
INPUTS = ROOT / "tests/inputs"

# What may become of a text file of any format.
SAVINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no last ending": lambda text: text.rstrip("\n"),
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "padded lines": lambda text: " " + text.replace("\n", " \t\n "),
}
# TOML forbids these.
LOOSE_SAVINGS = {
    "cr": lambda text: text.replace("\n", "\r"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "zero-width spaces": lambda text: re.sub(r"\b", "\u200b", text),
    "joined with boms": lambda text: text.replace("\n", "\n\ufeff"),
    "grep's colours": lambda text: re.sub(
        "[Gg]res|gpu|[0-9]", "\033[01;31m\033[K\\g<0>\033[m\033[K", text),
    "tput's colours": lambda text: re.sub(".+", "\033[38:5:208m\\g<0>\033(B\033[m", text),
}

SCENARIO = """# Zoë's test
cluster = "cluster.toml"
[[jobs]]
name = "a"
gpus = 8
duration = 5400
[[jobs]]
name = "b"
at = 60
sbatch = "-N2 --gres=gpu:8"
duration = 30
"""
SLURM_CONF = """SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
TopologyPlugin=topology/tree
NodeName=n[1-2] CPUs=16 RealMemory=256000 Gres=gpu:8,shard:16 # Zoë's
PartitionName=batch Nodes=n[1-2] Default=YES
"""
GRES_CONF = "Name=gpu File=/dev/nvidia[0-7] ChunkSizes=1,2,4,8\nName=shard Count=16\n"
TOPOLOGY_CONF = "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2\nSwitchName=top Switches=a,b\n"
SWF = "; Version: 2.2\n" + "".join(
    f"{job} {job * 10} 0 100 20 -1 -1 20 600 -1 1 7 1 -1 -1 -1 -1 -1\n" for job in (1, 2, 3))
LINKS = "     GPU0 GPU1 GPU2 GPU3\n" + "".join(
    f"GPU{a} " + " ".join("X" if a == b else "NV2" if a ^ b == 2 else "SYS" for b in range(4))
    + "\n" for a in range(4))
NODES = "sn,cpu_milli,memory_mib,gpu,model\nn1,64000,262144,8,V100\nn2,96000,393216,8,T4\n"
PODS = ("name,cpu_milli,memory_mib,num_gpu,gpu_milli,creation_time,deletion_time,scheduled_time\n"
        "a,12000,16384,1,460,0,12537,0\nb,6000,12288,8,1000,2500,90000,2600\n")

# Only the last job's day shows which part of a date is the day.
FIRST = datetime(2026, 3, 2, 8)
JOBS = [("a", 0, 90000, 16, 2048), ("b", 60, 5400, 8, 16000), ("c", 14 * 86400, 61, 4, 512)]


def table(rows, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n", **options).writerows(rows)
    return out.getvalue()


def date(pattern):
    return lambda seconds: (FIRST + timedelta(seconds=seconds)).strftime(pattern)


def serial(seconds):
    return f"{(FIRST - datetime(1899, 12, 30)) / timedelta(days=1) + seconds / 86400:.10f}"


def clock(seconds):
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def grouped(mark):
    return lambda number: f"{number:,}".replace(",", mark)


def trace_rows(submit=str, duration=str, count=str, jobs=JOBS):
    return [["job", "submit", "duration", "gpus", "memory"]] + [
        [job, submit(at), duration(length), count(gpus), count(memory)]
        for job, at, length, gpus, memory in jobs]


def sacct_rows(submit=date("%Y-%m-%dT%H:%M:%S"), count=str, jobs=JOBS):
    return ["JobID Partition Submit ElapsedRaw NNodes SubmitLine AllocTRES".split()] + [
        [count(number), "batch", submit(at), count(length), count(-(-gpus // 8)),
         f'sbatch -J "a, b" --gres=gpu:{min(gpus, 8)} job.sh', f"cpu=2,gres/gpu={gpus}"]
        for number, (_, at, length, gpus, _) in enumerate(jobs, 1)]


def parsable(rows):
    return "".join("|".join(row) + "\n" for row in rows)


def sacct_json(number=int):
    return json.dumps({"jobs": [
        {"job_id": number(job), "time": {"submission": number(1772352000 + job),
                                         "start": number(1772353000), "elapsed": number(60)},
         "tres": {"allocated": [{"type": "gres", "name": "gpu", "count": number(8)}]}}
        for job in (1, 2, 3)]}, indent=1)


TRACE = table(trace_rows())
SACCT = parsable(sacct_rows())


class FormsTest(CommandTest):
    def report(self, content, *more):
        return self.json(*RUN, self.write("t", content), *more)

    def assert_alike(self, clean, forms, *more):
        wanted = self.report(clean)
        self.assertEqual(wanted["jobs"]["started"], 3)
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.report(content, *more), wanted)

    def assert_each_refused(self, cases, *more):
        for content, message in cases:
            with self.subTest(message):
                self.assert_refused(message, *RUN, self.write("t", content), *more)


class EveryFormat(FormsTest):
    def assert_survives(self, savings, name, clean, *command):
        self.write(name, clean)
        wanted = self.chunksim(*command).stdout
        for saving, save in savings.items():
            with self.subTest(file=name, saving=saving):
                self.write(name, save(clean))
                self.assertEqual(self.chunksim(*command).stdout, wanted)
        self.write(name, clean)

    def test_toml_files(self):
        for name, clean in (("s.toml", SCENARIO), ("cluster.toml", CLUSTER)):
            self.assert_survives(SAVINGS, name, clean, "run", "s.toml", "--json")
        for name in ("system.toml", "scenario.toml", "reservations.txt"):
            self.write(name, (INPUTS / "cloudai" / name).read_text())
        for name in ("system.toml", "scenario.toml"):
            self.assert_survives(SAVINGS, name, self.read(name), "run", "scenario.toml", "--json",
                                 "--cluster", "system.toml", "--cluster", "reservations.txt")

    def test_traces(self):
        for name, clean in {"csv": TRACE, "swf": SWF, "sacct": SACCT, "json": sacct_json(),
                            "pods": PODS}.items():
            self.assert_survives(SAVINGS | LOOSE_SAVINGS, name, clean, *RUN, name, "--json")

    def test_a_trace_that_is_streamed(self):
        rows = "".join(f"j {job}, {job * 9}, 5, 1\n" for job in range(12000))
        self.assert_survives(SAVINGS | LOOSE_SAVINGS, "t", "job,submit,duration,gpus\n" + rows,
                             *RUN, "t", "--json")

    def test_json_that_is_streamed(self):
        """Wherever a block ends, it may cut something invisible in two."""
        wanted = self.report(sacct_json())
        for invisible in ("\ufeff", "\033[1;39m"):
            for shift in range(len(invisible.encode())):
                with self.subTest(invisible=invisible, shift=shift):
                    long = sacct_json().replace("gpu", f"g{invisible * 50000}pu")
                    self.assertEqual(self.report(" " * shift + long), wanted)

    def test_clusters_and_links(self):
        site = {"slurm.conf": SLURM_CONF, "gres.conf": GRES_CONF, "topology.conf": TOPOLOGY_CONF}
        others = {name: (INPUTS / name).read_text()
                  for name in ("chunked-node.txt", "chunked-node.json")} | {"nodes.csv": NODES}
        for name, clean in site.items():
            self.write(name, clean)
        for name, clean in (site | others).items():
            self.assert_survives(SAVINGS | LOOSE_SAVINGS, name, clean, "info", "--emit", "toml",
                                 "--cluster", "slurm.conf" if name in site else name)
        self.assert_survives(SAVINGS | LOOSE_SAVINGS, "links", LINKS, "tune", "--topo", "links")

    def test_what_is_not_text_says_so(self):
        self.assert_each_refused([
            (b"PK\3\4\x14\0\0\0", "t:1: this is a workbook or a zip archive; save the sheet as"),
            (TRACE.encode("utf-16-le"), "t:1: this is not a text file"),
            (TRACE.encode("utf-16")[:-1], "this is not valid UTF-16")])


class TypedFiles(FormsTest):
    def test_a_scenario(self):
        wanted = self.json("run", self.write("s.toml", SCENARIO))
        for old, new in [("gpus = 8", "gpus\t=\t8.0"), ("5400", "5_400"), ("5400", "01:30:00"),
                         ('"-N2 --gres=gpu:8"', '"""\n#SBATCH -N2\n#SBATCH --gres=gpu:8\n"""'),
                         ('"-N2 --gres=gpu:8"', '"""#!/bin/sh\n#SBATCH -N2 # it\'s two\n'
                                                '##SBATCH -N1\n#SBATCH --gres=gpu:8# -N1"""'),
                         ("-N2 --gres=gpu:8", "\u200b".join(" -N2  --gres=gpu:8 ")),
                         *(("5400", f'"{time}"') for time in (
                             "1:30:00", " 1H 30M ", "90 minutes", "1.5 hours", "PT1H30M"))]:
            with self.subTest(new):
                self.write("s.toml", SCENARIO.replace(old, new))
                self.assertEqual(self.json("run", "s.toml"), wanted)

    def test_mistakes_in_toml_name_their_cause(self):
        for old, new, message in [("gpus = 8", 'gpus = "8"', "without quotes"),
                                  ("gpus = 8", "GPUs = 8", "did you mean 'gpus'?"),
                                  ("gpus = 8", "gpus\xa0= 8", "saw '\\u00A0'"),
                                  ("2 --", "2\xa0--", "is a no-break space; type a plain one"),
                                  ("--gres", "–gres", "s.toml:10: the character '–' is a dash"),
                                  ("gpu:8", "“gpu:8”", "is a curly quote"),
                                  ("# Zo", "\ufeff\ufeff# Zo", "s.toml:1: bad TOML")]:
            with self.subTest(new):
                self.assert_refused(message, "run",
                                    self.write("s.toml", SCENARIO.replace(old, new)))

    def test_a_zero_character_is_valid_toml(self):
        self.write("s.toml", SCENARIO.replace('"a"', r'"a\u0000z"'))
        self.assertEqual(set(self.jobs("s.toml")), {"a\u2400z", "b"})

    def test_a_window_of_unquoted_dates(self):
        report = self.report(SACCT, "--set", "workload.from=2026-03-02T09:00:30+01:00",
                             "--set", "workload.to=2026-03-03")
        self.assertEqual(report["trace"]["skipped_by_cause"],
                         {"before-window": 1, "after-window": 1})

    def test_a_slurm_conf(self):
        emit = ("info", "--emit", "toml", "--cluster", "slurm.conf")
        self.write("slurm.conf", SLURM_CONF)
        wanted = self.chunksim(*emit).stdout
        for name, content in {
            "case": re.sub(r"\w+=", lambda key: key[0].upper(), SLURM_CONF),
            "tabs": SLURM_CONF.replace(" ", "\t"),
            "padding": SLURM_CONF.replace("=", " = "),
            "points": SLURM_CONF.replace("=16", "=16.0").replace("256000", "256000.0"),
            "latin-1": SLURM_CONF.encode("latin-1"),
        }.items():
            with self.subTest(name):
                self.write("slurm.conf", content)
                self.assertEqual(self.chunksim(*emit).stdout, wanted)
        for line, message in [('SwitchName="a Nodes=n1"', "t:1: SwitchName must be a name"),
                              ("NodeName=x RealMemory=512.000", "must be a whole number of MiB"),
                              ("NodeName=x Feature=é".encode("latin-1"), "t:1: Feature is '?', wh"),
                              ("NodeName=x Feature=“a,b”", "t:1: this quote is a curly one")]:
            self.assert_refused(message, "info", "--cluster", "cluster.toml",
                                "--cluster", self.write("t", line))

    def test_accents_stay_in_names(self):
        names = {"Zoë", "训练", "b"}
        text = TRACE.replace("\na,", "\nZoë,").replace("\nc,", "\n训练,")
        for encoding in ("utf-8", "utf-16"):
            self.assertEqual(set(self.jobs(*RUN[1:], self.write("t", text.encode(encoding)))),
                             names)
        self.assertEqual(self.report(TRACE.replace("\na,", "\nZoë,").encode("cp1252"))["digest"],
                         self.report(TRACE)["digest"])

    def test_a_cloudai_sweep_runs_each_size_in_turn(self):
        self.write("s.toml", 'Tests = [{ id = "a", num_nodes = [1, 2], iterations = 2, '
                             'time_limit = "00:01:00" }]')
        jobs = self.jobs("s.toml", "--cluster", "cluster.toml")
        self.assertEqual({name: (job["start"], len(job["placement"]))
                          for name, job in jobs.items()},
                         {"a": (0, 1), "a_2": (60, 1), "a_3": (120, 2), "a_4": (180, 2)})
        self.assert_refused("'num_nodes' must be", "run", "--cluster", "cluster.toml",
                            self.write("s.toml", 'Tests = [{ id = "a", num_nodes = [] }]'))


class Tables(FormsTest):
    def layouts(self, rows):
        gaps = [""] * len(rows[0])
        return {
            **{f"{delimiter!r}": table(rows, delimiter) for delimiter in ",;\t|"},
            **{f"all quoted {delimiter!r}": table(rows, delimiter, quoting=csv.QUOTE_ALL)
               for delimiter in ",;\t|"},
            "title": "Jobs of March\nsep=;\n\n" + table(rows, ";"),
            "bare separators": table(rows[:2] + [gaps] + rows[2:] + [gaps, gaps], ";"),
            "upper case": table([[name.upper() for name in rows[0]]] + rows[1:]),
            "words": table([[re.sub("([a-z])([A-Z])", r"\1 \2", name) for name in rows[0]]]
                           + rows[1:]),
            "padding": "".join(" | ".join(row).replace('"', "'") + "\n" for row in rows),
            "joined": table(rows[:2] + rows[:1] + rows[2:]),
            "empty column": table([row + [""] for row in rows]),
        }

    def test_layouts(self):
        self.assert_alike(TRACE, self.layouts(trace_rows()))
        self.assert_alike(SACCT, self.layouts(sacct_rows()))

    def test_a_header_in_a_comment(self):
        self.assert_alike(TRACE, {"numpy": "# " + TRACE, "bare": "#" + TRACE,
                                  "only a comment": "# job,submit,duration,gpus,cpus,nodes\n"
                                  + TRACE})

    def test_an_swf_log(self):
        self.assert_alike(SWF, {"title": "The log of March\n" + SWF,
                                "spreadsheet": '"; Note, a"\t\t\n\t\t\n' + SWF.replace(" ", "\t")})
        wide = [row + ["1"] * 13 for row in trace_rows()]
        self.assert_alike(TRACE, {"a csv of 18 numbers": table(
            [row[1:] + ["1"] for row in wide], "\t")})

    def test_doubtful_seconds_get_a_note(self):
        for row, note in [("0,1:30", "t:2: duration '1:30' and its like are taken as minutes and"),
                          ("20260301,1", "t:2: submit is taken as seconds; if it is a date")]:
            self.write("t", "submit,duration\n" + row)
            self.assertIn(note, self.chunksim(*RUN, "t").stderr)

    def test_whole_numbers_with_a_point(self):
        self.assert_alike(TRACE, {"csv": table(trace_rows(*["{}.0".format] * 3)),
                                  "commas": table(trace_rows(*["{},00".format] * 3), ";")})
        self.assert_alike(SACCT, {"sacct": parsable(sacct_rows(count="{}.0".format))})
        self.assert_alike(sacct_json(), {"json": sacct_json(float)})
        self.assert_alike(SWF, {"swf": re.sub(r"(?<= )(-?\d+)(?=[ \n])", r"\1.0", SWF)})

    def test_thousands(self):
        for mark, delimiter in [(",", ","), (",", "\t"), (".", ";"), (".", "\t"), (" ", ";"),
                                ("\xa0", ";"), ("\u202f", ";"), ("'", ";")]:
            name = f"{mark!r} between {delimiter!r}"
            self.assert_alike(TRACE, {name: table(trace_rows(*[grouped(mark)] * 3), delimiter)})
            self.assert_alike(SACCT, {name: table(sacct_rows(count=grouped(mark)), delimiter)})
        wanted = self.json("info", "--cluster", self.write("nodes", NODES))
        self.write("nodes", re.sub(r"(\d+)(\d{3})\b", r"\1.\2", NODES.replace(",", ";")))
        self.assertEqual(self.json("info", "--cluster", "nodes"), wanted)

    def test_other_rows_settle_a_mark(self):
        for first, later, seconds in [("1,024", "2,5", 1.024), ("1,024", "2.5", 1024),
                                      ("1.024", "2,5", 1024), ("1.024", "0.500", 1.024),
                                      ("1.024", "1.234.567", 1024)]:
            with self.subTest(first=first, later=later):
                self.write("t", f"submit;duration\n0;{first}\n" + "1;1\n" * 20000 + f"1;{later}\n")
                self.assertEqual(self.jobs(*RUN[1:], "t")["1"]["end"], seconds)
        self.write("t", "submit\tmemory\tduration\n0\t2.048\t1.024\n1\t1\t0.500\n")
        self.assertEqual(self.jobs(*RUN[1:], "t")["1"]["end"], 1.024)
        self.write("t", "submit;duration\n0;1.024\n1;2,5\n")
        self.assertIn("t:2: the '.' in duration '1.024' is taken to set off thousands",
                      self.chunksim(*RUN, "t").stderr)

    def test_numbers_that_nothing_settles(self):
        self.assert_each_refused([
            ("submit;duration;memory\n0;1,024;2.5G\n", "t:2: duration is '1,024', but must be "
             "written without a comma that may set off thousands"),
            ("submit;duration\n0;1.024\n", "without a point that may set off thousands"),
            ('submit,duration\n0,1.024\n0,"2,5"\n', "t:3: duration is '2,5', but must be written "
             "with a decimal point"),
            ('submit,duration\n0,"1,23,4"\n', "t:2: duration is '1,23,4'")])

    def test_lengths_of_time(self):
        self.assert_alike(TRACE, {name: table(trace_rows(duration=spell)) for name, spell in {
            "hours": clock,
            "slurm": lambda s: f"{s // 86400}-{clock(s % 86400)}",
            "python": lambda s: str(timedelta(seconds=s)),
            "pandas": lambda s: f"{s // 86400} days {clock(s % 86400)}",
            "powershell": lambda s: f"{s // 86400}.{clock(s % 86400)}",
            "iso": lambda s: f"PT{s // 60}M{s % 60}S",
            "words": lambda s: f"{s // 60} min {s % 60} sec",
            "exponent": "{:.5E}".format,
        }.items()})

    def test_dates(self):
        for pattern in ["%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.000Z",
                        "%Y-%m-%d %H:%M:%S,000", "%Y-%m-%d %H:%M:%S+00:00", "%d/%m/%Y %H:%M",
                        "%-m/%-d/%Y %-I:%M:%S %p", "%-m/%-d/%y %H:%M", "%d-%m-%Y %H:%M",
                        "%d.%m.%Y %H:%M", "%d.%m.%y %H:%M", "%-d %b %Y %H:%M", "%d-%b-%y %H:%M",
                        "%B %-d, %Y, %-I:%M %p", "%a, %d %b %Y %H:%M:%S GMT",
                        "%a %b %e %H:%M:%S %Y"]:
            self.assert_alike(TRACE, {pattern: table(trace_rows(date(pattern)))})
            self.assert_alike(SACCT, {pattern: table(sacct_rows(date(pattern)))})

    def test_dates_that_need_a_word(self):
        for form, spell, message in [
            ("day-first", date("%d/%m/%y %H:%M"), "no row shows which part is the day; add --set "
             "workload.dates=day-first or workload.dates=year-first"),
            ("year-first", date("%y/%m/%d %H:%M"), "no row shows which part is the day"),
            ("serial", serial, "may be a spreadsheet's count of days; add --set workload.dates="),
            ("serial", lambda at: serial(at).replace(".", ","), "a spreadsheet's count of days"),
        ]:
            for clean, rows in ((TRACE, trace_rows), (SACCT, sacct_rows)):
                content = table(rows(spell), ";")
                self.assert_each_refused([(content, message)], "--skip-bad-rows")
                self.assert_alike(clean, {form: content}, "--set", f"workload.dates={form}")

    def test_the_stated_order_decides(self):
        self.write("t", "submit,duration\n01/02/2026,1\n01/03/2026,1\n")
        self.assert_refused("t:2: submit is '01/02/2026', and no row shows", *RUN, "t")
        for form, days in (("day-first", 28), ("month-first", 1)):
            jobs = self.jobs(*RUN[1:], "t", "--set", f"workload.dates={form}")
            self.assertEqual(jobs["2"]["submit"], days * 86400)
        self.assert_each_refused([("submit,duration\n13/02/2026,1\n02/14/2026,1\n",
                                   "t:3: submit is '02/14/2026', but must be a date with its day")])

    def test_seconds_that_look_like_days(self):
        for rows, more, has_note in [("46083,1\n46084,1\n", (), True),
                                     ("46083.12345,1\n99000,1\n", (), False),
                                     ("46083.12345,1\n", ("--set", "workload.dates=seconds"), 0)]:
            with self.subTest(rows):
                self.write("t", "submit,duration\n" + rows)
                self.assertEqual(int(self.jobs(*RUN[1:], "t", *more)["1"]["submit"]), 46083)
                self.assertEqual("count of days" in self.chunksim(*RUN, "t", *more).stderr,
                                 has_note)

    def test_a_last_sacct_row_that_may_be_cut(self):
        note = "t:4: the last line has no ending, so its AllocTRES may be cut short"
        self.assertIn(note, self.chunksim(*RUN, self.write("t", SACCT[:-12])).stderr)
        self.assertNotIn("cut short", self.chunksim(*RUN, self.write("t", SACCT)).stderr)
        self.assert_refused("t:4: AllocTRES is 'cpu=2,gres/g'", *RUN, self.write("t", SACCT[:-5]))

    def test_a_first_step_is_no_job(self):
        rows = sacct_rows()
        steps = [[number] + [""] + rows[1][2:] for number in ("3.0", "9.0")]
        self.assertEqual(self.report(parsable(rows + steps))["trace"]["skipped_by_cause"],
                         {"step": 2})
        self.assertIn("t:6: job 9.0 is taken as a step", self.chunksim(*RUN, "t").stderr)


class OwnColumnNames(FormsTest):
    OWN = "Export\n" + table([["JobID", "Queued at", "Run time (s)", "gpus", "memory", "submit"]]
                             + [row + ["x"] for row in trace_rows()[1:]], ";")
    FLAGS = ("--column", "job=JobID", "--column", "submit=queued_at",
             "--column", "duration=Run time (s)")

    def test_from_the_command_line(self):
        self.assert_alike(TRACE, {"flags": self.OWN}, *self.FLAGS)

    def test_from_the_scenario_with_a_flag_winning(self):
        wanted = self.report(TRACE)
        self.write("t", self.OWN)
        scenario = ('cluster = "cluster.toml"\n[workload]\ntrace = "t"\ncolumns = '
                    '{ job = "JobID", submit = "Queued at", duration = "Run time (s)" }\n')
        self.assertEqual(self.json("run", self.write("s.toml", scenario)), wanted)
        self.write("s.toml", scenario.replace("Queued at", "other"))
        self.assertEqual(self.json("run", "s.toml", "--column", "submit=Queued at"), wanted)

    def test_errors_say_how(self):
        self.write("t", "when;length\n0;1\n")
        self.assert_refused("t:1: the trace has no column 'submit', but has 'when', 'length'; say "
                            "which it is with --column submit=NAME, or columns = { submit = "
                            '"NAME" } under [workload]', *RUN, "t")
        self.write("t", TRACE)
        for flag, message in [("gpus=cards", "t:1: the trace has no column 'cards'"),
                              ("sumbit=when", "did you mean 'submit'?"),
                              ("submit", "--column: 'submit' is not COLUMN=NAME"),
                              ("submit=", "must be the name of a column")]:
            with self.subTest(flag):
                self.assert_refused(message, *RUN, "t", "--column", flag)
