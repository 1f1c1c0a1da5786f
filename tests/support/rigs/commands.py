"""What must hold on every kind of target."""

import numpy as np

SCALE = """#include "factor.h"
__kernel void scale(__global const float *x, __global float *y) {
    size_t i = get_global_id(0);
    if (i % 4 == 0)
        y[i] = FACTOR * x[i];
}
"""
OVERRUN = """__kernel void shift(__global int *x) {
    x[get_global_id(0) + 1] = 1;
}
"""
ENDLESS = "__kernel void spin(__global volatile int *x) { while (x[0] == 0) {} }"
STEPS = ["reach", "log in", "architecture", "copy", "start", "library", "platform", "device"]
STEPS += ["build", "run", "timer"]


def launch(folder, target):
    """With a header, and data that holds every byte."""
    (folder / "scale.cl").write_text(SCALE)
    (folder / "factor.h").write_text("#define FACTOR 2\n")
    np.save(folder / "x.npy", np.random.default_rng(1).random(1 << 18, np.float32))
    return {
        "source": folder / "scale.cl",
        "target": target,
        "global": [1 << 10],
        "local": [16],
        "args": {"x": f"@{folder}/x.npy", "y": f"{1 << 18}:zeros"},
        "repeat": 1,
        "timeout": 500,
    }


def check_doctor(client, folder, target):
    result = client.request("opencl/doctor", {"target": target, "timeout": 500})
    assert "error" not in result, result
    saw = {step["name"]: step["saw"] for step in result["steps"]}
    assert list(saw)[1:] == STEPS
    assert client.request("opencl/devices", {"target": target})["platforms"][0]["devices"]
    return saw


def check_run(client, folder, target):
    params = launch(folder, target)
    result = client.request("opencl/run", params | {"save": {"y": folder / "y.npy"}})
    assert result["time"]["medianNs"] > 0
    want = np.zeros(1 << 18, np.float32)
    want[: 1 << 10 : 4] = 2 * np.load(folder / "x.npy")[: 1 << 10 : 4]
    assert np.array_equal(np.load(folder / "y.npy"), want)


def check_profile(client, folder, target):
    result = client.request("opencl/profile", launch(folder, target))
    executions = {line["line"]: line["executions"] for line in result["lines"]}
    assert (executions[4], executions[5]) == (1024, 256)


def check_sanitize(client, folder, target):
    (folder / "shift.cl").write_text(OVERRUN)
    params = launch(folder, target) | {"source": folder / "shift.cl", "args": {"x": "1024:zeros"}}
    findings = client.request("opencl/sanitize", params)["findings"]
    assert [(found["rule"], found["line"]) for found in findings] == [("out-of-bounds", 2)]


def check_tune(client, folder, target):
    params = launch(folder, target) | {"sweep": {"UNUSED": ["1", "2"]}}
    assert client.request("opencl/tune", params)["best"]["medianNs"] > 0


def check_trace(client, folder, target, application):
    words = ["two words", "$(id)", "it's", "-n", ""]
    params = {"target": target, "command": [application, *words], "log": folder / "log"}
    result = client.request("opencl/trace", params)
    assert [(kernel["name"], kernel["launches"]) for kernel in result["kernels"]] == [("scale", 3)]
    assert result["kernels"][0]["totalNs"] > 0 and result["exitStatus"] == 7
    assert result["printed"] == "".join(f"[{word}]\n" for word in words) + "result 8\n"


def spin(client, folder, target):
    """Returns once the kernel is running."""
    (source := folder / "spin.cl").write_text(ENDLESS)
    params = {"source": source, "target": target, "global": [1], "args": {"x": "1:zeros"}}
    running = client.start("opencl/run", params | {"timeout": 500, "workDoneToken": "spin"})
    client.wait_for(lambda message: "running spin" in str(message))
    return running
