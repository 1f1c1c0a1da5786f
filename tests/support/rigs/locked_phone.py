"""Speaks just enough of adb's protocol to ask for a key, and never accepts one."""

import socket
import struct
import sys

AUTH, TOKEN, PUBLIC_KEY = int.from_bytes(b"AUTH", "little"), 1, 3

server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
while True:
    with server.accept()[0].makefile("rwb") as stream:
        while header := stream.read(24):
            command, kind, _, size, _, _ = struct.unpack("<6I", header)
            stream.read(size)
            if (command, kind) != (AUTH, PUBLIC_KEY):
                stream.write(struct.pack("<6I20x", AUTH, TOKEN, 0, 20, 0, AUTH ^ 0xFFFFFFFF))
                stream.flush()
