"""What a link costs: through OpenSSH on loopback, with a delay added to count round trips."""

import subprocess
import tempfile
from pathlib import Path

from bench import interleaved, row
from support.client import Client, clscope
from support.rigs import commands
from support.rigs.ssh import Cable, running_board

ROUND_TRIP = 0.1
BULK = 256 << 20


def round_trips(what, local, remote, rounds, target=None):
    here, there = interleaved([local, remote], rounds + 1)
    trips = (there - here) / ROUND_TRIP
    figures = f"{there * 1e3:.0f} ms, local {here * 1e3:.0f} ms: {trips:.1f} round trips"
    row(what, figures, target and f"at most {target}", target and trips <= target)


def latency(board, folder):
    with Cable(board.port, ROUND_TRIP / 2) as cable, Client(env=board.user(folder)) as client:
        client.initialize()
        target = board.address(cable.port)
        params = commands.launch(folder, "local") | {"args": {"x": "1024:random", "y": "1024"}}
        edits = iter(range(1000))

        def request(method, where, edit=False):
            more = {"target": where}
            return lambda: client.request(
                method, params | more | ({"defines": {"EDIT": next(edits)}} if edit else {})
            )

        for name in ("run", "profile", "sanitize"):
            jobs = [request(f"opencl/{name}", where) for where in ("local", target)]
            interleaved(jobs, 1)
            round_trips(f"warm {name}, 100 ms away", *jobs, 10, 3 if name == "run" else None)
        jobs = [request("opencl/run", where, edit=True) for where in ("local", target)]
        round_trips("warm run after an edit", *jobs, 4, 3)

        def command_line(user):
            login = ["ssh", "-p", str(cable.port), "board@127.0.0.1", "true"]
            run = ["run", params["source"], "--global", 1024, "--repeat", 1]
            run += ["--arg", "x=1024", "--arg", "y=1024", "--target"]
            jobs = [
                lambda: clscope(*run, "local"),
                lambda: clscope(*run, target, env=user),
                lambda: subprocess.run(login, env=user, capture_output=True, check=True),
            ]
            interleaved(jobs, 1)
            here, there, bare = interleaved(jobs, 3)
            return (
                f"{there * 1e3:.0f} ms, local {here * 1e3:.0f} ms, `ssh true` {bare * 1e3:.0f} ms"
            )

        row("command line", command_line(board.user(folder)))
        shared = f"ControlMaster auto\nControlPath {folder}/shared\nControlPersist 5"
        row("command line, with ControlPersist", command_line(board.user(folder, config=shared)))


def throughput(board, folder):
    user = board.user(folder)
    data = folder / "bulk.bin"
    data.write_bytes(bytes(range(256)) * (BULK // 256))
    (folder / "first.cl").write_text("__kernel void first(__global const uchar *x) {}")
    params = {"source": folder / "first.cl", "global": [1], "args": {"x": f"@{data}"}, "repeat": 1}

    def pipe():
        with open(data) as file:
            copy = ["ssh", "-p", str(board.port), "board@127.0.0.1", "cat >/dev/null"]
            subprocess.run(copy, env=user, stdin=file, capture_output=True, check=True)

    with Client(env=user) as client:
        params["target"] = board.address()
        client.initialize().request("opencl/run", params | {"args": {"x": "16"}})
        for what in ("256 MiB of data", "the same data again"):
            ours, theirs = interleaved([lambda: client.request("opencl/run", params), pipe], 1)
            row(what, f"{ours:.2f} s, `ssh cat` {theirs:.2f} s")


def main():
    with running_board("openssh") as board, tempfile.TemporaryDirectory() as scratch:
        latency(board, Path(scratch))
        throughput(board, Path(scratch))
