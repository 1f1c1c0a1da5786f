"""`trace`: what it adds to a call and to a launch, and how it copes with ten million calls."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bench import row
from support import CLSCOPE
from support.client import Client
from support.tracing import build_host, spans_of

# Intel's opencl-intercept-layer with its timeline on, as measured once on PoCL.
PEER_NS = {"calls": 1200, "launches": 3300}


def overhead(host, log, scenario, count, limit, device="pthread"):
    environment = os.environ | {"POCL_DEVICES": device}
    tracing = [CLSCOPE, "trace", "--json", "--log", log]
    commands = {
        "plain": [],
        "layer": [*tracing, "--"],
        "preload": [*tracing, "--hook=preload", "--"],
    }
    samples = {name: [] for name in commands}
    for _ in range(9):
        for name, prefix in commands.items():
            done = subprocess.run(
                [*prefix, host, scenario, str(count)], capture_output=True, env=environment
            )
            batches = np.array((done.stderr if prefix else done.stdout).split(), float)
            # The median leaves out other programs' turns; the mean keeps the tracer's rare costs.
            samples[name].append([np.median(batches[0::2]), np.mean(batches[1::2])])
    plain = np.median(samples.pop("plain"), axis=0)
    peer = PEER_NS[scenario]
    print(f"  {scenario} on PoCL's {device}: {plain[0]:.0f} ns untraced; the peer adds {peer} ns")
    for name, traced in samples.items():
        added = np.median(traced, axis=0) - plain
        figures = f"{added[0]:.0f} ns elapsed, {added[1]:.0f} ns of processor time"
        row(f"added to each, as {name}", figures, f"{limit} ns", max(added) <= limit)


def measured(*command):
    """Its seconds, and the most memory in MiB that it or a child held."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def at_scale(host, log, scenario, count):
    what = f"{count:,} {scenario}"
    plain = measured(host, scenario, "1000")[1]
    traced = measured(CLSCOPE, "trace", "--log", log, "--", host, scenario, str(count))[1]
    size = sum(file.stat().st_size for file in log.iterdir()) >> 20
    row(f"trace {what}", f"{traced:.0f} MiB ({plain:.0f} untraced), log {size} MiB")
    seconds, memory = measured(CLSCOPE, "trace", "--json", log)
    row(f"summarise {what}", f"{seconds:.2f} s, {memory:.0f} MiB", "5 s", seconds < 5)
    with Client() as client:
        timeline = client.initialize().request("opencl/trace", {"log": log})["timeline"]
        spans = sum(len(spans_of(timeline, kind)) for kind in ["thread", "queue"])
        row("its timeline", f"{spans:,} spans, {len(json.dumps(timeline)) >> 10} KiB")
        end = timeline["toNs"]
        for part in [10, 1000]:
            start = time.perf_counter()
            client.request("opencl/timeline", {"log": log, "fromNs": end - end // part})
            row(f"zoom in {part} times", f"{(time.perf_counter() - start) * 1000:.0f} ms")


def main():
    with tempfile.TemporaryDirectory() as folder:
        host, log = build_host(Path(folder) / "host"), Path(folder) / "log"
        overhead(host, log, "calls", 500_000, 120)
        overhead(host, log, "launches", 20_000, 1000)
        # This device runs a kernel on the caller's thread, so no scheduling blurs the difference.
        overhead(host, log, "launches", 20_000, 1000, device="basic")
        at_scale(host, log, "calls", 10_000_000)
        at_scale(host, log, "launches", 1_000_000)
