"""Counts the instructions of fixed scenarios with callgrind, and checks or stores the counts.

usage: instructions.py check|update CHUNKSIM COMPILER...
"""

import json
import platform
import subprocess
import sys
from pathlib import Path

STORED = Path("bench/instructions.json")
SCENARIOS = ("counted-fifo", "counted-backfill")
TOLERANCE = 0.02


def output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stderr}{command[0]} exited with status {done.returncode}")
    return done.stdout


def describe_toolchain(compiler: list[str]) -> str:
    """All that moves the counts, other than the source."""
    version = output_of(*compiler, "-dM", "-E", "-x", "c", "/dev/null")
    macros = dict(line.partition(" ")[2].partition(" ")[::2] for line in version.splitlines())
    name = "clang" if "__clang__" in macros else "gcc"
    number = macros.get("__clang_version__", macros["__VERSION__"]).strip('" ')
    return f"{name} {number}, {' '.join(platform.libc_ver())}, {platform.machine()}"


def count(program: Path, scenario: str) -> int:
    """Leaves callgrind's file beside the program, for callgrind_annotate."""
    profile = program.with_name(f"{scenario}.callgrind")
    # Starting at main() leaves out the dynamic linker, whose work depends on the machine.
    output_of("valgrind", "--tool=callgrind", "--toggle-collect=main",
              f"--callgrind-out-file={profile}",
              str(program), "run", f"bench/workloads/{scenario}.toml")
    for line in profile.read_text().splitlines():
        if line.startswith("summary:") and int(line.split()[1]) > 0:
            return int(line.split()[1])
    sys.exit(f"{profile}: callgrind counted nothing; is the program stripped?")


def check(toolchain: str, counts: dict[str, int]) -> int:
    stored = json.loads(STORED.read_text())
    if stored["toolchain"] != toolchain:
        for scenario, counted in counts.items():
            print(f"skip  {scenario}: {counted:,} instructions")
        print(f"Nothing was checked: the stored counts are for {stored['toolchain']},\n"
              f"and this is {toolchain}. To check a change here, run\n"
              "'make update-instructions' before making it.")
        return 0
    failed = False
    for scenario, counted in counts.items():
        wanted = stored["instructions"][scenario]
        change = counted / wanted - 1
        is_off = abs(change) > TOLERANCE
        failed |= is_off
        print(f"{'FAIL' if is_off else 'ok  '}  {scenario}: {counted:,} instructions, "
              f"{change:+.2%} on the stored {wanted:,}")
    if failed:
        print(f"A count moved by more than {TOLERANCE:.0%}. If that is a gain, or a price worth "
              "paying,\nrun 'make update-instructions' and commit the new counts.")
    return int(failed)


def main() -> int:
    if len(sys.argv) < 4 or sys.argv[1] not in ("check", "update"):
        sys.exit(__doc__)
    toolchain = describe_toolchain(sys.argv[3:])
    counts = {scenario: count(Path(sys.argv[2]), scenario) for scenario in SCENARIOS}
    if sys.argv[1] == "update":
        draft = STORED.with_suffix(".new")
        draft.write_text(json.dumps({"toolchain": toolchain, "instructions": counts}, indent=2)
                         + "\n")
        draft.replace(STORED)
    return check(toolchain, counts)


if __name__ == "__main__":
    sys.exit(main())
