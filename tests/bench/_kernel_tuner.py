"""The peer's side of the tuning benchmark. It runs in Kernel Tuner's own Python.

`FOLDER STRATEGY` tunes the problem in that folder. `FOLDER judge` times the variants in its
shortlist.json in turns, through PyOpenCL, so that neither tuner marks its own work.
"""

import json
import sys
from pathlib import Path

import numpy as np

folder, strategy = Path(sys.argv[1]), sys.argv[2]
problem = json.loads((folder / "problem.json").read_text())
source, name, n = Path(problem["source"]).read_text(), problem["name"], problem["n"]
a, b, answer = (np.load(folder / f"{buffer}.npy") for buffer in "abc")
arguments = [a, b, np.zeros_like(answer), np.int32(n)]


def sizes(formula, variant):
    return tuple(eval(formula.replace("/", "//"), {"n": n} | variant))


def tune():
    import kernel_tuner

    results, _ = kernel_tuner.tune_kernel(
        name,
        source,
        lambda variant: sizes(problem["global"], variant),
        arguments,
        problem["sweep"],
        restrictions=problem["constraints"] or None,
        answer=[None, None, answer, None],
        atol=1e-4 * float(np.median(answer)),
        lang="OpenCL",
        strategy=strategy,
        quiet=True,
    )
    return [
        {
            "defines": {macro: int(result[macro]) for macro in problem["sweep"]},
            "ms": float(result["time"]),
            "leastMs": min(result["times"]),
        }
        for result in results
        if "times" in result
    ]


def judge():
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in arguments[:3]]
    launches = []
    for variant in json.loads((folder / "shortlist.json").read_text()):
        macros = "".join(f"#define {macro} {value}\n" for macro, value in variant.items())
        kernel = cl.Kernel(cl.Program(context, macros + source).build(), name)
        ranges = sizes(problem["global"], variant), sizes(problem["local"], variant)
        launches.append((kernel, ranges, []))
    for _ in range(150):
        for kernel, ranges, times in launches:
            # The first launch finds in the caches what the variant before it left. On a GPU that
            # made some 8% faster than they are alone.
            for _ in range(2):
                event = kernel(queue, *ranges, *buffers, np.int32(n))
                event.wait()
            times.append(event.profile.end - event.profile.start)
    return [np.quantile(times, 0.25) for _, _, times in launches]


(folder / "reply.json").write_text(json.dumps(judge() if strategy == "judge" else tune()))
