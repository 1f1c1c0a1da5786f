"""Static analysis of darktable and pyFAI, beside Clang's own static analyzer."""

import subprocess
import time

from bench import interleaved, row
from support import EXAMPLES
from support.client import Client, clscope
from support.corpus import programs
from support.packages import darktable


def main():
    with Client() as client:
        server = client.initialize()
        server.request("opencl/analyze", {"source": EXAMPLES / "reduction.cl"})
        # Each kernel bears an equal share of its file's parsing and of the request's overheads.
        times = []
        for program in programs():
            start = time.perf_counter()
            kernels = server.request("opencl/analyze", program)["kernels"]
            own = [kernel["analysisNs"] / 1e9 for kernel in kernels]
            rest = time.perf_counter() - start - sum(own)
            times += [seconds + rest / len(own) for seconds in own]
        times.sort()
        median, slow = times[len(times) // 2], times[int(len(times) * 0.99)]
        row(f"median of {len(times)} kernels", f"{median * 1e3:.1f} ms", "< 50 ms", median < 0.05)
        row("99th percentile", f"{slow * 1e3:.0f} ms", "< 1 s", slow < 1)
        row("slowest", f"{times[-1] * 1e3:.0f} ms")

        matmul = {"source": EXAMPLES / "matmul.cl"}
        requests = [matmul, matmul | {"profile": "amd"}]
        jobs = [lambda one=one: server.request("opencl/analyze", one) for one in requests]
        alone, with_code = interleaved(jobs, 5)
        row("matmul.cl, warm", f"{alone * 1e3:.0f} ms; with AMD code {with_code * 1e3:.0f} ms")

    for source in (EXAMPLES / "matmul.cl", darktable() / "basic.cl"):
        peer = ["clang-19", "--analyze", "-target", "spir64", "-o", "/dev/null", source]
        jobs = [
            lambda source=source: clscope("analyze", source),
            lambda peer=peer: subprocess.run(peer, capture_output=True, check=True),
        ]
        ours, theirs = interleaved(jobs, 3)
        figures = f"{ours * 1e3:.0f} ms; clang --analyze {theirs * 1e3:.0f} ms"
        row(f"{source.name}, new process", figures)
