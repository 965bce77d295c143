"""The team cache: builds through a sound and through a sick remote, and the server's rate."""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import Bench, Word, show, show_pair
from plain import check_bytes, show_speedups

FAULTS = ["refusing", "hanging", "401", "500", "damaged", "another key", "50 ms late"]


class Sick(BaseHTTPRequestHandler):
    """The first part of the path says how it misbehaves."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    sound_entry = b""

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = FAULTS[int(self.path.split("/")[1])]
        time.sleep({"hanging": 3600, "50 ms late": 0.05}.get(fault, 0))
        bodies = {"damaged": self.sound_entry[:-1], "another key": self.sound_entry}
        body = bodies.get(fault, b"") if self.command == "GET" else b""
        is_absent = self.command == "GET" and not body
        self.send_response(int(fault) if fault.isdigit() else 404 if is_absent else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_GET

    def log_message(self, format: str, *args: object) -> None:
        pass


class QuietServer(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: object, client_address: object) -> None:
        """The daemon hangs up on transfers that it no longer needs."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(*command: Word) -> Iterator[None]:
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as server:
        time.sleep(0.5)
        try:
            yield
        finally:
            server.terminate()


def shaderd_server(bench: Bench, port: int) -> list[Word]:
    (bench.work / "token").write_text("token")
    listen = ["--listen", f"127.0.0.1:{port}", "--write-token-file", str(bench.work / "token")]
    return [bench.build / "bin/shaderd", *listen, "--dir", bench.work / "server"]


def through(bench: Bench, url: str, checkout: str, as_batch: bool = False) -> float:
    bench.empty_cache()
    bench.env.update(SHADERD_REMOTE=url, SHADERD_REMOTE_TOKEN="token")
    calls = bench.checkout(checkout)
    seconds = bench.batch(calls) if as_batch else bench.one_by_one(calls)
    del bench.env["SHADERD_REMOTE"]
    return seconds


def from_server(bench: Bench, url: str, as_batch: bool) -> float:
    seconds = through(bench, url, "second", as_batch)
    stats = bench.report("stats")
    if stats["remote_hits"] < stats["requests"]:
        show("", "", "remote hits", f"{stats['remote_hits'] / stats['requests']:.1%}")
    return seconds


def sound_remote(bench: Bench) -> dict[str, bytes]:
    """Returns what the server then holds."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with serving(*shaderd_server(bench, port)):
        through(bench, url, "first", as_batch=True)
        bench.client("stop")
        builds = {
            f"from the server, {name}": partial(from_server, bench, url, as_batch)
            for name, as_batch in (("wrapper", False), ("batch", True))
        }
        show_speedups(bench, builds)
    with closing(sqlite3.connect(bench.work / "server/team.db")) as db:
        return {key.hex(): record for key, record in db.execute("SELECT key, record FROM entries")}


def through_sick(bench: Bench, url: str) -> float:
    """The build's time for each second of the compilers' CPU time.

    The compiles are the same every time, so this cancels the drift in a shared machine's speed,
    which is larger than what is being measured.
    """
    seconds = through(bench, url, "first")
    pid = bench.report("status")["pid"]
    workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    nanoseconds = sum(int(Path(f"/proc/{w}/schedstat").read_text().split()[0]) for w in workers)
    os.kill(pid, signal.SIGKILL)  # rather than wait for uploads that cannot end
    return seconds / (nanoseconds / 1e9)


def sick_remotes(bench: Bench, sound_entry: bytes) -> None:
    Sick.sound_entry = sound_entry
    server = QuietServer(("127.0.0.1", 0), Sick)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    ports = [free_port() if fault == "refusing" else server.server_port for fault in FAULTS]
    urls = ["", *(f"http://127.0.0.1:{port}/{number}" for number, port in enumerate(ports))]
    alone, *times = bench.in_turn(*(partial(through_sick, bench, url) for url in urls))
    for fault, seconds in zip(FAULTS, times, strict=True):
        show_pair(f"empty cache, remote: {fault}", seconds, "no remote", alone, "{:.3f} s/s")
    check_bytes(bench)


def rate(bench: Bench, port: int) -> float:
    options = [
        "-t1",
        "-c200",
        "-d5",
        "-H",
        "Authorization: Bearer token",
        "-s",
        str(bench.work / "keys.lua"),
    ]
    printed = bench.run("wrk", *options, f"http://127.0.0.1:{port}")
    if "Socket errors" in printed or "Non-2xx" in printed:
        raise SystemExit(printed)
    return float(re.findall(r"Requests/sec: *(\S+)", printed)[0])


def server_rate(bench: Bench, entries: dict[str, bytes]) -> None:
    (bench.work / "www/ac").mkdir(parents=True)
    for key, body in entries.items():
        (bench.work / "www/ac" / key).write_bytes(body)
    keys = ",".join(f'"/ac/{key}"' for key in entries)
    (bench.work / "keys.lua").write_text(
        f"local keys = {{{keys}}}\n"
        "function request() return wrk.format(nil, keys[math.random(#keys)]) end"
    )
    ours, theirs = free_port(), free_port()
    (bench.work / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid pid; events {{ worker_connections 1024; }}
        http {{ access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000;
            server {{ listen 127.0.0.1:{theirs}; root www; }} }}"""
    )
    nginx: list[Word] = ["nginx", "-p", bench.work, "-c", "nginx.conf", "-e", bench.work / "errors"]
    with serving(*shaderd_server(bench, ours)), serving(*nginx):
        mine, other = bench.in_turn(partial(rate, bench, ours), partial(rate, bench, theirs))
    size = sum(map(len, entries.values())) / len(entries)
    show_pair(f"the server, entries of {size / 1000:.1f} kB", mine, "nginx", other, "{:,.0f}/s")


def run(bench: Bench) -> None:
    entries = sound_remote(bench)
    if shutil.which("wrk") and shutil.which("nginx"):
        server_rate(bench, entries)
    else:
        print("(the server's rate needs wrk and nginx)")
    sick_remotes(bench, max(entries.values(), key=len))
