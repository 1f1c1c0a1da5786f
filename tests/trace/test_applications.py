"""Other people's applications, traced and untraced."""

import json
import os
import re
import subprocess

import pytest

from support.client import clscope
from support.tracing import HOSTS, PYTHON, build_counter, by_name

APPLICATIONS = {
    "clpeak": ["clpeak", "--kernel-latency"],
    "clblast": ["clblast_test_xaxpy", "-q"],
    "pyopencl": [PYTHON, HOSTS / "pyopencl_host.py", "values", "overlap"],
    "opencv": [PYTHON, HOSTS / "opencv_host.py"],
}
# Without their caches the libraries make the same calls every time.
ENVIRONMENT = os.environ | {
    "OPENCV_OPENCL_DEVICE": ":CPU:0",
    "OPENCV_OPENCL_CACHE_ENABLE": "0",
    "PYOPENCL_NO_CACHE": "1",
}


def results(output):
    return [
        line for line in output.splitlines() if not re.search("latency|warnings? generated", line)
    ]


@pytest.mark.parametrize(
    "hook", ["layer", "preload", pytest.param("stand-in", marks=pytest.mark.full)]
)
@pytest.mark.parametrize("name", APPLICATIONS)
def test_results_and_counts_are_those_of_an_untraced_run(tmp_path, name, hook):
    counting = {
        "OPENCL_LAYERS": build_counter(tmp_path / "count.so"),
        "COUNTS": tmp_path / "counts",
    }
    plain = subprocess.check_output(APPLICATIONS[name], env=ENVIRONMENT | counting, text=True)
    counts = dict(line.split() for line in counting["COUNTS"].read_text().splitlines())

    # The application's own stderr is left out.
    quietly = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *APPLICATIONS[name]]
    flags = ["--json", "--hook", hook, "--log", tmp_path / "log"]
    traced = clscope("trace", *flags, "--", *quietly, env=ENVIRONMENT)
    result = json.loads(traced.stdout)
    assert results(traced.stderr) == results(plain)
    traced_counts = by_name(result["calls"], "count")
    # OpenCV releases these after a driver's callback, which races with its exit.
    for call in ["clReleaseMemObject", "clReleaseKernel"] if name == "opencv" else []:
        del counts[call], traced_counts[call]
    assert traced_counts == {call: int(n) for call, n in counts.items()}
    timed = sum(kernel["timed"] for kernel in result["kernels"])
    assert timed == int(counts["clEnqueueNDRangeKernel"]) > 0


@pytest.mark.parametrize("name, launch", [("clblast", "Xaxpy:20"), ("opencv", "bilateral")])
def test_a_capture_replays_and_is_profiled_by_line(trace, replay, name, launch):
    result = trace("--capture", launch, "--profile", "--", *APPLICATIONS[name], env=ENVIRONMENT)
    source = replay(result["captures"][0])["source"]
    lines = [line for line in result["profile"]["lines"] if line["executions"] > 0]
    assert len(lines) > 3 and {line["file"] for line in lines} == {source}
