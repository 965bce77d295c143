"""Team caches on loopback: real ones, and one that misbehaves to order."""

import fcntl
import http.client
import json
import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from world import need, wait_until

# Each has a function start_KIND below.
KINDS = [pytest.param("shaderd", marks=pytest.mark.linux), "nginx", "redis", "s3"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Server:
    """shaderd --listen, with the tokens "reader" and "writer"."""

    def __init__(self, w, *flags):
        tokens = [
            *("--read-token-file", w.write("../read", "\ufeffreader\r\nsecond reader\r\n")),
            *("--write-token-file", w.write("../write", "writer\n")),
        ]
        self.process = w.start(
            "shaderd", "--listen", "127.0.0.1:0", "--dir", w.base / "server", *tokens, *flags
        )
        self.url = self.process.stderr.readline().decode().split("listening on ")[1].strip()
        self.port = int(self.url.rpartition(":")[2])

    def ask(self, method, path, token="writer", body=None, **headers):
        if token is not None:
            headers["Authorization"] = f"Bearer {token}"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def start_shaderd(w):
    return {"SHADERD_REMOTE": Server(w).url, "SHADERD_REMOTE_TOKEN": "writer"}


def start_nginx(w):
    port, folder = free_port(), w.base / "nginx"
    temporary = "".join(
        f"{kind}_temp_path temporary;"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = w.write(
        "../nginx/nginx.conf",
        f"""daemon off; master_process off; pid pid; events {{}}
        http {{ access_log off; {temporary}
            server {{ listen 127.0.0.1:{port}; root data;
                dav_methods PUT; create_full_put_path on; client_max_body_size 64m; }} }}""",
    )
    w.start(need("nginx"), "-p", folder, "-c", config, "-e", folder / "errors")
    wait_until(lambda: is_open(port))
    return {"SHADERD_REMOTE": f"http://127.0.0.1:{port}/team/"}


def start_redis(w):
    port = free_port()
    w.start(
        need("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        port,
        "--save",
        "",
        "--requirepass",
        "p@ss",
        stdout=subprocess.DEVNULL,
    )
    wait_until(lambda: is_open(port))
    return {"SHADERD_REMOTE": f"redis://:p%40ss@127.0.0.1:{port}/2"}


def enter_own_network(w):
    """All that the test runs from now on has a loopback of its own, and no way out."""
    user = [] if os.geteuid() == 0 else ["--user"]
    script = f"{need('ip')} link set lo up && echo up && exec sleep 600"
    keeper = w.start("unshare", "--net", *(["--map-root-user"] if user else []), "sh", "-c", script)
    assert keeper.stdout.readline() == b"up\n"
    w.prefix = [need("nsenter"), f"--target={keeper.pid}", "--net", "--preserve-credentials", *user]


def start_s3(w):
    weed = need("weed")
    enter_own_network(w)
    keys = {"accessKey": "key", "secretKey": "secret"}
    identity = {"name": "ci", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    config = w.write("../s3/config.json", json.dumps({"identities": [identity]}))
    # Its parts meet at fixed paths in /tmp, so only one may run. It holds the lock until it ends.
    with open(weed, "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        w.start(
            *(weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-master.peers=none", "-master.volumeSizeLimitMB=16", "-s3", "-s3.port.iceberg=0"),
            *(f"-s3.config={config}", f"-dir={config.parent}"),
            stdin=lock,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    endpoint = "http://127.0.0.1:8333"
    put = ["curl", "-fsS", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", "key:secret"]
    wait_until(lambda: w.run(*put, f"{endpoint}/bucket").returncode == 0, 120)
    # For its first 15 s, it holds up every object after the first.
    first = ["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "-d", "x" * 9999]
    wait_until(lambda: w.run(*put, *first, f"{endpoint}/bucket/[1-2]").returncode == 0, 120)
    return {
        "SHADERD_REMOTE": "s3://bucket/some prefix",
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
    }


def certify(w, name, *hosts):
    """A self-signed certificate for loopback and `hosts`, and its key."""
    names = ",".join(["IP:127.0.0.1", *(f"DNS:{host}" for host in hosts)])
    certificate, key = w.dir / f"{name}.cert", w.dir / f"{name}.key"
    w.ok(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
        *("-nodes", "-keyout", key, "-out", certificate),
        *("-subj", f"/CN={name}", "-addext", f"subjectAltName={names}"),
    )
    return certificate, key


def tls_context(certificate, key):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


class Unreliable(ThreadingHTTPServer):
    """Keeps what is put. `mode` says how it answers, unless `reply` gives a path's answer.

    As a proxy it answers for every host itself, with `tunnel` for their TLS.
    """

    request_queue_size = 128

    def __init__(self, certificate=None, key=None):
        super().__init__(("127.0.0.1", 0), UnreliableHandler)
        self.mode, self.entries, self.seen, self.is_over = "sound", {}, [], threading.Event()
        self.reads, self.reply, self.tunnel = [], None, None
        if certificate is not None:
            self.socket = tls_context(certificate, key).wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, request, client_address):
        """The daemon hangs up on look-ups that it no longer needs."""

    def close(self):
        self.is_over.set()
        self.shutdown()
        self.server_close()


class UnreliableHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status, body=b""):
        if self.server.mode == "hanging":
            self.server.is_over.wait()
        headers = {}
        if self.server.reply is not None:
            status, body, headers = self.server.reply(self.path)
        self.send_response(int(self.server.mode) if self.server.mode.isdigit() else status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.headers, body))
        if self.server.mode == "sound":
            self.server.entries[self.path] = body
        self.answer(201)

    def do_CONNECT(self):
        self.answer(200)
        self.request = self.server.tunnel.wrap_socket(self.request, server_side=True)
        self.setup()
        self.close_connection = False

    def do_GET(self):
        self.server.reads.append((self.path, self.headers))
        entries, mode = self.server.entries, self.server.mode
        body = entries.get(self.path)
        if body is not None and mode == "damaged":
            body = body[:-9] + bytes([body[-9] ^ 1]) + body[-8:]
        if mode == "another key":
            body = next(other for path, other in entries.items() if path != self.path)
        self.answer(404) if body is None else self.answer(200, body)

    def log_message(self, *arguments):
        pass
