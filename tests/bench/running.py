"""`run`: the truth of its timing, its overheads, and large buffers."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from bench import interleaved, row
from support import EXAMPLES
from support.client import Client, clscope
from support.processes import memory_bytes

KERNELS = """
#define ARGUMENTS global const float* a, global const float* b, global float* c, int n
#define I (get_global_id(1) * get_global_size(0) + get_global_id(0))
kernel void series(ARGUMENTS) {
  float sum = a[I];
  for (int i = 0; i < n; i++) sum = sqrt(sum + b[I]);
  c[I] = sum;
}
kernel void add(ARGUMENTS) { c[I] = a[I] + b[I]; }
kernel void touch(global uchar* data) { data[0] = 1; }
"""
PYOPENCL = """
import sys, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
program = cl.Program(context, open(sys.argv[1]).read()).build()
host = np.ones(64 * 64, "f4")
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host) for _ in range(3)]
event = program.matmul(queue, (64, 64), (16, 16), *buffers, np.int32(64))
cl.enqueue_copy(queue, host, buffers[2])
print(event.profile.end - event.profile.start)
"""
GIB = 1 << 30


def launch_of(source, kernel, n, side):
    args = dict.fromkeys("abc", f"{side * side}:1") | {"n": n}
    return {
        "source": source,
        "kernel": kernel,
        "global": [side] * 2,
        "local": [16, 16],
        "args": args,
    }


def minimal_times(minimal, source, kernel, n, side, launches):
    command = [minimal, source, kernel, n, side, side, 16, 16, launches]
    # As in clscope's agent. Otherwise PoCL's threads often share a core, which doubles times.
    pinned = os.environ | {"POCL_AFFINITY": "1"}
    return list(map(int, subprocess.check_output(list(map(str, command)), env=pinned).split()))


def accuracy(minimal, kernels):
    """A kernel's time varies by a few percent from process to process, so both sides use many."""
    for case in [
        (EXAMPLES / "matmul.cl", "matmul", 256, 256),
        (kernels, "series", 50, 256),
        (kernels, "add", 0, 4096),
    ]:
        ours, theirs = [], []
        for _ in range(25):
            with Client() as server:
                result = server.initialize().request(
                    "opencl/run", launch_of(*case) | {"repeat": 10}
                )
            ours.append(result["time"]["medianNs"])
            theirs.append(statistics.median(minimal_times(minimal, *case, 11)[1:]))
        ours, theirs = statistics.mean(ours), statistics.mean(theirs)
        gap = ours / theirs - 1
        figures = f"{ours / 1e6:.3f} ms, minimal C {theirs / 1e6:.3f} ms, {gap:+.1%}"
        row(f"median of {case[1]}", figures, "within 3%", abs(gap) < 0.03)


def overheads(server, minimal):
    case = EXAMPLES / "matmul.cl", "matmul", 64, 64
    added = []
    for _ in range(200):
        start = time.perf_counter()
        result = server.request("opencl/run", launch_of(*case) | {"repeat": 1})
        added.append((time.perf_counter() - start) * 1e3 - result["time"]["medianNs"] / 1e6)
    added = statistics.median(added)
    row("warm opencl/run, beyond the kernel", f"{added:.2f} ms", "under 2 ms", added < 2)

    flags = [f"--arg={name}={value}" for name, value in launch_of(*case)["args"].items()]
    ours, script, bare = interleaved(
        [
            lambda: clscope("run", case[0], "--global", "64,64", "--repeat", 1, *flags),
            lambda: subprocess.check_output([sys.executable, "-c", PYOPENCL, case[0]]),
            lambda: minimal_times(minimal, *case, 1),
        ],
        rounds=9,
    )
    figures = f"{ours:.3f} s, PyOpenCL {script:.3f} s, minimal C {bare:.3f} s"
    row("new process, driver's cache warm", figures, "half of PyOpenCL", ours <= script / 2)


def large_buffer(server, kernels, folder):
    data = folder / "large.bin"
    np.ones(GIB, "u1").tofile(data)
    launch = {"source": kernels, "kernel": "touch", "global": [1], "repeat": 1}
    server.request("opencl/run", launch)
    launch["args"] = {"data": f"@{data}"}
    both_ways = launch | {"save": {"data": "/dev/null"}}
    pipe, sent, returned = interleaved(
        [
            lambda: subprocess.run(["sh", "-c", 'cat "$0" | cat >/dev/null', data], check=True),
            lambda: server.request("opencl/run", launch),
            lambda: server.request("opencl/run", both_ways),
        ],
        rounds=3,
    )
    row(
        "1 GiB to the device",
        f"{sent:.2f} s, cat | cat {pipe:.2f} s",
        "half its speed",
        sent <= 2 * pipe,
    )
    row("1 GiB there and back", f"{returned:.2f} s", "half its speed", returned <= 4 * pipe)

    idle = peak = memory_bytes(server.process.pid)
    request = threading.Thread(target=server.request, args=("opencl/run", both_ways))
    request.start()
    while request.is_alive():
        peak = max(peak, memory_bytes(server.process.pid))
    copies = (peak - idle) / GIB - 1
    row("copies beside the device's own", f"{copies:.2f}", "at most one", copies < 1.05)


def main():
    with tempfile.TemporaryDirectory() as name, Client() as server:
        folder = Path(name)
        minimal, kernels = folder / "minimal", folder / "kernels.cl"
        source = Path(__file__).with_name("minimal.c")
        subprocess.run(["cc", "-O2", source, "-o", minimal, "-l:libOpenCL.so.1"], check=True)
        kernels.write_text(KERNELS)
        server.initialize()
        accuracy(minimal, kernels)
        overheads(server, minimal)
        large_buffer(server, kernels, folder)
