"""Tracing: the ways in, what is reported, and what the application must not notice."""

import itertools
import json
import os
import pty
import shutil
import signal
import subprocess

import pytest

from support import CLSCOPE
from support.client import clscope, clscope_json
from support.processes import eventually
from support.tracing import build_host, by_name, spans_of

# As under a loader that has no layers.
NO_LAYERS = ["--", "env", "-u", "OPENCL_LAYERS"]
WAYS = {"default": ["--"], "no layers": NO_LAYERS} | {
    hook: ["--hook", hook, "--"] for hook in ["layer", "preload", "stand-in"]
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_each_way_in_counts_a_call_once(trace, host, tmp_path, way):
    result = trace(*way, host, "threads", 50)
    calls = by_name(result["calls"], "count")
    assert (calls["clGetPlatformIDs"], calls["clEnqueueNDRangeKernel"]) == (1, 200)
    assert by_name(result["kernels"], "timed") == {"add": 200}
    lanes = [lane["kind"] for lane in result["timeline"]["lanes"]]
    assert lanes == ["thread"] * 5 + ["queue"] * 4

    result = trace(*way, build_host(tmp_path / "loaded", "-DLOADED"))
    assert by_name(result["calls"], "count") == {"clGetPlatformIDs": 1, "clGetDeviceIDs": 3}


@pytest.mark.parametrize("way", [["--"], NO_LAYERS], ids=["layer", "preload"])
def test_the_application_sees_no_difference(host, tmp_path, way):
    plain = subprocess.run([host, "observe"], capture_output=True, text=True, check=True)
    traced = clscope("trace", "--json", "--log", tmp_path / "log", *way, host, "observe")
    assert "profiling -7" in plain.stdout
    assert traced.stderr == plain.stdout
    assert by_name(json.loads(traced.stdout)["kernels"], "timed") == {"add": 5}


def test_the_summary(trace, host):
    result = trace("--", host, "wasteful")
    calls = by_name(result["calls"])
    assert calls["clSetKernelArg"]["failures"] == {"CL_INVALID_ARG_INDEX": 3}
    assert calls["clCreateKernel"]["failures"] == {"CL_INVALID_KERNEL_NAME": 1}
    (kernel,) = result["kernels"]
    assert {shape["global"][0]: shape["launches"] for shape in kernel["shapes"]} == {1: 151, 2: 50}
    (reads,) = result["transfers"]
    assert (reads["name"], reads["blocking"], reads["bytes"]) == ("ReadBuffer", 201, 201 * 1024)
    assert reads["bytesPerSecond"] == pytest.approx(reads["bytes"] / reads["totalNs"] * 1e9)
    assert result["deviceBusyNs"] == pytest.approx(kernel["totalNs"] + reads["totalNs"], rel=0.1)
    broken, good = sorted(result["builds"], key=lambda build: build["succeeded"])
    assert "undeclared" in broken["log"]
    assert (good["count"], good["options"], good["kernels"]) == (2, "-DUNUSED=1", ["add"])
    assert result["peakMemoryBytes"] == 4096 + (1 << 20)
    leaks = [(leak["type"], leak["count"], leak["bytes"]) for leak in result["leaks"]]
    assert leaks == [("cl_mem", 1, 4096), ("cl_event", 1, 0)]
    costs = {advice["rule"]: advice["costNs"] for advice in result["advice"]}
    assert costs["blocking-reads"] > 200 * 400_000
    assert 0 < costs["repeated-builds"] <= good["totalNs"] / 2
    assert costs["failed-calls"] > broken["totalNs"] * 0.99

    # On a busy machine even these kernels may take long.
    commands = spans_of(result["timeline"], "queue")
    tiny = sum(span["name"] == "add" and span["durationNs"] < 20_000 for span in commands)
    assert ("tiny-launches" in costs) == (tiny >= 100)
    idle = commands[-1]["startNs"] + commands[-1]["durationNs"] - commands[0]["startNs"]
    idle -= result["deviceBusyNs"]
    assert costs.get("idle-device") == (idle if idle > result["deviceBusyNs"] else None)
    assert [span["launchIndex"] for span in commands if span["name"] == "add"] == [*range(201)]
    assert all(span["startNs"] >= span["enqueuedNs"] for span in commands)
    waits = [span for span in spans_of(result["timeline"], "thread") if span["activity"] == "wait"]
    for call, read in zip(waits, [s for s in commands if s["name"] == "ReadBuffer"], strict=True):
        assert read["startNs"] + read["durationNs"] <= call["startNs"] + call["durationNs"] + 50_000

    printed = clscope("trace", result["log"]).stdout
    assert "3 CL_INVALID_ARG_INDEX" in printed and "Build once" in printed


def test_forked_processes_have_their_own_lanes_and_share_launch_numbers(trace, host):
    result = trace("--", host, "fork", 10)
    assert by_name(result["calls"], "count")["clGetDeviceInfo"] == 5
    assert len({lane["process"] for lane in result["timeline"]["lanes"]}) == 4
    launches = spans_of(result["timeline"], "queue")
    assert sorted(span["launchIndex"] for span in launches) == [*range(30)]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT])
def test_the_log_survives_the_application(trace, host, number):
    result = trace("--", host, "signal", int(number), status=128 + number)
    assert by_name(result["kernels"], "timed") == {"add": number}
    assert by_name(result["calls"], "count")["clReleaseCommandQueue"] == 1
    assert result["ended"] == signal.strsignal(number)


def is_hung(result):
    calls, commands = (spans_of(result["timeline"], kind) for kind in ["thread", "queue"])
    running = [span["name"] for span in calls + commands if span.get("running")]
    return running == ["clFinish", "spin"]


def test_a_snapshot_shows_what_is_still_running(server, host, tmp_path):
    log = {"log": tmp_path / "log"}
    tracing = server.start("opencl/trace", {"command": [host, "hang", "1"]} | log)
    try:
        assert eventually((tmp_path / "log/1.calls").exists)
        assert eventually(lambda: is_hung(server.request("opencl/trace", log)))
        snapshot = clscope_json("trace", log["log"])
        assert (snapshot["live"], snapshot["unfinished"], snapshot["leaks"]) == (True, 1, [])
        assert by_name(snapshot["kernels"], "timed") == {"add": 1, "spin": 0}
        assert (
            "another trace" in server.failure("opencl/trace", {"command": ["true"]} | log)["cause"]
        )
    finally:
        server.notify("$/cancelRequest", {"id": tracing.id})
    assert tracing.result(600)["error"]["code"] == -32800
    assert eventually(lambda: "ended" in server.request("opencl/trace", log))
    final = server.request("opencl/trace", log)
    assert (final["live"], final["ended"], is_hung(final)) == (False, "Terminated", True)


def test_ctrl_c_ends_the_application_and_gives_the_report(host, tmp_path):
    terminal, its_end = pty.openpty()
    command = [CLSCOPE, "trace", "--json", "--log", tmp_path / "log", "--"]
    command += ["sh", "-c", f'test -t 0 && read word && exec {host} "$word" 1']
    # A suite that a shell put in the background has SIGINT ignored, which would be inherited.
    in_terminal = ["env", "--default-signal=INT", "setsid", "-cw"]
    tracing = subprocess.Popen([*in_terminal, *command], stdin=its_end, stdout=subprocess.PIPE)
    os.write(terminal, b"hang\n")
    assert eventually((tmp_path / "log/1.calls").exists)
    assert eventually(lambda: is_hung(clscope_json("trace", tmp_path / "log")))
    os.write(terminal, b"\x03")
    assert is_hung(json.loads(tracing.communicate(timeout=600)[0]))
    assert tracing.returncode == 128 + signal.SIGINT


def test_over_json_rpc_the_application_has_none_of_the_servers_streams(server, tmp_path):
    command = ["sh", "-c", "cat; echo $GREETING from $PWD; echo oops >&2; exit 7"]
    params = {"command": command, "folder": tmp_path, "environment": {"GREETING": "hello"}}
    result = server.request("opencl/trace", params | {"log": tmp_path / "log"})
    assert (result["printed"], result["exitStatus"]) == (f"hello from {tmp_path}\noops\n", 7)


def test_the_timeline_is_bounded_and_zooms_to_every_call(server, trace, host):
    result = trace("--", host, "calls", 300_000)
    spans = spans_of(result["timeline"], "thread")
    assert 1000 < len(spans) <= 20_000 and result["timeline"]["resolutionNs"] > 0
    assert sum(s.get("count", 1) for s in spans) == sum(call["count"] for call in result["calls"])

    run = [span for span in spans if span.get("count", 1) > 2][-5]
    window = {"fromNs": run["startNs"], "toNs": run["startNs"] + run["durationNs"]}
    zoomed = server.request("opencl/timeline", {"log": result["log"]} | window)["timeline"]
    assert zoomed["resolutionNs"] == 0
    assert len(spans_of(zoomed, "thread")) == run["count"]


def test_the_chrome_export_has_everything_and_no_overlap(trace, host, tmp_path):
    result = trace("--chrome", "out.json", "--", host, "threads", 100)
    events = json.loads((tmp_path / "out.json").read_text())["traceEvents"]
    slices = sorted((e["tid"], e["ts"], e["dur"]) for e in events if e["ph"] == "X")
    assert len(slices) == sum(call["count"] for call in result["calls"]) + 400
    for (track, start, duration), (next_track, next_start, _) in itertools.pairwise(slices):
        assert track != next_track or start + duration <= next_start + 1e-4
    assert {e["tid"] for e in events if e["ph"] == "M"} == {track for track, *_ in slices}


def test_an_empty_trace_says_why(trace, host, tmp_path):
    def why(*arguments, **options):
        return trace(*arguments, **options)["caveats"][0]

    assert "saw no OpenCL call" in why("--", "false", status=1)
    assert "never loaded" in why("--hook", "layer", *NO_LAYERS, host, "none")
    compiler = ["cc", "-static", "-xc", "-", "-o", tmp_path / "static"]
    subprocess.run(compiler, input=b"int main() {}", check=True)
    assert "linked statically" in why("--", "./static")


def test_a_missing_driver_shows_as_the_failed_call(trace, host, tmp_path):
    environment = os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}
    calls = by_name(trace("--", host, "none", status=99, env=environment)["calls"])
    assert calls["clGetPlatformIDs"]["failures"] == {"CL_PLATFORM_NOT_FOUND_KHR": 1}


def test_the_time_out_ends_the_application(trace):
    assert "time-out" in trace("--timeout", 0.1, "--", "sleep", 600, status=143)["ended"]


def test_it_works_from_a_folder_with_spaces(host, tmp_path):
    (folder := tmp_path / "mes outils é").mkdir()
    for name in ["clscope", "libclscope-trace.so"]:
        shutil.copy(CLSCOPE.with_name(name), folder)
    command = [folder / "clscope", "trace", "--json", *NO_LAYERS, host, "threads", "1"]
    output = subprocess.check_output(
        command, env=os.environ | {"HOME": str(folder), "XDG_CACHE_HOME": ""}
    )
    assert by_name(json.loads(output)["kernels"], "launches") == {"add": 4}
    assert json.loads(output)["log"].startswith(str(folder))


def test_bad_requests_are_refused_and_lose_nothing(server, trace, host, write, tmp_path):
    precious = write("mine/1.calls", "precious")
    for params, cause in [
        ({"log": precious.parent}, "holds other files"),
        ({"command": ["./absent"]}, "cannot start ./absent"),
        ({"capture": ["add:first"]}, "does not name a launch"),
        ({"hook": "magic"}, "not a hook"),
        ({"chrome": tmp_path / "absent/out.json"}, "cannot write"),
        ({"command": [], "log": precious.parent}, "not the folder of a trace"),
    ]:
        params = {"command": ["true"], "log": tmp_path / "log"} | params
        assert cause in server.failure("opencl/trace", params)["cause"]
    assert precious.read_text() == "precious"

    trace("--", host, "threads", 1)
    with open(tmp_path / "log/1.calls", "r+b") as file:
        file.seek(32)
        file.write(b"\xff" * 64)
    assert "damaged" in clscope("trace", tmp_path / "log", status=2).stderr
