"""The daemon's use of a team cache."""

import hashlib
import shutil

import pytest
import servers
from world import shader, wait_until

COUNT = 40


@pytest.fixture
def remote():
    server = servers.Unreliable()
    yield server
    server.close()


def build(w, checkout, env, *flags):
    """Builds the set with a cache of that checkout's own. Returns the modules and the stats."""
    work = " + ".join(f"uint(sin(b * {i}.0))" for i in range(60))
    w.write(f"{checkout}/a.comp", shader(f"V + {work}"))
    w.write(
        f"{checkout}/m.yaml",
        f"flags: [-O]\nshaders: [{{source: a.comp, axes: {{V: {list(range(COUNT))}}}}}]",
    )
    env = {**env, "SHADERD_DIR": w.base / checkout}
    assert (
        w.run(
            "shaderd-client",
            "build",
            f"{checkout}/m.yaml",
            "-o",
            f"{checkout}/out",
            *flags,
            env=env,
        ).stderr
        == b""
    )
    w.stop(env=env)
    return w.files(f"{checkout}/out"), w.report("stats", env=env)


def fetch(w, checkout, env):
    """Builds a copy of `ci` with the only job slot taken, so that no compile outruns the remote."""
    env = {**env, "SHADERD_JOBS": 1, "SHADERD_VALIDATE": "off", "SHADERD_DIR": w.base / checkout}
    holder = w.hold_slot(env)
    shutil.copytree(w.dir / "ci", w.dir / checkout, ignore=shutil.ignore_patterns("out"))
    client = w.start("shaderd-client", "build", "m.yaml", "-o", "out", cwd=checkout, env=env)
    wait_until(lambda: client.poll() is not None or w.counts("remote_errors", env=env)[0])
    holder.kill()
    assert client.wait() == 0
    return w.files(f"{checkout}/out"), w.report("stats", env=env)


@pytest.mark.parametrize("kind", servers.KINDS)
def test_what_one_machine_compiled_another_fetches(w, kind):
    env = getattr(servers, f"start_{kind}")(w)
    first, stats = build(w, "ci", env)
    assert stats["remote_uploads"] == COUNT, stats["remote_error_causes"]
    # On a busy machine, a server that has just started may miss a read's time limit.
    for attempt in range(3):
        modules, stats = fetch(w, f"dev{attempt}", env)
        assert modules == first
        if stats["remote_errors"] == 0:
            break
    assert stats["remote_hits"] == COUNT, stats["remote_error_causes"]


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("refusing", "connect"),
        ("hanging", None),
        ("401", "401"),
        ("500", "500"),
        ("damaged", "damaged"),
        ("another key", "another key"),
    ],
)
def test_a_sick_remote_changes_no_result(w, remote, mode, cause):
    expected, _ = build(w, "ci", {"SHADERD_REMOTE": remote.url})
    remote.mode = mode
    url = f"http://127.0.0.1:{servers.free_port()}" if mode == "refusing" else remote.url
    modules, stats = build(
        w, "dev", {"SHADERD_REMOTE": url, "SHADERD_REMOTE_READONLY": mode == "hanging"}
    )
    assert modules == expected
    assert (stats["remote_hits"], stats["misses"]) == (0, COUNT)
    assert cause is None or any(cause in text for text in stats["remote_error_causes"])


def test_only_lasting_results_are_shared(w, remote, cases):
    w.env["SHADERD_REMOTE"] = remote.url
    w.fails("shaderd-glslc", "empty-braces.comp")
    w.fails("shaderd-glslc", "slow-optimizer.comp", "-O", env={"SHADERD_TIMEOUT": "0.2"})
    w.compile("half-zero.comp", env={"SHADERD_REMOTE_READONLY": 1})
    w.stop()
    assert remote.entries == {}
    errors = w.fails("shaderd-glslc", "unknown-extension.comp")
    w.stop()
    assert len(remote.entries) == 2
    shutil.copy(w.dir / "unknown-extension.comp", w.dir / "moved.comp")
    w.env["SHADERD_DIR"] = w.base / "other"
    assert w.fails("shaderd-glslc", "unknown-extension.comp") == errors
    assert w.fails("shaderd-glslc", "moved.comp") == errors.replace("unknown-extension", "moved")


def test_status_shows_the_cause_and_no_secret(w, remote):
    remote.mode = "401"
    w.write("a.comp", shader())
    w.compile("a.comp", env={"SHADERD_REMOTE": remote.url.replace("//", "//me:hunter2@")})
    wait_until(lambda: b"401" in w.ok("shaderd-client", "status"))
    assert b"hunter2" not in w.ok("shaderd-client", "status") + (w.cache / "log").read_bytes()


def test_s3_requests_carry_what_aws_requires(w, remote):
    w.write("a.comp", shader())
    keys = {
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_SESSION_TOKEN": "session",
    }
    w.compile(
        "a.comp",
        env={
            "SHADERD_REMOTE": "s3://b/p",
            "SHADERD_DEDUPE": "off",
            "AWS_ENDPOINT_URL": remote.url,
            "AWS_REGION": "eu-west-9",
            **keys,
        },
    )
    w.stop()
    ((headers, body),) = remote.seen
    assert headers["x-amz-content-sha256"] == hashlib.sha256(body).hexdigest()
    assert headers["x-amz-security-token"] == "session"
    assert "/eu-west-9/s3/aws4_request" in headers["Authorization"]
    assert next(iter(remote.entries)).startswith("/b/p/ac/")


@pytest.mark.linux
def test_tls_is_served_and_checked(w):
    certificate, key = servers.certify(w, "test")
    server = servers.Server(w, "--tls-cert", certificate, "--tls-key", key)
    env = {"SHADERD_REMOTE": server.url, "SHADERD_REMOTE_TOKEN": "writer"}
    assert build(w, "distrusts", env)[1]["remote_uploads"] == 0
    assert (
        build(w, "trusts", {**env, "SHADERD_REMOTE_CA_FILE": certificate.name})[1]["remote_uploads"]
        == COUNT
    )


def test_rotating_tokens_keep_working_and_are_let_go(w, remote):
    w.write("a.comp", shader("V"))
    w.env["SHADERD_REMOTE"] = remote.url
    for i in range(40):
        w.compile("a.comp", f"-DV={i}", env={"SHADERD_REMOTE_TOKEN": f"job-{i}"})
    assert len(w.report("status")["remotes"]) < 20
    w.stop()
    assert len(remote.entries) == 2 * 40  # each result, and deduplication's link to it
