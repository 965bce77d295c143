"""shaderd --listen, and the systemd units."""

import base64
import json
import os
import random
import socket

import pytest
from servers import Server
from world import ROOT, holds, need, shader, wait_until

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
        assert daemon.wait() == 0
