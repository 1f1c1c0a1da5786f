"""Addresses, named targets, and the faults of a target's machine, through exec: launchers."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import CACHE, CLSCOPE
from support.client import Client, clscope, clscope_json
from support.rigs import build, commands, script
from support.rigs.ssh import with_targets
from support.schema import check_reply, validator


def examine(folder, status=3, /, **settings):
    """The doctor's result for a target that keeps its agent in `folder`."""
    user = with_targets(folder, {"box": {"address": "exec:env", "folder": folder} | settings})
    user["POCL_CACHE_DIR"] = CACHE / "pocl"  # Some tests spoil the folder that it would take.
    result = clscope_json("doctor", "--target", "box", env=user, status=status)
    return {step["name"]: step["saw"] for step in result["steps"]}, result.get("error")


def launcher(folder, text):
    return f"exec:{script(folder / 'launcher', text)}"


def test_named_targets_are_listed(tmp_path):
    named = {"board": {"address": "ssh://root@127.0.0.1"}, "gpu": {"address": "exec:srun -G1"}}
    validator("targets-file").validate(named)
    with Client(on_reply=check_reply, env=with_targets(tmp_path, named)) as client:
        result = client.initialize().request("opencl/targets", {})
        assert [target["name"] for target in result["targets"]] == ["local", "board", "gpu"]
        assert "local, board, gpu" in client.failure("opencl/devices", {"target": "bored"})["fix"]
        Path(result["file"]).write_bytes(b'\xef\xbb\xbf{ // mine\r\n"a": {"adress": "local"}}')
        assert "adress" in client.failure("opencl/targets", {})["cause"]


@pytest.mark.parametrize(
    "address",
    ["ssh://-oProxyCommand=id", "ssh://-l@127.0.0.1", "ssh://a;id", "ssh://$(id)", "ssh://a b"]
    + ["ssh://", "ssh://127.0.0.1:0", "ssh://127.0.0.1:70000", "exec:", "exec:a 'b", "ftp://a"],
)
def test_a_bad_address_starts_nothing(tmp_path, address):
    error = clscope_json("devices", "--target", address, env={"PATH": tmp_path}, status=2)["error"]
    assert error["step"] == "choose the target"


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("ssh://me@[::1]:22", ["-l", "me", "-p", "22", "--", "::1", "sh"]),
        ("adb://-a;id", ["-s", "-a;id", "shell", "-T", "sh"]),
        ("""exec:adb 'a b' "" $HOME;id \\* "\\"" """, ["a b", "", "$HOME;id", "*", '"', "sh"]),
    ],
)
def test_an_address_is_never_syntax(tmp_path, address, words):
    for name in ("ssh", "adb"):
        script(tmp_path / name, r'printf "%s\n" "$@" >&2; exit 9')
    error = clscope_json("devices", "--target", address, env={"PATH": tmp_path}, status=3)["error"]
    assert error["log"].splitlines()[-len(words) :] == words


def test_settings_are_never_syntax(tmp_path):
    odd = "é 'a' \"b\" $(touch ran) `touch ran` * {} ; \\"
    (folder := tmp_path / odd).mkdir()
    address = launcher(tmp_path, f'cd {tmp_path}; exec "$@"')
    user = with_targets(
        tmp_path, {"box": {"address": address, "folder": odd, "environment": {"ODD": odd}}}
    )
    traced = "printenv ODD && grep -q libclscope-trace /proc/self/maps && echo loaded"
    done = clscope("trace", "--target", "box", "--json", "--", "sh", "-c", traced, env=user)
    assert done.stderr.startswith(odd + "\nloaded\n")
    assert list(folder.glob("clscope-*/clscope-agent-*")) and not (tmp_path / "ran").exists()


def test_a_workspace_cannot_choose_a_command(write, tmp_path):
    address = launcher(tmp_path, f"touch {tmp_path}/ran")
    write("k.cl", "__kernel void k() {}")
    write(".config/clscope/targets.json", json.dumps({"box": {"address": address}}))
    user = os.environ | {"XDG_CONFIG_HOME": ".config", "HOME": str(tmp_path / "home")}
    for target in (address, "box"):
        write("k.clrun.json", json.dumps({"source": "k.cl", "target": target}))
        clscope("run", "k.clrun.json", env=user, cwd=tmp_path, status=2)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "step", "cause", "fix"),
    [
        ('exec "$@" </dev/null', "log in", "without reading its input", "docker exec -i"),
        ("echo no such pod >&2; exit 1", "log in", "no such pod", "work in a terminal"),
        ("exec /usr/sbin/nologin", "log in", "account has no shell", "user that has one"),
        ("ulimit -f 100; trap '' XFSZ; exec sh", "copy the agent", "too large", "folder"),
    ],
)
def test_a_launcher_fails(tmp_path, text, step, cause, fix):
    error = examine(tmp_path, address=launcher(tmp_path, text))[1]
    assert error["step"] == step and cause in error["cause"] and fix in error["fix"]
    assert not list(tmp_path.glob("clscope-*/*"))


def test_a_launcher_is_missing_or_gives_a_terminal(tmp_path):
    error = examine(tmp_path, address="exec:no-such-launcher")[1]
    assert error["step"] == "reach the target" and "no-such-launcher" in error["cause"]
    error = examine(tmp_path, 2, address="exec:script /dev/null -qc")[1]
    assert "terminal" in error["cause"] and "--pty" in error["fix"]


def without_packaged_agents(folder):
    folder.mkdir()
    for name in ("clscope", "clscope-agent"):
        shutil.copy(CLSCOPE.with_name(name), folder)
    return folder / "clscope"


@pytest.mark.parametrize(
    ("architecture", "linker", "platform", "fix"),
    [
        ("mips", "/lib/ld.so.1", "mips", "-DCLSCOPE_PLATFORM=mips"),
        ("../..", "/lib/ld.so.1", "_____", "--toolchain"),
        ("aarch64", "/system/bin/linker64", "android-aarch64", "NDK"),
        ("aarch64", "/lib/ld-linux-armhf.so.3", "armv7", "./dev package agents"),
        ("x86_64", "/lib/ld-musl-x86_64.so.1", "x86_64-musl", "--toolchain"),
    ],
)
def test_there_is_no_agent_for_it(tmp_path, architecture, linker, platform, fix):
    facts = ["system Linux", f"architecture {architecture}", f"linker {linker}", "done"]
    address = launcher(tmp_path, f"printf '@clscope@ %s\\n' {shlex.join(facts)}; exec cat >&2")
    command = [without_packaged_agents(tmp_path / "bin"), "devices", "--json", "--target", address]
    error = json.loads(subprocess.run(command, capture_output=True).stdout)["error"]
    assert error["step"] == "find the architecture"
    assert f"an agent for {platform}," in error["cause"] and fix in error["fix"]


def test_a_folder_that_is_not_private_is_passed_over(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / f"clscope-{os.getuid()}").symlink_to("shared")
    error = examine(tmp_path)[1]
    assert error["step"] == "copy the agent" and "another user" in error["cause"]

    address = f"exec:env -u XDG_CACHE_HOME HOME=/proc TMPDIR={tmp_path}/shared"
    saw = examine(tmp_path, 0, address=address, folder=None)[0]["copy"]
    assert f"kB to {tmp_path}/shared/clscope-" in saw and "passing over /proc/.cache" in saw


@pytest.mark.full
@pytest.mark.parametrize(
    ("options", "cause", "fix"),
    [
        ("noexec", "noexec", "Mount it with `exec`"),
        ("size=64k", "No space left", "Free 5 MB"),
        ("ro", "Read-only", "writable"),
    ],
)
def test_a_file_system_cannot_take_the_agent(tmp_path, options, cause, fix):
    (disk := tmp_path / "disk").mkdir()
    mount = script(tmp_path / "mount", f'mount -t tmpfs -o {options} none {disk} && exec "$@"')
    saw, error = examine(tmp_path, address=f"exec:unshare -Urm {mount}", folder=disk)
    assert list(saw)[-1] == "architecture" and error["step"] == "copy the agent"
    assert cause in error["cause"] and fix in error["fix"]
    address = f"exec:unshare -Urm {mount} env XDG_CACHE_HOME={disk} TMPDIR={tmp_path}"
    assert cause in examine(tmp_path, 0, address=address, folder=None)[0]["copy"]


def test_the_agent_does_not_start(write, tmp_path):
    write("lib/libc.so.6", "not a library")
    saw, error = examine(tmp_path, environment={"LD_LIBRARY_PATH": tmp_path / "lib"})
    assert list(saw)[-1] == "copy" and error["step"] == "start the agent"
    assert "libc.so.6" in error["cause"]


@pytest.mark.parametrize(
    ("settings", "passed", "step", "fix"),
    [
        ({"library": "/lib/libAbsent.so"}, "start", "load the OpenCL library", '"library"'),
        ({"environment": {"OCL_ICD_VENDORS": "/proc/sys"}}, "library", "find a platform", "driver"),
        ({"environment": {"POCL_DEVICES": "none"}}, "platform", "find a device", ""),
    ],
)
def test_opencl_is_broken_there(tmp_path, settings, passed, step, fix):
    saw, error = examine(tmp_path, **settings)
    assert (list(saw)[-1], error["step"]) == (passed, step) and fix in error["fix"]


@pytest.mark.parametrize("name", ["libmali.so", "libPVROCL.so", "libnvidia-opencl.so.1"])
def test_a_driver_is_found_without_a_loader(write, tmp_path, name):
    """PoCL under a vendor's name. Like theirs, it has its entry points only in a dispatch table."""
    for hidden in ("libOpenCL.so.1", "libOpenCL.so"):
        folder = write(f"lib/vendor/{hidden}", "").parent
    pocl = next(Path("/usr/lib").glob("*/libpocl.so.2"))
    (folder / name).symlink_to(pocl)
    (folder / "pocl").symlink_to(pocl.with_name("pocl"))
    (tmp_path / "share").symlink_to("/usr/share")
    environment = {"LD_LIBRARY_PATH": folder, "OCL_ICD_VENDORS": folder}
    assert examine(tmp_path, 0, environment=environment)[0]["library"].endswith(name)


@pytest.mark.parametrize("command", ["doctor", "run", "profile", "sanitize"])
def test_an_embedded_opencl_1_1_device(tmp_path, command):
    flags = ["-shared", "-fPIC", "-Wl,--no-as-needed", "-l:libOpenCL.so.1"]
    library = build("embedded_driver.c", tmp_path / "libOpenCL.so", *flags)
    user = with_targets(tmp_path, {"old": {"address": "local", "library": library}})
    with Client(on_reply=check_reply, env=user) as client:
        saw = getattr(commands, f"check_{command}")(client.initialize(), tmp_path, "old")
    assert command != "doctor" or "embedded profile, no long, no double" in saw["device"]
