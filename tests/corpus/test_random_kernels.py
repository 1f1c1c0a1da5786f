"""Probes change no output of a correct kernel, and find no fault in it."""

import os

import pytest

from support import SWEEP
from support.client import Client
from support.drivers import DRIVERS, server_on
from support.random_kernels import LAUNCH, OUTPUTS, random_kernel

# With probes, Intel's runtime vectorises 7 wrongly and crashes on 34. In 38 and 55, work-items
# reach the probes' last code past different barriers, which PoCL 3.1 is apt to get wrong.
SEEDS = range(4, 300) if SWEEP else [*range(4, 10), 34, 38, 55]
MORE = [pytest.param(seed, marks=pytest.mark.full) for seed in SEEDS]


@pytest.fixture(scope="module", params=DRIVERS)
def device(request):
    with server_on(request.param) as server:
        yield server


@pytest.fixture(scope="module")
def interpreter(tmp_path_factory):
    vendors = tmp_path_factory.mktemp("vendors")
    (vendors / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    with Client(env=os.environ | {"OCL_ICD_VENDORS": str(vendors)}) as server:
        yield server.initialize()


@pytest.mark.parametrize("seed", [2, 3, *MORE])
def test_a_random_kernel(device, interpreter, write, tmp_path, seed):
    launch = LAUNCH | {"source": write("random.cl", random_kernel(seed))}
    outputs = {name: tmp_path / f"{name}.npy" for name in OUTPUTS}
    interpreter.request("opencl/run", launch | {"options": ["-cl-opt-disable"], "save": outputs})
    launch |= {"expect": outputs, "tolerance": {"absolute": 0}}

    profile = device.request("opencl/profile", launch)
    findings = profile["findings"] + device.request("opencl/sanitize", launch)["findings"]
    assert [finding for finding in findings if finding["rule"] != "wrong-output"] == []
    if profile["findings"]:
        pytest.xfail("the driver gets the plain kernel wrong, as PoCL 3.1 does with a few")
    assert findings == []
    assert all(output["digest"] for output in profile["outputs"])
    caveats = " ".join(profile["caveats"])
    assert "differs" not in caveats
    assert "unoptimised" not in caveats or "Intel" in profile["device"]["platform"]
