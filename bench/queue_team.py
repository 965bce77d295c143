"""A Redis and its helpers on loopback, for the queue's suite."""

import asyncio
import os
import subprocess
import threading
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

    def start(self, *command: Word) -> Process:
        nothing = subprocess.DEVNULL
        process = subprocess.Popen(
            list(map(str, command)), env=self.bench.env, stdout=nothing, stderr=nothing
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def start_redis(self) -> None:
        where: list[Word] = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.bench.work]
        self.redis = self.start(*self.prefix, self.server, *where, "--save", "")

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


@contextmanager
def delayed(port: int, seconds: float) -> Iterator[int]:
    """Gives another port for `port`, on which a round trip takes `seconds` longer."""
    loop = asyncio.new_event_loop()

    def deliver(sink: asyncio.StreamWriter, data: bytes) -> None:
        if not sink.is_closing():
            sink.write(data)

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        try:
            while data := await source.read(1 << 20):
                loop.call_later(seconds / 2, deliver, sink, data)
        except ConnectionError:
            pass
        sink.close()

    async def connect(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        far_source, far_sink = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(source, far_sink), carry(far_source, sink))

    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0, backlog=512))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        loop.call_soon_threadsafe(server.close)
