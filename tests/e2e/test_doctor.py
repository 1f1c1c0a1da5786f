"""A machine with its OpenCL broken in each of the usual ways."""

import os

import pytest

from support.client import clscope, clscope_json


def test_a_working_machine():
    steps = [step["name"] for step in clscope_json("doctor")["steps"]]
    assert steps[-6:] == ["library", "platform", "device", "build", "run", "timer"]
    (device,) = clscope_json("devices", "--device", "portable")["platforms"][0]["devices"]
    assert device["type"] == "cpu" and device["computeUnits"] > 0


@pytest.mark.parametrize("command", ["doctor", "devices"])
@pytest.mark.parametrize(
    ("icd", "library", "step", "cause"),
    [
        (None, "libAbsent.so", "load the OpenCL library", "libAbsent.so"),
        (None, "libm.so.6", "load the OpenCL library", "has no clGetPlatformIDs"),
        (None, None, "find a platform", "CL_PLATFORM_NOT_FOUND_KHR"),
        ("libGone.so\n", None, "load a driver", "libGone.so: cannot open"),
        ("libm.so.6\n", None, "load a driver", "not an OpenCL driver"),
        ("", None, "load a driver", "empty"),
    ],
)
def test_a_broken_machine(write, tmp_path, command, icd, library, step, cause):
    environment = os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}
    if library:
        environment["CLSCOPE_OPENCL_LIBRARY"] = library
    if icd is not None:
        write("vendor.icd", icd)
    error = clscope_json(command, status=3, env=environment)["error"]
    assert error["step"] == step and cause in error["cause"] and error["fix"]


def test_bad_usage():
    assert "--global" in clscope("run", "k.cl", "--global", "-4", status=2).stderr
    assert "--frob" in clscope_json("run", "k.cl", "--frob", status=2)["error"]["cause"]
    assert "absent.cl" in clscope("run", "absent.cl", status=2).stderr
