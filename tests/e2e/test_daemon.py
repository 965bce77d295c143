"""The daemon's life: starting, sharing, limits and stopping."""

import os
import resource
import shutil
import signal
import socket
import struct
import time
from pathlib import Path

import pytest
from servers import Server
from world import compiler_of, holds, is_alive, shader, wait_until


@pytest.fixture(autouse=True)
def source(w, cases):
    w.write("a.comp", shader("V"))


def running_jobs(w, count):
    return wait_until(lambda: len(jobs := w.report("status")["jobs"]) == count and (jobs or True))


def start_slow(w, *flags, wrapper=("shaderd-glslc",)):
    return w.start(*wrapper, "slow-optimizer.comp", "-O", *flags)


class GatedCompile:
    """A compile that is under way from now until finish(), however long the test takes."""

    def __init__(self, w):
        self.w, self.gate = w, w.base / "gate"
        self.command = ["shaderd-glslc", "a.comp", f"-DGATE={self.gate}", "-o", "-"]
        self.env = {"SHADERD_TOOLCHAIN": w.build / "bench/libtimed-shaderc.so"}
        self.env["SHADERD_DEDUPE"] = "off"  # the source does not name GATE
        self.client = w.start(*self.command, env=self.env)
        wait_until(self.gate.exists)

    def finish(self):
        assert self.client.poll() is None
        self.gate.unlink()
        self.module, errors = self.client.communicate()
        assert (self.client.returncode, errors) == (0, b"") and self.module

    def assert_was_stored(self):
        hits = self.w.counts("hits")[0]
        assert self.w.ok(*self.command, env=self.env, timeout=60) == self.module
        assert self.w.counts("hits") == (hits + 1,)


def daemons_of(w):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if f"--dir={w.cache}\0".encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            pass
    return found


def connect(w):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(60)
    client.connect(str(w.cache / "socket"))
    return client


def crowd(w, count, **options):
    """Starts clients together. Each must succeed in silence, and let go of its pipes."""
    line = "read go; exec shaderd-glslc a.comp -DV=$0 -o $0-$1.spv"
    gate, opener = os.pipe()
    with open(w.base / "said", "wb") as said:
        streams = {"stdout": said, "stderr": said} if count > 100 else {}
        clients = [
            w.start("sh", "-c", line, 70000 + i % 50, i, stdin=gate, **streams, **options)
            for i in range(count)
        ]
    os.close(opener)
    os.close(gate)
    for i, client in enumerate(clients):
        assert not any(client.communicate(timeout=120)) and client.returncode == 0
        assert holds(w.read(f"{70000 + i % 50}-{i}.spv"), 70000 + i % 50)
    assert (w.base / "said").read_bytes() == b""


def test_64_clients_at_once_leave_one_daemon(w):
    crowd(w, 64)
    wait_until(lambda: daemons_of(w) == [w.report("status")["pid"]])


def test_500_clients_fit_in_256_descriptors(w):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    # Started by hand, it keeps a hard limit that root could raise.
    assert b"is serving" in w.start("shaderd", preexec_fn=limit).stderr.readline()
    w.compile("a.comp", "-DV=1", preexec_fn=limit)
    crowd(w, 500, preexec_fn=limit)
    assert w.counts("requests", "misses") == (501, 51)


def test_the_daemon_inherits_no_descriptor(w):
    reader, writer = os.pipe()
    w.compile("a.comp", "-DV=1", pass_fds=[writer])
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""


def test_only_its_user_can_reach_the_socket(w):
    w.compile("a.comp", "-DV=1", umask=0)
    assert w.cache.stat().st_mode & 0o777 == 0o700
    assert (w.cache / "socket").stat().st_mode & 0o777 == 0o600


def test_identical_requests_share_one_compile_under_one_job_limit(w):
    w.env["SHADERD_JOBS"] = 1
    slow = start_slow(w)
    running_jobs(w, 1)
    w.write("commands", "".join(f"a.comp -DV=1 -o {i}.spv\n" for i in range(5)))
    batch = w.start("shaderd-client", "build", "--commands", "commands")
    wait_until(lambda: w.report("status")["waiting"] == 1)
    slow.kill()
    assert batch.wait() == 0
    assert w.counts("misses", "joined") == (1, 4)


def test_diagnostics_are_shared_in_flight_only_between_equal_spellings(w):
    for folder in ("one", "two"):
        w.write(f"{folder}/bad.comp", shader("nothing"))
    w.write("commands", "one/bad.comp\ntwo/bad.comp\n")
    errors = w.fails("shaderd-client", "build", "--commands", "commands", "--keep-going")
    assert "one/bad.comp:4: error" in errors and "two/bad.comp:4: error" in errors


def test_a_job_stops_when_its_last_client_goes(w):
    first, second = start_slow(w), start_slow(w)
    worker = running_jobs(w, 1)[0]["worker_pid"]
    # A client may have to answer a question about its files first, so each is seen to wait twice.
    for client in (second, first, second, first):
        wait_until(lambda client=client: "poll" in Path(f"/proc/{client.pid}/wchan").read_text())
        w.report("status")
    first.send_signal(signal.SIGINT)
    first.wait()
    assert running_jobs(w, 1)[0]["worker_pid"] == worker
    second.send_signal(signal.SIGINT)
    running_jobs(w, 0)
    wait_until(lambda: not is_alive(worker))


def test_a_real_compiler_dies_with_its_client(w, whole_glslc):
    w.compile("a.comp", "-DV=1")
    client = start_slow(w, wrapper=["shaderd-client", "glslc"])
    compiler = wait_until(lambda: compiler_of(client.pid))
    client.kill()
    wait_until(lambda: not is_alive(compiler))


def test_a_killed_worker_is_retried_once(w):
    client = start_slow(w)
    first = running_jobs(w, 1)[0]["worker_pid"]
    os.kill(first, signal.SIGKILL)
    second = wait_until(lambda: {j["worker_pid"] for j in w.report("status")["jobs"]} - {first})
    os.kill(second.pop(), signal.SIGKILL)
    assert b"SIGKILL" in client.communicate()[1] and client.returncode == 1


def test_it_exits_when_idle_but_not_with_work(w):
    w.env["SHADERD_IDLE_TIMEOUT"] = "0.1"
    work = GatedCompile(w)
    pid = w.report("status")["pid"]
    time.sleep(1)  # many times the idle timeout; a longer pause does no harm
    assert is_alive(pid)
    work.finish()
    wait_until(lambda: not is_alive(pid))
    assert (w.cache / "log").read_text().count("is serving") == 1


def test_a_daemon_of_another_build_finishes_its_work_and_is_replaced(w):
    work = GatedCompile(w)
    old = w.report("status")["pid"]
    with connect(w) as other:
        other.sendall(struct.pack("<IB", 7, 1) + b"\x059.9.9\0")
        assert other.recv(100) == struct.pack("<IB", 0, 2)
    assert holds(w.compile("a.comp", "-DV=70001"), 70001)
    work.finish()
    wait_until(lambda: not is_alive(old))
    work.assert_was_stored()
    assert "stopping: a client of another build" in (w.cache / "log").read_text()
    hits = w.counts("hits")[0]
    assert all(holds(w.compile("a.comp", "-DV=70002"), 70002) for _ in range(2))
    assert w.counts("hits") == (hits + 1,)
    assert daemons_of(w) == [w.report("status")["pid"]] != [old]


def test_a_killed_daemon_is_replaced_in_silence(w):
    w.env["SHADERD_JOBS"] = 1
    slow = start_slow(w)
    running_jobs(w, 1)
    client = w.start("shaderd-glslc", "a.comp", "-DV=70001", "-o", "-")
    wait_until(lambda: w.report("status")["waiting"] == 1)
    pid = w.report("status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    slow.kill()
    os.kill(pid, signal.SIGKILL)
    module, errors = client.communicate()
    assert holds(module, 70001) and errors == b""
    assert w.report("status")["pid"] != pid and w.counts("misses") == (1,)


def test_a_hung_daemon_is_gone_around(w):
    w.compile("a.comp", "-DV=1")
    pid = w.report("status")["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert holds(w.compile("a.comp", "-DV=70001"), 70001)
    finally:
        os.kill(pid, signal.SIGCONT)


def test_bad_and_stalled_connections_are_closed(w):
    w.compile("a.comp", "-DV=1")
    for nonsense in (b"\xff" * 64, struct.pack("<IB", 1, 5) + b"x", b"\x10\0\0\0\x01 and no more"):
        with connect(w) as client:
            client.sendall(nonsense)
            assert client.recv(1) == b""
    assert "stall limit of 10 s" in (w.cache / "log").read_text()
    assert w.counts("requests") == (1,)


@pytest.mark.parametrize("folder", ["/proc/no/such/place", "a.comp/cache", None])
def test_a_cache_folder_that_cannot_be_made_does_not_stop_a_build(w, folder):
    assert holds(w.compile("a.comp", "-DV=70001", env={"SHADERD_DIR": folder, "HOME": None}), 70001)


def test_a_very_long_folder_is_cached_in(w):
    w.env["SHADERD_DIR"] = w.base / ("long" * 50) / "é ;x"
    assert w.compile("a.comp", "-DV=1") == w.compile("a.comp", "-DV=1")
    assert w.counts("hits") == (1,)


def test_without_its_daemon_the_client_runs_the_real_compiler(w):
    alone = shutil.copy(w.build / "bin/shaderd-glslc", w.base)
    done = w.run(alone, "a.comp", "-DV=1", "-o", "-")
    assert (done.stdout, done.stderr) == (w.reference("a.comp", "-DV=1"), b"")
    assert "cannot start the daemon" in w.fails(alone, "a.comp", env={"PATH": w.base})


def test_a_failed_spawn_is_retried(w, faults):
    # Identifying a library takes processes too, so a hit, which starts no worker, does that first.
    for _ in range(2):
        w.stop()
        w.compile("a.comp", "-DV=1", env={"SHADERD_TOOLCHAIN": "builtin"})
    faults("first forks", 3)
    assert holds(w.compile("a.comp", "-DV=70001", env={"SHADERD_TOOLCHAIN": "builtin"}), 70001)
    assert (w.cache / "log").read_text().count("cannot start a worker") >= 2
    assert w.counts("misses", "failures") == (2, 0)  # and so no private daemon stood in


def test_a_daemon_that_is_ending_does_not_look_like_another_machines(w):
    client = start_slow(w)
    running_jobs(w, 1)
    pid = w.report("status")["pid"]
    os.kill(pid, signal.SIGTERM)
    wait_until(lambda: not (w.cache / "socket").exists())
    assert is_alive(pid)
    client.kill()


def test_sigterm_drains_a_daemon_in_the_foreground(w):
    daemon = w.start("shaderd")
    assert b"is serving" in daemon.stderr.readline()
    assert "already serves" in w.fails("shaderd")
    work = GatedCompile(w)
    daemon.terminate()
    wait_until(lambda: not (w.cache / "socket").exists())
    work.finish()
    assert daemon.wait() == 0
    assert w.counts("misses") == (1,)


def test_a_pipeline_of_compilers_does_not_wait_for_its_own_slot(w):
    w.env["SHADERD_JOBS"] = 1
    consumer = "shaderd-glslang --stdin -S comp -V -o piped.spv"
    w.ok("sh", "-c", f"(sleep 0.3; shaderd-glslc -E a.comp -DV=70001) | {consumer}", timeout=60)
    assert holds(w.read("piped.spv"), 70001)
    assert w.counts("passthrough") == (2,)


def test_a_suspended_client_holds_up_nobody(w, whole_glslc):
    w.env["SHADERD_JOBS"] = 1
    client = start_slow(w, wrapper=["shaderd-client", "glslc"])
    running_jobs(w, 1)
    client.send_signal(signal.SIGSTOP)
    assert holds(w.compile("a.comp", "-DV=70001", timeout=60), 70001)
    client.kill()


@pytest.mark.linux
def test_a_client_may_keep_the_daemons_remote_from_its_uploads(w):
    server = Server(w)
    env = {"SHADERD_REMOTE": server.url, "SHADERD_REMOTE_TOKEN": "writer"}
    assert b"is serving" in w.start("shaderd", env=env).stderr.readline()
    w.compile("a.comp", "-DV=1", env={"SHADERD_REMOTE_READONLY": 1})
    w.compile("a.comp", "-DV=2")
    w.stop()
    assert w.counts("remote_uploads") == (1,)
