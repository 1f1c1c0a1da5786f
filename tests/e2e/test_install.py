"""What a new user does first, on a newly installed Debian 12."""

import json
import re
import shutil
import subprocess

import pytest

from support import EXAMPLES, ROOT
from support.debian import fresh_debian
from support.packages import locked

pytestmark = pytest.mark.full

# One test for each thing that ./dev or a test fetches.
SAMPLE = "-k 'ptxas or documented_client or theme_follows or completions'"


def publish_checkout(destination):
    """A repository of the checkout as it is now, committed or not."""
    subprocess.run(["git", "init", "-q", "--bare", destination], check=True)
    git = ["git", f"--git-dir={destination}", f"--work-tree={ROOT}"]
    subprocess.run([*git, "add", "--all"], check=True)
    author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    subprocess.run([*git, *author, "commit", "-qm", "All"], check=True)


def test_the_readmes_commands_work_in_a_clone():
    first, second = re.findall(
        r"(?m)^    (\./dev (?:run|test).*)", (ROOT / "README.md").read_text()
    )
    with fresh_debian("bookworm", "clone") as debian:
        publish_checkout(debian.home / "clscope.git")
        debian.run("sudo chown -R user clscope.git; git clone -q file://$PWD/clscope.git")
        assert "Lines (counted" in debian.run(f"cd clscope; {first}")
        debian.environment["PYTEST_ADDOPTS"] = SAMPLE
        assert re.search(r"\d+ passed", debian.run(f"cd clscope; {second}"))


def test_the_packages_work_without_the_checkout():
    with fresh_debian("bookworm", "packages") as debian:
        with locked("packages"):
            subprocess.run([ROOT / "dev", "package", "archive", "deb"], check=True)
            for pattern, name in ("*.deb", "clscope.deb"), ("*.tar.zst", "clscope.tar.zst"):
                newest = max(ROOT.glob(f"dist/{pattern}"), key=lambda path: path.stat().st_mtime)
                shutil.copy(newest, debian.home / name)
        unpacked = debian.make_folder("/opt/sömé where")
        unpack = ["tar", "-xf", debian.home / "clscope.tar.zst", "--strip-components=1"]
        subprocess.run(unpack, cwd=unpacked, check=True)
        shutil.copy(EXAMPLES / "matmul.cl", debian.home)

        # Before anything is installed. Both back ends need libclc, and Clang its headers.
        archived = "'/opt/sömé where/bin/clscope'"
        for profile, instruction in ("amd-gfx906", "s_barrier"), ("nvidia-sm90", "bar.sync"):
            analysis = f"{archived} analyze matmul.cl --assembly --profile {profile}"
            assert instruction in debian.run(analysis)

        debian.run("sudo apt-get update; sudo apt-get install -y ./clscope.deb")
        example = "/usr/share/doc/clscope/examples/matmul.cl"
        for program, target in ("clscope", "local"), ("clscope", "exec:env"), (archived, "local"):
            command = f"{program} profile {example} --arg n=64 --json --target {target}"
            lines = json.loads(debian.run(command))["lines"]
            assert max(line["executions"] for line in lines) >= 64**3
        assert "exit status 0" in debian.run("clscope trace -- true")
        listed = debian.run("dpkg --verify clscope; dpkg --listfiles clscope")
        for platform in ("x86_64", "aarch64", "armv7"):
            for name in ("clscope-agent", "libclscope-trace.so"):
                assert f"/targets/{platform}/{name}\n" in listed
        for ending in ("man1/clscope.1.gz", "completions/clscope", "/_clscope", "/clscope.fish"):
            assert f"{ending}\n" in listed
