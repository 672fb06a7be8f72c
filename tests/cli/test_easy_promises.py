"""Whom `easy` starts while several promises hold jobs back, however many it has held already."""

from support import CommandTest

# Half of each node is busy. The promises are for n1 at 100, n2 at 200, and all nodes at 1000.
# A job goes to n1 with up to 10 MiB, and otherwise to n2.
SETTING = """
until = 1
scheduler = { queue = "easy", allocator = "first-fit" }
nodes = [
  { names = "n1", cpus = 64, memory = 10 },
  { names = "n2", cpus = 64, memory = 20 },
  { names = "n3", cpus = 64, memory = 30 },
]
partitions = [
  { name = "first", nodes = "n1" },
  { name = "second", nodes = "n2" },
  { name = "all", nodes = "n[1-3]" },
]
"""
RUNNING = [("first", "-c32", 100), ("second", "-c32", 200), ("all", "-c32 -w n3", 1000)]
FIRST, SECOND, ALL = ("first", "-c64", 5), ("second", "-c64", 5), ("all", "-N3 -c64", 5)
HELD_FOR_SECOND = ("all", "--mem=18", 300)
HELD_FOR_FIRST = ("all", "--mem=5", 300)


def describe(name, job, at=0, priority=0):
    partition, options, limit = job
    return (f'[[jobs]]\nname = "{name}"\nat = {at}\npriority = {priority}\n'
            f'time_limit = {limit}\nsbatch = "-p {partition} {options}"\n')


class Promises(CommandTest):
    def assert_starts(self, count, heads, queue, early=()):
        """`early` jobs have waited through a pass, and go behind the rest."""
        for others in range(20):
            held = [("all", f"-c{2 + i} --mem=15", 300) for i in range(others)]
            jobs = [describe(f"running{i}", job) for i, job in enumerate(RUNNING)]
            jobs += [describe(f"early{i}", job) for i, job in enumerate(early)]
            jobs += [describe(f"j{i}", job, at=1, priority=1)
                     for i, job in enumerate([*heads, *held, *queue])]
            self.write("s.toml", SETTING + "".join(jobs))
            with self.subTest(others=others):
                started = self.json("run", "s.toml")["jobs"]["started"]
                self.assertEqual(started - len(RUNNING), count)

    def test_a_job_that_ends_before_the_promise_for_its_node_starts(self):
        self.assert_starts(2, [FIRST, SECOND, ALL],
                           [HELD_FOR_SECOND, ("all", "--mem=15", 150), ("all", "--mem=5", 50)])

    def test_a_harmless_job_is_passed_over_for_being_like_the_last_one_held_back(self):
        self.assert_starts(0, [FIRST, SECOND, ALL],
                           [HELD_FOR_SECOND, HELD_FOR_FIRST, ("all", "--mem=15", 150)])

    def test_that_holds_for_a_promise_that_is_given_on_the_way(self):
        self.assert_starts(0, [SECOND, ALL],
                           [HELD_FOR_SECOND, FIRST, HELD_FOR_FIRST, ("all", "--mem=15", 150)])

    def test_the_promise_of_the_last_pass_holds_nobody_back(self):
        self.assert_starts(1, [SECOND, ALL], [HELD_FOR_SECOND, HELD_FOR_FIRST], early=[FIRST])
