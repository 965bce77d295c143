"""How the daemon reaches a team cache: proxies, authorities, redirects and lost connections."""

import shutil
import socket
from urllib.parse import urlsplit

import pytest
import servers
from world import need, shader, wait_until

KEYS = {"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "s"}


@pytest.fixture(autouse=True)
def one_entry_for_each_result(w):
    """These tests count transfers, to which deduplication would add those of its links."""
    w.env["SHADERD_DEDUPE"] = "off"


@pytest.fixture
def serve():
    started = []
    yield lambda *certificate: started.append(servers.Unreliable(*certificate)) or started[-1]
    for server in started:
        server.close()


def compile_variant(w, value, env):
    w.write("a.vert", "#version 140\nvoid main() { gl_Position = vec4(V); }\n")
    w.compile("a.vert", f"-DV={value}", env=env)


def look_up(w, env, count=1):
    """Has `count` variants looked up. No job slot is free, so no compile cuts a look-up short."""
    env = {**env, "SHADERD_JOBS": 1}
    holder = w.hold_slot(env)
    w.write("a.vert", "#version 140\nvoid main() { gl_Position = vec4(V); }\n")
    for value in range(count):
        w.start("shaderd-glslc", "a.vert", f"-DV={value}", "-o", "/dev/null", env=env)

    def ended():
        stats = w.report("stats")
        answers = stats["remote_hits"] + stats["remote_errors"] + stats.get("remote_denied", 0)
        return answers >= count and stats

    stats = wait_until(ended)
    holder.kill()
    return stats


def upload(w, env):
    """Puts the first variant in the team cache, and leaves the local one empty."""
    compile_variant(w, 0, env)
    w.stop()
    shutil.rmtree(w.cache)


def s3_error(code):
    return f"<?xml version='1.0'?><Error><Code>{code}</Code><Token>hunter2</Token></Error>".encode()


def test_each_client_has_its_own_proxy(w, serve):
    first, second, direct = serve(), serve(), serve()
    steps = [
        ({"http_proxy": first.url, "no_proxy": "elsewhere"}, first),
        ({}, direct),
        ({"http_proxy": second.url, "all_proxy": first.url}, second),
        ({"http_proxy": "", "ALL_PROXY": second.url}, second),
        ({"HTTP_PROXY": first.url, "https_proxy": first.url}, direct),
        ({"all_proxy": first.url, "NO_PROXY": "127.0.0.1"}, direct),
    ]
    for value, (env, expected) in enumerate(steps):
        compile_variant(w, value, {"SHADERD_REMOTE": direct.url, **env})
        (reached,) = wait_until(lambda: [s for s in (first, second, direct) if s.seen])
        assert reached is expected, env
        reached.seen.clear()


def test_the_first_clients_no_proxy_is_its_own(w, serve):
    proxy, direct = serve(), serve()
    compile_variant(w, 1, {"no_proxy": "*"})
    compile_variant(w, 2, {"SHADERD_REMOTE": direct.url, "http_proxy": proxy.url})
    w.stop()
    assert (len(proxy.seen), len(direct.seen)) == (1, 0)


def test_a_ca_file_replaces_the_systems_authorities(w, serve):
    certificate, key = servers.certify(w, "system")
    remote = serve(certificate, key)
    for name in ("ca-certificates.crt", "system.pem"):
        w.write(f"authorities/{name}", certificate.read_bytes())
    w.ok("openssl", "rehash", "authorities")
    script = 'mount --bind authorities /etc/ssl/certs && exec "$@"'
    w.prefix = [need("unshare"), "--mount", "--map-root-user", "sh", "-c", script, "sh"]
    other, _ = servers.certify(w, "other")
    for value, (ca_file, uploads) in enumerate([(None, 1), (other, 1), (certificate, 2)]):
        compile_variant(w, value, {"SHADERD_REMOTE": remote.url, "SHADERD_REMOTE_CA_FILE": ca_file})
        w.stop()
        assert len(remote.entries) == uploads


def test_a_bucket_with_dots_goes_in_the_path(w, serve):
    hosts = ["s3.eu-west-9.amazonaws.com", "plain.s3.eu-west-9.amazonaws.com", "cache.invalid"]
    certificate, key = servers.certify(w, "aws", *hosts)
    proxy = serve()
    proxy.tunnel = servers.tls_context(certificate, key)
    w.env.update(https_proxy=proxy.url, SHADERD_REMOTE_CA_FILE=certificate, AWS_REGION="eu-west-9")
    # No real host is named until the proxy is known to take the requests.
    cases = [
        ("https://cache.invalid", "cache.invalid/"),
        ("s3://plain/p.q", "plain.s3.eu-west-9.amazonaws.com/p.q/"),
        ("s3://with.dots/p", "s3.eu-west-9.amazonaws.com/with.dots/p/"),
    ]
    for value, (url, expected) in enumerate(cases):
        compile_variant(w, value, {"SHADERD_REMOTE": url, **KEYS})
        w.stop()
        sent = [
            headers["Host"] + path
            for (headers, _), path in zip(proxy.seen, proxy.entries, strict=True)
        ]
        assert [text.partition("ac/")[0] for text in sent[value:]] == [expected]


@pytest.mark.parametrize("keys", [{}, KEYS], ids=["anonymous", "signed"])
def test_access_denied_is_a_miss_that_is_counted(w, serve, keys):
    remote = serve()
    remote.reply = lambda path: (403, s3_error("AccessDenied"), {})
    env = {"SHADERD_REMOTE": "s3://b", "AWS_ENDPOINT_URL": remote.url, **keys}
    stats = look_up(w, {**env, "SHADERD_REMOTE_READONLY": 1}, 5)
    assert (stats["remote_errors"], stats["remote_denied"]) == (0, 5)
    (status,) = w.report("status")["remotes"]
    assert (status["denied"], status["backing_off"]) == (5, False)
    assert b"403" in w.ok("shaderd-client", "stats") and b"403" in w.ok("shaderd-client", "status")


@pytest.mark.parametrize(("status", "code"), [(403, "InvalidAccessKeyId"), (301, "Permanent")])
def test_s3s_error_code_is_shown(w, serve, status, code):
    remote = serve()
    remote.reply = lambda path: (status, s3_error(code), {})
    compile_variant(w, 9, {"SHADERD_REMOTE": "s3://b", "AWS_ENDPOINT_URL": remote.url, **KEYS})
    wait_until(lambda: w.report("status")["remotes"][0]["last_upload_error"])
    shown = w.ok("shaderd-client", "status").decode()
    assert f"upload: HTTP status {status} {code}" in shown and "hunter2" not in shown


@pytest.mark.parametrize("kind", ["token", "password", "s3"])
def test_a_read_follows_redirects_without_credentials(w, serve, kind):
    front, back = serve(), serve()
    env = {
        "token": {"SHADERD_REMOTE": front.url, "SHADERD_REMOTE_TOKEN": "secret"},
        "password": {"SHADERD_REMOTE": front.url.replace("//", "//me:secret@")},
        "s3": {"SHADERD_REMOTE": "s3://b", "AWS_ENDPOINT_URL": front.url, **KEYS},
    }[kind]
    upload(w, env)
    back.entries = {f"/moved{path}?a=%2F": body for path, body in front.entries.items()}
    front.reads.clear()

    def redirect(path):
        location = f"{back.url}{path}?a=%2F" if path.startswith("/moved") else f"/moved{path}"
        return 307, b"", {"Location": location}

    front.reply = redirect
    assert look_up(w, env)["remote_hits"] == 1
    first, *later = [h for path, h in front.reads + back.reads]
    assert "Authorization" in first and len(later) == 2
    assert {name for headers in later for name in headers} == {"Host", "User-Agent", "Accept"}


@pytest.mark.parametrize("cause", ["too many redirects", "a redirect leaves HTTPS"])
def test_a_bad_redirect_is_an_error(w, serve, cause):
    certificate, key = servers.certify(w, "front")
    front, plain = serve(certificate, key), serve()
    front.reply = lambda path: (302, b"", {"Location": plain.url if "HTTPS" in cause else path})
    env = {"SHADERD_REMOTE": front.url, "SHADERD_REMOTE_CA_FILE": certificate}
    assert look_up(w, {**env, "SHADERD_REMOTE_READONLY": 1})["remote_error_causes"] == {cause: 1}
    assert plain.reads == []


def test_a_connection_that_redis_closed_is_opened_again(w):
    env = servers.start_redis(w)
    upload(w, env)

    def ask(command):
        port = urlsplit(env["SHADERD_REMOTE"]).port
        with socket.create_connection(("127.0.0.1", port)) as redis, redis.makefile("rb") as lines:
            redis.sendall(b"AUTH p@ss\r\n" + command + b"\r\nQUIT\r\n")
            assert lines.readline() == b"+OK\r\n"
            return lines.read()

    for uploads in (1, 2):
        w.write("a.comp", shader(uploads))
        ask(b"CONFIG RESETSTAT")
        holder = w.hold_slot({**env, "SHADERD_JOBS": 1})
        client = w.start("shaderd-glslc", "a.comp", env=env)
        wait_until(lambda: b"cmdstat_get:" in ask(b"INFO commandstats"))
        holder.kill()
        assert client.wait() == 0
        wait_until(lambda count=uploads: w.counts("remote_uploads") == (count,))
        assert ask(b"CLIENT KILL TYPE normal").startswith(b":2\r\n")
    assert w.counts("remote_errors") == (0,)
    stats = look_up(w, env)
    assert (stats["remote_hits"], stats["remote_errors"]) == (1, 0)
