"""`sanitize` beside Oclgrind on a CPU; the probes beside the plain kernel on any device."""

import os
import statistics
import tempfile
import time

from bench import row
from support import EXAMPLES, ROOT
from support.client import Client, clscope_json

WORKLOADS = ROOT / "tests/kernels/workloads.cl"


def launches(side):
    """Each with work in proportion to `side` squared."""
    n = side * side
    random = f"{n}:random"
    cube = max(round((n * 8) ** (1 / 3) / 16), 1) * 16

    def launch(kernel, size, source=WORKLOADS, **args):
        local = [256] if len(size) == 1 else [16, 16]
        return {"source": source, "kernel": kernel, "global": size, "local": local, "args": args}

    square = f"{cube * cube}:random"
    rows, count = n // 16, 256 * max(side // 256, 1)
    return [
        launch("saxpy", [n], x=random, y=random),
        launch("gather", [n], index=random, out=n, **{"in": random}),
        launch("histogram", [rows], bins=256, each=16, **{"in": random}),
        launch("sparse", [rows], column=random, value=random, x=rows, y=rows, rows=rows, each=16),
        launch("stencil", [side, side], out=n, n=side, **{"in": random}),
        launch("bodies", [4 * count], place=f"{4 * count}:random", force=4 * count, n=count // 2),
        launch("mandelbrot", [side // 2] * 2, out=n // 4, n=side // 2),
        launch("scan", [n // 4], out=n, **{"in": random}),
        launch(
            "matmul",
            [cube, cube],
            EXAMPLES / "matmul.cl",
            a=square,
            b=square,
            c=cube * cube,
            n=cube,
        ),
        launch(
            "transpose",
            [side, side],
            EXAMPLES / "transpose.cl",
            out=n,
            width=side,
            height=side,
            **{"in": random},
        ),
    ]


def best(server, method, launch, field, **more):
    return min(server.request(method, launch | more)[field] for _ in range(3))


def under_oclgrind(launch):
    """Oclgrind's own time for the launch, and the wall seconds of the whole job."""
    start = time.perf_counter()
    oclgrind = {
        "CLSCOPE_OPENCL_LIBRARY": "/usr/lib/oclgrind/liboclgrind-rt.so",
        "OCLGRIND_DATA_RACES": "1",
    }
    with Client(env=os.environ | oclgrind) as server:
        # With so small a budget, the first launch is the only one.
        result = server.initialize().request(
            "opencl/run", launch | {"budget": 1e-9, "timeout": 3600}
        )
    assert "Oclgrind" in result["device"]["name"]
    return result["time"]["medianNs"], time.perf_counter() - start


def beside_oclgrind(server):
    ratios = []
    for launch in launches(512):
        ours = best(server, "opencl/sanitize", launch, "checkedNs")
        theirs, _ = under_oclgrind(launch)
        ratios.append(theirs / ours)
        row(
            launch["kernel"],
            f"{ours / 1e6:.2f} ms, Oclgrind {theirs / 1e6:.0f} ms, {ratios[-1]:.0f}x",
        )
    mean = statistics.geometric_mean(ratios)
    row("all checks, geometric mean", f"{mean:.0f}x", "300x", mean >= 300)


def cold_command(n, target):
    args = {"a": f"{n * n}:random", "b": f"{n * n}:random", "c": n * n, "n": n}
    launch = {"source": EXAMPLES / "matmul.cl", "global": [n, n], "args": args}
    flags = [word for name, value in args.items() for word in ("--arg", f"{name}={value}")]
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        clscope_json(
            "sanitize",
            launch["source"],
            "--global",
            f"{n},{n}",
            *flags,
            env=os.environ | {"POCL_CACHE_DIR": empty},
        )
        ours = time.perf_counter() - start
    _, theirs = under_oclgrind(launch)
    figures = f"{ours:.2f} s, Oclgrind {theirs:.1f} s, {theirs / ours:.0f}x"
    row(f"cold command, matmul of {n}", figures, f"{target}x", theirs >= target * ours)


def beside_the_plain_kernel(server, side, targets):
    columns = [[], [], []]
    for launch in launches(side):
        profile = server.request("opencl/profile", launch | {"budget": 0.2})
        plain = profile["time"]["medianNs"]
        bounds = best(server, "opencl/sanitize", launch, "deviceNs", boundsOnly=True)
        everything = best(server, "opencl/sanitize", launch, "checkedNs")
        ratios = [profile["countingNs"] / plain, bounds / plain, everything / plain]
        for column, ratio in zip(columns, ratios, strict=True):
            column.append(ratio)
        row(
            launch["kernel"],
            "{:.3f} ms; counts {:.2f}x, bounds {:.2f}x, everything {:.1f}x".format(
                plain / 1e6, *ratios
            ),
        )
    for name, column, target in zip(
        ["counts", "bounds", "everything"], columns, targets, strict=True
    ):
        mean = statistics.geometric_mean(column)
        row(
            f"{name}, geometric mean",
            f"{mean:.2f}x, worst {max(column):.2f}x",
            target and f"{target}x",
            target and mean <= target,
        )


def gibibyte(server):
    n = 1 << 27
    launch = {
        "source": WORKLOADS,
        "kernel": "saxpy",
        "global": [n],
        "args": {"x": f"{n}:1", "y": f"{n}:1"},
    }
    result = server.request("opencl/sanitize", launch)
    shadow = result["shadowBytes"] / (4 * n)
    figures = f"{result['checkedNs'] / 1e9:.2f} s, shadow {shadow:.1f}x the written buffer"
    row("1 GiB of buffers", figures, "at most 4x", shadow <= 4 and not result["findings"])


def main():
    with Client() as server:
        device = server.initialize().request("opencl/build", {"source": WORKLOADS})["device"]
        row("device", device["name"])
        if device["type"] == "gpu":
            beside_the_plain_kernel(server, 8192, [1.3, 2, 10])
        else:
            beside_oclgrind(server)
            cold_command(192, 5)
            cold_command(464, 50)
            beside_the_plain_kernel(server, 1024, [None] * 3)
        gibibyte(server)
