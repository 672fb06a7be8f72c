"""What the library exports, and which folders may include which."""

import re
import subprocess

from support import PROGRAM, ROOT, CommandTest


class Exports(CommandTest):
    """A name in exported_names.txt is a promise: add to the list, but never take from it."""

    PROMISED = set((ROOT / "tests/exported_names.txt").read_text().split())

    def test_the_program_exports_the_promised_names_and_no_others(self):
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", PROGRAM], text=True)
        self.assertEqual(set(re.findall(r" T (chunksim_\w+)", symbols)), self.PROMISED)

    def test_the_headers_declare_them(self):
        headers = "".join(path.read_text() for path in ROOT.glob("sim/include/chunksim/*.h"))
        declared = re.findall(r"^(?!typedef)[a-z][^(\n]*?\b(chunksim_\w+)\(", headers, re.M)
        self.assertEqual(set(declared), self.PROMISED)


class Layers(CommandTest):
    def check(self, name, header):
        self.write(name, f"#include <stdio.h>\n#include {header}\n")
        return subprocess.run(["sh", ROOT / "tools/check_layers.sh", name], cwd=self.folder,
                              capture_output=True, text=True)

    def test_an_include_against_the_flow_fails(self):
        for name, header in (("model/a.c", '"sim/core/job.h"'),
                             ("model/a.c", "<chunksim/allocator.h>"),
                             ("model/base/a.h", '"model/cluster.h"'),
                             ("sim/core/a.c", '"sim/input/trace/trace.h"'),
                             ("sim/alloc/exec/a.c", '"sim/metrics/figures.h"'),
                             ("sim/report/text/a.c", "<sim/study/run.h>"),
                             ("sim/metrics/a.c", '"../report/sink.h"'),
                             ("sim/novel/a.c", '"model/cluster.h"'),
                             ("tools/chunksim/a.c", '"model/base/text.h"')):
            with self.subTest(name):
                done = self.check(name, header)
                self.assertEqual(done.returncode, 1)
                self.assertIn(f"{name}:2: ", done.stdout)

    def test_an_include_with_the_flow_passes(self):
        self.assertEqual(self.check("sim/report/a.c", '"sim/metrics/metric.h"').returncode, 0)
