"""One client's files, limits, environment or state never shape another's build."""

import os
import resource
import shutil
import signal
from pathlib import Path

import pytest
from namespaces import mounted, unshare
from toolchains import copy_thin_glslc, library_with_glslang
from world import compiler_of, holds, is_alive, is_portable, need, shader, wait_until

PLAIN, PATCHED = b"undeclared identifier", b"UNDECLARED IDENTIFIER"


def small(value="V"):
    return (
        f"#version 310 es\nlayout(location = 0) flat out int b;\nvoid main() {{ b = {value}; }}\n"
    )


@pytest.fixture(autouse=True)
def sources(w):
    w.write("a.vert", small())
    w.write("bad.vert", small("nothing"))


@pytest.fixture
def sdk(w):
    """A copy of the newer toolchain, and in `other`, its libraries with one message changed."""
    copy_thin_glslc(w, w.base / "sdk")
    shutil.copytree(w.base / "sdk/lib", w.base / "other")
    library = library_with_glslang(w.base / "other")
    library.write_bytes(library.read_bytes().replace(PLAIN, PATCHED))
    w.env["PATH"] = f"{w.base}/sdk/bin:{w.env['PATH']}"
    return w.base / "sdk"


def error(w, *prefix, **options):
    return w.fails(*prefix, "shaderd-glslc", "bad.vert", **options).encode()


def choose(w, sdk, toolchain):
    if toolchain == "library":
        w.env["SHADERD_TOOLCHAIN"] = next(sdk.glob("lib/libshaderc*"))


@pytest.mark.parametrize("toolchain", ["auto", "library"])
def test_a_library_mounted_over_another_answers_only_its_sandbox(w, sdk, toolchain):
    choose(w, sdk, toolchain)
    sandbox = mounted(w.base / "other", sdk / "lib")
    assert PATCHED in error(w, *sandbox)
    assert PLAIN in error(w)
    assert PATCHED in error(w, *sandbox)
    assert PLAIN in error(w)
    assert PLAIN in error(w, *mounted(w.dir, w.dir))
    # Only Linux's own calls show that the first daemon is in a sandbox, and should be replaced.
    assert w.counts("hits") == (1 if is_portable(w.build) else 2,)


@pytest.mark.parametrize("toolchain", ["auto", "library"])
def test_a_preloaded_library_answers_only_its_client(w, sdk, toolchain):
    choose(w, sdk, toolchain)
    library = w.base / "other" / library_with_glslang(sdk / "lib").name
    preload = {"LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    preload["LD_LIBRARY_PATH"] = sdk / "lib"
    for _ in range(2):
        assert PATCHED in error(w, env=preload)
        assert PLAIN in error(w, env={"LD_LIBRARY_PATH": sdk / "lib"})
    assert w.counts("hits") == (1,)


def test_an_audited_client_runs_its_own_compiler(w):
    w.compile("a.vert", "-DV=1")
    done = w.run("shaderd-glslc", "a.vert", "-DV=1", env={"LD_AUDIT": "/no/such.so"})
    assert done.returncode == 0 and w.counts("hits", "passthrough") == (0, 1)


def test_a_preload_that_cannot_reach_the_compiler_keeps_its_hits(w, faults):
    assert w.compile("a.vert", "-DV=1") == w.compile("a.vert", "-DV=1")
    assert w.counts("hits") == (1,) and w.report("status")["workers"] == 1


def unprivileged():
    drop = "--bounding-set=-sys_resource,-sys_nice"
    return [need("setpriv"), drop] if os.geteuid() == 0 else []


def process_context(pid):
    limits = ("RLIMIT_AS", "RLIMIT_DATA", "RLIMIT_CPU", "RLIMIT_FSIZE", "RLIMIT_NPROC")
    return (
        [resource.prlimit(pid, getattr(resource, name)) for name in limits],
        resource.prlimit(pid, resource.RLIMIT_STACK)[0] >= 8 << 20,
        resource.prlimit(pid, resource.RLIMIT_NOFILE)[0] > 100,
        os.getpriority(os.PRIO_PROCESS, pid),
        os.sched_getscheduler(pid),
        os.sched_getaffinity(pid),
    )


@pytest.mark.parametrize(
    "restriction",
    [
        "prlimit --stack=524288: --cpu=900: --fsize=900000000: --nproc=9000:",
        "prlimit --stack=524288",
        "prlimit --cpu=900 --fsize=900000000",
        "prlimit --as=900000000000000 --data=900000000000000",
        "prlimit --nofile=100",
        "prlimit --nproc=9000",
        "nice -n 19",
        pytest.param("chrt --idle 0", marks=pytest.mark.linux),
        pytest.param("taskset 1", marks=pytest.mark.linux),
    ],
)
def test_the_first_clients_limits_do_not_last(w, restriction):
    w.prefix = unprivileged()
    w.compile("a.vert", "-DV=1")
    usual = process_context(w.report("status")["pid"])
    w.stop()
    w.ok(*restriction.split(), "shaderd-glslc", "a.vert", "-DV=1")
    w.compile("a.vert", "-DV=1")
    pid = w.report("status")["pid"]
    assert process_context(pid) == usual
    w.ok(*restriction.split(), "shaderd-glslc", "a.vert", "-DV=1")
    assert w.report("status")["pid"] == pid and w.counts("hits") == (3,)


def test_a_client_with_more_stack_than_the_daemon_gets_its_module(w):
    w.write("deep.vert", small(" + ".join(["b"] * 3000)))
    daemon = w.start("prlimit", "--stack=524288", "shaderd")
    assert b"is serving" in daemon.stderr.readline()
    assert w.compile("deep.vert") == w.reference("deep.vert")
    assert daemon.poll() is None


@pytest.mark.parametrize("at_load", [{}, {"MALLOC_ARENA_MAX": 1, "LD_LIBRARY_PATH": "/first"}])
def test_the_first_clients_environment_does_not_last(w, at_load):
    names = ["https_proxy", "TMPDIR", "SSL_CERT_FILE", "SHADERD_REMOTE_TOKEN"]
    first = {**dict.fromkeys(names, "/first"), **at_load}
    # A worker that loads a client's own libraries rightly gets that client's LD_LIBRARY_PATH.
    w.compile("a.vert", "-DV=1", env={**first, "SHADERD_TOOLCHAIN": "builtin"})
    pid = w.report("status")["pid"]
    (worker,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    for process in (pid, worker):
        environment = Path(f"/proc/{process}/environ").read_text()
        assert [name for name in first if name in environment] == []
        assert "ASAN_OPTIONS" in environment


@pytest.fixture
def stopped_client(w, whole_glslc):
    """A client that is stopped while its compiler holds the only job slot."""
    w.env["SHADERD_JOBS"] = 1
    w.write("slow.comp", shader("70001 + " + " + ".join(["b * b"] * 1000)))

    def start():
        w.ok("shaderd-client", "glslc", "a.vert", "-DV=1")
        client = w.start("shaderd-client", "glslc", "slow.comp", "-O", "-o", "stopped.spv")
        wait_until(lambda: compiler_of(client.pid))
        client.send_signal(signal.SIGSTOP)
        return client

    yield start
    for child in w.children:
        child.send_signal(signal.SIGCONT)


def assert_resumes(w, client):
    client.send_signal(signal.SIGCONT)
    assert client.wait(60) == 0 and holds(w.read("stopped.spv"), 70001)


@pytest.mark.parametrize("is_pid_hidden", [False, True])
def test_a_stopped_client_holds_up_no_joiner(w, stopped_client, is_pid_hidden):
    if is_pid_hidden:
        w.turn_off_leak_check()
        daemon = w.start(
            *unshare("--map-current-user", "--pid", "--fork", "--kill-child"), "shaderd"
        )
        assert b"is serving" in daemon.stderr.readline()
    client = stopped_client()
    assert holds(w.ok("shaderd-client", "glslc", "slow.comp", "-O", "-o", "-", timeout=30), 70001)
    assert_resumes(w, client)
    w.stop()


def test_a_stopped_client_does_not_keep_the_daemon_from_ending(w, stopped_client):
    client = stopped_client()
    w.stop(timeout=30)
    assert_resumes(w, client)


@pytest.mark.parametrize("name", ["socket", "lock"])
def test_a_deleted_socket_or_lock_is_noticed(w, name):
    w.compile("a.vert", "-DV=1")
    pid = w.report("status")["pid"]
    (w.cache / name).unlink()
    wait_until(lambda: (w.cache / name).exists() or not is_alive(pid))
    w.compile("a.vert", "-DV=1")
    assert w.counts("hits") == (1,)


@pytest.mark.parametrize("toolchain", ["auto", "library"])
@pytest.mark.parametrize("suffix", [b"", b"\0"])
def test_a_toolchain_replaced_during_a_build_does_not_fail_it(w, sdk, toolchain, suffix):
    choose(w, sdk, toolchain)
    file = w.env.get("SHADERD_TOOLCHAIN", sdk / "bin/glslc")
    # The client has chosen its toolchain by the time that it opens its commands.
    os.mkfifo(w.dir / "commands")
    client = w.start("shaderd-client", "build", "--commands", "commands")
    with open(w.dir / "commands", "w") as commands:
        w.write("fresh", file.read_bytes() + suffix, 0o755).rename(file)
        commands.write("a.vert -DV=70001 -o a.spv\n")
    assert client.wait(60) == 0 and holds(w.read("a.spv"), 70001)
    assert w.counts("misses", "passthrough") == (1, 0)


def test_a_report_changes_nothing(w):
    def settings():
        status = w.report("status")
        return status["max_size"], status["job_limit"], status["idle_timeout_ms"]

    w.compile("a.vert", "-DV=1")
    before, entries = settings(), w.counts("entries")
    others = {"SHADERD_MAX_SIZE": "1K", "SHADERD_JOBS": 77, "SHADERD_IDLE_TIMEOUT": 77}
    for report in ("status", "stats", "failures", "explain", "toolchain"):
        w.report(report, env=others)
        assert settings() == before
    w.stop()
    w.report("stats", "--zero", env=others)
    w.compile("a.vert", "-DV=1")
    assert (settings(), w.counts("entries"), w.counts("hits")) == (before, entries, (1,))
    assert w.report("gc", "--max-size", "1K")["entries"] == 0
