"""shaderd --listen, and the systemd units."""

import base64
import json
import os
import random
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from servers import Server
from world import ROOT, holds, need, shader, wait_until

pytestmark = pytest.mark.linux

KEY = "/ac/" + "ab" * 32


@pytest.fixture
def server(w):
    return Server(w, "--max-size", "1M")


def test_entries_are_put_and_got(server):
    assert server.ask("GET", KEY)[0] == 404
    assert server.ask("PUT", KEY, body=b"\0bytes")[0] == 201
    assert server.ask("GET", KEY, "reader") == (200, b"\0bytes")
    assert server.ask("HEAD", KEY, "second reader") == (200, b"")
    stats = json.loads(server.ask("GET", "/stats")[1])
    assert (stats["hits"], stats["misses"], stats["entries"], stats["sent_bytes"]) == (1, 1, 1, 6)


def test_a_read_token_cannot_write_and_no_token_cannot_read(server):
    server.ask("PUT", KEY, body=b"first")
    assert server.ask("PUT", KEY, "reader", b"second")[0] == 403
    for token in (None, "", "write", "writer2"):
        assert server.ask("PUT", KEY, token, b"second")[0] == 401
        for path in (KEY, "/", "/stats", "/metrics", "/elsewhere"):
            assert server.ask("GET", path, token)[0] == 401
    assert server.ask("GET", "/healthz", None) == (200, b"ok\n")
    basic = "Basic " + base64.b64encode(b"anyone:reader").decode()
    assert server.ask("GET", KEY, None, Authorization=basic) == (200, b"first")
    assert b"Hit rate by minute" in server.ask("GET", "/", None, Authorization=basic)[1]
    server.process.terminate()
    assert b"writer" not in server.process.communicate()[1]


def test_bad_requests_are_refused(server):
    for path in ("/ac/abc", "/ac/" + "zz" * 32, KEY + "00", "/ac/../team.db"):
        assert server.ask("PUT", path, body=b"x")[0] == 404
    assert server.ask("DELETE", KEY)[0] == 405
    assert server.ask("PUT", KEY, body=b"")[0] == 400
    assert server.ask("PUT", KEY, **{"Content-Length": str(1 << 30)})[0] == 413
    with pytest.raises(OSError):
        server.ask("PUT", KEY, body=iter([b"x" * 65536] * 200))
    assert server.ask("GET", KEY)[0] == 404


def test_a_trickling_connection_is_closed(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=0.5) as slow:
        slow.sendall(b"GET /healthz HTTP/1.1\r\nX: ")

        def is_closed():
            try:
                slow.sendall(b"x")
                return slow.recv(1) == b""
            except OSError as error:
                return not isinstance(error, TimeoutError)

        wait_until(is_closed)
    assert json.loads(server.ask("GET", "/stats")[1])["timeouts"] == 1


def test_it_evicts_and_keeps_the_rest_over_a_restart(w, server):
    for i in range(200):
        assert server.ask("PUT", f"/ac/{i:064x}", body=random.Random(i).randbytes(10000))[0] == 201
    server.process.terminate()
    assert server.process.wait() == 0
    assert sum(path.stat().st_size for path in (w.base / "server").iterdir()) <= 1 << 20
    again = Server(w)
    assert again.ask("GET", f"/ac/{199:064x}") == (200, random.Random(199).randbytes(10000))
    assert again.ask("GET", f"/ac/{0:064x}")[0] == 404


def test_what_it_acknowledged_outlives_a_kill(w):
    server = Server(w)
    paths = [f"/ac/{i:064x}" for i in range(50)]
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(lambda path: server.ask("PUT", path, body=path.encode()), paths))
    server.process.kill()
    server.process.wait()
    assert answers == {(201, b"")}
    again = Server(w)
    assert [again.ask("GET", path)[1].decode() for path in paths] == paths


def test_what_it_cannot_write_is_not_acknowledged(w, faults):
    server = Server(w)
    faults("write", 100)
    assert server.ask("PUT", KEY, body=b"lost")[0] == 503
    assert server.ask("GET", "/healthz")[0] == 503
    faults("write", 0)
    assert server.ask("PUT", KEY, body=b"kept")[0] == 201
    assert server.ask("GET", "/healthz")[0] == 200


def test_it_writes_to_a_new_database_once_its_own_is_deleted(w, server):
    (w.base / "server/team.db").unlink()
    assert server.ask("PUT", KEY, body=b"kept")[0] == 201
    server.process.kill()
    server.process.wait()
    with closing(sqlite3.connect(w.base / "server/team.db")) as db:
        assert db.execute("SELECT record FROM entries").fetchall() == [(b"kept",)]


def test_it_stays_near_its_size_under_many_writers(w):
    server, body, peak = Server(w, "--max-size", "4M"), random.Random(1).randbytes(200000), 0
    with ThreadPoolExecutor(32) as pool:
        puts = [pool.submit(server.ask, "PUT", f"/ac/{i:064x}", body=body) for i in range(128)]
        while not all(put.done() for put in puts):
            peak = max(peak, sum(path.stat().st_size for path in (w.base / "server").iterdir()))
    assert {put.result()[0] for put in puts} == {201}
    assert 3 << 20 < peak < 5 << 20


def test_stalled_readers_hold_up_nobody(w):
    server, large, small = Server(w), bytes(60 << 20), "/ac/" + "cd" * 32
    assert server.ask("PUT", KEY, body=large)[0] == 201
    with ExitStack() as stalled:
        for _ in range(5):
            reader = stalled.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            reader.sendall(
                f"GET {KEY} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer reader\r\n\r\n".encode()
            )
            assert reader.recv(12) == b"HTTP/1.1 200"
        assert server.ask("PUT", small, body=b"small")[0] == 201
        assert server.ask("GET", small) == (200, b"small")
        wait_until(lambda: server.ask("GET", KEY) == (200, large), 20)
        assert json.loads(server.ask("GET", "/stats")[1])["timeouts"] >= 1


def test_it_refuses_a_setup_that_is_open_or_wrong(w):
    same, empty = w.write("same", "token"), w.write("empty", "\n")
    assert "without tokens" in w.fails("shaderd", "--listen", "0.0.0.0:0")
    listen = ["shaderd", "--listen", "127.0.0.1:0"]
    assert "must differ" in w.fails(*listen, "--read-token-file", same, "--write-token-file", same)
    assert "holds no token" in w.fails(*listen, "--write-token-file", empty)
    assert "cannot start TLS" in w.fails(*listen, "--tls-cert", same, "--tls-key", same)
    assert "HOST:PORT" in w.fails("shaderd", "--listen", "7878")


def test_promtool_accepts_the_metrics(w, server):
    metrics = server.ask("GET", "/metrics")[1]
    assert b"\nshaderd_hits_total 0\n" in metrics
    w.ok(need("promtool"), "check", "metrics", input=metrics)


def test_systemd_accepts_the_units(w):
    units = [
        w.write(unit.name, unit.read_text().replace("ExecStart=", f"ExecStart={w.build}/bin/"))
        for unit in (ROOT / "contrib/systemd").iterdir()
    ]
    done = w.run(need("systemd-analyze"), "verify", "--man=no", "--recursive-errors=no", *units)
    assert (done.returncode, done.stderr) == (0, b"")


def test_socket_activation_and_readiness(w):
    w.cache.mkdir()
    w.write("a.comp", shader("70001"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.settimeout(60)
        manager.bind(f"\0shaderd-test-{os.getpid()}")
        variables = {**w.env, "NOTIFY_SOCKET": f"@shaderd-test-{os.getpid()}"}
        passed = [f"--setenv={name}={value}" for name, value in variables.items()]
        daemon = w.start(
            need("systemd-socket-activate"),
            "-l",
            w.cache / "socket",
            *passed,
            w.build / "bin/shaderd",
        )
        assert b"Listening" in daemon.stderr.readline()
        assert holds(w.compile("a.comp"), 70001)
        assert manager.recv(100) == b"READY=1"
        assert w.report("status")["pid"] == daemon.pid
        daemon.terminate()
        assert manager.recv(100) == b"STOPPING=1"
        assert daemon.wait() == 0 and (w.cache / "socket").exists()
