"""Every command, and each way that a login or a link fails, through real SSH servers."""

import os
import pty
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support import CLSCOPE
from support.client import PATIENCE, Client, clscope, clscope_json
from support.rigs import Listener, build_application, commands, processes_in, wait_until
from support.rigs.ssh import Cable, make_key, running_board
from support.schema import check_reply


@pytest.fixture(scope="module")
def openssh():
    with running_board("openssh") as board:
        yield board


@pytest.fixture(scope="module", params=["openssh", "dropbear"])
def connected(request, tmp_path_factory):
    with running_board(request.param) as board:
        user = board.user(tmp_path_factory.mktemp("user"), {"board": {"address": board.address()}})
        with Client(on_reply=check_reply, env=user) as client:
            yield board, client.initialize()


@pytest.mark.parametrize("command", ["doctor", "run", "profile", "sanitize", "tune"])
def test_command(connected, tmp_path, command):
    getattr(commands, f"check_{command}")(connected[1], tmp_path, "board")


def test_trace(connected, tmp_path):
    board, client = connected
    commands.check_trace(client, tmp_path, "board", build_application(board.folder))
    assert not list(board.home.glob(".cache/clscope/scratch-*"))


@pytest.mark.parametrize("size", [1, 1024, 5000, 1 << 16])
@pytest.mark.parametrize("marks", [[], [0], [-1], [0, 1023, 3072, -1]])
def test_outputs_that_are_mostly_zeros_arrive_whole(connected, write, tmp_path, size, marks):
    data = bytearray(size)
    for mark in marks:
        data[mark % size] = 10
    source = write("k.cl", "__kernel void same(__global uchar *x) { x[0] += get_global_id(0); }")
    params = {"source": source, "target": "board", "global": [1], "repeat": 1}
    params["args"] = {"x": f"@{write('in.bin', bytes(data))}"}
    connected[1].request("opencl/run", params | {"save": {"x": tmp_path / "out.bin"}})
    assert (tmp_path / "out.bin").read_bytes() == data


def test_faults_of_a_kernel_are_blamed_on_it(connected, write):
    def failure(source, **more):
        params = {"source": write("k.cl", source), "target": "board", "global": [1]}
        return connected[1].failure("opencl/run", params | {"args": {"x": "1:zeros"}} | more)

    wild = failure("__kernel void wild(__global int *x) { x[1L << 44] = 1; }")
    assert wild["blame"] == "code" and "Segmentation fault" in wild["cause"]
    endless = failure(commands.ENDLESS, timeout=1)
    assert endless["blame"] == "code" and "timed out" in endless["cause"]
    (finding,) = failure("__kernel void k(__global int *x) {\n y = 1; }")["findings"]
    assert finding["line"] == 2 and finding["file"].endswith("k.cl")


def test_the_agent_and_data_travel_once(tmp_path):
    with running_board("dropbear") as board, Cable(board.port) as cable:
        user, target = board.user(tmp_path), board.address(cable.port)
        clscope("devices", "--target", target, env=user)
        installed = board.home / ".cache/clscope"
        assert installed.stat().st_mode & 0o777 == 0o700
        (agent,) = installed.glob("clscope-agent-*")
        assert agent.read_bytes() in map(Path.read_bytes, CLSCOPE.parent.rglob("clscope-agent"))

        with Client(env=user) as client:
            params = commands.launch(tmp_path, target)
            client.initialize()
            for least, most in [(1 << 20, 1.1 * (1 << 20)), (0, 1 << 14)]:
                before = cable.sent
                client.request("opencl/run", params)
                assert least < cable.sent - before < most
        assert cable.connections == 2

        agent.unlink()
        agent.touch(0o755)  # Empty, as after a power cut.
        clscope("devices", "--target", target, env=user)


@pytest.mark.parametrize(("fault", "cause"), [("cut", "was cut"), ("pull", "fell silent")])
def test_a_link_is_lost_in_mid_run(tmp_path, fault, cause):
    with running_board("openssh") as board, Cable(board.port) as cable:
        settings = {"address": board.address(cable.port), "silenceSeconds": 6}
        with Client(env=board.user(tmp_path, {"board": settings})) as client:
            running = commands.spin(client.initialize(), tmp_path, "board")
            assert processes_in(board.home)
            getattr(cable, fault)()
            error = running.result(PATIENCE)["error"]["data"]
            assert (error["blame"], error["step"]) == ("environment", "keep the link")
            assert cause in error["cause"] and "reconnects" in error["fix"]
            wait_until(lambda: not processes_in(board.home) and not processes_in(tmp_path))

            commands.check_run(client, tmp_path, "board")
            # One that is lost between requests costs no failure.
            getattr(cable, fault)()
            commands.check_run(client, tmp_path, "board")
        cable.cut()
        wait_until(lambda: not processes_in(board.home))


def test_cancelling_and_idleness_end_the_agent(tmp_path):
    with running_board("dropbear") as board:
        user = board.user(tmp_path, {"brief": {"address": board.address(), "idleSeconds": 1}})
        with Client(env=user) as client:
            running = commands.spin(client.initialize(), tmp_path, board.address())
            client.notify("$/cancelRequest", {"id": running.id})
            assert running.result(PATIENCE)["error"]["code"] == -32800
            wait_until(lambda: not processes_in(board.home))
            client.request("opencl/devices", {"target": "brief"})
            wait_until(lambda: not processes_in(board.home))


def test_tracing_what_never_ends(tmp_path):
    with running_board("openssh") as board, Cable(board.port) as cable:
        user, target = board.user(tmp_path), board.address(cable.port)
        application, log = build_application(board.folder), tmp_path / "log"

        trace = [CLSCOPE, "trace", "--target", target, "--", application, "stay"]
        with subprocess.Popen(trace, env=user, stdout=subprocess.PIPE, text=True) as process:
            assert "result 8\n" in process.stdout
            process.send_signal(signal.SIGINT)
            assert "scale" in process.stdout.read() and process.wait() == 130

        with Client(env=user) as client:
            params = {"target": target, "command": [application, "stay"], "log": log}
            running = client.initialize().start("opencl/trace", params)
            wait_until(lambda: list(log.glob("*.calls")))
            wait_until(lambda: client.request("opencl/trace", {"log": log})["kernels"])
            cable.cut()
            assert running.result(PATIENCE)["error"]["data"]["step"] == "keep the link"
            assert client.request("opencl/trace", {"log": log})["kernels"][0]["name"] == "scale"
        wait_until(lambda: not processes_in(board.folder))
        wait_until(lambda: not list(board.home.glob(".cache/clscope/scratch-*")))


def test_a_traced_launch_is_captured_and_profiled_there(openssh, tmp_path):
    flags = ["--target", openssh.address(), "--profile", "--", build_application(openssh.folder)]
    result = clscope_json("trace", *flags, env=openssh.user(tmp_path), cwd=tmp_path, status=7)
    assert result["captures"][0]["runFile"].startswith(str(tmp_path))
    assert result["profile"]["lines"][0]["executions"] == 64


def doctor(target, user, *flags):
    result = clscope_json("doctor", "--target", target, *flags, env=user, status=3)
    return [step["name"] for step in result["steps"][1:]], result["error"]


def test_a_port_that_is_not_an_ssh_server(openssh, tmp_path):
    user = openssh.user(tmp_path)
    with socket.socket() as closed, Listener(socket.socket.close) as rude:
        closed.bind(("127.0.0.1", 0))
        for port, cause in [(closed.getsockname()[1], "nothing listens"), (rude.port, "speak SSH")]:
            passed, error = doctor(openssh.address(port), user)
            assert (passed, error["step"]) == ([], "reach the target")
            assert cause in error["cause"] and "Check the port" in error["fix"]
    with socket.create_server(("127.0.0.1", 0)) as mute:
        passed, error = doctor(openssh.address(mute.getsockname()[1]), user, "--timeout", 1)
        assert passed == [] and "no answer within 1 s" in error["cause"]


def replace_key(folder, passphrase=""):
    (folder / "key").unlink()
    return make_key(folder / "key", passphrase)


def change_host_key(folder):
    (folder / "known_hosts").write_text("board " + make_key(folder / "other"))


def allow_only_rsa(folder):
    with open(folder / "ssh_config", "a") as config:
        config.write("HostKeyAlgorithms rsa-sha2-512\n")


@pytest.mark.parametrize(
    ("spoil", "cause", "fix"),
    [
        (replace_key, "none of your keys", "authorized_keys"),
        (change_host_key, "host key has changed", "ssh-keygen -R"),
        (lambda folder: (folder / "known_hosts").unlink(), "not known yet", "fingerprint"),
        (lambda folder: (folder / "key").chmod(0o644), "others can read", "chmod 600"),
        (allow_only_rsa, "algorithms", "HostKeyAlgorithms"),
    ],
)
def test_a_login_fails(openssh, tmp_path, spoil, cause, fix):
    user = openssh.user(tmp_path)
    spoil(tmp_path)
    passed, error = doctor(openssh.address(), user)
    assert (passed, error["step"]) == (["reach"], "log in")
    assert cause in error["cause"] and fix in error["fix"] and error["log"]


def test_a_password_is_never_waited_for(tmp_path):
    with running_board("dropbear") as board:
        user = board.user(tmp_path)
        replace_key(tmp_path)
        error = doctor(board.address(), user)[1]
        assert "wants a password" in error["cause"] and "ssh-copy-id" in error["fix"]


def test_someone_at_a_terminal_is_asked(openssh, tmp_path):
    user = openssh.user(tmp_path)
    openssh.authorize(replace_key(tmp_path, "open sesame"))
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", CLSCOPE, "devices", "--target", openssh.address()]
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=user, **streams) as process, open(ours, "r+b", 0) as tty:
        os.close(theirs)
        shown = b""
        while b"passphrase" not in shown:
            shown += tty.read(1000)
        tty.write(b"open sesame\n")
        assert b"Portable" in process.stdout.read() and process.wait() == 0
