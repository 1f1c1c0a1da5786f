"""Runs a command that cannot open vsock sockets, which a network namespace does not confine."""

import errno
import os
import socket
import sys

import seccomp

rules = seccomp.SyscallFilter(seccomp.ALLOW)
family = seccomp.Arg(0, seccomp.MASKED_EQ, 0xFFFFFFFF, socket.AF_VSOCK)
rules.add_rule(seccomp.ERRNO(errno.EAFNOSUPPORT), "socket", family)
rules.load()
try:
    socket.socket(socket.AF_VSOCK)
except OSError:
    os.execvp(sys.argv[1], sys.argv[1:])
sys.exit("vsock is still open")
