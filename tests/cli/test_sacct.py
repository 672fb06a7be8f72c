"""Accounting records as a trace, and the window and load of any trace."""

import gzip
import json

from support import ROOT, CommandTest

RUN = ("--cluster", "cluster.toml", "--trace", "trace")
COLUMNS = "JobID JobName Partition Submit Start Elapsed Timelimit ReqTRES AllocTRES State".split()
T0 = 1772352000


def date(seconds):
    return f"2026-03-01T08:{seconds // 60:02}:{seconds % 60:02}"


def record(job, submit=0, start=0, gpus=2, nodes=1, **more):
    tres = f"cpu={2 * nodes},gres/gpu={gpus},mem=4G,node={nodes}"
    return {"JobID": str(job), "JobName": "train", "Partition": "batch", "Submit": date(submit),
            "Start": date(start), "Elapsed": "00:10:00", "Timelimit": "01:00:00", "ReqTRES": tres,
            "AllocTRES": tres, "State": "COMPLETED", **more}


RECORDS = [
    record(1, 0, 5, gpus=16, nodes=2),
    record("1.batch", 5, 5),
    record("2_3", 60, 700, gpus=4, JobName="lr,0.1"),
    record(3, 70, Start="None", Elapsed="00:00:00", AllocTRES="", State="CANCELLED by 7"),
    record("4+1", 80, 900),
]


def delimited(records, delimiter="|", end="", columns=None):
    columns = columns or list(records[0])
    rows = [columns] + [[row[column] for column in columns] for row in records]
    return "".join(delimiter.join(row) + end + "\n" for row in rows)


def table(records, **widths):
    def line(row):
        cells = ((row[name], widths.get(name, 40)) for name in COLUMNS)
        return "".join((f"{text:>{width}}" if len(text) <= width else text[:width - 1] + "+") + " "
                       for text, width in cells) + "\n"
    dashes = {name: "-" * widths.get(name, 40) for name in COLUMNS}
    return "".join(map(line, [dict(zip(COLUMNS, COLUMNS)), dashes, *records]))


def number(value):
    return {"set": value is not None, "infinite": False, "number": value or 0}


def json_job(job, submit, start, gpus, nodes=1, **more):
    tres = [{"type": kind, "name": name, "count": count} for kind, name, count in (
        ("cpu", "", 2 * nodes), ("mem", "", 4096), ("energy", "", -2), ("node", "", nodes),
        ("gres", "gpu", gpus))]
    return {"job_id": job, "name": 'a "}] \\', "partition": "batch", "steps": [{"tres": {}}],
            "time": {"submission": T0 + submit, "start": start and T0 + start, "end": T0 + 9999,
                     "elapsed": 600 if start else 0, "limit": number(60)},
            "array": {"job_id": 0, "task_id": number(None)}, "state": {"current": ["COMPLETED"]},
            "tres": {"requested": tres, "allocated": tres if start else []}, **more}


class SacctTest(CommandTest):
    def replay(self, text, *more):
        self.write("trace", text)
        return self.jobs(*RUN, *more)

    def report(self, text, *more):
        self.write("trace", text)
        return self.json("run", *RUN, *more)

    def notes(self, text, *more):
        self.write("trace", text)
        return self.chunksim("run", *RUN, *more).stderr

    def refused(self, message, text, *more):
        self.write("trace", text)
        self.assert_refused(message, "run", *RUN, *more)

    def one(self, *more, **fields):
        return self.replay(delimited([record(1, **fields)]), *more)["1"]


def gpus_of(job):
    return [len(share["gpus"]) for share in job["placement"]]


class Forms(SacctTest):
    def assert_reads(self, text, *more):
        got = {name: (job["submit"], job["start"], job["end"], gpus_of(job))
               for name, job in self.replay(text, *more).items()}
        self.assertEqual(got, {"1": (0, 0, 600, [8, 8]), "2_3": (60, 600, 1200, [4]),
                               "4+1": (80, 600, 1200, [2])})

    def test_delimiters_and_column_orders(self):
        for delimiter in ("|", "|#", ";", "\t", ",", "^|^"):
            for end in ("", delimiter):
                for columns in (COLUMNS, COLUMNS[::-1], COLUMNS + ["Submit"]):
                    with self.subTest(delimiter=delimiter, end=end, columns=columns):
                        self.assert_reads(delimited(RECORDS, delimiter, end, columns))

    def test_no_header(self):
        columns = f"workload.columns='{','.join(COLUMNS)}'"
        for delimiter, end in (("|", ""), ("|", "|"), ("|#", ""), (";", "")):
            self.assert_reads(delimited(RECORDS, delimiter, end).split("\n", 1)[1],
                              "--set", columns)
        self.assert_reads(table(RECORDS).split("\n", 2)[2],
                          "--set", f"workload.columns='{'%40,'.join(COLUMNS)}%40'")

    def test_gzip_a_prompt_and_any_order_of_rows(self):
        text = "$ sacct -P -o JobID,Submit\n" + delimited(RECORDS[::-1])
        self.assert_reads(gzip.compress(text.encode()))

    def test_table(self):
        self.assert_reads(table(RECORDS, JobID=6, State=10))

    def test_values_that_a_table_cut(self):
        self.refused("trace:3: sacct cut AllocTRES short, to 'cpu=4,gre+'",
                     table(RECORDS, AllocTRES=10))
        self.write("cluster.toml", self.read("cluster.toml")
                   + '[[partitions]]\nname = "accelerated"\nnodes = "n2"')
        jobs = self.replay(table([record(1, Partition="accelerated")], Partition=10))
        self.assertEqual(jobs["1"]["placement"][0]["node"], "n2")

    def test_default_columns_say_what_to_run(self):
        self.refused("no column 'Submit'; take them with sacct -a",
                     "JobID           JobName\n------------ ----------\n1                  wrap\n")

    def test_json(self):
        jobs = [json_job(1, 0, 5, 16, 2),
                json_job(9, 60, 700, 4, array={"job_id": 2, "task_id": number(3)}),
                json_job(3, 70, 0, 2),
                json_job(5, 80, 900, 2, het={"job_id": 4, "job_offset": 1})]
        document = {"meta": {"jobs": [{}], "name": "jobs"}, "jobs": jobs, "errors": [{}]}
        self.assert_reads(json.dumps(document, indent=2))
        self.refused("cut short", json.dumps(document)[:900])
        self.refused("no array 'jobs'", '{"nodes": []}')

    def test_json_on_one_long_line(self):
        text = json.dumps({"jobs": [json_job(i, i, i, 1) for i in range(1, 3001)]})
        self.assertGreater(len(text), 2**20)
        self.assertEqual(self.report(text)["jobs"]["started"], 3000)

    def test_a_csv_with_a_job_id_is_still_a_csv(self):
        report = self.report("# from JobID, Submit\nJobID,submit,duration,gpus\n7,0,10,2\n")
        self.assertEqual((report["jobs"]["started"], "accounting" in report), (1, False))


class Rows(SacctTest):
    def test_the_sample_on_its_site(self):
        inputs = ROOT / "tests/inputs"
        run = ("--cluster", inputs / "new-site/slurm.conf", "--trace", inputs / "accounting.psv")
        jobs = self.jobs(*run)
        self.assertEqual({name: sum(gpus_of(job)) for name, job in jobs.items()},
                         {"101": 4, "102": 2, "103_7": 3, "105": 16, "106": 3, "107": 2})
        self.assertEqual(jobs["105"]["end"] - jobs["105"]["start"], 3 * 3600)
        self.assertIn("psv:8: job 105 is still running", self.chunksim("run", *run).stderr)
        self.assertEqual(self.json("run", *run)["trace"], {
            "rows": 8, "skipped": 2, "skipped_by_cause": {"step": 1, "never-ran": 1}})
        chunked = self.jobs(*run, "--set", "scheduler.chunk_sizes=[1,2,4,8]")
        self.assertEqual({name: job["rule"] for name, job in chunked.items() if job["rule"]},
                         {"102": "chunk-per-job", "103_7": "chunk-size", "106": "chunk-size"})

    def test_every_row_is_counted(self):
        rows = RECORDS + [record("27_[1-4,9%2]", Start="Unknown"), RECORDS[0],
                          record(1, 90, 95, State="REQUEUED"),
                          record(8, Elapsed="00:00:00", AllocTRES="")]
        text = delimited(rows) + delimited(RECORDS[:1]) + "9|cut|batch|2026-03"
        self.assertEqual(self.report(text)["trace"], {
            "rows": 11, "skipped": 7,
            "skipped_by_cause": {"step": 1, "never-ran": 3, "duplicate": 2, "cut-short": 1}})
        self.assertEqual(set(self.replay(text)), {"1", "1#2", "2_3", "4+1"})

    def test_bars_and_line_breaks_inside_fields(self):
        self.write("cluster.toml", self.read("cluster.toml")
                   + '[[nodes]]\nnames = "v"\ncpus = 8\nfeatures = ["a", "b"]\ngpus = [{count=2}]')
        rows = [record(job, JobName="x|1|y", Constraints="a|b", Reservation="",
                       SubmitLine="sbatch --wrap=a | b\n\n| c\nd", WorkDir="/") for job in (1, 2)]
        for end in ("", "|"):
            for columns in (list(rows[0]), list(rows[0])[:-1]):
                jobs = self.replay(delimited(rows, end=end, columns=columns))
                self.assertEqual([job["placement"][0]["node"] for job in jobs.values()], ["v"] * 2)

    def test_a_row_with_two_readings_gets_a_note(self):
        self.assertIn("can be read in two ways", self.notes(
            "JobID|Submit|Elapsed|JobName|User|WorkDir\n1|2026-03-01|5|a|b|c|d\n"))

    def test_malformed_rows(self):
        for column, value in (("Submit", "yesterday"), ("Elapsed", "-5"), ("JobID", "Total"),
                              ("AllocTRES", "gres/gpu=two"), ("Timelimit", "soon")):
            text = delimited([record(1), record(2, **{column: value}), record(3)])
            self.refused(f"trace:3: {column} is '{value}'", text)
            self.assertEqual(self.report(text, "--skip-bad-rows")["trace"]["skipped_by_cause"],
                             {"malformed": 1})
        self.refused("trace:2: the row has 2 fields", "JobID|Submit|Elapsed\n1|5\n2|5|5\n")

    def test_memory_per_cpu_and_per_node(self):
        text = "JobID|Submit|ElapsedRaw|NNodes|NCPUS|ReqMem\n" + "".join(
            f"{job}|2026-03-01|5|2|8|{memory}\n"
            for job, memory in enumerate(("16Gc", "17Gc", "64Gn", "65Gn", "128G")))
        self.assertEqual({name for name, job in self.replay(text).items() if job["rule"]},
                         {"1", "3"})
        self.assertIn("no column ReqTRES or AllocTRES", self.notes(text))

    def test_time_limits(self):
        self.assertEqual(self.one(TimelimitRaw="2")["end"], 120)
        self.write("cluster.toml", self.read("cluster.toml")
                   + '[[partitions]]\nname = "batch"\nnodes = "n1"\nmax_time = "5m"')
        for limit in ("1-00:00:00", "UNLIMITED", "Partition_Limit"):
            self.assertEqual(self.one(Timelimit=limit)["end"], 300)

    def test_a_job_is_held_until_it_was_eligible(self):
        report = self.report(delimited([record(1, 0, 100, Eligible=date(90))]))
        self.assertEqual((report["wait"]["max"], report["wait"]["causes"]["dependency"]), (90, 90))

    def test_more_gpus_than_asked_for_means_whole_nodes(self):
        job = self.one(AllocTRES="cpu=128,gres/gpu=8,mem=1T,node=1")
        self.assertEqual(job["placement"][0]["cpus"], 16)

    def test_a_partition_or_reservation_that_is_gone(self):
        self.assertEqual(self.one(Partition="old")["rule"], "invalid-partition")
        self.assertIn("a partition that the cluster lacks", self.chunksim("run", *RUN).stderr)
        self.assertEqual(self.one(Reservation="course")["state"], "completed")
        self.assertIn("such jobs run outside it", self.chunksim("run", *RUN).stderr)


class SubmitLines(SacctTest):
    def test_the_form_decides(self):
        for line, rule in (("sbatch --gres=gpu:2 a.sh", None), ("sbatch -G2 a", "chunk-per-job"),
                           ("/bin/srun --gres=gpu:2 python --gpus 7", None),
                           ("sbatch --gres=gpu:2 --wrap=tar -x a -G 2", None),
                           ("sbatch --wrap=hostname --gpus=2", "chunk-per-job"),
                           ("salloc -N1 --gpus-per-task=1", None)):
            with self.subTest(line):
                self.assertEqual(self.one(SubmitLine=line)["rule"], rule)
                self.assertEqual(self.chunksim("run", *RUN).stderr, "")

    def test_the_record_supplies_what_the_script_said(self):
        job = self.one(gpus=16, nodes=2, SubmitLine="sbatch --gres=gpu:8 a.sh")
        self.assertEqual([(len(share["gpus"]), share["cpus"]) for share in job["placement"]],
                         [(8, 2), (8, 2)])

    def test_otherwise_rejections_are_an_estimate(self):
        for line in ("", "sbatch a.sh", "sbatch --novel -G2 a", "sbatch -G4 a", "portal -G2"):
            with self.subTest(line):
                self.assertEqual(gpus_of(self.one(SubmitLine=line)), [2])
                self.assertIn("rejections are an estimate", self.chunksim("run", *RUN).stderr)
                self.assertEqual(self.json("run", *RUN)["accounting"]["gpu_form_assumed"], 1)


class RecordedWaits(SacctTest):
    def test_they_cover_the_jobs_that_started_in_both(self):
        figures = self.report(delimited(RECORDS + [record(5, 90, 3000, gpus=3)]))["accounting"]
        waits = figures["wait"]
        self.assertEqual((figures["jobs"], figures["not_started"]), (4, 1))
        self.assertEqual([(waits[side]["jobs"], waits[side]["p50"], waits[side]["max"])
                          for side in ("recorded", "simulated")], [(3, 640, 820), (3, 520, 540)])
        self.assertEqual(waits["by_size"]["16"]["recorded"]["mean"], 5)
        self.assertRegex(self.chunksim("run", *RUN).stdout, r"\n +16 +1 +5s +0s +5s +0s +5s +0s\n")

    def test_they_need_starts(self):
        columns = [column for column in COLUMNS if column != "Start"]
        self.assertNotIn("wait", self.report(delimited(RECORDS, columns=columns))["accounting"])


class Windows(SacctTest):
    CSV = "job,submit,duration\nd,400,5\na,100,5\nb,200,5\nc,300,5\n"

    def submits(self, text, *settings):
        flags = [word for setting in settings for word in ("--set", f"workload.{setting}")]
        return {name: job["submit"] for name, job in self.replay(text, *flags).items()}

    def test_rows_outside_are_counted(self):
        self.assertEqual(self.submits(self.CSV, "from=200", "to=400"), {"b": 200, "c": 300})
        report = self.report(self.CSV, "--set", "workload.from=200", "--set", "workload.to='5m'")
        self.assertEqual(report["trace"], {
            "rows": 4, "skipped": 3, "skipped_by_cause": {"before-window": 1, "after-window": 2}})

    def test_dates(self):
        self.assertEqual(self.submits(delimited(RECORDS), f"from='{date(60)}'", "to=80"),
                         {"2_3": 60})

    def test_load(self):
        self.assertEqual(self.submits(self.CSV, "from=150", "load_scale=4"),
                         {"b": 200, "c": 225, "d": 250})
        swf = "".join(f"{job} {job * 10} 0 5 1" + " -1" * 13 + "\n" for job in (1, 2))
        self.assertEqual(self.submits(swf, "load_scale=0.5"), {"1": 10, "2": 30})
        self.assertIn("those of the real load",
                      self.notes(delimited(RECORDS), "--set", "workload.load_scale=2"))

    def test_mistakes(self):
        for setting, message in (("from='2026-03-01'", "the trace has no dates"),
                                 ("to=0", "later than 'from'"), ("load_scale=0", "load_scale"),
                                 ("from='March'", "or a date such as")):
            self.refused(message, self.CSV, "--set", f"workload.{setting}")
        self.assert_refused("applies to a trace", "run", "--cluster", "cluster.toml",
                            "--set", "workload.load_scale=2")


class RecordedResources(SacctTest):
    def setUp(self):
        super().setUp()
        self.write("cluster.toml", """[[nodes]]
            names = "n[1-2]"
            sockets = 1
            cores_per_socket = 16
            threads_per_core = 2
            gpus = [{ type = "a", count = 1 }]
            resources = { shard = 4, nvme = 2048 }""")

    def test_idle_threads_are_counted_once(self):
        for line, gpus in (("-c8 --hint=nomultithread", 0), ("-n8 --threads-per-core=1", 0),
                           ("--gres=gpu:1 -n8 --hint=nomultithread", 1),
                           ("--gres=gpu:1 -c8 --hint=nomultithread", 1),
                           ("--gres=gpu:1 -n2 -c4 --hint=nomultithread", 1)):
            for given in (f"cpu=16,gres/gpu={gpus},node=1", ""):
                with self.subTest(line=line, given=given):
                    job = self.one(ReqTRES=f"cpu=8,gres/gpu={gpus},node=1", AllocTRES=given,
                                   SubmitLine=f"sbatch {line} job.sh")
                    self.assertEqual([share["cpus"] for share in job["placement"]], [16])

    def starts(self, tres):
        rows = [record(job, ReqTRES=f"cpu=2,{tres}", AllocTRES=f"cpu=2,{tres}") for job in range(3)]
        return sorted(job["start"] for job in self.replay(delimited(rows)).values())

    def test_shards_and_other_resources_are_taken(self):
        self.assertEqual(self.starts("gres/shard:a=4,gres/shard=4,node=1"), [0, 0, 600])
        self.assertEqual(self.starts("gres/shard:a=4,node=1"), [0, 0, 600])
        self.assertEqual(self.starts("gres/nvme=2K,node=2"), [0, 0, 600])
        self.assertEqual(self.starts("gres/gpu=1,gres/shard=4,node=1"), [0, 0, 600])

    def test_only_a_type_that_was_asked_for_binds(self):
        typed = "cpu=1,gres/shard:b=1,gres/shard=1"
        self.assertEqual(self.one(ReqTRES=typed, AllocTRES=typed)["state"], "rejected")
        self.assertEqual(self.one(ReqTRES="", AllocTRES=typed)["state"], "completed")

    def test_fill_counts_every_form_of_request(self):
        for line, tres in (("-n1 --gpus-per-task=1", "gres/gpu=1"), ("", "gres/shard=1"),
                           ("--sockets-per-node=1 --gpus-per-socket=1", "gres/gpu=1")):
            row = record(1, ReqTRES=f"cpu=1,{tres}", AllocTRES="", SubmitLine=f"sbatch {line} x")
            self.assertEqual(self.report(delimited([row]), "--set", "workload.fill=1.5")["fill"],
                             {"arrived": 1.5, "allocated": 1}, tres)

    def test_a_resource_that_the_cluster_lacks_is_left_out(self):
        self.assertEqual(self.starts("gres/fpga=1,node=1"), [0, 0, 0])
        self.assertIn("run without it", self.chunksim("run", *RUN).stderr)
        self.assertEqual(self.starts("gres/gpumem=80G,node=1"), [0, 0, 0])
        self.assertNotIn("run without it", self.chunksim("run", *RUN).stderr)
