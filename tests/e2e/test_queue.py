"""Misses compiled by helpers. Most tests use a toolchain whose compile is a timed wait."""

import hashlib
import re
import shutil
from pathlib import Path

import pytest
from queues import PREFIX, Queue
from servers import Server, certify, free_port, start_shaderd
from world import ROOT, need, wait_until

SERVERS = ["redis-server", "valkey-server"]


@pytest.fixture
def timed(w):
    w.env["SHADERD_TOOLCHAIN"] = w.build / "bench/libtimed-shaderc.so"
    w.write("s.comp", "N WAIT_MS GATE\n")  # a define that the source does not name is deduplicated


def start_build(w, count, wait_ms=20, *flags):
    lines = (f"s.comp -DN={n} -DWAIT_MS={wait_ms} -o out/{n}.spv\n" for n in range(count))
    w.write("calls", "".join(lines))
    shutil.rmtree(w.dir / "out", ignore_errors=True)
    (w.dir / "out").mkdir()
    return w.start("shaderd-client", "build", "--commands", "calls", *flags)


def finish(w, build):
    _, errors = build.communicate(timeout=120)
    assert build.returncode == 0, errors
    return w.files("out")


def right_modules(w, count, wait_ms=20):
    return finish(w, start_build(w, count, wait_ms, "--no-cache", "--jobs", "10"))


def text(value):
    return bytes([len(value)]) + value + b"\0"


@pytest.mark.parametrize("server", SERVERS)
def test_real_compiles_equal_glslc_and_no_path_travels(w, server):
    queue = Queue(w, server)
    for _ in range(3):
        queue.add_helper()
    queue.await_helpers(3)
    w.write("secret/h.glsl", "const float value = float(N);\n")
    body = '#include "h.glsl"\nvoid main() { gl_Position = vec4(value); }\n'
    w.write("private.vert", "#version 140\n" + body)
    w.write("private-warns.vert", "#version 140\n#extension GL_none : warn\n" + body)
    paste = "#define PASTE(a, b) a##b\n#define NAMED(b) PASTE(v, b)\nfloat NAMED(__FILE__);\n"
    w.write("private-shows.vert", "#version 450\n" + paste + body)
    calls = [["private.vert", f"-DN={n}"] for n in range(12)]
    calls[4:4] = [["private-warns.vert", "-DN=1"], ["private-shows.vert", "-DN=1"]]
    calls[4:4] = [["private.vert", "-DN=1", "-g"]]
    calls = [[*call, "-Isecret", "-o", f"{n}.spv"] for n, call in enumerate(calls)]
    w.write("calls", "".join(" ".join(call) + "\n" for call in calls))
    queue.ask("CONFIG", "SET", "slowlog-log-slower-than", 0, "slowlog-max-len", 100000)

    done = w.run("shaderd-client", "build", "--commands", "calls")
    assert done.returncode == 0 and b"private-warns.vert:2: warning" in done.stderr
    for call in calls[3:8]:
        assert w.read(call[-1]) == w.reference(*call[:-2])
    assert b"private-shows.vert" in w.read("6.spv")
    assert w.counts("queue_sent")[0] >= 9
    commands = [entry[3] for entry in queue.ask("SLOWLOG", "GET", -1)]
    assert not any(name in str(commands) for name in ["private", "secret", str(w.dir)])
    assert sum(command[0] == b"SET" for command in commands) == 4
    assert all(queue.ask("PTTL", key) > 0 for key in queue.ask("KEYS", "*"))
    assert queue.ask("ACL", "LOG") == []


@pytest.mark.linux
def test_helpers_compile_most_for_a_client_with_one_job(w, timed):
    queue = Queue(w)
    server = Server(w, "--queue", queue.url("metrics"))
    helpers = [queue.add_helper("--jobs", 3) for _ in range(3)]
    queue.await_helpers(3)
    modules = finish(w, start_build(w, 100, 50))
    sent, done, taken_back = w.counts("queue_sent", "queue_compiles", "queue_taken_back")
    assert done > 50 and sent == done + taken_back
    assert all(helper.name.encode() in w.ok("shaderd-client", "status") for helper in helpers)
    line = f"shaderd_queue_done_total {done}\n".encode()
    wait_until(lambda: line in server.ask("GET", "/metrics")[1])
    assert server.ask("GET", "/metrics")[1].count(b"shaderd_queue_helper_jobs{") == 3
    helpers[0].terminate()
    assert helpers[0].wait() == 0
    queue.await_helpers(2)
    assert queue.ask("ACL", "LOG") == []
    assert modules == right_modules(w, 100, 50)


def test_a_build_keeps_enough_requests_open_for_the_helpers(w, timed):
    queue = Queue(w)
    queue.add_helper("--jobs", 25, TIMED_SHADERC_WAIT_MS=100000)
    queue.await_helpers(1)
    start_build(w, 3000)
    wait_until(lambda: queue.status()["pending"] >= 75)


@pytest.mark.parametrize("fault", ["kill", "freeze", "end", "restart", "hang", "fill", "flush"])
def test_a_fault_during_a_job_gives_the_right_modules(w, timed, fault):
    queue = Queue(w)
    gate = w.base / "gate"
    helper = queue.add_helper(TIMED_SHADERC_GATE=gate)
    queue.await_helpers(1)
    # With the only local slot taken, nothing but the fault can bring a job back.
    holder = w.hold_slot(w.env)
    build = start_build(w, 30)
    wait_until(gate.exists)
    assert queue.ask("XPENDING", queue.stream(), "helpers")[0] > 0
    assert w.counts("queue_compiles", "queue_taken_back") == (0, 0)
    {
        "kill": helper.kill,
        "freeze": lambda: queue.freeze(helper),
        "end": helper.terminate,
        "restart": lambda: (queue.process.kill(), queue.process.wait(), queue.start()),
        "hang": lambda: queue.freeze(queue.process),
        "fill": lambda: queue.ask("CONFIG", "SET", "maxmemory", 1),
        "flush": lambda: queue.ask("FLUSHALL"),
    }[fault]()
    gate.unlink()
    wait_until(lambda: w.counts("queue_taken_back")[0] > 0)
    holder.kill()
    assert finish(w, build) == right_modules(w, 30)
    if fault in ("restart", "flush"):
        wait_until(lambda: queue.ask("EXISTS", queue.stream()))
        queue.await_helpers(1)


def test_a_dead_helpers_jobs_are_claimed_and_a_cancelled_build_withdraws(w, timed):
    queue = Queue(w)
    dead = queue.add_helper(TIMED_SHADERC_WAIT_MS=100000)
    queue.await_helpers(1)
    build = start_build(w, 20, 100000)
    wait_until(lambda: queue.ask("XPENDING", queue.stream(), "helpers")[0] >= 2)
    heir = queue.add_helper("--jobs", 8)
    dead.kill()

    def holders():
        return [name for name, _ in queue.ask("XPENDING", queue.stream(), "helpers")[3] or []]

    wait_until(lambda: holders() == [heir.name.encode()])
    assert queue.status()["taken_back"] == 0
    build.kill()
    wait_until(lambda: queue.ask("XLEN", queue.stream()) == 0 and holders() == [])


def test_no_redis_or_another_toolchain_builds_locally(w, timed):
    queue = Queue(w)
    queue.add_helper("--toolchain", "builtin")
    queue.await_helpers(1)
    modules = finish(w, start_build(w, 8))
    assert w.counts("queue_sent") == (0,)
    wrong = queue.url("client").replace("PASSWORD", "mistaken")
    assert finish(w, start_build(w, 8, 20, "--recache", "--queue", wrong)) == modules
    status = w.ok("shaderd-client", "status")
    assert b"WRONGPASS" in status and b"mistaken" not in status
    queue.process.kill()
    assert finish(w, start_build(w, 8, 20, "--recache")) == modules


def test_a_helper_that_differs_at_once_is_never_believed(w, timed):
    queue = Queue(w)
    helper = queue.add_helper("--jobs", 4, TIMED_SHADERC_SOUND_COUNT=0)
    queue.await_helpers(1)
    modules = right_modules(w, 30)

    def is_checked():
        """A helper that is slow to start may have all of a build's jobs taken back."""
        assert finish(w, start_build(w, 30, 20, "--recache")) == modules
        return w.counts("queue_mismatches")[0]

    wait_until(is_checked)
    assert w.counts("queue_compiles", "queue_mismatches") == (0, 1)
    assert queue.status()["distrusted"] == [{"name": helper.name, "results_revoked": 0}]
    assert helper.name.encode() in w.ok("shaderd-client", "failures")
    assert finish(w, start_build(w, 30)) == modules


@pytest.mark.linux
def test_what_a_helper_gave_before_it_differed_leaves_both_caches(w, timed):
    queue = Queue(w)
    w.env.update(start_shaderd(w))
    queue.add_helper(TIMED_SHADERC_SOUND_COUNT=6, TIMED_SHADERC_WAIT_MS=0)
    queue.await_helpers(1)
    build = start_build(w, 2000, 5)
    assert wait_until(lambda: queue.status()["distrusted"])[0]["results_revoked"] > 0
    build.kill()
    count = queue.status()["sent"] + 20
    w.stop()
    del w.env["SHADERD_QUEUE"]
    right = right_modules(w, count, 5)
    assert finish(w, start_build(w, count, 5, "--jobs", "8", "--dir", w.base / "other")) == right
    assert finish(w, start_build(w, count, 5, "--jobs", "8")) == right


def test_a_helper_refuses_what_it_does_not_understand(w, timed):
    queue = Queue(w)
    helper = queue.add_helper()
    answers, digest = PREFIX + "answers:me", hashlib.sha256(b"source").digest()
    queue.ask("XGROUP", "CREATE", answers, "g", "$", "MKSTREAM")

    def status_of(flag=b"-O", suffix=b"comp", end=b""):
        limits = b"\xff\xff\xff\x7f" * 2
        job = text(b"me") + b"\7\1" + text(flag) + b"\0" + text(suffix) + b"\0" + limits
        queue.ask("XADD", queue.stream(), "*", "job", job + b"\1\x20" + digest + b"\0\0" + end)
        answer = wait_until(lambda: queue.ask("XRANGE", answers, "-", "+"))[0][1][1]
        queue.ask("XTRIM", answers, "MAXLEN", 0)
        return answer.removeprefix(b"\7" + text(helper.name.encode()))[0]

    compiled, not_understood, lacks_file = 0, 2, 3
    assert status_of() == lacks_file
    queue.ask("SET", PREFIX + "file:" + digest.hex(), "damaged")
    assert status_of() == lacks_file
    queue.ask("SET", PREFIX + "file:" + digest.hex(), "source")
    queue.ask("XADD", queue.stream(), "*", "job", b"\xff" * 100)
    for flag in [b"-Iinclude", b"-flimit-file", b"--unknown", b"-g"]:
        assert status_of(flag) == not_understood
    assert status_of(suffix=b"a/b") == status_of(end=bytes(2 << 20)) == not_understood
    assert status_of() == compiled
    wait_until(lambda: queue.ask("XLEN", queue.stream()) == 0)


def test_damaged_answers_and_a_helpers_limits_fail_nothing(w, timed):
    queue = Queue(w)
    queue.add_helper("--timeout", "300ms", TIMED_SHADERC_WAIT_MS=100000)
    queue.await_helpers(1)
    build = start_build(w, 40)
    wait_until(lambda: queue.status()["sent"] > 0)
    (answers,) = queue.ask("KEYS", PREFIX + "answers:*")
    sound_start = b"\1" + text(b"forger") + b"\0\0"
    for answer in [sound_start + b"\5wrong", b"\2junk", b"\3" + bytes(17 << 20), b""]:
        queue.ask("XADD", answers, "*", "answer", answer)
    modules = finish(w, build)
    wait_until(lambda: w.counts("queue_errors")[0] >= 3)
    assert w.counts("queue_compiles", "failures") == (0, 0)
    assert modules == right_modules(w, 40)


def test_what_cannot_be_served_is_refused(w):
    url = Queue(w).url("helper")
    script = w.script("glslc", "exit 1")
    assert "cannot serve" in w.fails("shaderd", "--serve-queue", url, "--serve-toolchain", script)
    assert "needs --serve-queue" in w.fails("shaderd", "--serve-toolchain", "builtin")
    assert "redis://" in w.fails("shaderd-client", "stats", "--queue", "http://127.0.0.1")
    assert "PASSWORD" not in w.ok("shaderd-client", "config").decode()
    assert "redis://" in w.fails("shaderd", "--serve-queue", url.replace("redis", "http"))


def test_tls_is_spoken_or_else_refused_plainly(w, timed):
    port, (certificate, key) = free_port(), certify(w, "redis")
    url = f"rediss://127.0.0.1:{port}"
    if "HAS_REDIS_TLS 0" in (w.build / "build_config.h").read_text():
        assert "no TLS" in w.fails("shaderd", "--serve-queue", url)
        done = w.run("shaderd-client", "stats", "--queue", url)
        assert done.returncode == 0 and b"no TLS" in done.stderr
        return
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key]
    where = ["--bind", "127.0.0.1", "--port", 0, "--tls-auth-clients", "no"]
    w.start(need("redis-server"), *where, *tls, "--save", "")
    w.env.update(SHADERD_QUEUE=url, SHADERD_QUEUE_CA_FILE=certificate, SHADERD_JOBS=1)
    w.start("shaderd", "--serve-queue", url, "--jobs", 4)
    w.report("stats")
    wait_until(lambda: w.report("status")["queues"][0]["helpers"])
    assert finish(w, start_build(w, 40)) == right_modules(w, 40)
    assert w.counts("queue_compiles")[0] > 0
    other_name = ["--queue", url.replace("127.0.0.1", "localhost")]
    for flags in [other_name, ["--queue-ca-file", certify(w, "other")[0]]]:
        assert "verify failed" in w.report("status", *flags)["queues"][-1]["last_error"]


@pytest.mark.linux
def test_the_helpers_unit_keeps_the_url_out_of_its_arguments(w, timed):
    queue = Queue(w)
    unit = (ROOT / "contrib/systemd/shaderd-helper.service").read_text()
    command = re.search(r"^ExecStart=(.*)", unit, re.MULTILINE)[1]
    helper = w.start("sh", "-c", f"exec {command}", env={"SHADERD_QUEUE": queue.url("helper")})
    queue.await_helpers(1)
    assert b"PASSWORD" not in Path(f"/proc/{helper.pid}/cmdline").read_bytes()
    assert "set SHADERD_QUEUE" in w.fails("shaderd", "--helper", env={"SHADERD_QUEUE": None})


@pytest.mark.parametrize("name", ["shaderd-helper", "shaderd-server"])
def test_a_unit_says_which_systemd_it_needs(name):
    unit = (ROOT / f"contrib/systemd/{name}.service").read_text()
    assert "needs systemd 247" in unit and "%d" not in unit  # that specifier came with 251
