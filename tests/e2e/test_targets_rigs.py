"""adb, Slurm and emulated ARM boards, which need root or minutes."""

import re
import subprocess

import pytest

from support import CLSCOPE
from support.client import PATIENCE, Client
from support.rigs import build_application, commands, confined, processes_in, script, wait_until
from support.rigs.emulated import build_for, emulated_board

pytestmark = pytest.mark.full

PACKAGED = CLSCOPE.with_name("targets")


def check_all(client, folder, target, application):
    saw = commands.check_doctor(client, folder, target)
    commands.check_run(client, folder, target)
    commands.check_profile(client, folder, target)
    commands.check_sanitize(client, folder, target)
    commands.check_trace(client, folder, target, application)
    return saw


def lose_link(rig, target, command):
    """Returns the failure of a run whose link `command` cuts."""
    running = commands.spin(rig.client, rig.folder, target)
    rig.shell(command)
    error = running.result(PATIENCE)["error"]["data"]
    assert (error["blame"], error["step"]) == ("environment", "keep the link")
    wait_until(lambda: not processes_in(f"{rig.folder}/.cache/clscope/clscope-agent"))
    return error


def test_adb():
    with confined.phones() as rig:
        target = f"adb://{confined.PHONE}"
        check_all(rig.client, rig.folder, "adb://", build_application(rig.folder))
        commands.check_tune(rig.client, rig.folder, target)

        lose_link(rig, target, f"adb disconnect {confined.PHONE}")
        error = rig.client.failure("opencl/devices", {"target": target})
        assert error["step"] == "reach the target" and "no such device" in error["cause"]
        rig.shell(f"adb connect {confined.PHONE}; adb wait-for-device")
        commands.check_run(rig.client, rig.folder, target)

        rig.shell(f"adb connect {confined.LOCKED_PHONE}")
        wait_until(lambda: "unauthorized" in rig.shell("adb devices"))
        error = rig.client.failure("opencl/devices", {"target": f"adb://{confined.LOCKED_PHONE}"})
        assert error["step"] == "log in" and "Allow USB debugging" in error["fix"]
        error = rig.client.request("opencl/doctor", {"target": "adb://"})["error"]
        assert "several devices" in error["cause"]


def test_slurm():
    with confined.cluster() as rig:
        target = "exec:srun --ntasks=1"
        check_all(rig.client, rig.folder, target, build_application(rig.folder))
        assert rig.shell("squeue --noheader --format=%T") == "RUNNING\n"
        assert "job" in lose_link(rig, target, "scancel --user=nobody")["log"].lower()
        commands.check_run(rig.client, rig.folder, target)

        def error(options, **more):
            params = {"target": f"exec:srun {options}"} | more
            return rig.client.request("opencl/doctor", params)["error"]

        assert "Invalid partition" in error("--partition=absent")["cause"]
        assert "queued" in error("--partition=closed", timeout=10)["fix"]
        assert "--ntasks=1" in error("--ntasks=2")["fix"]
        wait_until(lambda: rig.shell("squeue --noheader --format=%T") == "RUNNING\n")
        rig.shell("scancel --user=nobody")
        wait_until(lambda: rig.shell("squeue --noheader") == "")


@pytest.mark.parametrize("platform", ["aarch64", "armv7"])
def test_an_arm_board(tmp_path, platform):
    target, root = emulated_board(platform, tmp_path)
    with Client() as client:
        saw = check_all(client.initialize(), tmp_path, target, build_for(platform, root, tmp_path))
    assert saw["architecture"] == platform
    assert ("32-bit pointers" in saw["device"]) == (platform == "armv7")


def test_an_older_x86_64_system_gets_the_packaged_agent(tmp_path):
    script(tmp_path / "bin/getconf", "echo glibc 2.17")
    target = f"exec:env PATH={tmp_path}/bin:/usr/bin XDG_CACHE_HOME={tmp_path}"
    with Client() as client:
        check_all(client.initialize(), tmp_path, target, build_application(tmp_path))
    (agent,) = tmp_path.glob("clscope/clscope-agent-*")
    assert agent.read_bytes() == (PACKAGED / "x86_64/clscope-agent").read_bytes()


@pytest.mark.parametrize("platform", ["x86_64", "aarch64", "armv7"])
@pytest.mark.parametrize("name", ["clscope-agent", "libclscope-trace.so"])
def test_what_is_shipped_suits_old_boards(platform, name):
    path = PACKAGED / platform / name
    assert path.stat().st_size < 3_000_000
    text = subprocess.check_output(["readelf", "--dynamic", "--version-info", path], text=True)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", text))) <= 17
    needed = re.findall(r"Shared library: \[([a-z]+)", text)
    assert set(needed) <= {"libc", "libm", "libdl", "libpthread", "librt", "ld"}
