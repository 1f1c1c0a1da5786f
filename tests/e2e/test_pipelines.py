"""Several kernels in one launch, and prebuilt binaries, on an ordinary device."""

import json

import numpy as np
import pytest

from support.client import clscope, clscope_json

SOURCE = """
kernel void scale(global const float* x, global float* y, float a) {
  y[get_global_id(0)] = a * x[get_global_id(0)];
}
kernel void add(global const float* left, global const float* right, global float* y) {
  y[get_global_id(0)] = left[get_global_id(0)] + right[get_global_id(0)];
}
kernel void total(global const float* y, global float* sum, long n) {
  for (int i = 0; i < n; ++i)
    if (y[i] > 0)
      sum[0] += y[i];
}
"""
KERNELS = [
    {"kernel": "scale", "args": {"y": "$x", "a": 2}},
    {"kernel": "scale", "queue": "one", "args": {"y": "$left"}},
    {"kernel": "scale", "queue": "two", "args": {"y": "$right", "a": 4}},
    {"kernel": "add"},
    {"kernel": "total"},
]
ARGS = {"x": "64:range", "left": 64, "right": 64, "y": 64, "sum": 1, "a": 3, "n": 64}


@pytest.fixture
def launch(write):
    write("steps.cl", SOURCE)
    fields = {"source": "steps.cl", "global": [64], "args": ARGS, "kernels": KERNELS}
    fields |= {"expect": {"sum": [14 * sum(range(64))]}, "repeat": 3}
    return {"source": write("steps.clrun.json", json.dumps(fields))}


def test_kernels_share_buffers_in_turn_and_at_once(server, launch, tmp_path):
    again = tmp_path / "again.clrun.json"
    flags = ["--save", f"y={tmp_path / 'y.npy'}", "--save-launch", again]
    assert "scale#3" in clscope("run", launch["source"], *flags).stdout
    assert np.load(tmp_path / "y.npy").tolist() == [14 * i for i in range(64)]

    result = server.request("opencl/run", {"source": again, "repeat": 1})
    assert (result["findings"], result["assumed"]) == ([], [])
    assert [step["global"] for step in result["launch"]["kernels"]] == [[64]] * 4 + [[1]]
    starts = [step["startNs"] for step in result["steps"]]
    ends = [step["startNs"] + step["medianNs"] for step in result["steps"]]
    assert ends[0] <= min(starts[1:3]) and max(ends[1:3]) <= starts[3] <= ends[3] <= starts[4]
    assert result["time"]["medianNs"] == ends[4]
    wrong = server.request("opencl/run", launch | {"args": {"a": 1}})
    assert wrong["assumed"] == ["for total, which never asks for its ID, --global 1"]
    assert [finding["rule"] for finding in wrong["findings"]] == ["wrong-output"]


def test_a_kernel_is_profiled_on_what_the_earlier_ones_leave(server, launch):
    result = server.request("opencl/profile", launch | {"kernel": "total"})
    assert {line["line"]: line["executions"] for line in result["lines"]}[11] == 63
    assert len(result["steps"]) == 5 and result["findings"] == []
    assert [
        out["comparison"]["mismatched"] for out in result["outputs"] if "comparison" in out
    ] == [0]


def test_sanitize_checks_each_kernel_until_one_is_at_fault(server, launch):
    clean = server.request("opencl/sanitize", launch)
    assert clean["findings"] == [] and clean["outputs"][-1]["comparison"]["mismatched"] == 0
    result = server.request("opencl/sanitize", launch | {"args": {"y": 32}})
    assert [(f["rule"], f["line"]) for f in result["findings"]] == [("out-of-bounds", 6)]
    assert "total comes after a kernel with a fault" in str(result["unchecked"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"args": {"typo": 1}}, 'no kernel takes the argument "typo"'),
        ({"kernels": [{"kernel": "add", "args": {"y": "$z"}}]}, "there is no value for z"),
        ({"kernels": [{"kernel": "add", "args": {"z": 1}}]}, 'add has no argument "z"'),
        ({"kernels": [{"kernel": "absent"}]}, 'has no kernel "absent"'),
        ({"kernel": "scale#4"}, 'the launch has no kernel "scale#4"'),
        ({"local": [48]}, "does not divide"),
        ({"args": {"n": "many"}}, "total.n"),
    ],
)
def test_a_mistaken_pipeline_is_refused(server, launch, change, cause):
    failure = server.failure("opencl/run", launch | change)
    assert failure["blame"] == "input" and cause in failure["cause"]


def test_a_binary_runs_in_place_of_its_source(write, tmp_path):
    source = write("fill.cl", "kernel void fill(global int* y) { y[get_global_id(0)] = 7; }")
    binary = tmp_path / "fill.bin"
    clscope("build", source, "--binary", binary)

    def run(text, binary=binary, status=0):
        source.write_text(text)
        flags = ["--global=4", "--arg=y=4", "--repeat=1", "--binary", binary]
        return clscope_json("run", source, *flags, status=status)

    result = run("kernel void fill(global int* y) { y[get_global_id(0)] = 8; }")
    assert result["outputs"][0]["preview"] == ["7"] * 4
    assert [finding["rule"] for finding in result["findings"]] == ["old-binary"]
    for text, file, cause in [
        ("kernel void fill(global int* y, int n) {}", binary, "1 arguments in the binary, but 2"),
        ("kernel void other(global int* y) {}", binary, "has no kernel other"),
        ("kernel void fill(global int* y) {}", write("junk.bin", "junk" * 99), "is not a binary"),
        ("kernel void fill(global int* y) {}", write("empty.bin", ""), "is not a binary"),
    ]:
        assert cause in run(text, file, status=2)["error"]["cause"]
