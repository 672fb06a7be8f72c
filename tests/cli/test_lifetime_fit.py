"""What lifetime-fit chooses, and that it cannot see the future."""

import random

from support import CLUSTER, CommandTest

HEADER = ("job", "submit", "duration", "gpus", "time_limit")
HOUR, DAY = 3600, 86400
CUT = 20_000


def random_rows(draw, first, count, submit):
    """Enough work to make a queue on eight nodes. Half the jobs have limits."""
    rows = []
    for number in range(first, first + count):
        submit += draw.randrange(100)
        duration = 1 + int(draw.lognormvariate(6, 1.5))
        limit = draw.choice((0, duration * draw.randint(2, 4)))
        rows.append((str(number), submit, duration, draw.choice((1, 1, 1, 2, 4, 8)), limit))
    return rows


class LifetimeFitTest(CommandTest):
    def replay(self, rows, *arguments, allocator="lifetime-fit"):
        self.write("jobs.csv", "".join(",".join(map(str, row)) + "\n" for row in [HEADER, *rows]))
        return self.jobs("--cluster", "cluster.toml", "--trace", "jobs.csv",
                         "--allocator", allocator, *arguments)

    def node_of(self, name, rows, **options):
        return self.replay(rows, **options)[name]["placement"][0]["node"]

    def beside(self, first_limit, second_limit, limit, **options):
        """Where a job goes when each node has one job with these limits, and n1 is the fuller."""
        rows = [("a", 0, 100, 4, first_limit), ("gap", 0, 1, 4, first_limit),
                ("b", 0, 100, 2, second_limit), ("new", 10, 10, 1, limit)]
        return self.node_of("new", rows, **options)

    def test_a_long_job_joins_the_long_one(self):
        self.assertEqual(self.beside(HOUR, 9 * DAY, 7 * DAY), "n2")
        self.assertEqual(self.beside(9 * DAY, HOUR, 7 * DAY), "n1")

    def test_a_short_job_leaves_the_longest_node_to_others(self):
        self.assertEqual(self.beside(9 * DAY, HOUR, 60), "n2")
        self.assertEqual(self.beside(HOUR, 9 * DAY, 60), "n1")

    def test_a_lighter_node_comes_first(self):
        self.write("cluster.toml", CLUSTER.replace("n[1-2]", "n1")
                   + CLUSTER.replace('"n[1-2]"', '"n2"\nweight = 9'))
        self.assertEqual(self.beside(HOUR, 9 * DAY, 7 * DAY), "n1")

    def test_without_limits_it_learns_that_old_jobs_last(self):
        past = [(f"past{number}", number * 100, 60, 8, 0) for number in range(20)]
        rows = [*past, ("blocker", 3000, 2000, 8, 0), ("old", 3000, DAY, 2, 0),
                ("wide", 3000, 2000, 4, 0), ("wider", 5000, 5, 4, 0),
                ("young", 5001, DAY, 4, 0), ("new", 5010, 10, 1, 0)]
        jobs = self.replay(rows)
        self.assertEqual([jobs[name]["placement"][0]["node"] for name in ("young", "old", "new")],
                         ["n1", "n2", "n2"])
        self.assertEqual(self.node_of("new", rows, allocator="aligned-best-fit"), "n1")

    def test_it_learns_how_long_each_size_lasts(self):
        for short, node in ((4, "n2"), (2, "n1")):
            past = [(f"past{number}", number * 100, 60, short, 0) for number in range(20)]
            rows = [*past, ("four", 3000, DAY, 4, 0), ("gap", 3000, 1, 4, 0),
                    ("two", 3000, DAY, 2, 0), ("new", 3010, 10, 1, 0)]
            self.assertEqual(self.node_of("new", rows), node)

    def test_a_full_node_is_chosen_again_once_it_has_room(self):
        rows = [("long", 0, DAY, 2, 9 * DAY), ("brief", 0, 5, 2, 9 * DAY),
                ("briefer", 0, 4, 4, 9 * DAY), ("hour", 0, 100, 4, HOUR),
                ("new", 10, 10, 1, 7 * DAY)]
        self.assertEqual(self.node_of("new", rows), "n1")
        self.assertEqual(self.node_of("new", rows, allocator="aligned-best-fit"), "n2")

    def test_jobs_that_share_one_gpu_leave_room_beside_them(self):
        sharers = "".join(f"{{name = 's{n}', gpus = 1, gpu_milli = 100, time_limit = '9d'}},"
                          for n in range(7))
        self.write("case.toml", f"""jobs = [
            {{name = 'hour', gpus = 4, time_limit = '1h'}},
            {{name = 'gap', gpus = 4, time_limit = 1}}, {sharers}
            {{name = 'new', at = 10, gpus = 2, time_limit = '7d'}}]
            {CLUSTER.replace(", chunk_sizes = [1, 2, 4, 8]", "")}""")
        for allocator, node in (("lifetime-fit", "n2"), ("aligned-best-fit", "n1")):
            jobs = self.jobs("case.toml", "--allocator", allocator)
            self.assertEqual(jobs["new"]["placement"][0]["node"], node)

    def test_a_job_joins_the_long_one_only_where_the_memory_is_enough(self):
        for memory, node in (("34G", "n2"), ("35G", "n1")):
            self.write("case.toml", f"""jobs = [
                {{name = 'hour', gpus = 4, time_limit = '1h', memory = '1G'}},
                {{name = 'gap', gpus = 4, time_limit = 1, memory = '1G'}},
                {{name = 'long', gpus = 2, time_limit = '9d', memory = '30G'}},
                {{name = 'brief', gpus = 1, time_limit = 1, memory = '20G'}},
                {{name = 'new', at = 10, gpus = 1, time_limit = '7d', memory = '{memory}'}}]
                {CLUSTER}""")
            jobs = self.jobs("case.toml", "--allocator", "lifetime-fit")
            self.assertEqual(jobs["new"]["placement"][0]["node"], node)

    def test_a_job_joins_one_whose_node_is_still_booting(self):
        self.write("cluster.toml", 'scheduler.boot_time = "3m"\n[[compute_resources]]\n'
                   'queue = "q"\nname = "r"\nmax_count = 2\ncpus = 16\ngpus = [{ count = 8 }]\n')
        self.write("jobs.csv", "job,submit,duration,gpus\na,0,100,1\nb,10,100,1\n")
        jobs = self.jobs("cluster.toml", "--trace", "jobs.csv", "--allocator", "lifetime-fit")
        self.assertEqual([(job["start"], job["placement"][0]["node"]) for job in jobs.values()],
                         [(180, "q-dy-r-1")] * 2)

    def test_hunting_finds_no_broken_rule_or_needless_wait(self):
        self.chunksim("hunt", "--allocator", "lifetime-fit", "--tries", 300)

    def test_the_future_changes_no_earlier_decision(self):
        self.write("cluster.toml", CLUSTER.replace("1-2", "1-8"))
        for seed, queue in enumerate(("fifo", "greedy", "easy", "backfill")):
            draw = random.Random(seed)
            rows = random_rows(draw, 0, 600, 0)
            before = self.replay(rows, "--queue", queue)
            known = [row for row in rows if row[1] < CUT]
            futures = {
                "durations": [redrawn(draw, row, before[row[0]]) for row in rows],
                "other arrivals": known + random_rows(draw, 600, 200, CUT),
                "no arrivals": known,
            }
            self.assertGreater(len(decisions(before, CUT)), 200)
            for change, changed in futures.items():
                with self.subTest(queue=queue, change=change):
                    after = self.replay(changed, "--queue", queue)
                    self.assertEqual(decisions(after, CUT), decisions(before, CUT))
                    self.assertNotEqual(decisions(after, 99 * DAY), decisions(before, 99 * DAY))


def redrawn(draw, row, record):
    """A job that has not ended before the cut gets another duration, of which that is true too."""
    name, submit, _, gpus, limit = row
    if record["end"] < CUT:
        return row
    shortest = max(CUT - record["start"], 1)
    return name, submit, draw.randint(shortest, limit or shortest + DAY), gpus, limit


def decisions(jobs, until):
    return {name: (job["start"], job["placement"]) for name, job in jobs.items()
            if job["start"] < until}
