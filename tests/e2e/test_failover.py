"""After a Redis failover, every connection leaves the demoted server for the new primary."""

import socket
import threading
from contextlib import suppress

import pytest
from queues import PREFIX, Queue
from servers import free_port
from world import shader, wait_until


class Endpoint:
    """Leads each new connection to the primary, as a host name does. Old connections stay."""

    def __init__(self, primary):
        self.primary, self.listener = primary, socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                server = socket.create_connection(("127.0.0.1", self.primary.port))
                for ends in (client, server), (server, client):
                    threading.Thread(target=self.forward, args=ends, daemon=True).start()

    def forward(self, source, sink):
        with suppress(OSError), source:
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def demote(self):
        assert self.primary.ask("REPLICAOF", "127.0.0.1", free_port()) == "OK"


@pytest.fixture
def endpoint(w):
    endpoint = Endpoint(Queue(w))
    yield endpoint
    endpoint.listener.shutdown(socket.SHUT_RDWR)
    endpoint.listener.close()


def test_a_helper_and_its_client_follow_the_primary(w, endpoint):
    promoted = Queue(w)
    port = promoted.port
    w.env["SHADERD_TOOLCHAIN"] = w.build / "bench/libtimed-shaderc.so"
    w.env["SHADERD_QUEUE"] = promoted.url("client").replace(f":{port}", f":{endpoint.port}")
    url = promoted.url("helper").replace(f":{port}", f":{endpoint.port}")
    w.start("shaderd", "--serve-queue", url, "--jobs", 2)
    promoted.await_helpers(1)

    # The host name changes a moment after the demotion, so a helper can connect to the replica.
    endpoint.demote()
    late = w.start("shaderd", "--serve-queue", url, "--jobs", 2)
    assert any(b"READONLY" in line for line in late.stderr)
    endpoint.primary = promoted
    wait_until(lambda: promoted.ask("ZCARD", PREFIX + "helpers") == 2)
    w.write("s.comp", "N WAIT_MS\n")  # a define that the source does not name is deduplicated
    w.write("calls", "".join(f"s.comp -DN={n} -DWAIT_MS=20 -o {n}.spv\n" for n in range(20)))

    def is_helped():
        w.ok("shaderd-client", "build", "--commands", "calls", "--recache")
        return w.counts("queue_compiles")[0] > 0

    wait_until(is_helped)


@pytest.mark.parametrize("serves_stale_data", ["yes", "no"])
def test_the_team_cache_follows_the_primary(w, endpoint, serves_stale_data):
    promoted = Queue(w)
    del w.env["SHADERD_QUEUE"]
    w.env["SHADERD_REMOTE"] = f"redis://127.0.0.1:{endpoint.port}"
    w.env["SHADERD_DEDUPE"] = "off"  # so that each result is one entry in Redis
    endpoint.primary.ask("CONFIG", "SET", "replica-serve-stale-data", serves_stale_data)
    w.write("a.comp", shader("V"))
    w.compile("a.comp", "-DV=1")
    wait_until(lambda: w.counts("remote_uploads") == (1,))

    endpoint.demote()
    endpoint.primary = promoted
    w.compile("a.comp", "-DV=2")
    w.stop()
    assert w.counts("remote_uploads") == (2,) and promoted.ask("DBSIZE") == 1
    assert not w.report("stats")["remote_error_causes"]
