"""JSON-RPC itself, and kernels that misbehave."""

import os
import subprocess
import sys

import pytest

from support import CLSCOPE, ROOT
from support.client import Client, clscope_json
from support.processes import alive, descendants, eventually

KERNELS = """
kernel void fine(global int* out) { *out = 42; }
kernel void endless(volatile global int* out) { while (*out != -1) {} }
kernel void wild(global int* out) { out[1L << 44] = 1; }
"""


@pytest.fixture
def launch(write):
    source = write("k.cl", KERNELS)
    return lambda kernel, **more: (
        {
            "source": source,
            "kernel": kernel,
            "global": [1],
            "args": {"out": 1},
        }
        | more
    )


def works(server, launch):
    return server.request("opencl/run", launch("fine"))["outputs"][0]["preview"] == ["42"]


def start_endless(server, launch):
    request = server.start("opencl/run", launch("endless", timeout=600, workDoneToken="t"))
    server.wait_for(
        lambda message: (
            message.get("method") == "$/progress"
            and "running endless" in message["params"]["value"].get("message", "")
        )
    )
    return request


def test_lifecycle():
    client = Client()
    assert client.start("opencl/devices").result()["error"]["code"] == -32002
    client.initialize()
    assert client.start("initialize", {}).result()["error"]["code"] == -32600
    assert client.start("opencl/nothing").result()["error"]["code"] == -32601
    assert client.start("opencl/run", [1]).result()["error"]["code"] == -32602
    assert client.request("shutdown") is None
    assert client.start("opencl/devices").result()["error"]["code"] == -32600
    client.notify("exit")
    assert client.process.wait() == 0


@pytest.mark.parametrize(
    ("garbage", "code"),
    [
        (b"Content-Length: 5\r\n\r\n{bad}", -32700),
        (b"Content-Length: 3\r\n\r\n{}}}}}}", -32700),
        (b"Content-Length: -1\r\n\r\n", -32700),
        (b"Content-Length: 99999999999\r\n\r\n", -32700),
        (b"Content-Type: text\r\n\r\n", -32700),
        (b"Content-Length: 2\r\n\r\n[]", -32600),
        (b'Content-Length: 11\r\n\r\n{"id":[1]} ', -32600),
    ],
)
def test_garbage_costs_one_message(server, garbage, code):
    server.write(garbage)
    reply = server.wait_for(lambda message: "error" in message)
    assert (reply["id"], reply["error"]["code"]) == (None, code)
    assert server.request("opencl/devices")["platforms"]


def test_a_crash_is_the_kernels_fault(server, launch):
    failure = server.failure("opencl/run", launch("wild"))
    assert failure["blame"] == "code" and "wild crashed" in failure["cause"]
    assert works(server, launch)


def test_timeout(server, launch):
    assert "timed out" in server.failure("opencl/run", launch("endless", timeout=0.3))["cause"]
    assert works(server, launch)
    source = launch("endless")["source"]
    assert clscope_json("run", source, "--kernel", "endless", "--timeout", 0.3, status=1)["error"]


def test_cancelling_ends_the_kernel_and_others_run_meanwhile(launch):
    with Client() as server:
        endless = start_endless(server.initialize(), launch)
        before = descendants(server.process.pid)
        assert "Another request" in server.request("opencl/run", launch("fine"))["caveats"][-1]
        server.notify("$/cancelRequest", {"id": endless.id})
        assert endless.result()["error"]["code"] == -32800
        assert not all(map(alive, before))
        assert works(server, launch)


@pytest.mark.parametrize("end", [lambda p: p.kill(), lambda p: p.stdin.close()])
def test_nothing_outlives_the_server(launch, end):
    server = Client().initialize()
    start_endless(server, launch)
    children = descendants(server.process.pid)
    assert len(children) >= 2
    end(server.process)
    server.process.wait()
    assert eventually(lambda: not any(map(alive, children)))


def test_the_documented_client():
    code = (ROOT / "docs/protocol.md").read_text().split("```python")[1].split("```")[0]
    environment = os.environ | {"PATH": f"{CLSCOPE.parent}:{os.environ['PATH']}"}
    assert int(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)) > 0


def test_a_traced_application_does_not_outlive_a_killed_server(tmp_path):
    server = Client().initialize()
    command = ["sh", "-c", ": >started; exec sleep 300"]
    server.start("opencl/trace", {"command": command, "folder": tmp_path})
    assert eventually((tmp_path / "started").exists)
    # The application, its reaper, and the worker that waits for the editor.
    assert eventually(lambda: len(descendants(server.process.pid)) >= 3)
    children = descendants(server.process.pid)
    server.process.kill()
    server.process.wait()
    assert eventually(lambda: not any(map(alive, children)))
