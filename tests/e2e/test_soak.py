"""Many mixed requests, some cancelled, while the server's agents and workers are killed."""

import collections
import concurrent.futures
import contextlib
import os
import random
from pathlib import Path

import psutil
import pytest

from support.client import PATIENCE
from support.editing import Editor
from support.processes import alive, descendants, eventually

SOURCE = """
kernel void twice(global const int* x, global int* y) {
    y[get_global_id(0)] = 2 * x[get_global_id(0)];
}
kernel void endless(volatile global int* x) { while (*x != -1) {} }
"""
CANCELLED, AT_ONCE = -32800, 8


class Soak:
    def __init__(self, editor, folder):
        self.editor, self.folder, self.random = editor, folder, random.Random(1)
        self.pid = editor.process.pid
        (folder / "k.cl").write_text(SOURCE)
        self.document = editor.open(folder / "edited.cl", SOURCE + "\n")
        self.outcomes = collections.Counter()
        self.launch = {"source": folder / "k.cl", "kernel": "twice", "global": [8], "local": [8]}
        self.launch |= {"repeat": 1, "args": {"x": "8:range", "y": 8}}
        self.saved = editor.request("opencl/run", self.launch)

    def requests(self):
        """Each kind: its weight, method and parameters, and part of the cause if it must fail."""
        values = [self.random.randrange(50) for _ in range(8)]
        launch = self.launch | {"args": {"x": values, "y": 8}}
        checked = launch | {"expect": {"y": [2 * value for value in values]}}
        endless = self.launch | {"kernel": "endless", "args": {"x": 1}, "timeout": 0.05}
        place = {"textDocument": {"uri": self.document.uri}}
        place["position"] = {"line": 2, "character": 10}
        return [
            (300, "opencl/run", checked, None),
            (60, "opencl/sanitize", checked, None),
            (20, "opencl/profile", checked, None),
            (60, "opencl/analyze", {"source": launch["source"], "kernel": "twice"}, None),
            (60, "opencl/build", {"source": launch["source"]}, None),
            (40, "opencl/devices", {}, None),
            (20, "opencl/compare", {"before": self.saved, "after": self.saved}, None),
            (10, "opencl/report", {"result": self.saved}, None),
            (2, "opencl/tune", launch | {"sweep": {"local_x": [4, 8]}, "local": []}, None),
            (5, "opencl/trace", {"command": ["true"], "log": self.new_log()}, None),
            (2, "opencl/run", endless, "timed out"),
            (40, "opencl/run", launch | {"kernel": "absent"}, "absent"),
            (150, "textDocument/hover", place, None),
            (60, "textDocument/completion", place, None),
            (60, "textDocument/documentSymbol", place, None),
        ]

    def new_log(self):
        return self.folder / f"log-{self.random.getrandbits(64)}"

    def warm_up(self):
        for _, method, params, refusal in self.requests():
            self.judge(method, refusal, self.editor.start(method, params), disturbed=False)

    def kill_one(self):
        """psutil sends no signal to a process ID that has been used again."""
        with contextlib.suppress(psutil.Error, IndexError):
            child = self.random.choice(psutil.Process(self.pid).children(recursive=True))
            if child.name() in ("clscope-agent", "clscope-worker"):
                child.kill()
                self.outcomes["kills"] += 1

    def judge(self, method, refusal, request, disturbed):
        reply = request.result(PATIENCE)
        error = reply.get("error")
        if not error:
            assert not refusal
            if method.startswith("opencl/"):
                assert [f for f in reply["result"]["findings"] if f["severity"] == "error"] == []
            self.outcomes["answered"] += 1
        elif refusal and refusal in error["message"]:
            self.outcomes["refused"] += 1
        elif error["code"] == CANCELLED:
            assert hasattr(request, "cancelled_here"), (method, error)
            self.outcomes["cancelled"] += 1
        else:
            assert disturbed and "(Killed)" in str(error), (method, error)
            self.outcomes["lost"] += 1

    def run(self, count, disturbed):
        running = {}
        for left in reversed(range(count)):
            kinds = self.requests()
            _, method, params, refusal = self.random.choices(kinds, [k[0] for k in kinds])[0]
            running[self.editor.start(method, params)] = method, refusal
            chance = self.random.random()
            if disturbed and chance < 0.08:
                request = self.random.choice(list(running))
                request.cancelled_here = True
                self.editor.notify("$/cancelRequest", {"id": request.id})
            elif disturbed and chance < 0.1:
                self.kill_one()
            elif chance > 0.95:
                self.edit(left)
            while len(running) >= (AT_ONCE if left else 1):
                done, _ = concurrent.futures.wait(running, PATIENCE, "FIRST_COMPLETED")
                assert done, f"no reply to {list(running.values())}"
                for request in done:
                    self.judge(*running.pop(request), request, disturbed)
        self.require_no_second_reply()

    def edit(self, number):
        self.document.change(len(SOURCE), len(self.document.text), f"constant int n = {number};")

    def require_no_second_reply(self):
        while not self.editor.incoming.empty():
            assert "method" in self.editor.incoming.get()

    def usage(self):
        children = descendants(self.pid)
        folders = [self.folder / "temporary", self.folder / "cache/clscope"]
        return {
            "processes": len(children),
            # Each child has three.
            "descriptors": len(os.listdir(f"/proc/{self.pid}/fd")) - 3 * len(children),
            "threads": len(os.listdir(f"/proc/{self.pid}/task")),
            "files": sum(path.is_file() for folder in folders for path in folder.rglob("*")),
            "kB": own_kilobytes(self.pid),
            "kB of the largest child": max(map(own_kilobytes, children), default=0),
        }


def own_kilobytes(pid):
    with contextlib.suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("RssAnon:")[1].split()[0])
    return 0


def soak(folder, count):
    """What is in use after each fifth of the requests, and then after as many undisturbed ones."""
    (folder / "temporary").mkdir()
    environment = {"TMPDIR": f"{folder}/temporary", "XDG_CACHE_HOME": f"{folder}/cache"}
    with Editor(env=os.environ | environment) as editor:
        session = Soak(editor.start_in(folder), folder)
        session.warm_up()
        usages = []
        for disturbed in [True] * 5 + [False]:
            if not disturbed:
                # So that the editor forgets a text on which its worker was killed.
                session.edit(-1)
            session.run(count // 5, disturbed)
            usages.append(session.usage())
            print(usages[-1], dict(session.outcomes))
        first = usages[0]
        assert eventually(lambda: session.usage()["descriptors"] <= first["descriptors"])
        children = descendants(editor.process.pid)
    session.require_no_second_reply()
    assert editor.pending == {} and not any(map(alive, children))
    assert session.outcomes["answered"] > count and session.outcomes["cancelled"] > 0
    # The agents, the workers of the commands, and those of the editor.
    assert max(usage["processes"] for usage in usages) <= 4 + os.cpu_count() + 1 + 4
    assert list((folder / "temporary").iterdir()) == []
    assert list(folder.rglob(".clscope-*")) == []
    return usages


def test_a_short_soak(tmp_path):
    soak(tmp_path, 400)


@pytest.mark.full
@pytest.mark.unsanitized("it measures memory, which ASan holds back")
def test_a_long_soak(tmp_path):
    _, early, *_, last = soak(tmp_path, 10_000)
    assert last["kB"] < early["kB"] + 4096
    assert last["threads"] <= early["threads"] + 4
    assert last["files"] <= early["files"] + 2
