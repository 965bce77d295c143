"""A Redis and its helpers on loopback, for the queue's suite."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import Bench, Word
from team import free_port

Process = subprocess.Popen[bytes]
PREFIX = "shaderd:queue:1:"


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Team:
    """`prefix` comes before the commands of Redis and the helpers."""

    def __init__(self, bench: Bench, server: str, stack: ExitStack, prefix: Sequence[Word]) -> None:
        self.bench, self.server, self.stack, self.prefix = bench, server, stack, prefix
        self.port = free_port()
        self.helpers: list[Process] = []
        self.start_redis()
        self.await_helpers()

    def start(self, *command: Word, stdout: int = subprocess.DEVNULL) -> Process:
        process = subprocess.Popen(
            list(map(str, command)), env=self.bench.env, stdout=stdout, stderr=subprocess.DEVNULL
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def start_redis(self) -> None:
        where: list[Word] = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.bench.work]
        self.redis = self.start(*self.prefix, self.server, *where, "--save", "")

    def start_delay(self, latency_ms: int) -> int:
        """Gives another port for Redis, on which a round trip takes that much longer."""
        program = self.bench.build / "bench/bench-delay"
        proxy = self.start(program, self.port, latency_ms // 2, stdout=subprocess.PIPE)
        assert proxy.stdout is not None
        return int(proxy.stdout.readline())

    def ask(self, *words: Word) -> str:
        return self.bench.run(*self.prefix, "redis-cli", "-p", self.port, *words)

    def add_helpers(self, count: int, *flags: Word, port: int | None = None) -> None:
        command = [*self.prefix, self.bench.build / "bin/shaderd", "--jobs", "1", *flags]
        url = f"redis://127.0.0.1:{port or self.port}"
        self.helpers += [self.start(*command, "--serve-queue", url) for _ in range(count)]
        self.await_helpers()

    def await_helpers(self) -> None:
        deadline = time.monotonic() + 60
        command = ["redis-cli", "-p", str(self.port), "ZCARD", PREFIX + "helpers"]
        while subprocess.run(command, capture_output=True).stdout != b"%d\n" % len(self.helpers):
            if time.monotonic() > deadline:
                raise SystemExit(f"{self.server} or its helpers did not start")
            time.sleep(0.02)


@contextmanager
def team_of(bench: Bench, server: str, prefix: Sequence[Word] = ()) -> Iterator[Team]:
    with ExitStack() as stack:
        yield Team(bench, server, stack, prefix)
