"""adbd and Slurm listen on every interface, and adbd gives a shell to whoever connects, on vsock
too. So they run, with clscope, as nobody, in a network namespace that has only loopback, and with
no vsock. That needs root."""

import contextlib
import os
import shutil
import subprocess

from support import CLSCOPE
from support.client import Client
from support.rigs import HERE, hand_over, open_folder, script, unpacked

CONFINE = (
    'ip link set lo up && {}exec /usr/bin/python3 "$0" '
    'setpriv --reuid 65534 --regid 65534 --clear-groups "$1"'
)


class Confined:
    """A clscope server, `client`, beside daemons. Its tests keep their files in `folder`."""

    def __init__(self, folder, client):
        self.folder, self.client = folder, client

    def shell(self, command):
        """Runs a command in the confinement, and returns what it printed."""
        (self.folder / "commands").write_text(command + "\n")
        return (self.folder / "answers").read_text()


@contextlib.contextmanager
def confined(packages, prepare, network=""):
    """`prepare(folder, root)` returns the environment, and shell lines that start the daemons, each
    with `daemon COMMAND`, and wait for them with `retry COMMAND`.
    `root` holds the packages."""
    with open_folder() as folder:
        root = shutil.copytree(packages, folder / "root", symlinks=True)
        (folder / "bin").mkdir()
        for path in CLSCOPE.parent.glob("*clscope*"):
            shutil.copy(path, folder / "bin")
        for name in ("commands", "answers"):
            os.mkfifo(folder / name)
        environment, start = prepare(folder, root)
        environment |= {"HOME": folder, "XDG_CACHE_HOME": folder / ".cache"}
        environment["PATH"] = f"{root}/usr/bin:{root}/usr/sbin:/usr/bin:/usr/sbin"
        test = script(
            folder / "test",
            'daemon() { "$@" </dev/null >>daemons.log 2>&1 & started="$! $started"; }\n'
            'retry() { for _ in $(seq 999); do sh -c "$1" && return; sleep 0.1; done; exit 1; }\n'
            'answer() { while read -r line <commands; do sh -c "$line" >answers 2>&1; done; }\n'
            f"trap 'kill $started; wait' EXIT\ndaemon answer\n{{\n{start}\n}} </dev/null >&2\n"
            "bin/clscope serve",
        )
        hand_over(folder)
        confine = CONFINE.format(network)
        command = [shutil.which("unshare"), "-n", "sh", "-c", confine, HERE / "no_vsock.py", test]
        try:
            with Client(command, env=environment, cwd=folder) as client:
                yield Confined(folder, client.initialize())
        finally:
            print(subprocess.getoutput(f"tail -n 40 {folder}/daemons.log"))


PHONE, LOCKED_PHONE = "127.0.0.1:5555", "127.0.0.1:5557"


def phones():
    """Debian's adbd, and a mock of a phone whose owner never taps Allow."""

    def prepare(folder, root):
        shutil.copy(HERE / "locked_phone.py", folder)
        libraries = ":".join(map(str, root.glob("usr/lib/*/android")))
        start = f"""
            daemon adbd
            daemon python3 locked_phone.py {LOCKED_PHONE.split(":")[1]}
            daemon adb nodaemon server
            retry "grep -q ' 0100007F:13AD 00000000:0000 0A' /proc/net/tcp"
            retry 'adb connect {PHONE}; adb get-state'"""
        return {"ADB_MDNS": "0", "ADB_EMU": "0", "LD_LIBRARY_PATH": libraries}, start

    return confined(unpacked("adb", "adb", "adbd", suite="bookworm-backports"), prepare)


def cluster():
    """Slurm, with one node."""

    def prepare(folder, root):
        plugins = next(root.glob("usr/lib/*/slurm-wlm"))
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "slurm.conf").write_text(f"""
            ClusterName=test
            SlurmctldHost={os.uname().nodename.split(".")[0]}(127.0.0.1)
            SlurmUser=nobody
            SlurmdUser=nobody
            AuthInfo=socket={folder}/munge.socket
            PluginDir={plugins}
            StateSaveLocation={folder}/state
            SlurmdSpoolDir={folder}/spool
            SlurmctldPidFile={folder}/slurmctld.pid
            SlurmdPidFile={folder}/slurmd.pid
            ProctrackType=proctrack/linuxproc
            MpiDefault=none
            MailProg=/bin/true
            ReturnToService=2
            MessageTimeout=60
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SlurmdParameters=config_overrides
            NodeName=node NodeAddr=127.0.0.1 CPUs=8
            PartitionName=main Nodes=node Default=YES State=UP
            PartitionName=closed Nodes=node State=DOWN
            """)
        start = f"""
            mungekey --create --keyfile munge.key
            daemon munged --foreground --force --key-file {folder}/munge.key \\
                --socket {folder}/munge.socket --pid-file {folder}/munge.pid \\
                --seed-file {folder}/munge.seed
            retry '[ -S munge.socket ]'
            daemon slurmctld-wlm -D
            daemon slurmd-wlm -D -N node -d {root}/usr/sbin/slurmstepd-wlm
            retry 'sinfo | grep -q idle'"""
        libraries = f"{plugins}:{plugins.parent}"
        return {"SLURM_CONF": folder / "slurm.conf", "LD_LIBRARY_PATH": libraries}, start

    packages = ("slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "munge")
    # Slurm's getaddrinfo refuses even 127.0.0.1 where that is the only address.
    return confined(unpacked("slurm", *packages), prepare, "ip address add 127.0.0.2 dev lo && ")
