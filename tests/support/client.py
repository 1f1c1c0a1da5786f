"""A JSON-RPC client, and a runner for the command line."""

import itertools
import json
import queue
import subprocess
import threading
from concurrent.futures import Future

from support import CLSCOPE

PATIENCE = 600


class RequestError(Exception):
    def __init__(self, error):
        super().__init__(json.dumps(error, indent=1))
        self.code = error["code"]
        self.data = error.get("data")


class Client:
    """Calls `on_reply(method, message)` with each reply that `request` waits for."""

    def __init__(self, command=(CLSCOPE, "serve"), on_reply=None, prefix=(), **popen):
        self.process = subprocess.Popen(
            [*prefix, *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen
        )
        self.on_reply = on_reply
        self.incoming = queue.Queue()
        self.pending = {}
        self.ids = itertools.count(1)
        self.writing = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def initialize(self, **params):
        params = {"processId": None, "rootUri": None, "capabilities": {}} | params
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})
        return self

    def write(self, data):
        with self.writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message, default=str).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def start(self, method, params=None):
        """Returns a future of the whole reply, with the request's `id`."""
        future = Future()
        future.id = next(self.ids)
        self.pending[future.id] = future
        self.send({"id": future.id, "method": method, "params": params})
        return future

    def request(self, method, params=None):
        reply = self.start(method, params).result(PATIENCE)
        if self.on_reply:
            self.on_reply(method, reply)
        if "error" in reply:
            raise RequestError(reply["error"])
        return reply["result"]

    def failure(self, method, params=None):
        """The `{step, cause, fix}` of a request that must fail."""
        try:
            result = self.request(method, params)
        except RequestError as error:
            return error.data
        raise AssertionError(f"{method} succeeded: {result}")

    def wait_for(self, wanted):
        """The next message, other than an awaited reply, for which `wanted` holds."""
        while not wanted(message := self.incoming.get(timeout=PATIENCE)):
            pass
        return message

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            message = json.loads(stream.read(int(header.split(b":")[1])))
            if "method" not in message and message["id"] in self.pending:
                self.pending.pop(message["id"]).set_result(message)
            else:
                self.incoming.put(message)
        for future in list(self.pending.values()):
            future.set_exception(EOFError("the server closed its output"))


def clscope(*arguments, status=0, prefix=(), **run):
    """Runs the command line, and checks its exit status."""
    done = subprocess.run(
        [*prefix, CLSCOPE, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        **run,
    )
    assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def clscope_json(command, *arguments, **run):
    return json.loads(clscope(command, "--json", *arguments, **run).stdout)
