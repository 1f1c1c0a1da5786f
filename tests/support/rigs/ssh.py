"""OpenSSH and Dropbear on 127.0.0.1, with keys, an account and a configuration of their own."""

import contextlib
import json
import os
import queue
import shutil
import socket
import subprocess
import threading
import time

from support.rigs import NOBODY, Listener, hand_over, open_folder, script, unpacked


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Board:
    """`kind` is "openssh", or "dropbear", which has only BusyBox. Both print a banner on stdout.
    Under root they run as nobody, who cannot read the tests' sources and data."""

    def __init__(self, kind, folder):
        self.folder, self.home = folder, folder / "home"
        packages = unpacked("ssh-servers", "openssh-server", "dropbear-bin", "busybox")
        self.ids = (NOBODY, NOBODY) if os.geteuid() == 0 else (os.getuid(), os.getgid())
        (folder / "passwd").write_text("board:*:{}:{}::{}:/bin/sh\n".format(*self.ids, self.home))
        (folder / "group").write_text(f"board:*:{self.ids[1]}:\n")
        (self.home / ".ssh").mkdir(parents=True, mode=0o700)
        self.host_key = make_key(folder / "host")

        path = "/usr/bin:/bin"
        if kind == "openssh":
            (folder / "sshd_config").write_text(
                f"HostKey {folder}/host\nStrictModes no\nPasswordAuthentication no\n"
                "KbdInteractiveAuthentication no\n"
            )
            server = shutil.copy(packages / "usr/sbin/sshd", folder)
            self.command = [server, "-i", "-f", folder / "sshd_config", "-E", folder / "log"]
        else:
            key = folder / "host.dropbear"
            convert = [packages / "usr/bin/dropbearconvert", "openssh", "dropbear"]
            subprocess.run([*convert, folder / "host", key], check=True, capture_output=True)
            self.command = [shutil.copy(packages / "usr/sbin/dropbear", folder), "-i", "-r", key]
            (path := folder / "bin").mkdir()
            busybox = shutil.copy(packages / "bin/busybox", folder)
            subprocess.run([busybox, "--install", "-s", path], check=True)
            (path / "ld").symlink_to(shutil.which("ld"))  # PoCL links each kernel.
        self.login = script(
            folder / "login",
            r"printf 'Welcome!\r\nContent-Length: 7\r\n\r\n\377 and no end of line'"
            f'\nexport PATH={path}\nexec sh -c "$SSH_ORIGINAL_COMMAND"',
        )
        self.authorize(make_key(folder / "user"))
        hand_over(folder)
        self.servers = []

    def authorize(self, public_key):
        with open(self.home / ".ssh/authorized_keys", "a") as keys:
            keys.write(f'command="{self.login}" {public_key}')

    def serve(self, connection):
        """As inetd does, which leaves no race for the port."""
        environment = {
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_PASSWD": self.folder / "passwd",
            "NSS_WRAPPER_GROUP": self.folder / "group",
        }
        drop = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection:
            self.servers.append(
                subprocess.Popen(
                    self.command, stdin=connection, stdout=connection, env=environment, **drop
                )
            )

    def address(self, port=None):
        return f"ssh://board@127.0.0.1:{port or self.port}"

    def user(self, folder, targets=None, config=""):
        """The environment of a user whose ssh reads nothing but files in `folder`."""
        shutil.copy(self.folder / "user", folder / "key")
        (folder / "known_hosts").write_text(f"board {self.host_key}")
        (folder / "ssh_config").write_text(
            f'{config}\nIdentityFile "{folder}/key"\nIdentitiesOnly yes\nIdentityAgent none\n'
            f'UserKnownHostsFile "{folder}/known_hosts"\nGlobalKnownHostsFile /dev/null\n'
            "HostKeyAlias board\nKexAlgorithms curve25519-sha256\n"
        )
        script(folder / "bin/ssh", f'exec {shutil.which("ssh")} -F "{folder}/ssh_config" "$@"')
        return with_targets(folder, targets or {}) | {"PATH": f"{folder}/bin:{os.environ['PATH']}"}


def with_targets(folder, targets):
    """The environment of a user who has named these targets."""
    (folder / "clscope").mkdir(exist_ok=True)
    (folder / "clscope/targets.json").write_text(json.dumps(targets, default=str))
    return os.environ | {"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}


@contextlib.contextmanager
def running_board(kind):
    with open_folder() as folder:
        board = Board(kind, folder)
        with Listener(board.serve) as listener:
            board.port = listener.port
            yield board
        for server in board.servers:
            server.kill()
            server.wait()


class Cable(Listener):
    """Carries connections to a port, `delay` seconds each way. It counts, and can be cut."""

    def __init__(self, port, delay=0):
        self.far_port, self.delay = port, delay
        self.ends, self.dead = [], set()
        self.connections = self.sent = 0
        super().__init__(self._join)

    def cut(self):
        """Both ends learn of it at once."""
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def pull(self):
        """Neither end is told. Later connections work."""
        self.dead.update(self.ends)

    def _join(self, near):
        far = socket.create_connection(("127.0.0.1", self.far_port))
        self.connections += 1
        self.ends += [near, far]
        threading.Thread(target=self._carry, args=[far, near, False], daemon=True).start()
        self._carry(near, far, True)

    def _carry(self, source, sink, outward):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        under_way = queue.Queue()
        threading.Thread(target=self._deliver, args=[under_way, sink], daemon=True).start()
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                self.sent += len(data) if outward else 0
                under_way.put((time.monotonic() + self.delay, data))
        under_way.put((0, b""))

    def _deliver(self, under_way, sink):
        with contextlib.suppress(OSError):
            while (item := under_way.get())[1] and sink not in self.dead:
                time.sleep(max(item[0] - time.monotonic(), 0))
                sink.sendall(item[1])
            if sink not in self.dead:
                sink.shutdown(socket.SHUT_WR)

    def __exit__(self, *_):
        self.cut()
        super().__exit__()
