"""Prints the share of lines that the tests ran in each folder, and fails if one is too low.

usage: check_coverage.py GCOVR_SUMMARY.json LEAST_PERCENT FOLDER...
"""

import json
import sys
from pathlib import Path

FILES_SHOWN = 10


def percent(files):
    lines = sum(file["line_total"] for file in files)
    return 100 * sum(file["line_covered"] for file in files) / lines if lines else 0


def show(name, files):
    covered, lines = (sum(file[key] for file in files) for key in ("line_covered", "line_total"))
    print(f"{percent(files):7.1f}%  {covered:6} of {lines:6}  {name}")


def main(summary, least, *folders):
    files = [file for file in json.loads(Path(summary).read_text())["files"] if file["line_total"]]
    print("The least covered files:")
    for file in sorted(files, key=lambda file: (percent([file]), file["filename"]))[:FILES_SHOWN]:
        show(file["filename"], [file])
    print("Lines covered:")
    too_low = []
    for folder in folders:
        inside = [file for file in files if Path(file["filename"]).is_relative_to(folder)]
        show(f"{folder}/", inside)
        if percent(inside) < float(least):
            too_low.append(f"{folder}/")
    return f"Coverage is below {least}% in {' and '.join(too_low)}" if too_low else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
