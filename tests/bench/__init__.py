"""Each module here is one benchmark, with a `main()` that prints its rows."""

import statistics
import time


def interleaved(jobs, rounds):
    """Each job's median wall seconds. Taking turns exposes all of them to the same noise."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, samples in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            samples.append(time.perf_counter() - start)
    return [statistics.median(samples) for samples in times]


def row(what, figures, target=None, met=None):
    verdict = "" if target is None else f"  [{target}: {'met' if met else 'NOT MET'}]"
    print(f"  {what:<44} {figures}{verdict}", flush=True)
