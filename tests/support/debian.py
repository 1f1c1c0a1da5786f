"""A newly installed Debian, from debootstrap, with an ordinary user who may use sudo. It shares
this machine's network settings and download caches. That needs root."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import CACHE
from support.packages import cached
from support.rigs import debian_mirror

USER_ID = 1000
HOME = "/home/user"
NETWORK_VARIABLE = re.compile(r"(?i).*_proxy|.*(_cert|cert_file|_ca_certs|_ca_bundle)")


class Debian:
    def __init__(self, root, cache):
        self.root = root
        self.home = root / HOME[1:]
        self.mounts = {"/dev": (Path("/dev"), "rbind"), "/sys": (Path("/sys"), "rbind")}
        self.environment = {k: v for k, v in os.environ.items() if NETWORK_VARIABLE.fullmatch(k)}
        self.environment |= {"HOME": HOME, "LANG": "C.UTF-8", "PATH": "/usr/bin", "USER": "user"}
        for inside in ("/var/cache/apt/archives", f"{HOME}/.cache", f"{HOME}/.m2", f"{HOME}/.npm"):
            shared = cache / Path(inside).name
            shared.mkdir(parents=True, exist_ok=True)
            os.chown(shared, USER_ID, USER_ID)
            self.mounts[inside] = (shared, "bind")

    def make_folder(self, inside):
        """One that the user owns."""
        folder = self.root / Path(inside).relative_to("/")
        folder.mkdir(parents=True, exist_ok=True)
        os.chown(folder, USER_ID, USER_ID)
        return folder

    def run(self, script):
        """Runs shell lines as the user, and returns their stdout. Mounts and processes end with
        them, since they are in namespaces of their own."""
        commands = [["mount", "-t", "proc", "proc", self.root / "proc"]]
        for inside, (outside, options) in self.mounts.items():
            commands.append(["mount", "--mkdir", "-o", options, outside, f"{self.root}{inside}"])
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        enter = ["exec", "chroot", f"--userspec={USER_ID}:{USER_ID}", self.root]
        commands.append([*enter, "env", "-i", f"-C{HOME}", *variables, "bash", "-ec", script])
        lines = "\n".join(shlex.join(map(str, command)) for command in commands)
        unshare = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-ec", lines]
        done = subprocess.run(unshare, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
        assert done.returncode == 0, f"exit {done.returncode}\n{script}\n{done.stdout[-20000:]}"
        return done.stdout


def bootstrap(suite, root):
    extras = "--include=ca-certificates,git,sudo"
    command = ["/usr/sbin/debootstrap", "--variant=minbase", extras, suite, root, debian_mirror()]
    subprocess.run(command, check=True)
    subprocess.run(["chroot", root, "useradd", "-m", f"-u{USER_ID}", "user"], check=True)
    (root / "etc/sudoers.d/user").write_text("user ALL=(ALL) NOPASSWD: ALL\n")
    (root / "etc/dpkg/dpkg.cfg.d/throwaway").write_text("force-unsafe-io\n")
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\n# No service may start.\nexit 101\n")
    (root / "usr/sbin/policy-rc.d").chmod(0o755)


def share_network_settings(root):
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copy(f"/{name}", root / name)
    acquiring = subprocess.check_output(["apt-config", "dump", "--no-empty", "Acquire"], text=True)
    (root / "etc/apt/apt.conf.d/network").write_text(acquiring)
    authorities = "usr/local/share/ca-certificates"
    shutil.copytree(f"/{authorities}", root / authorities, dirs_exist_ok=True)
    subprocess.run(["chroot", root, "update-ca-certificates"], check=True)


@contextlib.contextmanager
def fresh_debian(suite, purpose):
    """Each `purpose` has its own caches, since apt locks them."""
    assert os.geteuid() == 0, "debootstrap needs root"
    base = cached(suite, lambda root: bootstrap(suite, root))
    with tempfile.TemporaryDirectory() as scratch:
        # In memory, since writing and removing so many files on a disk takes minutes.
        root = Path(scratch)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=10g", "tmpfs", root], check=True)
        try:
            subprocess.run(["cp", "-aT", base, root], check=True)
            share_network_settings(root)
            yield Debian(root, CACHE / f"{suite}-{purpose}")
        finally:
            subprocess.run(["umount", "--lazy", root], check=True)
