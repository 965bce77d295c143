"""A real Redis or Valkey on loopback, with the documented ACLs, and helpers on it."""

import signal
import socket
import subprocess

from servers import free_port, is_open
from world import ROOT, need, wait_until

PREFIX = "shaderd:queue:1:"


class Queue:
    def __init__(self, w, server="redis-server"):
        self.w, self.server, self.port = w, need(server), free_port()
        rules = (ROOT / "docs/queue.md").read_text().splitlines()
        users = [line.replace("ACL SETUSER", "user") for line in rules if "ACL SETUSER" in line]
        self.users = w.write("../users.acl", "\n".join([*users, "user default on nopass ~* +@all"]))
        self.start()
        w.env.update(SHADERD_QUEUE=self.url("client"), SHADERD_JOBS=1)

    def start(self):
        where = ["--bind", "127.0.0.1", "--port", self.port]
        self.process = self.w.start(
            self.server, *where, "--save", "", "--aclfile", self.users, stdout=subprocess.DEVNULL
        )
        wait_until(lambda: is_open(self.port))
        self.socket = socket.create_connection(("127.0.0.1", self.port))
        self.replies = self.socket.makefile("rb")

    def url(self, role):
        return f"redis://shaderd-{role}:PASSWORD@127.0.0.1:{self.port}"

    def ask(self, *words):
        words = [word if isinstance(word, bytes) else str(word).encode() for word in words]
        parts = b"".join(b"$%d\r\n%s\r\n" % (len(word), word) for word in words)
        self.socket.sendall(b"*%d\r\n%s" % (len(words), parts))
        return self.read()

    def read(self):
        line = self.replies.readline()
        kind, rest = line[:1], line[1:-2]
        if kind in b"+-":
            return rest.decode()
        if kind == b":" or rest == b"-1":
            return int(rest) if kind == b":" else None
        if kind == b"*":
            return [self.read() for _ in range(int(rest))]
        return self.replies.read(int(rest) + 2)[:-2]

    def add_helper(self, *flags, **env):
        helper = self.w.start("shaderd", "--serve-queue", self.url("helper"), *flags, env=env)
        while b"waiting for jobs" not in (line := helper.stderr.readline()):
            assert b"serving the toolchain" in line, line
        helper.name = line.decode().split()[-1]
        return helper

    def freeze(self, process):
        """Stops a process until the test ends."""
        process.send_signal(signal.SIGSTOP)
        process.terminate = process.kill

    def status(self):
        return self.w.report("status")["queues"][0]

    def await_helpers(self, count):
        self.w.report("stats")
        wait_until(lambda: len(self.status()["helpers"]) == count)

    def stream(self):
        return PREFIX + "jobs:" + self.w.report("toolchain")["identity"]
