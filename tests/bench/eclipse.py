"""Typing in a real workbench. No other Eclipse plug-in for OpenCL could be had to set beside it."""

import shutil
import statistics
import tempfile
from pathlib import Path

from bench import row
from support import EXAMPLES, packages
from support.eclipse import START, Eclipse


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        eclipse = Eclipse(folder)
        timed = eclipse.project / "timed"
        shutil.copytree(packages.darktable(), timed, ignore=shutil.ignore_patterns("*.cl"))
        shutil.copy(packages.darktable() / "basic.cl", timed)
        shutil.copy(EXAMPLES / "matmul.cl", timed)
        verdicts = eclipse.take([*START, "Timing.typing"], folder)
        assert set(verdicts.values()) == {"passed"}, verdicts
        samples = [line.split() for line in (folder / "typing").read_text().splitlines()]
    for name in sorted({sample[0] for sample in samples}):
        held, marked = (
            statistics.median(float(each[column]) for each in samples if each[0] == name)
            for column in (1, 2)
        )
        row(f"an edit in {name}", f"{held:.1f} ms on the UI thread, {marked:.0f} ms to its marker")
