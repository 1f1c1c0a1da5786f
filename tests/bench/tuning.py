"""`tune` beside Kernel Tuner, the errors of `compare`, and the peaks beside clpeak's.

All use the first device. `python -m bench.tuning PART...` runs only `peaks`, `compare` or the
named kernels. KERNEL_TUNER_PYTHON names a Python that has Kernel Tuner, in place of installing one.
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
from support import CACHE
from support.client import Client, clscope, clscope_json

HERE = Path(__file__).parent
# Its default, and the one that its tutorial turns to.
STRATEGIES = ["brute_force", "genetic_algorithm"]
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


def peer_python():
    """Kernel Tuner needs a newer NumPy than Debian's, so it has an environment of its own."""
    if named := os.environ.get("KERNEL_TUNER_PYTHON"):
        return named
    venv = CACHE / "kernel-tuner"
    if not (venv / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        packages = ["kernel_tuner==1.5.0", "pyopencl==2026.1.5"]
        subprocess.run([venv / "bin/pip", "install", "-q", *packages], check=True)
        (venv / "installed").touch()
    return venv / "bin/python"


def cold(folder):
    """An environment in which no driver, and neither tuner, has anything cached."""
    cache = tempfile.mkdtemp(dir=folder)
    names = ["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"]
    return os.environ | dict.fromkeys(names, cache)


def peer(folder, strategy):
    command = [peer_python(), HERE / "_kernel_tuner.py", folder, strategy]
    start = time.time()
    subprocess.run(command, env=cold(folder), cwd=folder, check=True)
    return start, time.time() - start, json.loads((folder / "reply.json").read_text())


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


def tuning(name, kind, folder):
    flags = pose(name, kind, folder)
    start = time.time()
    ours = clscope_json("tune", *flags, env=cold(folder))
    tried = [(v["triedAtNs"] / 1e9, v["defines"]) for v in ours["variants"]]
    runs = {"clscope": (time.time() - start, ours["best"]["defines"], tried)}
    for strategy in STRATEGIES:
        start, wall, results = peer(folder, strategy)
        best = min(results, key=lambda result: result["ms"])["defines"]
        runs[strategy] = wall, best, [(r["at"] - start, r["defines"]) for r in results]
        if strategy == "brute_force":
            everything = sorted(results, key=lambda result: result["leastMs"])

    def key(defines):
        return json.dumps(defines, sort_keys=True)

    close = [r["defines"] for r in everything[:12]] + [v["defines"] for v in ours["variants"][:3]]
    shortlist = sorted({key(defines) for defines in close + [run[1] for run in runs.values()]})
    (folder / "shortlist.json").write_text(f"[{','.join(shortlist)}]")
    truth = dict(zip(shortlist, peer(folder, "judge")[2], strict=True))
    behind = {variant: ns / min(truth.values()) - 1 for variant, ns in truth.items()}

    answered, met = {}, {}
    for who, (wall, best, tried) in runs.items():
        answered[who] = wall if behind[key(best)] <= 0.03 else np.inf
        met[who] = min((at for at, v in tried if behind.get(key(v), 1) <= 0.03), default=np.inf)
        row(
            f"{name}, {len(everything)} variants: {who}",
            f"{wall:.1f} s, tried {len({key(v) for _, v in tried})}, answer "
            f"{behind[key(best)]:+.1%}; first tried one within 3% at {met[who]:.1f} s",
        )
    # A peer that misses is still credited with its exhaustive search.
    answered["brute_force"] = runs["brute_force"][0]
    for what, times in [("to answer within 3%", answered), ("to first try such a one", met)]:
        share = times["clscope"] / min(times[strategy] for strategy in STRATEGIES)
        row(f"{name}, {what}", f"{share:.2f} of the peer's time", "0.5", share <= 0.5)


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
