"""Looks at a server's descendants."""

import contextlib
import os
import time
from pathlib import Path


def descendants(pid):
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(OSError):
            for child in map(int, (task / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def alive(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def memory_bytes(pid):
    """Proportional set size, with that of all descendants."""
    total = 0
    for process in [pid, *descendants(pid)]:
        with contextlib.suppress(OSError, IndexError):
            total += int(
                Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
            )
    return total * 1024


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return result


def processor_seconds(pid):
    """What the process and its descendants, living and dead, have used."""
    total = 0
    for process in [pid, *descendants(pid)]:
        with contextlib.suppress(OSError):
            # As clock_getcpuclockid numbers them.
            total += time.clock_gettime(~process << 3 | 2)
            of_children = (
                Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[13:15]
            )
            total += sum(map(int, of_children)) / os.sysconf("SC_CLK_TCK")
    return total
