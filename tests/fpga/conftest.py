import subprocess
from pathlib import Path

import pytest

from support import EXAMPLES
from support.client import clscope
from support.drivers import environment_for, server_on

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def emulator():
    """The environment in which Intel's FPGA emulator is the only device."""
    return environment_for("fpga")


@pytest.fixture(scope="session")
def fpga():
    with server_on("fpga") as client:
        yield client


@pytest.fixture(scope="session")
def built(tmp_path_factory, emulator):
    """A folder with the mock, the host, and binaries of the example with and without counters."""
    folder = tmp_path_factory.mktemp("fpga")
    source = EXAMPLES / "fpga/pipeline.cl"
    subprocess.run(
        ["cc", "-shared", "-fPIC", HERE / "board.c", "-o", "board.so"], cwd=folder, check=True
    )
    subprocess.run(
        ["cc", HERE / "host.c", "-o", "host", "-l:libOpenCL.so.1"], cwd=folder, check=True
    )
    clscope("instrument", source, "--save-source", "counted.cl", cwd=folder, env=emulator)
    clscope("build", source, "--binary", "plain.aocx", cwd=folder, env=emulator)
    clscope("build", "counted.cl", "--binary", "counted.aocx", cwd=folder, env=emulator)
    return folder


@pytest.fixture
def board(emulator, built, tmp_path):
    """The environment in which a mock layer makes the emulator look like a board."""
    return emulator | {"OPENCL_LAYERS": str(built / "board.so"), "XDG_CACHE_HOME": str(tmp_path)}
