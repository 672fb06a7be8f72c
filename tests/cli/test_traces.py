"""Traces in each format, and the generator."""

import gzip
import statistics

from support import CommandTest

RUN = ("run", "--cluster", "cluster.toml", "--trace")
ROWS = ["a,0,100.5,8", "b,10,50,4", "c,10,3600,16", "d,60,5,1"]
TRACE = "job,submit,duration,gpus\n" + "\n".join(ROWS) + "\n"


def swf_line(number, submit, run_time, cpus, limit=-1, status=-1):
    return f"{number} {submit} 0 {run_time} {cpus} -1 -1 {cpus} {limit} -1 {status}{' -1' * 7}\n"


class CsvTest(CommandTest):
    def test_forms_of_one_trace_give_one_report(self):
        dated = "\n".join(["a,2026-03-01 08:00:00,100.5,8", "b,2026-03-01T08:00:10,50,4",
                           "c,2026-03-01T09:00:10+01:00,1:00:00,16.0", "d,2026/03/01 08:01,5s,1"])
        forms = {
            "gzip": gzip.compress(TRACE.encode()),
            "windows": "\ufeff" + TRACE.replace("\n", "\r\n"),
            "mac": TRACE.replace("\n", "\r"),
            "utf-16": TRACE.replace(",", "\t").encode("utf-16"),
            "semicolons": TRACE.replace(",", ";").replace(".", ","),
            "quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in TRACE.split()),
            "padded": "My jobs\n\n JOB , Submit,DURATION,GPUs,\n,,,\n" + ",\n".join(ROWS),
            "unsorted": "job,submit,duration,gpus\n" + "\n".join(ROWS[3:] + ROWS[1:3] + ROWS[:1]),
            "dated": "job,submit,duration,gpus\n" + dated,
        }
        clean = self.json(*RUN, self.write("clean", TRACE))
        self.assertEqual(clean["wait"]["max"], 3640.5)
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(self.json(*RUN, self.write(name, content)), clean)
        self.assertEqual(self.json(*RUN, "-", input=forms["unsorted"]), clean)
        self.assertEqual(self.json(*RUN, self.write("bare", "\n".join(ROWS)), "--set",
                                   "workload.columns=job,submit,duration,gpus"), clean)

    def test_names_of_any_length_outlast_their_rows_and_earlier_jobs(self):
        names = [letter * length for length in (*range(1, 41), *range(40, 0, -1))
                 for letter in "ab"]
        rows = "".join(f"{name},{i},2,1\n" for i, name in enumerate(names))
        self.write("t.csv", "job,submit,duration,gpus\n" + rows)
        self.chunksim(*RUN, "t.csv", "--jobs", "out.csv")
        records = self.read("out.csv").splitlines()[1:]
        self.assertEqual([record.split(",")[0] for record in records], names)

    def test_a_long_trace_with_one_late_row_is_recorded_once(self):
        rows = "".join(f"{i},1,1\n" for i in range(1, 30000))
        self.write("t.gz", gzip.compress(f"submit,duration,gpus\n{rows}0,1,1\n".encode()))
        self.assertEqual(self.jobs(*RUN[1:], "t.gz")["30000"]["start"], 0)
        self.assertEqual(len(self.read("out.jsonl").splitlines()), 30000)

    def test_outputs_that_are_started_over_equal_those_of_the_sorted_trace(self):
        rows = [f"j{i},{i},1,1\n" for i in range(5000)]
        outputs = ("--jobs=j.csv", "--timeline=t.json", "--html=p.html")
        results = []
        for order in (rows, rows[1:] + rows[:1]):
            self.write("t.csv", "job,submit,duration,gpus\n" + "".join(order))
            self.chunksim(*RUN, "t.csv", *outputs)
            piped = self.chunksim(*RUN, "t.csv", "--jobs=/dev/stdout").stdout
            results.append([piped, *map(self.read, ("j.csv", "t.json", "p.html"))])
        self.assertTrue(results[0] == results[1])

    def test_totals_are_spread_over_the_fewest_nodes(self):
        self.write("t", "job,submit,duration,gpus,cpus,memory,nodes\n"
                        "wide,0,1,16,5,100G,\nfat,0,1,8,1,100G,\nodd,0,1,12,,,\ncpu,0,1,0,3,,2\n")
        jobs = self.jobs(*RUN[1:], "t")
        self.assertEqual([share["cpus"] for share in jobs["wide"]["placement"]], [3, 3])
        self.assertEqual([share["cpus"] for share in jobs["cpu"]["placement"]], [2, 2])
        self.assertEqual(jobs["fat"]["rule"], "node-configuration")
        self.assertEqual(jobs["odd"]["rule"], "chunk-spans-nodes")

    def test_bad_rows_name_their_line_or_are_counted(self):
        for row, cause in [("e,-1,1,1", "submit is '-1'"), ("e,1,,1", "duration is empty"),
                           ("e,1,1,1.5", "gpus is '1.5'"), ("e,1,1", "the row has 3 fields"),
                           ("e", "the row has 1 field,"),
                           ('e"x,1,1,1', "a quote is out"), ("e,2026-01-01,1,1", "submit is a d")]:
            with self.subTest(row):
                self.write("t", TRACE + '\n"two\nlines",70,1,1\n' + row + "\nf,80,1,1\n")
                self.assert_refused(f"t:9: {cause}", *RUN, "t")
                self.assertEqual(self.json(*RUN, "t", "--skip-bad-rows")["trace"],
                                 {"rows": 7, "skipped": 1, "skipped_by_cause": {"malformed": 1}})

    def test_bad_files(self):
        long_trace = gzip.compress((TRACE + "e,99,1,1\n" * 50000).encode())
        for content, message in [
            ("", "t:1: the trace is empty"),
            ("submit,gpus\n1,1\n", "t:1: the trace has no column 'duration'"),
            ("submit,duration,Submit\n", "t:1: the column 'submit' is there twice"),
            (TRACE + '"e,1,1,1\nf,1,1,1\n', "t:6: a quote is opened"),
            ("submit;duration\n0;1.024\n", "t:2: duration is '1.024', but must be written without"),
            (TRACE + "Total,80,3755.5,29\n", "t:6: job is 'Total'"),
            (TRACE + "\0", "t:6: this is not a text file"),
            (TRACE + "x" * 3000000, "t:6: the line is longer"),
            (long_trace[:-20], "the gzip data is cut short"),
        ]:
            with self.subTest(message):
                self.assert_refused(message, *RUN, self.write("t", content))

    def test_a_row_that_may_be_a_comment_is_noted(self):
        for start, jobs, notes in (("# ", 4, 0), ("#", 5, 1)):
            self.write("t.csv", f"{TRACE}{start}e,70,5,1\n")
            self.assertEqual(self.json(*RUN, "t.csv")["jobs"]["submitted"], jobs)
            self.assertEqual(self.chunksim(*RUN, "t.csv").stderr.count("read as data"), notes)

    def test_unknown_columns_get_one_note(self):
        done = self.chunksim(*RUN, self.write("t", "submit,duration,gpu,colour\n0,1,1,red\n"))
        self.assertEqual(done.stderr, "note: t:1: unknown columns are passed over: "
                                      "'gpu' (not 'gpus'), 'colour'\n")


class SwfTest(CommandTest):
    def test_jobs_take_cpus_anywhere(self):
        self.write("t", "; Version: 2.2\n" + swf_line(7, 5, 100, 20, limit=60)
                   + swf_line(8, 6, -1, 4) + swf_line(9, 7, 10, 13))
        jobs = self.jobs(*RUN[1:], "t")
        self.assertEqual([share["cpus"] for share in jobs["7"]["placement"]], [16, 4])
        self.assertEqual((jobs["7"]["state"], jobs["9"]["start"]), ("timeout", 65))
        self.assertEqual(self.json(*RUN, "t")["trace"]["skipped_by_cause"], {"never-ran": 1})

    def test_a_status_tells_parts_and_jobs_that_never_ran(self):
        records = ((1, 100, 1), (1, 60, 2), (1, 40, 3), (2, 0, 5), (3, 7, 5), (4, 5, 2), (4, 6, 4))
        self.write("t.swf", "".join(swf_line(number, 0, run_time, 1, status=status)
                                    for number, run_time, status in records))
        report = self.json(*RUN, "t.swf")
        self.assertEqual(report["trace"]["skipped_by_cause"], {"duplicate": 2, "never-ran": 1})
        self.assertAlmostEqual(report["utilization"]["cpu"] * 32 * 100, 100 + 7 + 5 + 6)
        self.assertIn("each part is taken for a job", self.chunksim(*RUN, "t.swf").stderr)

    def test_two_records_on_a_line_are_refused(self):
        line = swf_line(1, 0, 5, 1)
        self.write("t.swf", line + line.strip() + line)
        self.assert_refused("t.swf:2: the line has 35 fields", *RUN, "t.swf")

    def test_numbers_of_every_length_in_columns_of_every_width(self):
        submits = ["98765432101"[:digits] + ending for digits in range(1, 12)
                   for ending in ("", ".5")]
        lines = [swf_line(job, submit, 1, 1).replace(" ", " " * (1 + job))
                 for job, submit in enumerate(submits)]
        self.write("t", "".join(lines))
        jobs = self.jobs(*RUN[1:], "t")
        self.assertEqual([jobs[str(job)]["submit"] for job in range(len(submits))],
                         [float(submit) for submit in submits])

    def test_a_bad_field_names_its_line(self):
        self.write("t", swf_line(1, 0, 1, 1) + swf_line(2, 0, -5, 1))
        self.assert_refused("t:2: the run time is '-5'", *RUN, "t")


class GeneratorTest(CommandTest):
    def generate(self, settings, *arguments):
        self.write("g.toml", f"cluster = 'cluster.toml'\n[workload.generate]\n{settings}")
        return self.json("run", "g.toml", *arguments)

    def test_a_seed_decides_everything(self):
        first, again, other = (self.generate("jobs = 500", "--seed", seed) for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first["digest"], other["digest"])

    def test_a_seed_gives_the_jobs_that_stored_baselines_had(self):
        report = self.generate("jobs = 200\nburst = 2\noverestimate = [0.5, 3]\n"
                               "memory_per_gpu = ['1G', '2G']", "--seed", 7)
        self.assertEqual(report["digest"], "8e2cad0474e81618")

    def test_the_first_job_arrives_at_0(self):
        self.generate("jobs = 1")
        self.assertEqual(self.jobs("g.toml")["1"]["submit"], 0)

    def test_events_can_name_generated_jobs_and_listed_ones_join_them(self):
        recipe = "jobs = 2\njobs_per_hour = 0.001\nduration = 100\n"
        self.generate(recipe + "[[events]]\nat = 5\ncancel = '1'")
        self.assertEqual(self.jobs("g.toml")["1"]["end"], 5)
        self.generate(recipe + "[[jobs]]\nname = 'own'\nduration = 1")
        self.assertEqual(set(self.jobs("g.toml")), {"1", "2", "own"})

    def test_each_distribution_offers_the_load_asked(self):
        for duration in ("600", "{ distribution = 'uniform', min = 60, max = '1h' }",
                         "{ distribution = 'exponential', mean = 90 }", "{ sigma = 1 }"):
            with self.subTest(duration):
                report = self.generate(f"jobs = 50000\nload = 0.4\nburst = 3\n"
                                       f"gpus = {{ 1 = 3, 4 = 1 }}\nduration = {duration}")
                self.assertAlmostEqual(report["offered_load"]["gpu"], 0.4, delta=0.02)
                self.assertAlmostEqual(report["wait"]["by_size"]["4"]["jobs"], 12500, delta=400)

    def test_a_range_of_durations_is_uniform(self):
        durations = "jobs = 9\nduration = {min = 1, max = 5"
        self.assertEqual(self.generate(durations + "}"),
                         self.generate(durations + ", distribution = 'uniform'}"))

    def test_arrivals_past_the_latest_time_are_noted(self):
        self.write("t.csv", "submit,duration\n0,1\n200000000,1\n")
        for words in ((*RUN, "t.csv", "--set", "workload.load_scale=0.001"),
                      (*RUN[:-1], "--set", "workload.generate={jobs=100, jobs_per_hour=1e-6}")):
            self.assertIn("all arrive then", self.chunksim(*words).stderr)

    def test_rate_bursts_and_limits(self):
        report = self.generate("jobs = 4000\njobs_per_hour = 2\nburst = 4\nduration = 10\n"
                               "overestimate = [0.5, 1.5]")
        self.assertAlmostEqual(report["jobs"]["by_state"]["timeout"], 2000, delta=150)
        submits = sorted({job["submit"] for job in self.jobs("g.toml").values()})
        self.assertAlmostEqual(len(submits), 1000, delta=100)
        gaps = [b - a for a, b in zip(submits, submits[1:])]
        self.assertAlmostEqual(statistics.mean(gaps), 7200, delta=700)
