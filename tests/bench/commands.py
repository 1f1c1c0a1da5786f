"""Every command, through the command line and through a warm server, beside a peer.

Times are medians of the wall time. The driver's cache is warm, except for `build`.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bench import interleaved
from bench._inputs import DITHER, launch, many_kernels, unseen
from support.client import Client, clscope
from support.tracing import build_host

PEER_SECONDS = 10
# What people write when they have no tool: SOURCE [INPUT OUTPUT].
SCRIPT = """
import sys, numpy as np, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
program = cl.Program(context, open(sys.argv[1]).read()).build()
if sys.argv[2:]:
    queue, data = cl.CommandQueue(context), np.load(sys.argv[2])
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)]
    buffers.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, data.nbytes))
    program.dither(queue, data.shape, (64,), *buffers)
    cl.enqueue_copy(queue, data, buffers[1])
    np.save(sys.argv[3], data)
"""
# Its own cache asks for binaries, which makes PoCL compile every kernel a second time.
PYOPENCL = ["env", "PYOPENCL_NO_CACHE=1", sys.executable, "-c", SCRIPT]


@dataclass
class Row:
    command: str
    input: str = ""
    words: list = field(default_factory=list)
    params: dict = field(default_factory=dict)
    peer: str = ""
    peer_words: list = field(default_factory=list)
    rounds: int = 5
    # Called before each use.
    prepare: object = lambda: None


def source_rows(folder, kernels):
    source, text = folder / f"{kernels}.cl", many_kernels(kernels)
    source.write_text(text)
    what, params = f"{text.count(chr(10)):,} lines", {"source": source}
    clang = ["clang-19", "--analyze", "-target", "spir64", "-o", "/dev/null", source]
    yield Row("analyze", what, [source], params, "`clang --analyze`", clang)
    build = Row("build", what, [source], params, "PyOpenCL", [*PYOPENCL, source])
    build.prepare = lambda: source.write_text(unseen(text))
    yield build


def launch_rows(folder, items, variants):
    source, data, out = folder / "dither.cl", folder / f"in-{items}.npy", folder / "out.npy"
    source.write_text(DITHER)
    np.save(data, np.random.default_rng(0).random(items, "f4"))
    params = launch(source, items, args={"in": f"@{data}", "out": items})
    words = [source, f"--global={items}", "--local=64", "--repeat=1"]
    words += [f"--arg=in=@{data}", f"--arg=out={items}"]
    script, what = [*PYOPENCL, source, data, out], f"{items:,} work-items"

    saving = [*words, f"--save=out={out}"], params | {"save": {"out": out}}
    yield Row("run", what, *saving, "PyOpenCL", script)
    yield Row("sanitize", what, words, params, "Oclgrind", ["oclgrind", "--data-races", *script])
    yield Row("profile", what, words, params, "Oclgrind", ["oclgrind", "--inst-counts", *script])
    values = ",".join(map(str, range(variants)))
    untimed = [word for word in words if word != "--repeat=1"]
    sweep = [*untimed, f"--sweep=UNUSED={values}"], params | {"sweep": {"UNUSED": values}}
    yield Row("tune", f"{variants} variants, {what}", *sweep, rounds=1)


def trace_rows(folder, host, launches):
    application, log = [host, "launches", str(launches)], folder / "log"
    words, params = ["--log", log, "--", *application], {"command": application, "log": log}
    yield Row("trace", f"{launches:,} launches", words, params, "untraced", application)


def result_rows(folder, runs, kernels):
    saved, source = folder / f"runs-{runs}", folder / f"{kernels}.cl"
    saved.mkdir()
    clscope("profile", folder / "dither.cl", "--repeat=10", "--output", saved / "0.json")
    for run in range(1, runs):
        os.link(saved / "0.json", saved / f"{run}.json")
    yield Row(
        "compare", f"{runs} against {runs}", [saved, saved], {"before": saved, "after": saved}
    )
    result = folder / "analysis.json"
    clscope("analyze", source, "--output", result)
    words, params = (
        [result, "--html", folder / "page.html"],
        {"result": json.loads(result.read_text())},
    )
    yield Row("report", f"{kernels}-kernel analysis", words, params)


def rows(folder):
    yield Row("devices", peer="`clinfo`", peer_words=["clinfo"])
    yield Row("doctor")
    yield Row("peaks", rounds=1)
    host = build_host(folder / "host")
    for kernels, items, variants, launches, runs in [
        (1, 4096, 2, 1000, 1),
        (200, 1 << 24, 8, 100_000, 20),
    ]:
        yield from source_rows(folder, kernels)
        yield from launch_rows(folder, items, variants)
        yield from trace_rows(folder, host, launches)
        yield from result_rows(folder, runs, kernels)


def spelt(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def measure(server, row):
    def median(work):
        def job():
            row.prepare()
            work()

        job()
        return spelt(*interleaved([job], row.rounds))

    def peer():
        subprocess.run(row.peer_words, capture_output=True, check=True, timeout=PEER_SECONDS)

    cells = [f"`{row.command}`", row.input, median(lambda: clscope(row.command, *row.words))]
    cells.append(median(lambda: server.request(f"opencl/{row.command}", row.params)))
    try:
        return [*cells, f"{row.peer} {median(peer)}" if row.peer else ""]
    except subprocess.TimeoutExpired:
        return [*cells, f"{row.peer} over {PEER_SECONDS} s"]


def main():
    """With CLSCOPE_BENCH set, measures only the rows that hold that text."""
    with tempfile.TemporaryDirectory() as folder, Client() as server:
        server.initialize()
        print("| Command | Input | Command line | JSON-RPC | Peer |\n|---|---|---|---|---|")
        for row in rows(Path(folder)):
            if os.environ.get("CLSCOPE_BENCH", "") in f"{row.command} {row.input}":
                print(f"| {' | '.join(measure(server, row))} |", flush=True)
