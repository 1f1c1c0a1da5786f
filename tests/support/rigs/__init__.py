"""Real servers that stand for boards, phones and clusters, and the packages they come from."""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

from support.client import PATIENCE
from support.packages import cached
from support.processes import eventually

HERE = Path(__file__).parent
NOBODY = 65534
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def debian_mirror():
    """The one that this machine's own release comes from."""
    ask = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    lines = subprocess.check_output(ask, text=True).splitlines()
    return next(uri for release, uri in map(str.split, lines) if "-" not in release)


def unpacked(name, *packages, architecture=None, suite=None):
    """A folder with Debian packages, unpacked so that no service starts. It has the dependencies
    that this machine lacks or, for another architecture, all of them."""

    def unpack(folder):
        with tempfile.TemporaryDirectory() as scratch:
            state = Path(scratch)
            for part in ("partial", "lists/partial"):
                (state / part).mkdir(parents=True)
            # These hooks would clean the machine's own cache.
            (state / "apt.conf").write_text("#clear APT::Update::Post-Invoke;\n")
            options = {
                "Dir::State::Lists": state / "lists",
                "Dir::Cache": state,
                "Dir::Cache::Archives": state,
                "APT::Sandbox::User": "",
                "Debug::NoLocking": 1,
            }
            if architecture:
                options["APT::Architecture"] = options["APT::Architectures"] = architecture
                options["Dir::State::Status"] = "/dev/null"
            if suite:
                options["Dir::Etc::SourceList"] = state / "suite.list"
                source = f"deb [signed-by={KEYRING}] {debian_mirror()} {suite} main\n"
                (state / "suite.list").write_text(source)
            apt = ["apt-get", "-qq", "-c", state / "apt.conf"]
            apt += [f"-o{key}={value}" for key, value in options.items()]
            subprocess.run([*apt, "update"], check=True)
            fetch = ["install", "--download-only", "--no-install-recommends"]
            subprocess.run([*apt, *fetch, *(["-t", suite] if suite else []), *packages], check=True)
            subprocess.run([*apt, "download", *packages], cwd=state, check=True)
            for package in state.glob("*.deb"):
                subprocess.run(["dpkg", "-x", package, folder], check=True)

    return cached(name, unpack)


@contextlib.contextmanager
def open_folder():
    """Unlike pytest's folders, one that a server which has given up root can enter."""
    with tempfile.TemporaryDirectory(prefix="clscope-rig-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


def hand_over(folder):
    if os.geteuid() == 0:
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def wait_until(condition):
    value = eventually(condition, PATIENCE)
    assert value, "the condition never held"
    return value


def processes_in(folder):
    """Those whose command line names the folder."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(folder) in path.read_bytes():
                found.append(int(path.parent.name))
    return found


def build(source, output, *options, compiler=("clang-19",)):
    subprocess.run([*compiler, "-O1", HERE / source, "-o", output, *options], check=True)
    return output


def build_application(folder):
    """Launches the kernel `scale` three times, and prints its arguments."""
    return build("application.c", folder / "application", "-l:libOpenCL.so.1")


class Listener:
    """Serves each connection to a port of its own, on loopback, in a thread."""

    def __init__(self, serve):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        threading.Thread(target=self._accept, args=[serve], daemon=True).start()

    def _accept(self, serve):
        with contextlib.suppress(OSError):
            while connection := self.socket.accept()[0]:
                threading.Thread(target=serve, args=[connection], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()
