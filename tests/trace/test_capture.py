"""Captured launches replay exactly, and what cannot be captured is refused by name."""

from pathlib import Path

import pytest

from support.client import clscope_json
from support.tracing import HOSTS, PYTHON

HOST = ["--", PYTHON, HOSTS / "pyopencl_host.py"]


def capturing(*launches):
    return [word for launch in launches for word in ["--capture", launch]]


def test_every_kind_of_argument_replays(trace, replay):
    launches = "values:2", "overlap:0", "overlap:1", "picture", "overlap:2", "values:3", "absent"
    result = trace(*capturing(*launches), *HOST, "values", "overlap", "picture")
    values, overlapping, same, picture, *refused = result["captures"]
    launch = replay(values)
    assert (launch["global"], launch["local"], launch["offset"]) == ([64], [16], [8])
    assert (launch["defines"], launch["options"]) == ({"FACTOR": "2"}, ["-cl-mad-enable"])
    args = launch["args"]
    assert (args["v"], args["big"], args["scratch"]) == ([1, 2, -3], 2**64 - 3, 16)
    assert replay(overlapping)["args"]["b"] == {"alias": "a", "offset": 1024, "count": 512}
    assert replay(same)["args"]["b"] == {"alias": "a", "offset": 0, "count": 1024}
    assert replay(picture)["args"]["s"] == "repeat,linear,normalized"
    reasons = ["argument b shares memory with a", "had 3 launches", "no such kernel"]
    for capture, reason in zip(refused, reasons, strict=True):
        assert reason in capture["refused"]


def test_shared_memory_and_gated_launches_are_refused(trace):
    shared, gated = trace(*capturing("work:0", "work:1"), *HOST, "shared", "gated")["captures"]
    assert "argument v is shared virtual memory" in shared["refused"]
    assert "user event" in gated["refused"]


def test_a_binary_is_captured_only_if_its_source_was_seen(trace, replay):
    replay(trace(*capturing("work"), *HOST, "reloaded")["captures"][0])
    assert "from a binary" in trace(*capturing("work"), *HOST, "reloaded")["captures"][0]["refused"]


def test_a_launch_that_crashes_is_captured(trace):
    (capture,) = trace(*capturing("crash"), *HOST, "crash", status=139)["captures"]
    assert "Segmentation" in clscope_json("run", capture["runFile"], status=1)["error"]["cause"]


def test_a_new_capture_leaves_an_edited_one_alone(trace, replay, host):
    first = trace(*capturing("add:1"), "--", host, "signal", 17)["captures"][0]
    edited = Path(first["runFile"]).with_name("add.cl")
    edited.write_text("edited")
    replay(trace(*capturing("add:1"), "--", host, "signal", 17)["captures"][0])
    assert edited.read_text() == "edited"


def test_one_command_profiles_the_hottest_kernel(trace):
    result = trace("--profile", *HOST, "values", "work")
    (capture,) = result["captures"]
    assert (capture["kernel"], capture["index"]) == ("work", 1)
    assert max(line["executions"] for line in result["profile"]["lines"]) >= 64 * 2_000_000
    assert result["findings"] == []


CONCATENATING = """
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
source = open("common.cl").read() + open("kernels/scale.cl").read()
cl.Program(context, source).build("-DFACTOR=3 -I include -cl-std=CL1.2")
"""


@pytest.mark.parametrize("before", [None, '// mine\n{"defines": {"KEPT": 1}}\n'])
def test_saved_options_make_a_file_build_as_the_application_did(trace, write, tmp_path, before):
    write("common.cl", "typedef float real;\n")
    write("include/offset.h", "#define OFFSET 1\n")
    kernel = '#include "offset.h"\nkernel void scale(global real* v) { *v = FACTOR + OFFSET; }\n'
    source = write("kernels/scale.cl", kernel)
    if before:
        write("clscope.json", before)
    texts = []
    for _ in range(2):
        result = trace("--save-options", "clscope.json", "--", PYTHON, "-c", CONCATENATING)
        assert result["caveats"] == []
        texts.append((tmp_path / "clscope.json").read_text())
    assert texts[0] == texts[1]
    assert texts[0].startswith('// mine\n{"defines": {"KEPT": 1}' if before else "{")
    assert float(clscope_json("run", source, "--global", 1)["outputs"][0]["preview"][0]) == 4
