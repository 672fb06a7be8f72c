"""Runs the program in a scratch folder."""

import atexit
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("CHUNKSIM", ROOT / "build/chunksim")).resolve())

CLUSTER = """
[[nodes]]
names = "n[1-2]"
cpus = 16
memory = "64G"
gpus = [{ count = 8, chunk_sizes = [1, 2, 4, 8] }]
"""

BUILT = tempfile.TemporaryDirectory()
atexit.register(BUILT.cleanup)


def plugin(source, *flags):
    """Builds a shared library, once, and returns its path."""
    path = Path(BUILT.name, Path(source).stem + "".join(flags).replace("=", "") + ".so")
    if not path.exists():
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/sim/include", *flags, "-o", path,
                        ROOT / source], check=True)
    return str(path)


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.write("cluster.toml", CLUSTER)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def chunksim(self, *arguments, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        if "preexec_fn" in options:
            # Under a limit on the size of files, a build for coverage would ruin its counts.
            options["env"] = {**options.get("env", os.environ), "GCOV_PREFIX": BUILT.name}
        done = subprocess.run([PROGRAM, *map(str, arguments)], cwd=self.folder, timeout=120,
                              stderr=subprocess.PIPE, encoding="utf-8", **options)
        self.assertEqual(done.returncode, status, f"{done.stderr}\n{done.stdout}")
        return done

    def json(self, *arguments, **options):
        return json.loads(self.chunksim(*arguments, "--json", **options).stdout)

    def jobs(self, *arguments):
        self.chunksim("run", *arguments, "--jobs", "out.jsonl")
        return {job["job"]: job for job in map(json.loads, self.read("out.jsonl").splitlines())}

    def assert_refused(self, message, *arguments):
        done = self.chunksim(*arguments, status=2)
        self.assertIn(message, done.stderr)
        self.assertEqual(done.stdout, "")
