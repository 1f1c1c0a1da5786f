"""`tune` beside Kernel Tuner, the errors of `compare`, and the peaks beside clpeak's.

All use the first device. `python -m bench.tuning PART...` runs only `peaks`, `compare` or the
named kernels. The peer's strategies are its default, and the one that its tutorial turns to.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bench import row
from support.client import Client, clscope, clscope_json

HERE = Path(__file__).parent
RUNS = 3
PROBLEMS = {
    "matmul": {
        "n": {"cpu": 128, "gpu": 2048},
        "counts": lambda n: (n * n, n * n, n * n),
        "sweep": {
            "block_size_x": [4, 8, 16, 32],
            "block_size_y": [1, 4, 8],
            "TX": [1, 2, 4],
            "TY": [1, 2, 4],
        },
        "constraints": [],
        "global": "n/TX,n/TY",
        "local": "block_size_x,block_size_y",
    },
    "blur": {
        "n": {"cpu": 512, "gpu": 2048},
        "counts": lambda n: ((n + 4) ** 2, 25, n * n),
        "sweep": {
            "block_size_x": [8, 16, 32, 64, 128],
            "block_size_y": [1, 2, 4, 8],
            "TY": [1, 2, 4],
            "STAGED": [0, 1],
        },
        "constraints": ["block_size_x * block_size_y <= 256"],
        "global": "n,n/TY",
        "local": "block_size_x,block_size_y",
    },
    "gemv": {
        "n": {"cpu": 1024, "gpu": 4096},
        "counts": lambda n: (n * n, n, n),
        "sweep": {
            "block_size_x": [8, 16, 32, 64, 128],
            "RUN": [1, 2, 4, 8],
            "TY": [1, 2, 4, 8, 16],
        },
        "constraints": [],
        "global": "block_size_x,n/TY",
        "local": "block_size_x,1",
    },
}
CHAIN = """
kernel void chain(global float* y, int steps) {
  float v = y[get_global_id(0)];
  for (int s = 0; s < steps; s++) v = v * v * 0.5f + 0.25f;
  y[get_global_id(0)] = v;
}"""


def cold(folder):
    """An environment in which no driver, and neither tuner, has anything cached."""
    cache = tempfile.mkdtemp(dir=folder)
    names = ["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"]
    return os.environ | dict.fromkeys(names, cache)


def peer(folder, strategy):
    command = [sys.executable, HERE / "_kernel_tuner.py", folder, strategy]
    start = time.time()
    subprocess.run(command, env=cold(folder), cwd=folder, check=True)
    return time.time() - start, json.loads((folder / "reply.json").read_text())


def fastest(results):
    return min(results, key=lambda result: result["ms"])["defines"]


def pose(name, kind, folder):
    """Writes the problem and its data for the peer, and returns it as clscope's flags."""
    problem = PROBLEMS[name] | {"name": name, "source": str(HERE / f"tunable/{name}.cl")}
    n = problem["n"] = problem["n"][kind]
    a, b, c = problem.pop("counts")(n)
    (folder / "problem.json").write_text(json.dumps(problem))
    flags = [problem["source"], "--device=0", f"--arg=n={n}", f"--arg=c={c}"]
    for buffer, count in [("a", a), ("b", b)]:
        np.save(folder / buffer, np.random.default_rng(1).random(count, "f4"))
        flags.append(f"--arg={buffer}=@{folder / buffer}.npy")
    flags += [f"--global={problem['global']}", f"--local={problem['local']}"]
    flags += [f"--constraint={constraint}" for constraint in problem["constraints"]]
    first = [f"--sweep={macro}={values[0]}" for macro, values in problem["sweep"].items()]
    clscope("tune", *flags, *first, f"--save=c={folder / 'c.npy'}", env=cold(folder))
    return flags + [f"--sweep={m}={','.join(map(str, v))}" for m, v in problem["sweep"].items()]


def key(defines):
    return json.dumps(defines, sort_keys=True)


def tuning(name, kind, folder):
    flags = pose(name, kind, folder)
    wall, everything = peer(folder, "brute_force")
    runs = {"brute_force": [(wall, fastest(everything))], "clscope": [], "genetic_algorithm": []}
    close = [result["defines"] for result in sorted(everything, key=lambda r: r["leastMs"])[:12]]
    for _ in range(RUNS):
        start = time.time()
        ours = clscope_json("tune", *flags, env=cold(folder))
        runs["clscope"].append((time.time() - start, ours["best"]["defines"]))
        close += [variant["defines"] for variant in ours["variants"][:3]]
        wall, results = peer(folder, "genetic_algorithm")
        runs["genetic_algorithm"].append((wall, fastest(results)))

    close += [answer for attempts in runs.values() for _, answer in attempts]
    shortlist = sorted(set(map(key, close)))
    (folder / "shortlist.json").write_text(f"[{','.join(shortlist)}]")
    truth = dict(zip(shortlist, peer(folder, "judge")[1], strict=True))
    needed = {}
    for who, attempts in runs.items():
        walls = [wall for wall, _ in attempts]
        behind = np.array([truth[key(best)] / min(truth.values()) - 1 for _, best in attempts])
        # The time spent for each good answer. An exhaustive search is credited whatever it says.
        good = 1 if who == "brute_force" else np.sum(behind <= 0.03)
        needed[who] = sum(walls) / good if good else np.inf
        answers = ", ".join(f"{gap:+.1%}" for gap in behind)
        row(f"{name}, {len(everything)} variants: {who}", f"{np.mean(walls):.1f} s; {answers}")
    share = needed.pop("clscope") / min(needed.values())
    row(f"{name}, to answer within 3%", f"{share:.2f} of the peer's time", "0.5", share <= 0.5)


def comparing(kind, folder):
    """Each run is a process of its own. With fewer than 101, the pairs have runs in common."""
    count = int(os.environ.get("CLSCOPE_BENCH_RUNS", 101))
    (folder / "chain.cl").write_text(CHAIN)
    items, steps = (4096, 200) if kind == "cpu" else (1 << 20, 2000)
    launch = [folder / "chain.cl", "--device=0", f"--global={items}", "--local=64"]
    runs, planted = [], []
    for i in range(count):
        runs.append(clscope_json("run", *launch, f"--arg=steps={steps}"))
        if i % 5 == 0:
            slower = clscope_json("run", *launch, f"--arg=steps={steps * 11 // 10}")
            planted.append((runs[-1], slower))
    pairs = (pair for gap in range(1, count) for pair in zip(runs, runs[gap:], strict=False))
    with Client() as server:
        server.initialize()

        def changes(pairs):
            requests = ({"before": before, "after": after} for before, after in pairs)
            return [server.request("opencl/compare", request)["change"] for request in requests]

        same, caught = changes(itertools.islice(pairs, 100)), changes(planted).count("slower")
    false = len(same) - same.count("indistinct")
    medians = np.quantile([run["time"]["medianNs"] for run in runs], [0, 0.5, 1]) / 1e3
    row(f"compare, medians of {count} runs", "{:.0f}, {:.0f}, {:.0f} us".format(*medians))
    row("compare with itself", f"{false} of {len(same)} claim a difference", "5", false <= 5)
    total = len(planted)
    row("compare with 10% more work", f"{caught} of {total} caught", "90%", caught >= 0.9 * total)


def peaks(folder):
    start = time.time()
    ours = clscope_json("peaks", "--device=0", env=cold(folder))["peaks"]
    row("peaks, cold", f"{time.time() - start:.1f} s")
    for test, field in [
        ("--global-bandwidth", "bytesPerSecond"),
        ("--compute-sp", "floatOperationsPerSecond"),
        ("--compute-integer", "integerOperationsPerSecond"),
    ]:
        command = ["clpeak", "-p", "0", "-d", "0", "--use-event-timer", test]
        printed = subprocess.check_output(command, text=True)
        theirs = max(map(float, re.findall(r"(?:float|int)\d*\s+: ([\d.]+)", printed)))
        giga = ours[field] / 1e9
        row(field, f"{giga:.1f} G, clpeak {theirs:.1f} G", "90%", giga >= 0.9 * theirs)


def main(parts=()):
    device = clscope_json("devices")["platforms"][0]["devices"][0]
    kind = "cpu" if device["type"] == "cpu" else "gpu"
    row("device", device["name"])
    for part in parts or [*PROBLEMS, "compare", "peaks"]:
        with tempfile.TemporaryDirectory() as folder:
            if part == "peaks":
                peaks(Path(folder))
            elif part == "compare":
                comparing(kind, Path(folder))
            else:
                tuning(part, kind, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
